"""A run folder: a manifest of what is being done, and each finished shard as Parquet."""

import hashlib
import io
import json
import logging
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from phraseme._version import __version__
from phraseme.errors import InputError
from phraseme.formats.files import STDIN, make_folder, write_bytes
from phraseme.options import Sharding
from phraseme.runs.workers import Workers, open_workers

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_FREE_TO_CHANGE = ("run_dir", "workers", "scheduler", "device")
_REMEDY = "Repeat the first command on the same input, or choose another --run-dir."

Frames = Mapping[str, pl.DataFrame]
Shard = dict[str, Path]  # the file of each of its frames


class Task(NamedTuple):
    work: Callable[[], Frames]
    digest: str = "0"  # of its input, unless the manifest and the stages before settle that
    kept: Any = None  # stays with the caller, who gets it back with the shard


class Run:
    def __init__(self, folder: Path, workers: Workers) -> None:
        self.folder, self.workers = folder, workers
        self._manifest: dict[str, Any] = {}

    def begin(self, job: str, options: Sharding, files: Iterable[Path], conventions: Mapping[str, str]) -> None:
        """Write the manifest, or check that the folder's own is of this very run."""
        settings = {name: value for name, value in asdict(options).items() if name not in _FREE_TO_CHANGE}
        inputs = {str(path): self._fingerprint(path) for path in files if options.run_dir and path != STDIN}
        own = {"job": job, "settings": settings, "inputs": inputs, "signature": dict(conventions)}
        own = json.loads(json.dumps(own, default=str))
        if (self.folder / MANIFEST).exists():
            self._manifest = self._stored()
            if reason := _difference(self._manifest, own):
                raise InputError(f"holds another run: {reason}. {_REMEDY}", self.folder)
        elif any(not path.name.startswith(".") for path in self.folder.iterdir()):
            raise InputError("holds other files, and no run. Choose a new or empty folder.", self.folder)
        else:
            self._manifest = {"format": FORMAT_VERSION, "version": __version__, **own, "shards": {}}
            self._save()

    def stage(self, name: str, parts: Sequence[str], tasks: Iterable[Task]) -> Iterator[tuple[Shard, Any]]:
        """Each task's shard, in order, made if the folder lacks it."""
        make_folder(folder := self.folder / name)
        digests = {int(path.name.split("-")[0]): path.name.split("-")[1] for path in folder.glob("[0-9]*-*.parquet")}
        total = self._manifest["shards"].get(name)
        if digests and total is None:
            log.info("Resuming after %d shards of '%s'.", len(digests), name)
        changed = InputError(f"holds another run: the input has changed. {_REMEDY}", self.folder)

        def outstanding() -> Iterator[tuple[tuple[Shard, Any], Callable[[], dict[str, bytes]] | None]]:
            for number, task in enumerate(tasks):
                if digests.get(number, task.digest) != task.digest or number == total:
                    raise changed
                shard = {part: folder / f"{number:06}-{task.digest}-{part}.parquet" for part in parts}
                is_done = all(path.exists() for path in shard.values())
                yield (shard, task.kept), None if is_done else partial(_as_parquet, task.work)

        count = 0
        for (shard, kept), made in self.workers.map(outstanding()):
            for part, content in (made or {}).items():
                with write_bytes(shard[part]) as stream:
                    stream.write(content)
            count += 1
            yield shard, kept
        if count <= max(digests, default=-1):
            raise changed
        if total is None:
            self._manifest["shards"][name] = count
            self._save()

    def _fingerprint(self, path: Path) -> str:
        if self.folder.resolve() in path.resolve().parents:
            raise InputError("lies among the inputs. Choose a --run-dir outside them.", self.folder)
        if not path.is_file():  # a pipe can be read only once; the shards' digests check it
            return "stream"
        try:
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError:
            return "unreadable"

    def _stored(self) -> dict[str, Any]:
        try:
            manifest: dict[str, Any] = json.loads((self.folder / MANIFEST).read_bytes())
            if manifest["format"] > FORMAT_VERSION:
                raise InputError("was made by a newer phraseme. Upgrade phraseme to use it.", self.folder)
            return manifest | {name: dict(manifest[name]) for name in ("settings", "inputs", "signature", "shards")}
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(
                "is not the manifest of a run. Choose another --run-dir.", self.folder / MANIFEST
            ) from None

    def _save(self) -> None:
        with write_bytes(self.folder / MANIFEST) as stream:
            stream.write(json.dumps(self._manifest, indent=1).encode())


def _difference(stored: dict[str, Any], own: dict[str, Any]) -> str | None:
    if stored.get("job") != own["job"]:
        return f"it is of `phraseme {stored.get('job')}`"
    for part in ("settings", "signature"):
        for name, value in stored[part].items():
            if own[part].get(name) != value:
                shown = f"--{name.replace('_', '-')}" if part == "settings" else f"the {name}"
                return f"{shown} was {json.dumps(value)}, and is now {json.dumps(own[part].get(name))}"
    for path in stored["inputs"] | own["inputs"]:
        before, now = stored["inputs"].get(path), own["inputs"].get(path)
        if before != now:
            return f"{path} {'is new' if not before else 'has changed' if now else 'is no longer an input'}"
    return None


def _as_parquet(work: Callable[[], Frames]) -> dict[str, bytes]:
    contents = {}
    for part, frame in work().items():
        frame.write_parquet(buffer := io.BytesIO(), compression_level=1, statistics=False)
        contents[part] = buffer.getvalue()
    return contents


def read_part(path: Path) -> pl.DataFrame:
    try:
        return pl.read_parquet(path.read_bytes())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError("is damaged. Delete it, and it will be made again.", path) from None


def digest_of(strings: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(strings).encode(errors="surrogatepass")).hexdigest()[:16]


@contextmanager
def open_run(options: Sharding) -> Iterator[Run]:
    """In the user's run folder, or else in one that is deleted at the end."""
    if options.shard_size is not None and options.shard_size < 1:
        raise InputError("--shard-size must be at least 1.")
    with ExitStack() as stack:
        workers = stack.enter_context(open_workers(options))
        folder = Path(options.run_dir or stack.enter_context(tempfile.TemporaryDirectory(prefix="phraseme-")))
        make_folder(folder)
        yield Run(folder, workers)
