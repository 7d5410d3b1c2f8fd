"""Words and sentences of running text, with exact offsets. Text that is already split keeps its words."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import regex
import sentencex

from phraseme.errors import InputError
from phraseme.text.objects import Text, Word
from phraseme.text.spacing import OPENING

LONGEST_WORD = 100_000  # characters; unspaced scripts make whole paragraphs one word

_LETTER = r"[\p{L}\p{N}\p{M}_\u00ad\u200c\u200d]"
_CLITIC = rf"(?:n['’]t|['’](?:s|re|ve|ll|d|m))(?!{_LETTER})"
_UNSPACED = regex.compile(r"[^\s\x1c-\x1f]+")
# The conventions of the English treebanks, on which the tagger was trained.
_LINGUISTIC = regex.compile(
    rf"""(?-i:[A-Za-z]++)(?=[ ,])  # most words, and quickly
    | (?:https?://|www\.)\S*[\w/]
    | [\w.+-]{{1,64}}@\w[\w-]*(?:\.[\w-]+)+
    | [@\#]\p{{L}}\w*
    | (?:\p{{L}}\.){{2,}}
    | (?:mrs?|ms|dr|prof|st|jr|sr|vs|inc|ltd|etc)\.(?!\s*$)
    | (?-i:[A-HJ-Z]\.(?=\s\p{{Lu}}))
    | \d+(?:[.,:/]\d+)+
    | (?<={_LETTER}){_CLITIC}
    | {_LETTER}(?:(?!{_CLITIC})(?:{_LETTER}|['’&](?=\p{{L}})))*
    | \.{{2,}} | -{{2,}} | [!?]+
    | [\U0001F1E6-\U0001F1FF]{{1,2}}  # a flag: a row of them takes the next pattern quadratic time
    | (?![\s\x1c-\x1f])\X""",
    regex.VERBOSE | regex.IGNORECASE,
)
# sentencex never splits inside quotes or brackets, and splits at every line break: hide these from it.
_HIDDEN = regex.compile(r"""[^\S ]|["“”„«»‘]|(?<=[.!?])[)\]'’]|\((?=[^()]{0,300}[.!?]\))|(?<!\S)'""")


def check_spacing(text: Text) -> None:
    """Refuse what is not text before a pattern spends time and memory on it."""
    if len(text.content) > LONGEST_WORD and max(map(len, text.content.split()), default=0) > LONGEST_WORD:
        raise InputError(
            f"text {text.id} has more than {LONGEST_WORD:,} characters without a space. "
            "Check that this is text, and split it into words or lines.",
            text.file,
        )


def _with_words(text: Text, pattern: "regex.Pattern[str]") -> Text:
    if text.words:
        return text
    check_spacing(text)
    return replace(text, words=tuple(Word(match[0], *match.span()) for match in pattern.finditer(text.content)))


def split_on_whitespace(text: Text) -> Text:
    """Words as reading studies count them: punctuation stays attached."""
    return _with_words(text, _UNSPACED)


def split_words(text: Text) -> Text:
    """Linguistic words: punctuation, hyphens and clitics stand apart."""
    return _with_words(text, _LINGUISTIC)


def word_spans(phrase: str) -> Iterator[tuple[int, int]]:
    return (match.span() for match in _LINGUISTIC.finditer(phrase))


def word_forms(phrase: str) -> list[str]:
    forms: list[str] = _LINGUISTIC.findall(phrase)
    return forms


def sentence_starts(content: str, language: str) -> list[int]:
    """Offsets. A quotation mark at a sentence's edge may fall on either side."""
    return [each["start_index"] for each in sentencex.get_sentence_boundaries(language, _HIDDEN.sub(" ", content))]


def split_sentences(text: Text, language: str = "en") -> Text:
    """Group the words of a text into sentences."""
    if text.sentences or not text.words:
        return text
    words = text.words
    firsts = {0, len(words)}
    for start in sentence_starts(text.content, language):
        first = bisect_left(words, start + 1, key=lambda word: word.end)
        while 0 < first < len(words) and _opens(words[first - 1], words[first].start):
            first -= 1
        # “Go!” he cried.
        if not (0 < first < len(words) and words[first].form.islower() and words[first - 1].form[-1] in "\"'”’)"):
            firsts.add(first)
    return replace(text, sentences=tuple(range(*pair) for pair in pairwise(sorted(firsts))))


def _opens(word: Word, next_start: int) -> bool:
    return word.end == next_start and (word.form in OPENING or word.form in "\"'")
