"""Running a trained network over sentences, and reading expressions off its verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from phraseme import progress
from phraseme.engine.calibration import calibrated, logit
from phraseme.engine.devices import choose_device
from phraseme.engine.encoder import Encoder, by_length
from phraseme.engine.stored import load_model, shipped_folder
from phraseme.errors import ModelError
from phraseme.identification.categories import plausible
from phraseme.identification.network import Network
from phraseme.identification.windows import REACH, Reader
from phraseme.text import Expression
from phraseme.text.inflection import plain

_BATCH_TOKENS = 768
_NEVER_AT_EDGE = frozenset(',;-"')


@dataclass
class Settings:
    encoder: str
    tasks: list[str]
    language: str = "en"
    categories: list[str] = field(default_factory=list)
    link_threshold: float = 0.5
    confidence_calibration: list[float] = field(default_factory=lambda: [1.0, 0.0])
    idiomatic_calibration: list[float] = field(default_factory=lambda: [1.0, 0.0])


class Analysis(NamedTuple):
    """The network's verdicts on the words of one sentence."""

    links: NDArray[np.float32]  # probabilities
    categories: NDArray[np.float32]  # log probabilities
    idiomatic: NDArray[np.float32]  # logits


class Tagger:
    def __init__(self, network: Network, settings: Settings, identity: str = "") -> None:
        self.network = network
        self.settings = settings
        self.identity = identity
        self.reader = Reader(network.encoder.tokenizer, network.encoder.window, settings.language == "en")

    def analyse(self, sentences: Sequence[Sequence[str]]) -> list[Analysis]:
        windows = [(number, window) for number, own in enumerate(self.reader.read(sentences)) for window in own]
        shapes = ((REACH + 1,), (self.network.category.out_features,), ())
        results = [Analysis(*(np.zeros((len(forms), *shape), np.float32) for shape in shapes)) for forms in sentences]
        for batch in progress.track(by_length([len(w.tokens) for _, w in windows], _BATCH_TOKENS), "Tagging"):
            with torch.no_grad():
                links, categories, idiomatic = self.network([windows[index][1] for index in batch])
            for part, verdicts in enumerate((links.softmax(-1), categories.log_softmax(-1), idiomatic)):
                for index, rows in zip(batch, verdicts.cpu().numpy(), strict=True):
                    number, window = windows[index]
                    first, stop = window.core.start, window.core.stop
                    results[number][part][first:stop] = rows[first - window.start : stop - window.start]
        return results

    def expressions(self, analysis: Analysis, forms: Sequence[str]) -> list[Expression]:
        found = []
        for chain in chains(analysis.links, self.settings.link_threshold):
            inner = [place for place, member in enumerate(chain) if plain(forms[member]) not in _NEVER_AT_EDGE]
            if len(inner) < 2:
                continue
            members = chain[inner[0] : inner[-1] + 1]
            confidence = calibrated(chain_logit(analysis.links, chain), self.settings.confidence_calibration)
            found.append(
                Expression(
                    members,
                    category=self._category(analysis, forms, members),
                    confidence=float(confidence),
                    idiomatic=self.idiomatic(analysis.idiomatic, members),
                )
            )
        return found

    def _category(self, analysis: Analysis, forms: Sequence[str], members: Sequence[int]) -> str | None:
        scores = dict(zip(self.settings.categories, analysis.categories[list(members)].sum(0), strict=False))
        ranked = sorted(scores, key=lambda name: -scores[name])
        if self.settings.language == "en":
            ranked = plausible(ranked, forms, members)
        return ranked[0] if ranked else None

    def idiomatic(self, logits: NDArray[np.float32], members: Sequence[int]) -> float | None:
        if "usage" not in self.settings.tasks:
            return None
        return float(calibrated(logits[list(members)].mean(), self.settings.idiomatic_calibration))


def chains(links: NDArray[np.float32], threshold: float) -> list[tuple[int, ...]]:
    """Accept links from the likeliest down, while each word has at most one in each direction."""
    words, backs = np.nonzero(links[:, 1:] >= threshold)
    following: dict[int, int] = {}
    linked: set[int] = set()
    for index in np.argsort(-links[words, backs + 1], kind="stable"):
        word, previous = int(words[index]), int(words[index] - backs[index] - 1)
        if word not in linked and previous not in following:
            following[previous] = word
            linked.add(word)
    found = []
    for first in sorted(following.keys() - linked):
        members = [first]
        while members[-1] in following:
            members.append(following[members[-1]])
        found.append(tuple(members))
    return found


def chain_logit(links: NDArray[np.float32], members: Sequence[int]) -> float:
    """The log odds of exactly these members: all their links, none before and none after."""
    last = members[-1]
    inner = np.prod([links[word, word - previous] for previous, word in pairwise(members)])
    onward = np.prod([1 - links[word, word - last] for word in range(last + 1, min(last + REACH + 1, len(links)))])
    return float(logit(links[members[0], 0] * inner * onward))


def load_tagger(
    folder: str | Path | None = None,
    task: str = "find",
    precision: str = "float32",
    device: str | None = None,
) -> Tagger:
    """The tagger in a folder, or the shipped one."""
    folder = Path(folder or shipped_folder("tagger")).resolve()
    tagger = _loaded(folder, precision, choose_device(device), folder.exists() and folder.stat().st_mtime_ns)
    if task not in tagger.settings.tasks:
        raise ModelError(f"was not trained for {task}. Make one with `phraseme train {task}`.", folder)
    return tagger


@lru_cache(maxsize=4)
def _loaded(folder: Path, precision: str, device: torch.device, _modified: int) -> Tagger:
    stored = load_model(folder, "tagger")
    settings = Settings(**{each.name: stored.settings[each.name] for each in fields(Settings)})
    encoder = Encoder.for_inference(settings.encoder, device, precision, stored.weights)
    network = Network(encoder, len(settings.categories))
    heads = {name: weight for name, weight in stored.weights.items() if not name.startswith("encoder.")}
    network.load_state_dict(heads, strict=False)
    return Tagger(network.to(device).eval(), settings, stored.identity)
