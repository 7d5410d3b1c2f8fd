"""Telling idiomatic from literal use."""
