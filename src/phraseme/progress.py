"""How long work tells whoever is listening that it advances. The library itself never prints."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

Listener = Callable[[str, float, float | None], None]
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(task: str, done: float, total: float | None) -> None:
    if tell := listener.get():
        tell(task, done, total)


def track(items: Sequence[T], task: str) -> Iterator[T]:
    for done, item in enumerate(items):
        report(task, done, len(items))
        yield item
    report(task, len(items), len(items))
