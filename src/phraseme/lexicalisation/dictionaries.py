"""Headword lists as evidence."""

from collections.abc import Sequence
from pathlib import Path

from phraseme.evaluation.datasets import fetch
from phraseme.formats import word_list
from phraseme.identification.lexicon import entry_keys


class Dictionaries:
    """Case, hyphens and underscores make no difference to a lookup."""

    def __init__(self, names: Sequence[str], encoding: str = "utf-8") -> None:
        self.names = [Path(name).name for name in names]
        files = [(fetch("moby"), "mac-roman") if name == "moby" else (Path(name), encoding) for name in names]
        self._lists = [{_key(entry) for entry, _ in word_list.read(*file, "--dictionary")} for file in files]

    def listing(self, expression: str) -> list[bool]:
        key = _key(expression)
        return [key in entries for entries in self._lists]

    def hits(self, expression: str) -> int:
        return sum(self.listing(expression))


def _key(expression: str) -> str:
    return " ".join(entry_keys(expression))
