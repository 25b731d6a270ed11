"""The one way in for a user's file."""

from collections.abc import Sequence
from pathlib import Path

from nngp_tables import limits
from nngp_tables.messages import TableError, quote
from nngp_tables.reading import charsets, delimited, layout, workbook
from nngp_tables.reading.hints import Hints
from nngp_tables.reading.table import Table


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
            separator = ""
            rows, notes = workbook.split(data, hints.sheet)
        else:
            text, notes = charsets.decode(data, hints.encoding)
            rows, separator, split_notes = delimited.split(text, hints.separator)
            notes += split_notes
        found = layout.arrange(rows, hints, features)
    except TableError as error:
        raise TableError(f"{quote(filename)}: {error}", error.hint) from error
    notes += found.notes
    return Table(filename, found.columns, found.rows, hints, separator, tuple(notes), found.asides)


def read_file(path: Path, hints: Hints | None = None, features: Sequence[str] = ()) -> Table:
    """Read the table at `path`, and no more of a larger file than it takes to refuse it."""
    with path.open("rb") as file:
        return read_table(file.read(limits.BYTES + 1), path.name, hints, features)
