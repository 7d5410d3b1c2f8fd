"""A result as one self-contained page. Its data goes in as JSON, and the script shows it as text only."""

import base64
import hashlib
import math
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from typing import Any

import jinja2
import polars as pl

from phraseme.formats.outputs import Result
from phraseme.formats.table import as_text
from phraseme.text import Text
from phraseme.text.objects import spell

_PASSAGE = 120  # words shown together where a text has no sentences


def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(loader=jinja2.PackageLoader("phraseme.report"), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":"), "allow_nan": False}
    return environment.get_template(name)


def render(job: str, result: Result) -> str:
    texts = list(result.texts)
    frame = pl.concat(replace(result, texts=texts).frames(one_type=True))
    table = result.source.table
    own, headers = (table.frame.width, table.headers) if table else (0, {})
    data = {
        "job": job,
        "unit": result.conventions.get("unit", "bits"),
        "roles": {role: frame.columns.index(name) for role, name in result.roles.items()},
        "columns": [_column(each, headers.get(each.name, each.name), place < own) for place, each in enumerate(frame)],
        "passages": [passage for text in texts for passage in _passages(text)],
    }
    script, style = ((files(__package__) / "templates" / name).read_text("utf-8") for name in ("page.js", "page.css"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return template("page.html").render(
        job=job, signature=result.signature, data=data, script=script, style=style, digest=digest
    )


def _column(column: pl.Series, name: str, is_own: bool) -> dict[str, Any]:
    """The user's own cells are shown as they are, and sort as numbers if they all look like numbers."""
    if is_own or not (column.dtype.is_numeric() or isinstance(column.dtype, pl.List)):
        cells = as_text(column).fill_null("")
        filled = cells.filter(cells != "")
        numeric = not filled.is_empty() and filled.cast(pl.Float64, strict=False).is_finite().fill_null(False).all()
        return {"name": name, "numeric": numeric, "cells": cells.to_list()}
    if isinstance(column.dtype, pl.List):
        lists = (
            " ".join("NA" if item is None else str(round(item, 2)) for item in each or ()) for each in column.to_list()
        )
        return {"name": name, "cells": list(lists)}
    digits = 3 if column.dtype.is_float() else 0
    return {"name": name, "numeric": True, "digits": digits, "cells": [_number(value, 6) for value in column]}


def _number(value: float | None, digits: int = 2) -> float | None:
    return round(value, digits) if value is not None and math.isfinite(value) else None


def _passages(text: Text) -> Iterator[dict[str, Any]]:
    size = len(text.words)
    cut = (
        text
        if text.sentences
        else replace(
            text, sentences=tuple(range(start, min(start + _PASSAGE, size)) for start in range(0, size, _PASSAGE))
        )
    )
    for span, sentence in zip(cut.sentences, cut.by_sentence(), strict=True):
        line, places = spell(text.content, sentence.words)
        ends = [end for _, end in places]
        yield {
            "text": text.id,
            "words": [line[start:end] for start, end in zip([0, *ends], ends, strict=False)],
            "values": [_number(score.surprisal) for score in text.scores[span.start : span.stop]],
            "marks": [
                {
                    "members": each.members,
                    "name": each.lemma or sentence.spelling(each.members),
                    "category": each.category,
                    **{name: _number(getattr(each, name)) for name in ("confidence", "idiomatic", "slope")},
                }
                for each in sentence.expressions
            ],
        }
