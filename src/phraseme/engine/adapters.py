"""Low-rank adapters: what we train and ship on top of a hub encoder."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from phraseme.engine.memory import release_file_pages


class Adapted(nn.Module):
    """A frozen linear layer plus a trained update of low rank."""

    def __init__(self, layer: nn.Linear, rank: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.frozen = layer.to(dtype)  # cast once, or autocast would do it at every step
        bound = 1 / math.sqrt(layer.in_features)
        self.down = nn.Parameter(torch.empty(rank, layer.in_features).uniform_(-bound, bound))
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        flat = inputs.to(self.frozen.weight.dtype).flatten(0, -2)
        outputs: Tensor = self.frozen(flat).addmm_(flat @ self.down.T.to(flat), self.up.T.to(flat))
        return outputs.view(*inputs.shape[:-1], -1)


def _layers(model: nn.Module) -> list[tuple[str, nn.Linear]]:
    return [(name, each) for name, each in model.named_modules() if type(each) is nn.Linear and "pooler" not in name]


def add_adapters(model: nn.Module, rank: int, dtype: torch.dtype) -> None:
    for name, layer in _layers(model):
        model.set_submodule(name, Adapted(layer, rank, dtype))


def merge_adapters(model: nn.Module, weights: Mapping[str, Tensor], prefix: str) -> None:
    """Add saved updates to the weights themselves, so that they cost nothing at inference."""
    for name, layer in _layers(model):
        up, down = (weights[f"{prefix}{name}.{part}"].to(layer.weight) for part in ("up", "down"))
        original = layer.weight
        layer.weight = nn.Parameter(torch.addmm(original, up, down), requires_grad=False)
        release_file_pages(original)


def trained_weights(model: nn.Module) -> dict[str, Tensor]:
    return {name: weight.detach().clone() for name, weight in model.named_parameters() if weight.requires_grad}
