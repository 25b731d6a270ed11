"""Write an .xlsx workbook, in memory. Text is stored as text, so none of it is run."""

import io
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime

from nngp_tables.messages import TableError
from nngp_tables.reading import Table, dates, read_column

_DATE = re.compile(r"(?:19|2\d)\d\d-\d\d-\d\d(?: \d\d:\d\d:\d\d(?:\.\d+)?)?")
_CLOCK = re.compile(r"\d+:[0-5]\d:[0-5]\d(?:\.\d+)?")
# Such digits are a name: a spreadsheet would drop the zero or the plus, or round the last ones.
_CODE = re.compile(r"0\d.*|\+.*|\d{16,}")
_WIDTH = 14


def to_xlsx(columns: Mapping[str, Sequence[object]], table: Table) -> bytes:
    """Return the workbook of `columns`, of which some are the cells of `table`."""
    import xlsxwriter  # most tables come as text

    book = xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True})
    sheet = book.add_worksheet()
    day, moment, clock = (
        book.add_format({"num_format": shape})
        for shape in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "[h]:mm:ss")
    )
    for place, (name, cells) in enumerate(columns.items()):
        sheet.write_string(0, place, name)
        numbers = _numbers(table, name)
        for row, cell in enumerate(cells, start=1):
            value = numbers.get(cell, cell)
            text = "" if value is None else str(value)
            if isinstance(value, float) and math.isfinite(value):
                sheet.write_number(row, place, value)
            elif when := _moment(text):
                sheet.write_datetime(row, place, when, moment if " " in text else day)
            elif _CLOCK.fullmatch(text) and (days := dates.parse(text)):
                sheet.write_number(row, place, days[dates.DAY_FIRST], clock)
            elif text in ("TRUE", "FALSE"):
                sheet.write_boolean(row, place, text == "TRUE")
            elif text and value == value:  # NaN is an empty cell
                sheet.write_string(row, place, text)
    sheet.set_column(0, len(columns) - 1, _WIDTH)
    sheet.freeze_panes(1, 0)
    book.close()
    return content.getvalue()


def _moment(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text) if _DATE.fullmatch(text) else None
    return None


def _numbers(table: Table, name: str) -> dict[object, float]:
    """Return the values of the plain numbers in a text file's column. A workbook has its own."""
    if not table.separator or name not in table.columns:
        return {}
    try:
        column = read_column(table, name)
    except TableError:
        return {}
    cells = table.columns[name]
    if (
        column.form.kind != "number"
        or column.form.unit
        or any(map(_CODE.fullmatch, map(str, cells)))
    ):
        return {}
    pairs = zip(cells, column.values.tolist(), strict=True)
    return {cell: value for cell, value in pairs if not math.isnan(value)}
