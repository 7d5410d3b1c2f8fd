"""Word surprisal, and how it moves across an expression."""
