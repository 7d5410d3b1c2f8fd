"""Opening inputs, and writing outputs whole or not at all."""

import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from phraseme.errors import InputError, Skip, refuse

STDIN = Path("-")
LONGEST_LINE = 20_000_000  # characters
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}
NOT_TEXT = re.compile("[\0\udc80-\udcff]")


def name_of(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def extension(path: Path) -> str:
    """The extension that names the format, without its dot or that of a compression."""
    inner = path.with_suffix("") if path.suffix.lower() in _OPENERS else path
    return inner.suffix.lower().removeprefix(".")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    if path == STDIN:
        yield sys.stdin.buffer
        return
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            yield stream
    except FileNotFoundError:
        raise InputError("no such file. Check the path, or give text itself with --text.", path) from None
    except (EOFError, lzma.LZMAError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"cannot be unpacked ({error}). Copy or download it again.", path) from None
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}).", path) from None


def read_lines(path: Path, encoding: str = "utf-8", skip: Skip = refuse) -> Iterator[str]:
    """Each line with its own line ending. A line that `skip` lets pass matches NOT_TEXT."""
    remedy = f"is not {encoding} text. Name its encoding with --encoding, such as cp1252 or utf-16."
    with open_bytes(path) as raw:
        try:
            # Bad bytes pass as surrogates so that the message can name their line.
            stream = io.TextIOWrapper(raw, encoding, "surrogateescape", newline="")
            lines = iter(lambda: stream.readline(LONGEST_LINE + 1), "")
            for number, line in enumerate(lines, 1):
                if "\0" in line or (not line.isascii() and NOT_TEXT.search(line)):
                    skip(InputError(remedy, name_of(path), number))
                if len(line) > LONGEST_LINE:
                    message = f"has more than {LONGEST_LINE:,} characters. Break it into lines."
                    skip(InputError(message, name_of(path), number))
                    while not line.endswith(("\n", "\r")):
                        line = next(lines, "\n")
                    line = "\0\n"
                yield line.removeprefix("\ufeff") if number == 1 else line
        except LookupError:
            raise InputError(f"'{encoding}' is no known encoding. Try utf-8, cp1252 or utf-16.") from None
        except UnicodeError:
            raise InputError(remedy, name_of(path)) from None


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A place to write that becomes `path` only when the block ends well."""
    if path.is_dir():
        raise InputError("is a folder. Name a file to write.", path)
    if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
        yield path
        return
    target = path.resolve()
    draft = target.with_name(f".{os.getpid()}.{target.name}")
    try:
        draft.touch()
        if target.exists():
            draft.chmod(target.stat().st_mode)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written)  # or a power cut could leave the new name on an empty file
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror or error}).", path) from None
    finally:
        if draft.exists():
            draft.unlink()


def protect(output: Path, inputs: Iterable[object]) -> None:
    """Refuse to write over one of these, or over a file in one of these folders."""
    for each in inputs if output.is_file() else ():
        if isinstance(each, list | tuple):
            protect(output, each)
        elif isinstance(each, Path) and each.exists() and any(map(each.samefile, (output, *output.resolve().parents))):
            raise InputError("is an input too, and would be lost. Write to another file.", output)


@contextmanager
def write_bytes(path: Path, unless: Iterable[object] = ()) -> Iterator[IO[bytes]]:
    protect(path, unless)
    with atomic_path(path) as draft, _OPENERS.get(path.suffix.lower(), open)(draft, "wb") as stream:
        yield stream


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot be made a folder ({error.strerror}).", path) from None
