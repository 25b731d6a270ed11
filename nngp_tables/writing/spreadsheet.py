"""A table as a file for the spreadsheet that wrote the input."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nngp_tables.reading import Table
from nngp_tables.writing.csv_text import to_csv


class Download(NamedTuple):
    """A file's content, the ending of its name, and its media type."""

    data: bytes
    suffix: str
    mime: str


def for_spreadsheet(table: Table, columns: Mapping[str, Sequence[object]]) -> Download:
    """Return `columns` as a file of the kind that `table` was read from."""
    # Excel takes a file for UTF-8 only if it starts with the mark.
    return Download(to_csv(columns, columns.values()).encode("utf-8-sig"), ".csv", "text/csv")
