"""`view`: a job's page in a notebook, or its result in any kind of file."""

import html
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from phraseme import options as kinds
from phraseme.api.calling import as_frame
from phraseme.errors import InputError
from phraseme.formats.files import write_bytes
from phraseme.formats.outputs import Result, output_format
from phraseme.report import page, writing

_JOBS = ("find", "surprisal", "slope", "usage", "judge", "discover")


class View:
    """A finished result. A notebook shows it as the page that `-o report.html` writes."""

    def __init__(self, job: str, result: Result, given: Any, options: kinds.Options) -> None:
        texts = tuple(result.texts)
        frames = list(result.tabulate(texts))
        self._job, self._given, self._options = job, given, options
        self._result = replace(result, texts=texts, tabulate=lambda _: iter(frames))

    @property
    def frame(self) -> Any:
        return as_frame(self._result, self._given)

    def save(self, path: str | Path) -> None:
        """In the format that the extension names."""
        path = Path(path)
        format = writing.format_of(self._job, path, None) or output_format(path, None, self._result.source.format)
        with write_bytes(path, unless=[self._given]) as stream:
            writing.write(self._job, self._result, stream, format, self._options)

    def _repr_html_(self) -> str:
        content = html.escape(page.render(self._job, self._result))
        return (
            f'<iframe title="phraseme {self._job}" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 32rem; border: 0" srcdoc="{content}"></iframe>'
        )


def view(job: Callable[..., Any] | str, input: Any = None, /, **options: Any) -> View:
    """Run a job, such as `phraseme.find`, with these options, and keep its result to show or save."""
    name = job if isinstance(job, str) else getattr(job, "__name__", "")
    if name not in _JOBS:
        raise InputError(f"view takes a job first, then its input. The jobs are {', '.join(_JOBS)}.")
    chosen = kinds.for_page(getattr(kinds, f"{name.title()}Options")(**options))
    return View(name, import_module(f"phraseme.api.{name}").run(input, chosen), input, chosen)
