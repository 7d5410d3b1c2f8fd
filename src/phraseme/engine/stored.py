"""A trained model's folder: settings, weights and a card."""

import hashlib
import json
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from phraseme.errors import ModelError
from phraseme.formats.files import write_bytes

FORMAT_VERSION = 1
SETTINGS, WEIGHTS, CARD = "phraseme.json", "weights.safetensors", "README.md"


class Stored(NamedTuple):
    settings: dict[str, Any]
    weights: dict[str, Tensor]
    identity: str


def shipped_folder(name: str) -> Path:
    return Path(str(files("phraseme") / "data" / name))


def save_model(folder: Path, kind: str, settings: Mapping[str, Any], weights: Mapping[str, Tensor], card: str) -> None:
    contents = {
        WEIGHTS: save({name: weight.cpu().contiguous() for name, weight in weights.items()}),
        CARD: card.encode(),
        # Last, because its presence says that the folder is complete.
        SETTINGS: (json.dumps({"format": FORMAT_VERSION, "kind": kind, **settings}, indent=2) + "\n").encode(),
    }
    for name, content in contents.items():
        with write_bytes(folder / name) as stream:
            stream.write(content)


def load_model(folder: Path, kind: str) -> Stored:
    try:
        settings = json.loads((folder / SETTINGS).read_bytes())
        if settings["format"] > FORMAT_VERSION:
            raise ModelError("was trained by a newer phraseme. Upgrade phraseme to use it.", folder)
        if settings["kind"] != kind:
            raise ModelError(f"holds a {settings['kind']}, and this job needs a {kind}.", folder)
        content = (folder / WEIGHTS).read_bytes()
        return Stored(settings, load(content), f"{folder.name}@{hashlib.sha256(content).hexdigest()[:12]}")
    except (OSError, ValueError, KeyError, TypeError, SafetensorError):
        raise ModelError("is not a whole model folder, as `phraseme train` writes one.", folder) from None
