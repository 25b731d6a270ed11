"""The one way in for a user's file."""

import re
from collections.abc import Sequence
from pathlib import Path

from nngp_tables import limits
from nngp_tables.messages import TableError, named, quote
from nngp_tables.reading import charsets, delimited, layout, workbook
from nngp_tables.reading.hints import Hints
from nngp_tables.reading.table import Table

# Text that is often taken for a table, by how it begins.
_OTHER_FORMATS = {
    "JSON": re.compile(
        r'\s*(?:\[\s*)*(?:\{\s*"(?:[^"\\]|\\.)*"\s*:|\[\s*\[|\[\s*[\n"]|\[\s*\]\s*$)'
    ),
    "HTML or XML": re.compile(r"\s*<(?:\?xml|!doctype|html|table|meta)\b", re.IGNORECASE),
    "PDF": re.compile("%PDF"),
}


def read_table(
    data: bytes, filename: str, hints: Hints | None = None, features: Sequence[str] = ()
) -> Table:
    """Read delimited text or a workbook. The content decides which; `filename` is for messages.

    A file to predict is read with the names of the model's `features`. They show which row is the
    header, and no row under it is lost.
    """
    hints = hints or Hints()
    try:
        limits.check_bytes(len(data))
        if workbook.is_workbook(data):
            separator = encoding = ""
            rows, hidden, notes = workbook.split(data, hints.sheet)
        else:
            hidden = workbook.Hidden()
            text, encoding, notes = charsets.decode(data, hints.encoding)
            _refuse_other_formats(text)
            rows, separator, split_notes = delimited.split(text, hints.separator)
            notes += split_notes
        found = layout.arrange(rows, hints, features)
    except TableError as error:
        raise TableError(f"{quote(filename)}: {error}", error.hint) from error
    columns = [name for name, place in found.places.items() if place in hidden.places]
    numbers = hidden.rows.intersection([*found.rows, *(aside.number for aside in found.asides)])
    return Table(
        filename,
        found.columns,
        found.rows,
        hints,
        separator,
        (*notes, *found.notes, *_on_hidden(columns, sorted(numbers))),
        found.asides,
        encoding,
        hidden_columns=frozenset(columns),
        hidden_rows=numbers,
    )


def read_file(path: Path, hints: Hints | None = None, features: Sequence[str] = ()) -> Table:
    """Read the table at `path`, and no more of a larger file than it takes to refuse it."""
    with path.open("rb") as file:
        return read_table(file.read(limits.BYTES + 1), path.name, hints, features)


def _on_hidden(columns: list[str], rows: list[int]) -> list[str]:
    parts = [
        named(noun, found)
        for noun, found in (("column", [*map(quote, columns)]), ("row", rows))
        if found
    ]
    hides = ", and ".join(parts)
    return [f"The sheet hides {hides}: read like the rest, but left out of the output."] * bool(
        parts
    )


def _refuse_other_formats(text: str) -> None:
    for name, start in _OTHER_FORMATS.items():
        if start.match(text[:1000]):
            raise TableError(f"this is {name}, not a table of cells; save it as CSV or .xlsx")
