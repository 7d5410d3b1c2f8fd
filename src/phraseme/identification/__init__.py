"""Finding expressions: the trained tagger and the lexicon matcher."""
