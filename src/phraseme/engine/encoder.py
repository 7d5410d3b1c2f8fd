"""A bidirectional encoder that turns rows of tokens into vectors."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from phraseme.engine.adapters import add_adapters, merge_adapters
from phraseme.engine.devices import DTYPES, training_dtype
from phraseme.engine.layers import speed_up, speed_up_training
from phraseme.engine.loading import load_pretrained, text_tokenizer


class Encoder(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        pretrained = load_pretrained(name, "encoder")
        self.model = pretrained.model
        # What finds these very weights again: adapters fit no other revision.
        self.reference = str(Path(name).resolve()) if Path(name).is_dir() else pretrained.identity
        self.tokenizer = text_tokenizer(pretrained)
        self.window = min(pretrained.window - 2, 512)  # RoBERTa keeps two positions for itself
        self.width: int = self.model.config.hidden_size
        self.padding: int = pretrained.tokenizer.pad_token_id or 0

    @classmethod
    def for_training(cls, name: str, rank: int | None, device: torch.device) -> "Encoder":
        """With adapters of this rank or, with none, every weight but the word embeddings."""
        encoder = cls(name)
        if rank is None:
            encoder.requires_grad_(True).model.get_input_embeddings().requires_grad_(False)
        else:
            add_adapters(encoder.model, rank, training_dtype(device))
        if device.type == "cpu":
            speed_up_training(encoder.model)
        return encoder.to(device)

    @classmethod
    def for_inference(
        cls,
        name: str,
        device: torch.device,
        precision: str = "float32",
        adapters: Mapping[str, Tensor] | None = None,
    ) -> "Encoder":
        def build() -> Encoder:
            encoder = cls(name).to(device)
            if adapters:
                merge_adapters(encoder.model, adapters, "encoder.model.")
            return encoder

        encoder = build()
        return encoder if encoder.accelerate(precision) else build()

    def accelerate(self, precision: str) -> bool:
        """Swap in the fast layers. If this returns False they did not fit, and the encoder is spoilt."""
        probe = [self.tokenizer.encode("A short probe.").ids]
        with torch.no_grad():
            return speed_up(self.model.eval(), DTYPES[precision], lambda: self(probe).last_hidden_state)

    def forward(self, rows: Sequence[Sequence[int]], segments: Sequence[Sequence[int]] | None = None) -> Any:
        """The model's output for these rows, padded to one length."""
        device = self.model.get_input_embeddings().weight.device
        inputs = {
            "input_ids": padded(rows, self.padding),
            "attention_mask": padded([[1] * len(row) for row in rows], 0),
        }
        if segments is not None and getattr(self.model.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = padded(segments, 0)
        return self.model(**{name: tensor.to(device) for name, tensor in inputs.items()})


def padded(rows: Sequence[Sequence[int]], value: int) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[value] * (width - len(row))] for row in rows])


def by_length(lengths: Sequence[int], tokens: int) -> list[list[int]]:
    """Indices in batches of like length and about `tokens` tokens, so that little is padded."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if not batches or (len(batches[-1]) + 1) * lengths[batches[-1][0]] > tokens:
            batches.append([])
        batches[-1].append(index)
    return batches
