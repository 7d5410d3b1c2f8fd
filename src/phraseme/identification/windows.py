"""A sentence as the tagger reads it: tokens, and what the word list says of each possible link."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phraseme.identification.lexicon import shipped
from phraseme.text.inflection import plain

REACH = 8  # how far back a word may find the previous member of its expression
KINDS = ("noun", "name", "verb", "adj", "adv")
HINTS = 2 * len(KINDS)  # each kind of entry, matched without and with a gap
_TOKENS_PER_WORD = 12  # the middle of a long address or number tells nothing more
_LONGEST_WINDOW = 256


@dataclass(frozen=True)
class Window:
    """Words `start` to `stop` of a sentence. Its verdicts count for the words in `core`."""

    start: int
    stop: int
    core: range
    tokens: list[int]
    firsts: list[int]  # each word's first and last token
    lasts: list[int]
    hints: NDArray[np.float32]  # word, distance back less one, hint


class Reader:
    def __init__(self, tokenizer: Any, window: int, use_wordlist: bool) -> None:
        self._tokenizer = tokenizer
        self._use_wordlist = use_wordlist
        framed = tokenizer.encode("a")
        inner = [index for index, special in enumerate(framed.special_tokens_mask) if not special]
        self._opening, self._closing = framed.ids[: inner[0]], framed.ids[inner[-1] + 1 :]
        self._room = min(window, _LONGEST_WINDOW) - len(self._opening) - len(self._closing)

    def read(self, sentences: Sequence[Sequence[str]]) -> list[list[Window]]:
        """One window for each sentence, or overlapping ones for a long sentence."""
        sentences = [_without_shouting([plain(form) for form in forms]) for forms in sentences]
        distinct = list({form for forms in sentences for form in forms})
        encoded = self._tokenizer.encode_batch([f" {form}" for form in distinct], add_special_tokens=False)
        tokens = {
            form: _shortened(each.ids) or self._closing[:1] or [0] for form, each in zip(distinct, encoded, strict=True)
        }
        return [self._windows([tokens[form] for form in forms], self._hints(forms)) for forms in sentences]

    def _hints(self, forms: Sequence[str]) -> NDArray[np.float32]:
        hints = np.zeros((len(forms), REACH, HINTS), dtype=np.float32)
        for members, entry in shipped().matches(forms) if self._use_wordlist else ():
            # The treebanks count the hyphen of "long - term" as a member.
            hyphens = [index for index in range(members[0], members[-1]) if forms[index] == "-"]
            whole = sorted({*members, *hyphens})
            hint = KINDS.index(entry.kind or "") + len(KINDS) * (whole[-1] - whole[0] >= len(whole))
            for previous, member in pairwise(whole):
                if member - previous <= REACH:
                    hints[member, member - previous - 1, hint] = 1
        return hints

    def _windows(self, words: Sequence[list[int]], hints: NDArray[np.float32]) -> list[Window]:
        windows: list[Window] = []
        start = settled = 0
        while settled < len(words):
            tokens, firsts, lasts, stop = list(self._opening), [], [], start
            while stop < len(words) and (
                stop <= settled or len(tokens) - len(self._opening) + len(words[stop]) <= self._room
            ):
                firsts.append(len(tokens))
                tokens += words[stop]
                lasts.append(len(tokens) - 1)
                stop += 1
            margin = min(2 * REACH, (stop - start) // 4)
            core = range(settled, stop if stop == len(words) else max(settled + 1, stop - margin))
            windows.append(Window(start, stop, core, tokens + self._closing, firsts, lasts, hints[start:stop]))
            start, settled = core.stop - min(margin, max(0, self._room // _TOKENS_PER_WORD - 1)), core.stop
        return windows


def _shortened(tokens: list[int]) -> list[int]:
    half = _TOKENS_PER_WORD // 2
    return tokens if len(tokens) <= _TOKENS_PER_WORD else tokens[:half] + tokens[-half:]


def _without_shouting(forms: list[str]) -> list[str]:
    """A sentence all in capitals has no case to learn from, and falls into tiny tokens."""
    shouted = len(forms) > 2 and "".join(forms).isupper()
    return [form.lower() for form in forms] if shouted else forms
