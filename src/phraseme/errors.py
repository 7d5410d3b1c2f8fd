"""The errors that users are meant to read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec


class PhrasemeError(Exception):
    """Something that the user can put right. The message gives the place, the cause and the remedy."""

    def __init__(self, message: str, file: object = None, line: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.file = None if file is None else str(file)
        self.line = line

    def __reduce__(self) -> tuple[type, tuple[str, str | None, int | None]]:
        return type(self), (self.message, self.file, self.line)  # it may come back from a worker

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else None]))
        return f"{place}: {self.message}" if place else self.message


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise PhrasemeError(f"{purpose} needs more packages. Run: pip install 'phraseme[{extra}]'")


class InputError(PhrasemeError):
    """A file, a table or an option cannot be used as given."""


class ModelError(PhrasemeError):
    """A model cannot be loaded, or does not suit the job."""


Skip = Callable[[InputError], None]  # is told of a part of the input that cannot be read, and may let the rest go on


def refuse(error: InputError) -> None:
    raise error from None


@contextmanager
def skipping(skip: Skip) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        skip(error)
