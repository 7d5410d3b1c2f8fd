"""One tagger from several runs that began alike: the mean of their weights errs less than each."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor

from phraseme.engine.stored import CARD, load_model, save_model
from phraseme.identification.examples import Sentence
from phraseme.identification.fitting import tune
from phraseme.identification.tagger import load_tagger


def mean_weights(models: Sequence[Mapping[str, Tensor]]) -> dict[str, Tensor]:
    """For adapters it is the mean update, brought back to their rank. The mean of each factor does worse."""
    mean = {name: torch.stack([each[name].float() for each in models]).mean(0) for name in models[0]}
    for up, down in ((name, name.removesuffix("up") + "down") for name in models[0] if name.endswith(".up")):
        basis, rest = torch.linalg.qr(torch.cat([each[up].float() for each in models], 1) / len(models))
        downs, rank = torch.cat([each[down].float() for each in models]), len(mean[down])
        left, values, right = torch.linalg.svd(rest @ downs, full_matrices=False)
        roots = values[:rank].sqrt()
        mean[up], mean[down] = basis @ left[:, :rank] * roots, roots[:, None] * right[:rank]
    return {name: weight.half() for name, weight in mean.items()}


def average_taggers(folders: Sequence[Path], development: Sequence[Sentence], folder: Path) -> dict[str, float]:
    """Replace the model in `folder`, but for its card. Returns the development scores."""
    stored = [load_model(each, "tagger") for each in folders]
    weights, card = mean_weights([each.weights for each in stored]), (folder / CARD).read_text()
    save_model(folder, "tagger", stored[0].settings, weights, card)
    tagger = load_tagger(folder)
    scores = tune(tagger, development)
    save_model(folder, "tagger", asdict(tagger.settings), weights, card)
    return scores
