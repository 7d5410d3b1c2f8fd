"""Judging which expressions deserve a dictionary entry."""
