"""Messages, progress bars and errors, all on standard error."""

import logging
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from phraseme import progress
from phraseme.errors import PhrasemeError

_PATIENCE = 1.5  # seconds before a task is worth a bar


class _Bars:
    def __init__(self) -> None:
        self._display: Any = None
        self._started: dict[str, float] = {}
        self._shown: dict[str, Any] = {}

    def update(self, task: str, done: float, total: float | None) -> None:
        if total is not None and done >= total:
            self._started.pop(task, None)
            if task in self._shown:
                self._display.remove_task(self._shown.pop(task))
        elif time.monotonic() - self._started.setdefault(task, time.monotonic()) > _PATIENCE:
            if self._display is None:
                from rich.console import Console
                from rich.progress import Progress

                self._display = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
                self._display.start()
            if task not in self._shown:
                self._shown[task] = self._display.add_task(task)
            self._display.update(self._shown[task], completed=done, total=total)

    def clear(self) -> None:
        """Take the bars off the screen, until the next update."""
        if self._display is not None:
            self._display.stop()
        self._display, self._shown = None, {}


_bars = _Bars()


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def say(message: str) -> None:
    _bars.clear()
    print("".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in message), file=sys.stderr)


def show(views: Iterable[Any]) -> None:
    from rich.console import Console

    console = Console(highlight=False)
    for view in views:
        _bars.clear()
        console.print(view)


@contextmanager
def reporting() -> Iterator[None]:
    logger, handler = logging.getLogger("phraseme"), _Messages()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    token = progress.listener.set(_bars.update if sys.stderr.isatty() else None)
    try:
        yield
    except PhrasemeError as error:
        say(f"phraseme: {error}")
        raise SystemExit(2) from None
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        raise SystemExit(141) from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    finally:
        _bars.clear()
        progress.listener.reset(token)
        logger.removeHandler(handler)
