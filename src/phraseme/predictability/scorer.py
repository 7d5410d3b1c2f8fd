"""Word surprisal for a stream of texts, under stated conventions."""

import logging
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from phraseme.engine.causal import load_causal
from phraseme.errors import InputError, ModelError
from phraseme.options import Scoring
from phraseme.predictability.passages import Passage, align, windows
from phraseme.streams import chunks
from phraseme.text import Score, Text
from phraseme.text.objects import spell, tidy
from phraseme.text.spacing import UNSPACED_SCRIPT, natural_spaces
from phraseme.text.splitting import split_sentences

log = logging.getLogger(__name__)

Wanted = Callable[[Text], Collection[int]]
_WORDS_AT_ONCE = 8000  # enough for many shared beginnings, and little memory


class Scorer:
    def __init__(self, options: Scoring, usual_context: Literal["text", "sentence"]) -> None:
        self._options = options
        self._model = model = load_causal(str(options.model), options.precision, options.device)
        self._has_preceding = bool(options.preceding or options.preceding_column)
        self._context = options.context or ("text" if self._has_preceding else usual_context)
        if options.bos and model.start_token is None:
            raise ModelError("has no start token. Use --no-bos, which leaves out each first word.", options.model)
        self._start = [model.start_token] if options.bos and model.start_token is not None else []
        self._stride = model.window // 2 if options.stride is None else options.stride
        if not 0 < self._stride < model.window:
            raise InputError(f"--stride must be from 1 to {model.window - 1}, less than the model's window.")
        self._corrected = options.correction and model.marks_spaces
        self._said: set[str] = set()
        self.per_nat = 1 / math.log(2) if options.unit == "bits" else 1.0
        if options.correction and not model.marks_spaces:
            self._say("This model's tokens do not mark spaces, so the word-boundary correction does not apply.")

    @property
    def conventions(self) -> dict[str, str]:
        options, model = self._options, self._model
        return {
            "model": model.identity,
            "precision": options.precision,
            "unit": options.unit,
            "context": self._context + "+preceding" * self._has_preceding,
            "window": f"{model.window}/{self._stride}",
            "bos": "yes" if self._start else "no",
            "leading-space": "yes" if options.leading_space else "no",
            "correction": "yes" if self._corrected else "no",
        }

    def score(
        self,
        texts: Iterable[Text],
        wanted: Wanted | None = None,
        *,
        entropy: bool = False,
        subwords: bool = False,
    ) -> Iterator[Text]:
        """The texts with a score for each word. Words that are not `wanted` get none, and cost less."""
        for chunk in chunks(texts, _WORDS_AT_ONCE, lambda text: len(text.words) + 1):
            if self._context == "sentence":
                chunk = [split_sentences(text, self._options.language) for text in chunk]
            yield from self._score_chunk(chunk, wanted, entropy, subwords)

    def _score_chunk(self, texts: list[Text], wanted: Wanted | None, entropy: bool, subwords: bool) -> Iterator[Text]:
        jobs, requests = [], []
        for number, text in enumerate(texts):
            chosen = range(len(text.words)) if wanted is None else wanted(text)
            for span in text.sentences if self._context == "sentence" else [range(len(text.words))]:
                if words := [index - span.start for index in span if index in chosen]:
                    passage = self._passage(text, span)
                    needed = passage.needed(words, bool(self._start))
                    own = windows(passage.tokens, needed, self._start, self._model.window, self._stride)
                    jobs.append((number, span, words, passage, needed, len(own)))
                    requests += own
        results = iter(self._model.predict(requests, entropy))
        scores = [[Score()] * len(text.words) for text in texts]
        for number, span, words, passage, needed, count in jobs:
            rows = (row for _ in range(count) for row in (next(results).astype(float) * self.per_nat).tolist())
            predictions = dict(zip(needed, rows, strict=True))
            names = [self._model.tokenizer.id_to_token(token) for token in passage.tokens] if subwords else None
            for word in words:
                scores[number][span.start + word] = passage.score(word, predictions, names)
        return (replace(text, scores=tuple(own)) for text, own in zip(texts, scores, strict=True))

    def _passage(self, text: Text, span: range) -> Passage:
        string, places = spell(text.content, text.words[span.start : span.stop])
        lead = " " * self._options.leading_space
        context = tidy(text.preceding or self._options.preceding or "")
        before = lead + context + " " * natural_spaces([context, string])[1] if context else lead
        encoded = self._model.tokenizer.encode(before + string, add_special_tokens=False)
        tokens: list[int] = encoded.ids
        shifted = [(start + len(before), end + len(before)) for start, end in places]
        owned, shared = align(shifted, encoded.offsets, len(lead + context) if context else 0)
        self._check(text, string, tokens)
        return Passage(
            before + string, tokens, self._model.begins_word[tokens].tolist(), owned, shared, self._corrected
        )

    def _check(self, text: Text, string: str, tokens: Sequence[int]) -> None:
        if max(tokens, default=0) >= self._model.size:
            raise ModelError(f"its tokenizer gives text {text.id} a token that it lacks.", self._options.model)
        if self._model.unknown_token in tokens:
            self._say("The model's tokenizer does not know some characters: it scores them as its unknown token.")
        if self._corrected and not string.isascii() and UNSPACED_SCRIPT.search(string):
            self._say("The word-boundary correction does not apply to unspaced text: such words get plain sums.")

    def _say(self, notice: str) -> None:
        if notice not in self._said:
            self._said.add(notice)
            log.warning(notice)
