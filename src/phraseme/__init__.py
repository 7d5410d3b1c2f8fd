"""Multi-word expressions: find them, measure them, judge them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from phraseme._version import __version__
from phraseme.errors import InputError, ModelError, PhrasemeError
from phraseme.text import Expression, Score, Subword, Text, Word

if TYPE_CHECKING:
    from phraseme.api.discover import discover, iter_discover
    from phraseme.api.evaluate import evaluate
    from phraseme.api.find import find, iter_find
    from phraseme.api.judge import iter_judge, judge
    from phraseme.api.slope import iter_slope, slope
    from phraseme.api.surprisal import iter_surprisal, surprisal
    from phraseme.api.usage import iter_usage, usage
    from phraseme.api.view import view

__all__ = [
    "Expression",
    "InputError",
    "ModelError",
    "PhrasemeError",
    "Score",
    "Subword",
    "Text",
    "Word",
    "__version__",
    "discover",
    "evaluate",
    "find",
    "iter_discover",
    "iter_find",
    "iter_judge",
    "iter_slope",
    "iter_surprisal",
    "iter_usage",
    "judge",
    "slope",
    "surprisal",
    "usage",
    "view",
]


def __getattr__(name: str) -> Any:
    """The jobs load when first used, which keeps `phraseme --help` quick."""
    if name not in __all__:
        raise AttributeError(f"module 'phraseme' has no attribute '{name}'")
    return getattr(import_module(f"phraseme.api.{name.removeprefix('iter_')}"), name)


def __dir__() -> list[str]:
    return __all__
