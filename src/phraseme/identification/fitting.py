"""Training a tagger, choosing its threshold and calibration on development data, and saving it."""

import hashlib
import logging
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor

from phraseme import progress
from phraseme.engine.adapters import trained_weights
from phraseme.engine.calibration import fit_calibration
from phraseme.engine.devices import choose_device, training_dtype
from phraseme.engine.encoder import Encoder, by_length
from phraseme.engine.stored import load_model, save_model, shipped_folder
from phraseme.engine.training import Checkpoint, Schedule, fit
from phraseme.errors import ModelError
from phraseme.evaluation.classification import macro_f1
from phraseme.evaluation.identification import link_counts, total
from phraseme.identification.examples import Example, Sentence, loss, make_examples
from phraseme.identification.network import Network
from phraseme.identification.tagger import Analysis, Settings, Tagger, chain_logit, chains, load_tagger
from phraseme.streams import chunks

log = logging.getLogger(__name__)

_THRESHOLDS = (0.5, 0.45, 0.4, 0.35, 0.3, 0.25, 0.2)
_BATCH_TOKENS, _LEAST_BATCH_TOKENS = 448, 96
_LEAST_STEPS = 80  # in an epoch: a small corpus gets small batches, or training would end before it took hold
_SORTED_AT_ONCE = 600  # sorting more would put the same sentences together in every epoch


@dataclass(frozen=True)
class Recipe:
    tasks: tuple[str, ...]
    encoder: str
    language: str = "en"
    epochs: int = 8
    learning_rate: float = 6e-4
    rank: int = 32
    seed: int = 0
    teacher: str | Path | None = None  # a tagger whose guesses fill in partly annotated sentences
    start: str | Path | None = None  # a tagger on the same encoder whose weights training starts from


def fit_tagger(
    training: Sequence[Sentence],
    development: Sequence[Sentence],
    recipe: Recipe,
    folder: Path,
    device: str | None = None,
) -> dict[str, float]:
    """Train into `folder`, resuming its checkpoint if it has one. Returns the development scores."""
    torch.manual_seed(recipe.seed)
    place = choose_device(device)
    encoder = Encoder.for_training(recipe.encoder, recipe.rank, place)
    categories = sorted({each.category for sentence in training for each in sentence.expressions if each.category})
    settings = Settings(encoder.reference, list(recipe.tasks), recipe.language, categories)
    network = Network(encoder, len(categories)).to(place)
    tagger = Tagger(network, settings)
    if recipe.start:
        _start_from(shipped_folder("tagger") if recipe.start == "shipped" else Path(recipe.start), tagger, recipe.rank)

    whole = [sentence for sentence in training if sentence.complete]
    partial = [sentence for sentence in training if not sentence.complete]
    guesses = [*[None] * len(whole), *_guesses(partial, recipe.teacher, place)]
    examples = make_examples(whole + partial, tagger, guesses)
    tokens = sum(len(example.window.tokens) for example in examples)
    batch_tokens = min(_BATCH_TOKENS, max(_LEAST_BATCH_TOKENS, tokens // _LEAST_STEPS))

    def batches(chance: random.Random) -> list[list[Example]]:
        made = [
            [pool[index] for index in batch]
            for pool in chunks(chance.sample(examples, len(examples)), _SORTED_AT_ONCE)
            for batch in by_length([len(example.window.tokens) for example in pool], batch_tokens)
        ]
        chance.shuffle(made)
        return made

    def evaluate() -> float:
        scores = tune(tagger, development)
        log.info(", ".join(f"{name} {value:.3f}" for name, value in scores.items()))
        return sum(scores.values()) / len(scores)

    fingerprint = hashlib.sha256(repr((recipe, training, development)).encode()).hexdigest()
    checkpoint = Checkpoint(folder / "checkpoint.safetensors", fingerprint)
    fit(
        network,
        batches,
        lambda batch: loss(network([example.window for example in batch]), batch),
        Schedule(recipe.epochs, recipe.learning_rate, recipe.seed, patience=3),
        evaluate if development else None,
        checkpoint,
    )
    dtype = training_dtype(place)
    with torch.autocast(place.type, dtype, enabled=dtype != torch.float32):
        scores = tune(tagger, development)
    weights = {name: weight.half() for name, weight in trained_weights(network).items()}
    card = _card(recipe, settings, len(whole), len(partial), len(development), scores)
    save_model(folder, "tagger", asdict(settings), weights, card)
    checkpoint.path.unlink()
    return scores


def _start_from(folder: Path, tagger: Tagger, own_rank: int) -> None:
    stored = load_model(folder, "tagger")
    rank = next(len(weight) for name, weight in stored.weights.items() if name.endswith(".down"))
    if (stored.settings["encoder"], rank) != (tagger.settings.encoder, own_rank):
        remedy = f"Add --encoder {stored.settings['encoder']} --rank {rank}."
        raise ModelError(f"was trained with another encoder or rank. {remedy}", folder)
    same_categories = stored.settings["categories"] == tagger.settings.categories
    weights = {name: w for name, w in stored.weights.items() if same_categories or not name.startswith("category.")}
    tagger.network.load_state_dict(weights, strict=False)
    for name in ("link_threshold", "confidence_calibration", "idiomatic_calibration"):
        setattr(tagger.settings, name, stored.settings[name])  # they stay if there is no development data


def _guesses(sentences: Sequence[Sentence], teacher: str | Path | None, device: torch.device) -> list[Tensor | None]:
    if teacher is None:
        return [None] * len(sentences)
    precision = str(training_dtype(device)).removeprefix("torch.")
    tagger = load_tagger(teacher, "find", precision, str(device))
    return [
        torch.from_numpy(analysis.links)
        for chunk in progress.track(list(chunks(sentences, 1000)), "Asking the teacher")
        for analysis in tagger.analyse([sentence.forms for sentence in chunk])
    ]


def tune(tagger: Tagger, sentences: Sequence[Sentence]) -> dict[str, float]:
    """Set the tagger's threshold and calibrations from these sentences, and score it on them."""
    settings, scores = tagger.settings, {}
    pairs = list(zip(sentences, tagger.analyse([sentence.forms for sentence in sentences]), strict=True))
    whole = [(sentence, analysis) for sentence, analysis in pairs if sentence.complete]
    if whole and "find" in settings.tasks:
        by_threshold = {threshold: _link_f1(whole, threshold) for threshold in _THRESHOLDS}
        settings.link_threshold = max(by_threshold, key=by_threshold.__getitem__)
        scores["link F1"] = by_threshold[settings.link_threshold]
        found = [
            (chain_logit(analysis.links, members), members in sentence.positives)
            for sentence, analysis in whole
            for members in chains(analysis.links, settings.link_threshold)
        ]
        settings.confidence_calibration = fit_calibration([x for x, _ in found], [right for _, right in found])
    marked = [(s.positives, chains(a.links, settings.link_threshold)) for s, a in pairs if not s.complete]
    if marked and "find" in settings.tasks:
        scores["link recall on partial annotations"] = total(link_counts(*pair) for pair in marked).recall
    uses = [
        (float(analysis.idiomatic[list(each.members)].mean()), bool(each.idiomatic))
        for sentence, analysis in pairs
        for each in sentence.expressions
        if each.idiomatic is not None
    ]
    if uses and "usage" in settings.tasks:
        logits, labels = zip(*uses, strict=True)
        scale, shift = settings.idiomatic_calibration = fit_calibration(logits, labels)
        scores["usage macro F1"] = macro_f1(labels, [scale * value + shift > 0 for value in logits])
    return scores


def _link_f1(pairs: Sequence[tuple[Sentence, Analysis]], threshold: float) -> float:
    return total(link_counts(sentence.positives, chains(analysis.links, threshold)) for sentence, analysis in pairs).f1


def _card(recipe: Recipe, settings: Settings, whole: int, partial: int, held_out: int, scores: dict[str, float]) -> str:
    lines = [
        f"# A phraseme model for {' and '.join(recipe.tasks)}",
        "",
        f"- Encoder: `{settings.encoder}`, with adapters of rank {recipe.rank}. Its licence applies.",
        f"- Language: {recipe.language}",
        f"- Training: {whole:,} fully and {partial:,} partly annotated sentences, at most {recipe.epochs} epochs, "
        f"learning rate {recipe.learning_rate}, seed {recipe.seed}",
        f"- Categories: {', '.join(settings.categories) or 'none'}",
        f"- Development: {held_out:,} sentences. They chose the epoch, threshold and calibration, so the scores "
        "below flatter the model. With none, the probabilities are not calibrated for this data.",
        *(f"  - {name}: {value:.3f}" for name, value in scores.items()),
    ]
    return "\n".join(lines) + "\n"
