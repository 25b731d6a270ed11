"""Choose between the ways to read a column: its decimal mark, or its order of day and month."""

from collections.abc import Mapping

from nngp_tables.messages import quote
from nngp_tables.reading import dates
from nngp_tables.reading.table import Cell, Form, Table, show

#: Each cell's value in each style that it can be read in.
Readings = Mapping[Cell, Mapping[str, float]]

_MARKS = {".": "with a decimal point", ",": "with a decimal comma"}


def stated_order(table: Table, like: Form | None) -> str | None:
    """Return the order of dates that the user gave. Years first is never a guess, so it lasts."""
    return table.hints.dates or (like.style if like and like.style == dates.YEAR_FIRST else None)


def choose(
    table: Table, form: Form, readings: Readings, like: Form | None
) -> tuple[str, list[str]]:
    """Return the style that fits every cell, and a remark on the choice."""
    name, cells = form.name, table.columns[form.name]
    stated = table.hints.decimal if form.kind == "number" else stated_order(table, like)
    styles = [stated] if stated else []
    for cell, found in readings.items():
        if not (fitting := [style for style in styles or found if style in found]):
            cause = f"cannot be read {_in_words(styles[0])}" + " like those above it" * (not stated)
            raise table.fault(name, cells.index(cell), cause)
        styles = fitting
    if len(styles) == 1:
        return styles[0], [f"read {_in_words(styles[0])}"] * (styles[0] not in (".", stated))
    doubtful = next((cell for cell, found in readings.items() if len({*found.values()}) > 1), None)
    if doubtful is None:
        return next(iter(styles), ""), []

    first, second = readings[doubtful].values()
    if form.kind != "number":
        if like and like.style:
            return like.style, [f"read {_in_words(like.style)}, like the training table"]
        doubt = f"could be {dates.iso(first)} or {dates.iso(second)}; say which comes first"
        raise table.fault(name, cells.index(doubtful), doubt + ", day or month", "dates")
    if mark := _likely_mark(table, show(doubtful), like):
        value = readings[doubtful][mark]
        as_written = mark == "." and "," not in show(doubtful) and table.separator == ","
        return mark, [f"{quote(doubtful)} is read as {show(value)}"] * (not as_written)
    doubt = f"could be {show(first)} or {show(second)}; say which the decimal mark is"
    raise table.fault(name, cells.index(doubtful), doubt, "decimal")


def _in_words(style: str) -> str:
    return _MARKS.get(style, style.replace("-", " "))


def _likely_mark(table: Table, doubtful: str, like: Form | None) -> str:
    """Return the decimal mark that the rest of the file, or else the training table, speaks for."""
    if len(table.decimal_marks) == 1:
        return next(iter(table.decimal_marks))
    if table.separator == "," and "," not in doubtful:
        return "."
    if like and like.style:
        return like.style
    # Semicolons are the mark of a country where 1.234 may be a thousand and more.
    return "." if table.separator == "," or ("," not in doubtful and table.separator != ";") else ""
