"""The study's training runs. Each is saved as it ends, so that the study resumes."""

import json
import logging
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from phraseme.errors import InputError, ModelError
from phraseme.formats.files import make_folder, write_bytes
from phraseme.lexicalisation.candidates import Candidate
from phraseme.lexicalisation.cross_encoder import CrossEncoder
from phraseme.options import PAPER_ENCODER, LexicalisationStudyOptions
from phraseme.studies.lexicalisation.protocol import draw, out_of_bag

log = logging.getLogger(__name__)

_FORMAT_VERSION = 1


class Runs:
    def __init__(
        self, folder: Path, options: LexicalisationStudyOptions, candidates: list[Candidate], labels: list[bool]
    ) -> None:
        self._folder, self._options = folder / "runs", options
        self._candidates, self._labels = candidates, labels
        self._settings = {
            "format": _FORMAT_VERSION,
            "model": options.model,
            "seed": options.seed,
            "warmup": options.warmup,
        }
        make_folder(self._folder)

    def replicates(self) -> list[dict[str, Any]]:
        numbers = range(self._options.replicates)
        wanted = (self._saved(f"replicate-{n:03}", partial(self._replicate, n)) for n in numbers)
        return [each for each in wanted if each]

    def lengths(self) -> list[int]:
        made = self._saved("lengths", lambda: {"lengths": self._model(0).lengths(self._candidates)})
        return list(made["lengths"]) if made else []

    def pool(self, name: str, candidates: Sequence[Candidate]) -> dict[str, Any] | None:
        """Train on the whole sample, and count what the model calls lexicalised."""

        def apply() -> dict[str, Any]:
            model = self._model(self._options.seed)
            model.learn(self._candidates, self._labels, self._options.warmup)
            return {"judged": len(candidates), "lexicalised": int((model.probabilities(candidates) > 0.5).sum())}

        return self._saved(f"pool-{name}-{len(candidates)}", apply)

    def _replicate(self, number: int) -> dict[str, Any]:
        log.info("Replicate %d of %d.", number + 1, self._options.replicates)
        started, seed = time.monotonic(), 1000 * self._options.seed + number
        drawn = draw(self._labels, seed)
        held_out, labels = out_of_bag(len(self._labels), drawn), np.array(self._labels)
        tests, seen = (
            [c for c, held in zip(self._candidates, held_out, strict=True) if held == side] for side in (True, False)
        )
        model, decisions = self._model(seed), np.zeros(len(labels), dtype=bool)

        def accuracy() -> float:
            decisions[held_out] = model.probabilities(tests) > 0.5
            return float((decisions == labels)[held_out].mean())

        by_epoch = [accuracy()]
        by_epoch += model.learn(
            [self._candidates[i] for i in drawn], labels[drawn].tolist(), self._options.warmup, accuracy
        )
        decisions[~held_out] = model.probabilities(seen) > 0.5
        marks = {"drawn": drawn, "decisions": decisions.astype(int).tolist()}
        return marks | {"accuracies": by_epoch, "seconds": round(time.monotonic() - started, 1)}

    def _model(self, seed: int) -> CrossEncoder:
        try:
            return CrossEncoder(self._options.model, seed, self._options.device)
        except ModelError as error:
            if self._options.model != PAPER_ENCODER:
                raise
            remedy = "Or use the model that it was cut down from: --model sentence-transformers/LaBSE"
            raise ModelError(f"{error.message} {remedy}", error.file) from None

    def _saved(self, name: str, make: Callable[[], dict[str, Any]]) -> dict[str, Any] | None:
        path = self._folder / f"{name}.json"
        if not path.exists():
            if self._options.report_only:
                return None
            content = json.dumps({"settings": self._settings, **make()}, separators=(",", ":"))
            with write_bytes(path) as stream:
                stream.write(content.encode())
        try:
            saved: dict[str, Any] = json.loads(path.read_bytes())
            settings = saved["settings"]
        except (ValueError, KeyError, TypeError):
            raise InputError("is damaged. Delete it, and it will be made again.", path) from None
        if settings != self._settings:
            raise InputError(f"was made with other settings, {settings}. Repeat those, or choose another folder.", path)
        return saved
