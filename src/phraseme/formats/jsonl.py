"""JSON Lines: an object on each line."""

import json
from collections.abc import Iterable, Sequence
from typing import IO

import polars as pl

from phraseme.errors import InputError, Skip
from phraseme.formats.table import Table, typed_column


def recognises(lines: Sequence[str]) -> bool:
    try:
        return isinstance(json.loads(next((line for line in lines if line.strip()), "")), dict)
    except (ValueError, RecursionError):
        return False


def read(lines: Iterable[str], file: str, skip: Skip) -> Table:
    records, numbers = [], []
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = json.loads(line)
                if "\\ud" in line.lower():
                    json.dumps(record, ensure_ascii=False).encode()  # half a surrogate pair is no text
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                skip(InputError("is not a whole, valid JSON object. Put one object on each line.", file, number))
                continue
            records.append(record)
            numbers.append(number)
    names = dict.fromkeys(name for record in records for name in record)
    if not names:
        raise InputError("is empty. Put one JSON object on each line.", file)
    columns = [typed_column(name, [record.get(name) for record in records]) for name in names]
    return Table(pl.DataFrame(columns), file, lines=numbers)


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes]) -> None:
    for frame in frames:
        lines = (json.dumps(row, ensure_ascii=False, default=str) + "\n" for row in frame.iter_rows(named=True))
        stream.write("".join(lines).encode())
        stream.flush()
