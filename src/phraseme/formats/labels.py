"""A table's column of yes-or-no labels."""

from collections.abc import Collection

from phraseme.formats.table import Table, key

YES = frozenset({"1", "1.0", "true", "yes", "y", "t"})
NO = frozenset({"0", "0.0", "false", "no", "n", "f"})


def read_labels(
    table: Table, column: str, positive: str | None, yes: Collection[str], no: Collection[str]
) -> list[bool | None]:
    """An empty cell is no label. `positive` names the value for yes where the usual words do not."""
    cells = [cell.strip().casefold() for cell in table.strings(column)]
    values = set(cells) - {""}
    choice = f"Its values are: {', '.join(sorted(values)[:10])}."
    if len(values) > 2 if positive is not None else not all(key(v) in map(key, [*yes, *no]) for v in values):
        raise table.error(f"the column {column} needs two values, and --positive to say which is yes. {choice}")
    wanted = {key(positive.casefold())} if positive is not None else set(map(key, yes))
    labels = [key(cell) in wanted if cell else None for cell in cells]
    if not {True, False} <= set(labels):
        raise table.error(f"the column {column} needs examples of both classes. {choice}")
    return labels
