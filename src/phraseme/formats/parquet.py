"""Parquet, with the signature in the file's metadata."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import polars as pl

from phraseme.errors import InputError
from phraseme.formats.table import Table


def read(content: bytes, file: str) -> Table:
    try:
        return Table(pl.read_parquet(content), file)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError("is not a whole Parquet file. Write it again.", file) from None


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes], signature: str) -> None:
    # Polars cannot append to a Parquet file, but can stream several into one.
    with tempfile.TemporaryDirectory() as folder:
        parts = []
        for number, frame in enumerate(frames):
            parts.append(Path(folder) / f"{number}.parquet")
            frame.write_parquet(parts[-1])
        pl.scan_parquet(parts, glob=False).sink_parquet(stream, metadata={"phraseme": signature})
