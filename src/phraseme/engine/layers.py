"""Faster linear layers for inference, swapped into any transformers model."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from phraseme.engine.memory import bound_kernel_caches, release_file_pages, return_freed_memory

# Activations that oneDNN applies while the product is still in registers, by transformers' class names.
_FUSABLE = {
    "NewGELUActivation": ("gelu", "tanh"),
    "GELUTanh": ("gelu", "tanh"),
    "GELUActivation": ("gelu", "none"),
    "ReLU": ("relu", ""),
}
_TYPICAL_ROWS = 256


class Dense(nn.Module):
    """A linear layer that multiplies in `dtype`, on weights pre-packed for oneDNN where torch offers that."""

    def __init__(self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> None:
        super().__init__()
        self.dtype = dtype
        self.bias = None if bias is None else bias.to(dtype, copy=True)
        self.activation = ("none", "")
        weight = weight.to(dtype).contiguous()
        packed = _pack(weight)
        self.is_packed = packed is not None
        self.weight = weight if packed is None else packed

    def forward(self, inputs: Tensor) -> Tensor:
        narrow = inputs.to(self.dtype)
        if not self.is_packed:
            return nn.functional.linear(narrow, self.weight, self.bias).float()
        name, variant = self.activation
        outputs: Tensor = torch.ops.mkldnn._linear_pointwise(narrow, self.weight, self.bias, name, [], variant)
        # Sums and norms between the products stay in float32. An activation only feeds the next product.
        return outputs.float() if name == "none" else outputs


def _pack(weight: Tensor) -> Tensor | None:
    if weight.device.type != "cpu" or not (torch.backends.mkldnn.is_available() and torch.backends.mkldnn.enabled):
        return None
    try:
        packed: Tensor = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)
    except (AttributeError, RuntimeError):  # the operator is private, and lacks bfloat16 on older processors
        return None
    return packed


def speed_up(model: nn.Module, dtype: torch.dtype, probe: Callable[[], Tensor]) -> bool:
    """Swap the model's linear layers in place. Returns whether `probe` still gives the same numbers."""
    bound_kernel_caches()
    expected, activation_after = _trace(model, probe)
    slots = [(parent, name) for parent in model.modules() for name, _ in parent.named_children()]
    fused = set()
    for parent, name in slots:
        layer = getattr(parent, name)
        if type(layer) in (nn.Linear, Conv1D):
            dense = Dense(layer.weight.T if isinstance(layer, Conv1D) else layer.weight, layer.bias, dtype)
            if dense.is_packed and (activation := activation_after.get(id(layer))):
                dense.activation = _FUSABLE[type(activation).__name__]
                fused.add(activation)
            setattr(parent, name, dense)
            release_file_pages(layer.weight)
            return_freed_memory()
    for parent, name in slots:
        if getattr(parent, name) in fused:
            setattr(parent, name, nn.Identity())
    try:
        return agree(probe(), expected, 1e-3 if dtype == torch.float32 else 0.2)
    except (RuntimeError, AttributeError, TypeError, NotImplementedError):  # the model reads weights itself
        return False


def agree(actual: Tensor, expected: Tensor, tolerance: float) -> bool:
    return actual.shape == expected.shape and bool((actual - expected).norm() <= tolerance * expected.norm())


def _trace(model: nn.Module, probe: Callable[[], Tensor]) -> tuple[Tensor, dict[int, nn.Module]]:
    """Run the probe, noting which layers' outputs go straight into an activation."""
    latest: list[Any] = [None, None]
    activation_after: dict[int, nn.Module] = {}

    def note(module: nn.Module, inputs: tuple[Any, ...], output: Any) -> None:
        if type(module).__name__ not in _FUSABLE:
            latest[:] = module, output
        elif inputs and inputs[0] is latest[1]:
            activation_after[id(latest[0])] = module

    watched = (m for m in model.modules() if type(m) in (nn.Linear, Conv1D) or type(m).__name__ in _FUSABLE)
    hooks = [module.register_forward_hook(note) for module in watched]
    try:
        return probe(), activation_after
    finally:
        for hook in hooks:
            hook.remove()


class ByteDropout(nn.Dropout):
    """Dropout that draws eight decisions from each random number, at the nearest rate in 256ths."""

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.training or not self.p:
            return inputs
        numbers = torch.empty(-(-inputs.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
        cut = round(self.p * 256)
        kept = numbers.view(torch.uint8)[: inputs.numel()].view(inputs.shape) >= cut
        return inputs * kept.to(inputs.dtype).mul_(256 / (256 - cut))


def speed_up_training(model: Any) -> None:
    """On a CPU, torch's random masks and the backward pass of its fused attention take a third of a step."""
    model.set_attn_implementation("eager")
    for name, module in list(model.named_modules()):
        if type(module) is nn.Dropout:
            model.set_submodule(name, ByteDropout(module.p))
