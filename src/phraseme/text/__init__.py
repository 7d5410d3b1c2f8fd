"""Texts, words and expressions: the immutable objects that every job takes and yields."""

from phraseme.text.objects import Expression, Score, Subword, Text, Word

__all__ = ["Expression", "Score", "Subword", "Text", "Word"]
