"""The one training loop: AdamW with a linear schedule, early stopping, and checkpoints that resume."""

import json
import logging
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from phraseme import progress
from phraseme.engine.adapters import trained_weights
from phraseme.engine.devices import training_dtype
from phraseme.errors import InputError
from phraseme.formats.files import atomic_path

log = logging.getLogger(__name__)

Batch = TypeVar("Batch")
_CHECKPOINT_VERSION = "1"


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    seed: int = 0
    warmup: float = 0.06  # share of all steps
    weight_decay: float = 0.01
    patience: int | None = None  # epochs without a better score before stopping; None keeps the last epoch


class Checkpoint(NamedTuple):
    path: Path
    fingerprint: str  # of the data and the settings: another run must not continue this one


def fit(
    model: nn.Module,
    batches: Callable[[random.Random], Sequence[Batch]],
    loss: Callable[[Batch], Tensor],
    schedule: Schedule,
    evaluate: Callable[[], float] | None = None,
    checkpoint: Checkpoint | None = None,
) -> list[float]:
    """Train the parameters that require gradients. Returns each epoch's development score."""
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    groups = [
        {"params": [weight for weight in weights if weight.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [weight for weight in weights if weight.ndim <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, lr=schedule.learning_rate, fused=True)
    device = weights[0].device
    dtype = training_dtype(device)
    state = _State(0, [], {})
    if checkpoint and checkpoint.path.exists():
        state = _restore(checkpoint, model, optimiser)
        log.info("Resuming after epoch %d.", state.epoch)
    while state.epoch < schedule.epochs and not _stalled(state.scores, schedule.patience):
        # Seeded by epoch, so that a resumed run is the run that it would have been.
        seed = schedule.seed * 1000 + state.epoch
        torch.manual_seed(seed)
        epoch = batches(random.Random(seed))
        model.train()
        for step, batch in enumerate(progress.track(epoch, f"Epoch {state.epoch + 1} of {schedule.epochs}")):
            done = (state.epoch + (step + 0.5) / len(epoch)) / schedule.epochs
            share = done / schedule.warmup if done < schedule.warmup else (1 - done) / (1 - schedule.warmup)
            for group in optimiser.param_groups:
                group["lr"] = schedule.learning_rate * share
            with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
                value = loss(batch)
            value.backward()
            nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
        model.eval()
        state.epoch += 1
        if evaluate:
            with torch.no_grad(), torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
                state.scores.append(evaluate())
            log.info("Epoch %d: development score %.4f", state.epoch, state.scores[-1])
            if schedule.patience and state.scores[-1] == max(state.scores):
                state.best = trained_weights(model)
        if checkpoint:
            _save(checkpoint, model, optimiser, state)
    model.eval().load_state_dict(state.best, strict=False)
    return state.scores


def _stalled(scores: Sequence[float], patience: int | None) -> bool:
    return patience is not None and len(scores) > patience and max(scores[-patience:]) < max(scores)


@dataclass
class _State:
    epoch: int
    scores: list[float]
    best: dict[str, Tensor]


def _save(checkpoint: Checkpoint, model: nn.Module, optimiser: torch.optim.Optimizer, state: _State) -> None:
    tensors = {f"model/{name}": weight for name, weight in trained_weights(model).items()}
    tensors |= {f"best/{name}": weight for name, weight in state.best.items()}
    for number, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{number}/{name}": value for name, value in moments.items()}
    facts = {"version": _CHECKPOINT_VERSION, "fingerprint": checkpoint.fingerprint}
    with atomic_path(checkpoint.path) as draft:
        save_file(tensors, draft, facts | {"state": json.dumps([state.epoch, state.scores])})


def _restore(checkpoint: Checkpoint, model: nn.Module, optimiser: torch.optim.Optimizer) -> _State:
    parts: dict[str, dict[str, Tensor]] = {"model": {}, "best": {}, "optimiser": {}}
    with safe_open(checkpoint.path, "pt") as saved:
        facts = saved.metadata()
        if (facts["version"], facts["fingerprint"]) != (_CHECKPOINT_VERSION, checkpoint.fingerprint):
            message = "is from a run with other data or settings. Repeat that command, or choose another folder."
            raise InputError(message, checkpoint.path)
        for key in saved.keys():  # noqa: SIM118
            part, name = key.split("/", 1)
            parts[part][name] = saved.get_tensor(key).clone()
    model.load_state_dict(parts["model"], strict=False)
    moments: dict[int, dict[str, Tensor]] = {}
    for key, value in parts["optimiser"].items():
        number, name = key.split("/")
        moments.setdefault(int(number), {})[name] = value
    optimiser.load_state_dict({"state": moments, "param_groups": optimiser.state_dict()["param_groups"]})
    epoch, scores = json.loads(facts["state"])
    return _State(epoch, scores, parts["best"])
