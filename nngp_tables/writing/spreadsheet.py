"""A table as a file for the spreadsheet that wrote the input, with numbers as numbers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nngp_tables.reading import Table
from nngp_tables.writing.csv_text import to_csv
from nngp_tables.writing.workbook import to_xlsx

Columns = Mapping[str, Sequence[object]]

#: The endings of the files that can be written, and their media types.
MEDIA = {
    ".csv": "text/csv",
    ".tsv": "text/tab-separated-values",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class Download(NamedTuple):
    """A file's content, the ending of its name, and its media type."""

    data: bytes
    suffix: str
    mime: str


def usual_suffix(table: Table) -> str:
    """Return the ending for a file of the kind that `table` was read from."""
    return {"": ".xlsx", "\t": ".tsv"}.get(table.separator, ".csv")


def visible(table: Table, columns: Columns) -> Columns:
    """Return `columns`, which have a cell for each row of `table`, without what it hides."""
    numbers = sorted([*table.rows, *(aside.number for aside in table.asides)])
    kept = [index for index, number in enumerate(numbers) if number not in table.hidden_rows]
    return {
        name: [cells[index] for index in kept] if table.hidden_rows else cells
        for name, cells in columns.items()
        if name not in table.hidden_columns
    }


def for_program(table: Table, columns: Columns) -> bytes:
    """Return comma-separated UTF-8, in which the new numbers have decimal points."""
    columns = visible(table, columns)
    return to_csv(columns, columns.values()).encode()


def for_spreadsheet(table: Table, columns: Columns, suffix: str = "") -> Download:
    """Return `columns` as a file of the kind that `table` was read from, or that `suffix` names."""
    suffix = suffix or usual_suffix(table)
    columns, mark = visible(table, columns), decimal_mark(table)
    if suffix == ".xlsx":
        return Download(to_xlsx(columns, table), suffix, MEDIA[suffix])
    separator = "\t" if suffix == ".tsv" else table.separator
    # A lone column shows no separator, and tabs under the name .csv open as one column.
    if separator in ("", "\x1f") or (suffix == ".csv" and separator == "\t"):
        separator = ";" if mark == "," else ","
    text = to_csv(columns, columns.values(), separator, mark)
    # Excel knows Unicode only by its byte-order mark, and parts UTF-16 at tabs.
    is_wide = table.encoding.startswith("utf-16") and separator == "\t"
    return Download(text.encode("utf-16" if is_wide else "utf-8-sig"), suffix, MEDIA[suffix])


def decimal_mark(table: Table) -> str:
    """Return the mark that the table's numbers have, or that its separator speaks for."""
    if not table.separator:
        return "."
    if table.hints.decimal:
        return table.hints.decimal
    if len(table.decimal_marks) == 1:
        return next(iter(table.decimal_marks))
    return "," if table.separator == ";" else "."
