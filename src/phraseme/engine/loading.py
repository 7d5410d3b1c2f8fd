"""The one way to load a base model, from the hub or a folder."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

import torch
import transformers
from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError, GatedRepoError, HfHubHTTPError, HFValidationError
from safetensors import SafetensorError

from phraseme.engine.memory import keep_freed_memory
from phraseme.errors import ModelError

log = logging.getLogger(__name__)

Kind = Literal["causal", "encoder"]
NOT_CAUSAL = (
    "is a masked model, which sees the words ahead, so it gives no surprisal. Choose a causal one, such as GPT-2."
)
_UNLIMITED = 1 << 20


class Pretrained(NamedTuple):
    model: Any
    tokenizer: Any
    identity: str  # the name, with the revision of a hub model

    @property
    def window(self) -> int:
        """The most tokens that the model reads at once."""
        config = self.model.config.get_text_config()
        sizes = (getattr(config, name, None) for name in ("max_position_embeddings", "max_seq_len"))
        stated = next((size for size in sizes if size and size > 0), self.tokenizer.model_max_length)
        return int(stated) if stated < _UNLIMITED else 2048


def load_pretrained(name: str, kind: Kind) -> Pretrained:
    """`name` is a folder, or a hub name with an optional `@revision`. The cache is tried before the network."""
    keep_freed_memory()
    in_folder = Path(name).is_dir()
    repository, _, revision = (name, "", "") if in_folder else name.partition("@")
    place = {"pretrained_model_name_or_path": repository, "revision": revision or None}
    try:
        with _quiet():
            try:
                model, tokenizer = _load(name, kind, place | {"local_files_only": True})
            except OSError:
                if in_folder:
                    raise
                _announce_download(name, repository, revision or None)
                model, tokenizer = _load(name, kind, place)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).strip().splitlines()[0]
        remedy = "A model needs config.json, safetensors weights and its tokenizer's files."
        raise ModelError(f"cannot be loaded: {cause} {remedy}", name) from None
    cached = None if in_folder else try_to_load_from_cache(repository, "config.json", revision=revision or None)
    identity = f"{repository}@{Path(cached).parent.name}" if isinstance(cached, str) else name
    return Pretrained(model.eval().requires_grad_(False), tokenizer, identity)


def text_tokenizer(pretrained: Pretrained) -> Any:
    """The tokenizer's own engine, set to cut nothing, pad nothing, and read `</s>` in a text as text."""
    backend = getattr(pretrained.tokenizer, "backend_tokenizer", None)
    if backend is None:
        raise ModelError("its tokenizer gives no offsets. Add a tokenizer.json.", pretrained.identity)
    backend.no_truncation()
    backend.no_padding()
    backend.encode_special_tokens = True
    return backend


def _load(name: str, kind: Kind, place: dict[str, Any]) -> tuple[Any, Any]:
    place = place | {"trust_remote_code": False}
    config = transformers.AutoConfig.from_pretrained(**place)
    if kind == "causal" and any(each.endswith("MaskedLM") for each in config.architectures or ()):
        raise ModelError(NOT_CAUSAL, name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(**place)
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers makes up an empty one
        raise OSError("the tokenizer's files are missing.")
    loader: Any = transformers.AutoModelForCausalLM if kind == "causal" else transformers.AutoModel
    model, report = loader.from_pretrained(
        place.pop("pretrained_model_name_or_path"),
        config=config,
        dtype=torch.float32,
        use_safetensors=True,
        output_loading_info=True,
        **place,
    )
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise ModelError(f"is no {kind} model: it has no weights for {missing[0]}. Choose another.", name)
    return model, tokenizer


def _announce_download(name: str, repository: str, revision: str | None) -> None:
    """Fail at once where the hub cannot supply the model; the download itself would retry for minutes."""
    try:
        get_hf_file_metadata(hf_hub_url(repository, "config.json", revision=revision), timeout=20)
    except GatedRepoError:
        raise ModelError("is a gated model. Accept its terms on the hub, then run `hf auth login`.", name) from None
    except (HfHubHTTPError, HFValidationError, EntryNotFoundError):
        raise ModelError(
            "is neither a folder nor a model that the Hugging Face hub offers. Check the name.", name
        ) from None
    except Exception:  # the hub's HTTP client has errors of its own, and has changed between releases
        raise ModelError(
            "is not in the local cache, and the Hugging Face hub cannot be reached. "
            "Connect once to download it, or give a model's folder.",
            name,
        ) from None
    try:
        size = get_hf_file_metadata(hf_hub_url(repository, "model.safetensors", revision=revision)).size
    except (HfHubHTTPError, EntryNotFoundError):
        size = None  # the weights come in several files
    log.info("Downloading %s%s, once, from the Hugging Face hub.", name, f" ({size / 1e6:.0f} MB)" if size else "")


@contextmanager
def _quiet() -> Iterator[None]:
    talk = transformers.utils.logging
    verbosity, bars = talk.get_verbosity(), talk.is_progress_bar_enabled()
    talk.set_verbosity_error()
    talk.disable_progress_bar()
    try:
        yield
    finally:
        talk.set_verbosity(verbosity)
        if bars:
            talk.enable_progress_bar()
