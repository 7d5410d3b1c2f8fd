"""Scores, their intervals, and the data sets they are measured on."""
