"""What a causal model has made of a phrase, halfway up its layers, where it tells terms from chance pairs best."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from phraseme import progress
from phraseme.engine.attention import attend_in_blocks
from phraseme.engine.devices import DTYPES
from phraseme.engine.layers import speed_up
from phraseme.engine.loading import load_pretrained, text_tokenizer
from phraseme.engine.packing import Row, pack
from phraseme.engine.routes import run_row
from phraseme.errors import ModelError

_ROW = 768
_CONTEXT = 128  # tokens before a phrase's end


class StateReader:
    """For models built as Llama is. The upper layers are never run."""

    def __init__(self, name: str, precision: str, device: torch.device) -> None:
        pretrained = load_pretrained(name, "encoder")
        self.reference = pretrained.identity
        self._tokenizer, self._start = text_tokenizer(pretrained), pretrained.tokenizer.bos_token_id
        self._device, self._body = device, pretrained.model
        del self._body.layers[len(self._body.layers) // 2 :]
        self._body.to(device)
        if device.type == "cpu":
            attend_in_blocks(self._body)
        probe = Row([self._start, 262, 290], [0, 1, 1])
        with torch.no_grad():
            if not speed_up(self._body, DTYPES[precision], lambda: run_row(self._body, probe, device)):
                raise ModelError(f"gives other numbers in {precision} on this device. Try --device cpu.", name)

    def states(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        """At each phrase's last token."""
        encoded = self._tokenizer.encode_batch(list(phrases), add_special_tokens=False)
        rows = list(pack([[self._start, *each.ids[-_CONTEXT:]] for each in encoded], _ROW))
        states = np.zeros((len(phrases), self._body.config.hidden_size), dtype=np.float32)
        for row in progress.track(rows, "Reading"):
            with torch.inference_mode():
                hidden = run_row(self._body, row, self._device)
            states[list(row.paths)] = hidden[[path[-1] for path in row.paths.values()]].cpu().numpy()
        return states
