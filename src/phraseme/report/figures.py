"""Figures for a paper: surprisal along texts, or across expressions, by condition where the table has one."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import IO, Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from phraseme.errors import InputError
from phraseme.formats.inputs import Source
from phraseme.formats.outputs import Result
from phraseme.predictability.measures import total
from phraseme.text import Text

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vP"
_MOST_CONDITIONS, _MOST_PANELS, _MOST_LABELS = 14, 6, 45
_STYLE: Any = {
    "text.parse_math": False,  # or two dollar signs in a word would be read as a formula
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
}

Series = Sequence[float | None]


def write(job: str, result: Result, stream: IO[bytes], format: str, condition_column: str | None) -> None:
    conditions = _conditions(result.source, condition_column)
    pairs = [(_printable(name), text) for text in result.texts if text.words for name in conditions.get(text.id, [""])]
    label = f"Surprisal ({result.conventions['unit']})"
    with rc_context(_STYLE):
        figure = Figure(figsize=(7, 3.4), layout="constrained")
        if job == "slope":
            _slopes(figure, pairs, label, result.conventions["unit"])
        elif (shaped := result.source.shaped) and shaped.shape == "regions":
            _regions(figure, pairs, label, shaped.columns)
        elif len(pairs) <= _MOST_PANELS and len({name for name, _ in pairs} - {""}) in (0, len(pairs)):
            _texts(figure, pairs, label)
        else:
            values = [(name, [score.surprisal for score in text.scores]) for name, text in pairs]
            _profiles(figure.subplots(), values, "Word position", label)
        note = "Subject" if format == "pdf" else "Description"
        figure.savefig(stream, format=format, dpi=300, metadata={note: result.signature})


def _printable(text: str) -> str:
    """A control character would spoil an SVG."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f]", "\ufffd", text)


def _conditions(source: Source, column: str | None) -> Mapping[int, list[str]]:
    """For each text. One that many participants read still counts once."""
    table, shaped = source.table, source.shaped
    if not (table and shaped):
        if column:
            raise InputError("--condition-column needs a table.")
        return {}
    if name := table.optional("condition", column):
        cells = shaped.cells.with_columns(name=table.strings(name).gather(shaped.cells["row"]))
    elif shaped.shape == "sentences" and len(shaped.columns) > 1:
        cells = shaped.cells.rename({"column": "name"})
    else:
        return {}
    return dict(cells.unique(["text_id", "name"], maintain_order=True).group_by("text_id").agg("name").iter_rows())


def _texts(figure: Figure, pairs: Sequence[tuple[str, Text]], label: str) -> None:
    figure.set_figheight(1 + 1.9 * len(pairs))
    for axes, (name, text) in zip(figure.subplots(len(pairs), sharey=True, squeeze=False)[:, 0], pairs, strict=True):
        values = np.array([score.surprisal for score in text.scores], dtype=float)
        positions = np.arange(1, len(values) + 1)
        if len(values) <= _MOST_LABELS:
            axes.bar(positions, values, color=COLOURS[0], width=0.7)
            axes.set_xticks(
                positions,
                [_printable(word.form[:25]) for word in text.words],
                rotation=45,
                ha="right",
                rotation_mode="anchor",
            )
        else:
            axes.plot(positions, values, color=COLOURS[0], linewidth=0.6)
            axes.set_xlabel("Word position")
        axes.set(ylabel=label, title=name)


def _regions(figure: Figure, pairs: Sequence[tuple[str, Text]], label: str, columns: Sequence[str]) -> None:
    def sums(text: Text) -> Series:
        parts = defaultdict(list)
        for part, score in zip(text.origin, text.scores, strict=True):
            parts[part].append(score.surprisal)
        return [total(parts[part]) for part in range(max(parts) + 1)]

    _profiles(axes := figure.subplots(), [(name, sums(text)) for name, text in pairs], "Region", label)
    if len(columns) > 1:
        axes.set_xticks(range(1, len(columns) + 1), [_printable(name) for name in columns])


def _slopes(figure: Figure, pairs: Sequence[tuple[str, Text]], label: str, unit: str) -> None:
    uses = [(name or _printable(each.category or ""), each) for name, text in pairs for each in text.expressions]
    if not (uses := [(name, each) for name, each in uses if each.slope is not None]):
        raise InputError("no expression has a slope, so there is nothing to draw.")
    left, right = figure.subplots(1, 2)
    names = _profiles(left, [(name, each.surprisals) for name, each in uses], "Member", label)
    for place, (name, colour) in enumerate(zip(names, cycle(COLOURS), strict=False)):
        slopes = np.array([each.slope for own, each in uses if own == name])
        jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(slopes))
        right.plot(place + jitter, slopes, ".", color=colour, alpha=0.35, rasterized=len(slopes) > 2000)
        right.errorbar(place, *_mean(slopes), fmt="o", color="black", capsize=4)
    right.axhline(0, color="grey", linewidth=0.7)
    right.set_xticks(range(len(names)), names, rotation=45 * (len(names) > 3))
    right.set(ylabel=f"Slope ({unit} per word)", xlim=(-0.6, len(names) - 0.4))


def _mean(values: Any) -> tuple[float, float]:
    """And its standard error."""
    if len(values) < 2:
        return (values[0] if len(values) else np.nan), np.nan
    return np.mean(values), np.std(values, ddof=1) / len(values) ** 0.5


def _profiles(axes: Any, series: Sequence[tuple[str, Series]], x_label: str, y_label: str) -> list[str]:
    """Draw each condition's mean at each position. Returns the conditions."""
    names = list(dict.fromkeys(name for name, _ in series))
    if len(names) > _MOST_CONDITIONS:
        raise InputError(f"a figure holds {_MOST_CONDITIONS} conditions, not {len(names)}. Use --condition-column.")
    lines = []
    for place, (name, colour, marker) in enumerate(zip(names, cycle(COLOURS), cycle(_MARKERS), strict=False)):
        own = [values for each, values in series if each == name]
        longest = max(map(len, own))
        known = [[v[at] for v in own if at < len(v) and v[at] is not None] for at in range(longest)]
        positions = np.arange(1, longest + 1) + 0.2 * (place + 0.5) / len(names) - 0.1
        style = {"marker": marker, "markersize": 4, "capsize": 2} if longest <= _MOST_LABELS else {"elinewidth": 0.2}
        lines.append(
            axes.errorbar(positions, *zip(*map(_mean, known), strict=True), color=colour, linewidth=1, **style)
        )
    axes.xaxis.get_major_locator().set_params(integer=True)
    is_pooled = len(series) > len(names)
    axes.set(xlabel=x_label, ylabel=f"{y_label}, mean ± SE" if is_pooled else y_label)
    if any(names):
        axes.figure.legend(lines, names, frameon=False, loc="outside upper center", ncols=min(len(names), 4))
    return names
