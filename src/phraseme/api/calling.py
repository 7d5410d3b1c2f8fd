"""Turning a job into its two public forms: one that returns a frame, and one that streams texts."""

import inspect
import logging
from collections.abc import Callable, Iterator
from typing import Any, Concatenate, ParamSpec, TypeVar

import polars as pl

from phraseme.formats.inputs import Input, is_pandas
from phraseme.formats.outputs import ROW, Result, renamed
from phraseme.text import Text

log = logging.getLogger(__name__)

P = ParamSpec("P")
Chosen = TypeVar("Chosen")
Given = TypeVar("Given")
T = TypeVar("T")


def frame_function(
    name: str, job: Callable[[Input, Chosen], Result], options: Callable[P, Chosen]
) -> Callable[Concatenate[Input, P], Any]:
    return public(name, job, options, as_frame)


def stream_function(
    name: str, job: Callable[[Input, Chosen], Result], options: Callable[P, Chosen]
) -> Callable[Concatenate[Input, P], Iterator[Text]]:
    return public(name, job, options, lambda result, _: iter(result.texts))


def public(
    name: str,
    job: Callable[[Given, Chosen], Result],
    options: Callable[P, Chosen],
    finish: Callable[[Result, Any], T],
) -> Callable[Concatenate[Given, P], T]:
    def call(input: Given, /, *none: P.args, **chosen: P.kwargs) -> T:
        result = job(input, options(*none, **chosen))
        log.info("%s", result.signature)
        return finish(result, input)

    first = inspect.Parameter("input", inspect.Parameter.POSITIONAL_ONLY)
    vars(call)["__signature__"] = inspect.Signature([first, *inspect.signature(options).parameters.values()])
    call.__name__ = call.__qualname__ = name
    call.__doc__, call.__module__ = job.__doc__, "phraseme"
    return call


def as_frame(result: Result, given: Any) -> Any:
    if not is_pandas(given):
        frame = pl.concat(result.frames(one_type=not isinstance(given, pl.DataFrame)))
        vars(frame)["signature"] = result.signature
        return frame
    added = pl.concat(result.tabulate(result.texts))
    is_added = ROW in added.columns
    rows = given.iloc[added[ROW].to_list()].copy() if is_added else type(given)(index=range(added.height))
    for column in renamed(added, map(str, given.columns)) if is_added else added:
        rows[column.name] = column.to_numpy() if column.dtype.is_numeric() else column.to_list()
    rows.attrs["signature"] = result.signature
    return rows
