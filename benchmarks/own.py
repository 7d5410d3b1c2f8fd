"""Our side of `interfaces.py`: the functions and the spaCy component, in a process of their own."""

from functools import cache
from pathlib import Path

from measuring import serve

import phraseme


@cache
def pipeline():
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("phraseme", config={"surprisal": False})
    return nlp


def component(path):
    for _ in pipeline().pipe(Path(path).read_text().splitlines()):
        pass


def function(name, paths):
    getattr(phraseme, name)(*map(Path, paths))


if __name__ == "__main__":
    serve(globals())
