"""The judge: evidence, a prior learnt from dictionaries, and a regression for each kind of information given."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from phraseme.engine.calibration import Floats
from phraseme.engine.stored import load_model, save_model, shipped_folder
from phraseme.errors import ModelError
from phraseme.lexicalisation.candidates import Candidate
from phraseme.lexicalisation.dictionaries import Dictionaries
from phraseme.lexicalisation.evidence import FEATURES, Settings, Witnesses
from phraseme.lexicalisation.prior import RESEMBLANCES, Prior
from phraseme.lexicalisation.regression import Regression, fit_regression
from phraseme.options import Precision
from phraseme.streams import chunks

NAMES = (*FEATURES, *RESEMBLANCES, "dictionary")
VIEWS = ("hypernym", "definition", "bare")  # the most that is known of a candidate
_AT_ONCE = 8000
_STRONG = 4.0  # the trust in the prior and in a dictionary, each of which sums up much


class Judgement(NamedTuple):
    candidate: Candidate
    lexicalised: float
    evidence: dict[str, float | None]
    reason: str  # the input that moved the verdict most, and which way


def view_of(candidate: Candidate) -> str:
    return "bare" if not candidate.definition else "hypernym" if candidate.hypernym else "definition"


def seen_as(candidate: Candidate, view: str) -> Candidate:
    return Candidate(*candidate[: 3 - VIEWS.index(view)])


class Judge:
    def __init__(
        self, settings: Settings, prior: Prior | None, precision: Precision = "float32", device: str | None = None
    ) -> None:
        self.settings, self.prior, self.identity = settings, prior, ""
        self.witnesses = Witnesses(settings, precision, device)
        self.regressions: dict[str, Regression] = {}

    def inputs(self, candidates: Sequence[Candidate], dictionaries: Dictionaries | None) -> Floats:
        """A column for each of NAMES. Without a prior to read it, the expression's own vector follows."""
        evidence = self.witnesses.gather(candidates)
        missing = np.full(len(candidates), np.nan)
        listed = [dictionaries.hits(each.expression) > 0 for each in candidates] if dictionaries else missing
        resemblances = self.prior.logits(evidence).T if self.prior else [missing] * len(RESEMBLANCES)
        columns = [evidence.features, *resemblances, listed]
        vectors = [] if self.prior else [evidence.vectors[:, : self.witnesses.encoder.width]]
        return np.column_stack(columns + vectors).astype(float)

    def judge(self, candidates: Iterable[Candidate], dictionaries: Dictionaries | None) -> Iterator[Judgement]:
        if dictionaries and "bare+dictionary" not in self.regressions:
            raise ModelError(
                "was trained without a dictionary. Train it with --dictionary, or leave that out.", self.identity
            )
        for chunk in chunks(candidates, _AT_ONCE):
            inputs = self.inputs([seen_as(each, view_of(each)) for each in chunk], dictionaries)
            for candidate, row in zip(chunk, inputs, strict=True):
                regression = self.regressions[view_of(candidate) + "+dictionary" * bool(dictionaries)]
                parts = regression.contributions(row[None])[0]
                moves = dict(zip(NAMES, parts, strict=False))
                moves["resemblance"] = sum(map(moves.pop, RESEMBLANCES)) + parts[len(NAMES) :].sum()
                strongest = max(moves, key=lambda name: abs(moves[name]))
                evidence = {
                    name: None if np.isnan(value) else float(value) for name, value in zip(NAMES, row, strict=False)
                }
                reason = f"{strongest} ({'for' if moves[strongest] > 0 else 'against'})"
                yield Judgement(candidate, float(regression.probabilities(row[None])[0]), evidence, reason)

    def variants(self, candidates: Sequence[Candidate], dictionaries: Dictionaries | None) -> dict[str, Floats]:
        """The inputs of each regression: every view of the candidates, without and with the dictionaries."""
        together = self.inputs([seen_as(each, view) for view in VIEWS for each in candidates], dictionaries)
        variants = {}
        for view, inputs in zip(VIEWS, np.split(together, len(VIEWS)), strict=True):
            variants[view] = inputs.copy()
            variants[view][:, NAMES.index("dictionary")] = np.nan
            if dictionaries:
                variants[f"{view}+dictionary"] = inputs
        return variants

    def save(self, folder: Path, card: str) -> None:
        weights = {f"prior.{name}": weight for name, weight in self.prior.state_dict().items()} if self.prior else {}
        for variant, regression in self.regressions.items():
            weights |= {f"{variant}.{name}": torch.from_numpy(part) for name, part in regression._asdict().items()}
        settings = asdict(self.settings) | {
            "encoder": self.witnesses.encoder.reference,
            "reader": self.witnesses.reader and self.witnesses.reader.reference,
            "variants": list(self.regressions),
        }
        save_model(folder, "judge", settings, weights, card)


def fit_variant(inputs: Floats, labels: Sequence[bool], candidates: Sequence[Candidate], seed: int) -> Regression:
    trust = np.ones(inputs.shape[1])
    trust[len(FEATURES) : len(NAMES)] = _STRONG
    trust[len(NAMES) :] = 1 / _STRONG
    return fit_regression(inputs, trust, np.array(labels), [each.expression.lower() for each in candidates], seed)


def load_judge(folder: str | Path | None = None, precision: Precision = "float32", device: str | None = None) -> Judge:
    place = Path(folder or shipped_folder("judge")).resolve()
    return _loaded(place, precision, device, place.exists() and place.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _loaded(folder: Path, precision: Precision, device: str | None, _modified: int) -> Judge:
    settings, weights, identity = load_model(folder, "judge")
    prior = {name.removeprefix("prior."): weight for name, weight in weights.items() if name.startswith("prior.")}
    own = Settings(settings["encoder"], settings["language_model"], settings["language"], settings["reader"])
    judge = Judge(own, Prior.from_weights(prior) if prior else None, precision, device)
    judge.identity = identity
    for variant in settings["variants"]:
        judge.regressions[variant] = Regression(*(weights[f"{variant}.{name}"].numpy() for name in Regression._fields))
    return judge
