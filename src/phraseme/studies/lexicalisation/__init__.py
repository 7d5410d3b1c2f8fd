"""Maziarz, Grabowski, Piotrowski, Rudnicka and Piasecki: lexicalised multi-word expressions in WordNet."""
