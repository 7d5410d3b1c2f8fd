"""Alves, Bagdasarov and Teich: Surprisal Dynamics for the Detection of Multi-Word Expressions in English."""
