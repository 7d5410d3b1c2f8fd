"""A study's report: one self-contained page, its figures as files, and every number in `results.json`."""

import base64
import io
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from phraseme.evaluation.bootstrap import Estimate
from phraseme.formats.files import write_bytes
from phraseme.report.page import template

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREY = "#0072B2", "#E69F00", "#777777"
_RESULTS_VERSION = 1


class Report:
    def __init__(self, title: str, folder: Path) -> None:
        self._title, self._folder = title, folder
        self._parts: list[dict[str, Any]] = []
        self._files: dict[str, bytes] = {}
        self.results: dict[str, Any] = {"format": _RESULTS_VERSION, "signatures": []}

    def heading(self, text: str, level: int = 2) -> None:
        self._parts.append({"kind": "heading", "text": text, "level": level})

    def say(self, text: str) -> None:
        self._parts.append({"kind": "paragraph", "text": text})

    def sign(self, signature: str) -> None:
        if signature not in self.results["signatures"]:
            self.results["signatures"].append(signature)

    def table(
        self, name: str, caption: str, header: Sequence[str], rows: Iterable[Sequence[Any]], digits: int = 1
    ) -> None:
        """The first cell of a row names it."""
        held = list(rows)
        self.results[name] = {row[0]: dict(zip(header[1:], map(_stored, row[1:]), strict=True)) for row in held}
        cells = [[_shown(value, digits) for value in row] for row in held]
        numeric = [
            place > 0 and any(not isinstance(row[place], str | None) for row in held) for place in range(len(header))
        ]
        self._parts.append({"kind": "table", "caption": caption, "header": header, "rows": cells, "numeric": numeric})

    @contextmanager
    def figure(self, name: str, caption: str, x_label: str, y_label: str) -> Iterator[Any]:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(7.5, 3.6), layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        yield axes
        axes.set(xlabel=x_label, ylabel=y_label)
        if axes.get_legend_handles_labels()[0]:
            axes.legend(frameon=False)
        for format in ("png", "pdf"):
            figure.savefig(picture := io.BytesIO(), format=format, dpi=150)
            self._files[f"{name}.{format}"] = picture.getvalue()
        image = base64.b64encode(self._files[f"{name}.png"]).decode()
        self._parts.append({"kind": "figure", "caption": caption, "image": image})

    def save(self) -> Path:
        page = template("study.html").render(
            title=self._title, parts=self._parts, signatures=self.results["signatures"]
        )
        results = json.dumps(self.results, indent=1, ensure_ascii=False, allow_nan=False)
        for name, content in (self._files | {"results.json": results.encode(), "report.html": page.encode()}).items():
            with write_bytes(self._folder / name) as stream:
                stream.write(content)
        return self._folder / "report.html"


def _stored(value: Any) -> Any:
    if isinstance(value, Estimate):
        return {name: _stored(part) for name, part in value._asdict().items()}
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    return value


def _shown(value: Any, digits: int) -> tuple[str, str]:
    """A cell, and its interval if it has one."""
    if isinstance(value, Estimate) and math.isfinite(value.value):
        return f"{value.value:.{digits}f}", f"[{value.low:.{digits}f}, {value.high:.{digits}f}]"
    if isinstance(value, float) and math.isfinite(value):
        return f"{value:.{digits}f}", ""
    return f"{value:,}" if isinstance(value, int) else value if isinstance(value, str) else "–", ""
