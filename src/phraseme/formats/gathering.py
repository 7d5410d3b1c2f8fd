"""Rows of words or regions, perhaps repeated for each reader and in any order, gathered into distinct texts."""

import logging

import polars as pl

from phraseme.formats.table import Table
from phraseme.options import Reading

log = logging.getLogger(__name__)

Version = tuple[str, tuple[str, ...]]  # the preceding context, and the words or regions in order


def gather_texts(
    table: Table, column: str, options: Reading, before: pl.Series | None
) -> tuple[list[Version], pl.DataFrame]:
    """The distinct texts, and the `text_id` and `part` of each `row`."""
    groups = table.all_named(options.group_by, "--group-by") or [
        name for name in table.usual("item") + table.usual("text") if name != column
    ]
    groups = groups or table.usual("trial")
    given = options.participant_column
    people = [table.named(given, "--participant-column")] if given else table.usual("participant")
    order = table.all_named(options.order_by, "--order-by") or _position(table, column)
    rows = pl.select(
        row=pl.int_range(table.frame.height),
        group=_numbered(table, groups),
        reader=_numbered(table, people),
        form=table.strings(column).str.strip_chars().str.normalize("NFC"),
        before=pl.lit("") if before is None else before,
    )
    if order:
        keys = pl.DataFrame([_sortable(table, name, rows["form"]) for name in order]).to_struct()
        rows = rows.with_columns(place=keys).with_columns(part=pl.col("place").rank("dense").over("group") - 1)
    else:
        rows = rows.with_columns(part=pl.int_range(pl.len()).over("group", "reader"))
    rows = rows.with_columns(pl.col("part").cast(pl.Int64))
    spelt = rows.filter(pl.col("form") != "")
    if order:
        _check_positions(table, spelt, order)
    elif not people:
        _check_repeats(table, spelt)

    # A reader's text is the usual one, which fills in what they skipped, with their own spellings.
    usual = spelt.group_by("group", "part", "form").agg(count=pl.len(), first=pl.col("row").min())
    usual = usual.sort("count", "first", descending=[True, False]).unique(["group", "part"], keep="first")
    odd = spelt.join(usual.select("group", "part", usual="form", first="first"), on=["group", "part"])
    odd = odd.filter(pl.col("form") != pl.col("usual")).sort("row")
    _report_spellings(table, odd)
    forms: dict[int, dict[int, str]] = {}
    for group, part, form in usual.select("group", "part", "form").iter_rows():
        forms.setdefault(group, {})[part] = form
    own: dict[tuple[int, int], list[tuple[int, str]]] = {}
    for group, reader, part, form in odd.select("group", "reader", "part", "form").iter_rows():
        own.setdefault((group, reader), []).append((part, form))

    readings = rows.group_by("group", "reader", maintain_order=True).agg(pl.col("before").max())
    numbers: dict[tuple[int, str, tuple[tuple[int, str], ...]], int] = {}
    text_ids = [
        numbers.setdefault((group, preceding, tuple(sorted(own.get((group, reader), ())))), len(numbers) + 1)
        for group, reader, preceding in readings.iter_rows()
    ]
    versions = []
    for group, preceding, spellings in numbers:
        parts = forms.get(group, {}) | dict(spellings)
        versions.append((preceding, tuple(parts.get(part, "") for part in range(max(parts, default=-1) + 1))))
    cells = rows.join(readings.with_columns(text_id=pl.Series(text_ids)), on=["group", "reader"], maintain_order="left")
    return versions, cells.select("row", "text_id", part=pl.when(pl.col("form") != "").then("part"))


def _numbered(table: Table, columns: list[str]) -> pl.Series | pl.Expr:
    if not columns:
        return pl.lit(0)
    values = pl.DataFrame([table.strings(name).str.strip_chars() for name in columns])
    for column in values:
        # A name typed once for several rows, or merged cells, would scatter one text over two.
        if (column == "").sum() > 0 and column[0] and (column == "").sum() >= len(column) / 2:
            message = f"{column.name} is empty here, and in most rows. Fill it in on every row."
            raise table.error(message, int((column == "").arg_max() or 0))
    return values.to_struct().rank("dense")


def _numbers(table: Table, name: str) -> pl.Series:
    return table.strings(name).str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)


def _position(table: Table, column: str) -> list[str]:
    """`pos` may be a part of speech, and `region` a name."""
    for role in ("position", "region"):
        found = [
            n for n in table.usual(role) if n != column and _numbers(table, n).null_count() < table.frame.height / 2
        ]
        if len(found) > 1:
            raise table.unclear(f"{' or '.join(found)} could give the order of the rows.", "--order-by")
        if found:
            return found
    return []


def _sortable(table: Table, name: str, forms: pl.Series) -> pl.Series:
    numbers = _numbers(table, name)
    unplaced = numbers.is_null() & (forms != "")
    if unplaced.any():
        row = int(unplaced.arg_max() or 0)
        raise table.error(f"{name} is '{table.strings(name)[row]}', not a number. Give every word its position.", row)
    return numbers


def _check_positions(table: Table, rows: pl.DataFrame, order: list[str]) -> None:
    clashes = rows.filter(pl.col("form") != pl.col("form").first().over("group", "reader", "part"))
    if clashes.height:
        raise table.error(
            f"'{clashes['form'][0]}' has the same {' and '.join(order)} as another word of its text. Name the columns "
            "that tell texts apart with --group-by, or readers with --participant-column. "
            f"The columns are: {', '.join(table.frame.columns)}.",
            clashes["row"][0],
        )


def _check_repeats(table: Table, rows: pl.DataFrame) -> None:
    """With neither positions nor readers, the only sign of several readers is a text that starts again."""
    for _, forms, numbers in rows.group_by("group", maintain_order=True).agg("form", "row").iter_rows():
        joined = "\0".join(forms) + "\0"
        period = joined[: (joined * 2).index(joined, 1)].count("\0")
        if 2 < period < len(forms) and table.frame.width > 1:
            message = "the same words start again here, as if for another reader."
            raise table.unclear(
                f"{message} If so, a column must tell readers apart.", "--participant-column", numbers[period]
            )


def _report_spellings(table: Table, odd: pl.DataFrame) -> None:
    if odd.height:
        first = odd.row(0, named=True)
        message = (
            f"'{first['form']}' stands where other readers have '{first['usual']}' (position {first['part'] + 1}). "
            f"Rows that differ so: {odd.height}. Each reader's own spelling is scored."
        )
        log.warning("%s", table.error(message, first["row"]))
