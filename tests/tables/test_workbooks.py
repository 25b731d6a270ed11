"""Workbooks: odd cells, parts that are not the table, and files that would fill the memory."""

import io
import re
import struct
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import psutil
import pytest
import xlwt

from nngp_tables import TableError, limits
from nngp_tables.learning.problem import pose
from nngp_tables.reading import read_table
from nngp_tables.reading.columns import read_column

FILES = Path(__file__).with_name("files")
SMALL = {"x": (1.0, 3.0), "y": (2.0, 4.0)}


def workbook(cells, number_format="General", change=lambda book: None):
    book = openpyxl.Workbook()
    book.active.append(["x", "y"])
    for index, cell in enumerate(cells):
        book.active.append([2 * index + 1, cell])
        book.active.cell(index + 2, 2).number_format = number_format
    change(book)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def binary_workbook(hiding=False):
    """Return the least .xlsb file that holds SMALL: each record is its type, length and content."""

    def record(kind, content=b""):
        code = bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])
        return code + bytes([len(content)]) + content

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    sheet = record(0x81) + record(0x94, struct.pack("<4I", 0, 2, 0, 1))
    sheet += record(0x3C, struct.pack("<4IH", 1, 1, 2000, 0, hiding)) + record(0x91)
    for number, row in enumerate([SMALL, *zip(*SMALL.values(), strict=True)]):
        sheet += record(0, struct.pack("<I7xB13x", number, 0x10 * (hiding and number == 2)))
        for place, cell in enumerate(row):
            kind, value = (5, struct.pack("<d", cell)) if number else (6, text(cell))
            sheet += record(kind, struct.pack("<2I", place, 0) + value)
    link = '<Relationships><Relationship Id="a" Type="/worksheet" Target="worksheets/1.bin"/>'
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as book:
        listed = record(0x9C, bytes(8) + text("a") + text("Sheet")) + record(0x90)
        book.writestr("xl/workbook.bin", listed + record(0x84))
        book.writestr("xl/_rels/workbook.bin.rels", link + "</Relationships>")
        book.writestr("xl/worksheets/1.bin", sheet + record(0x92))
    return saved.getvalue()


@pytest.mark.parametrize("kind", ["xls", "ods", "xlsb"])
def test_other_kinds_of_workbook_are_read(kind):
    data = binary_workbook() if kind == "xlsb" else (FILES / f"small.{kind}").read_bytes()
    assert read_table(data, "file").columns == SMALL


def hiding_workbook(kind):
    """Return SMALL with its second column and its third row hidden."""
    if kind == "xlsb":
        return binary_workbook(hiding=True)
    saved = io.BytesIO()
    if kind == "xls":
        sheet = (book := xlwt.Workbook()).add_sheet("Sheet")
        for (row, place), cell in np.ndenumerate(np.array([["x", "y"], [1, 2], [3, 4]], object)):
            sheet.write(row, place, cell)
        sheet.col(1).hidden = sheet.row(2).hidden = True
        book.save(saved)
    elif kind == "ods":
        with zipfile.ZipFile(FILES / "small.ods") as old, zipfile.ZipFile(saved, "w") as new:
            columns = '<table:table-column/><table:table-column table:visibility="collapse"/>'
            rest = re.sub("<table:table-column[^>]*>", "", old.read("content.xml").decode())
            top, *rows = rest.split("<table:table-row")
            rows[2] = ' table:visibility="filter"' + rows[2]
            new.writestr("content.xml", "<table:table-row".join([top + columns, *rows]))
            for name in set(old.namelist()) - {"content.xml"}:
                new.writestr(name, old.read(name))
    else:
        book = openpyxl.load_workbook(io.BytesIO(workbook([2, 4])))
        book.create_sheet("Before", 0).row_dimensions[2].hidden = True
        book["Sheet"].column_dimensions.group("B", "XFD", hidden=True)
        book["Sheet"].row_dimensions[3].hidden = True
        book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods", "xlsb"])
def test_hidden_rows_and_columns_are_known(kind):
    table = read_table(hiding_workbook(kind), "file")
    assert (table.columns, table.hidden_columns, table.hidden_rows) == (SMALL, {"y"}, {3})


def test_durations_keep_their_sign_their_fractions_and_their_hours():
    seconds = np.array([83.45, -1800, 3_600_000, 0.01])
    table = read_table(workbook(seconds / 86_400, "[mm]:ss.00"), "file")
    column = read_column(table, "y")
    assert column.form.kind == "time"
    np.testing.assert_allclose(column.values * 86_400, seconds)
    assert table.columns["y"][1] == "-0:30:00"


def test_a_time_that_its_format_turns_into_a_date_is_refused_with_the_cure():
    table = read_table(workbook([0.25, 1.0, 0.5], "hh:mm"), "file")
    with pytest.raises(TableError, match=r"row 3, .* is not a time .* \[h\]:mm"):
        read_column(table, "y")


def test_what_is_not_the_table_does_not_count():
    def add_lookup(book):
        lookup = book.create_sheet("Lookup")
        lookup.sheet_state = "hidden"
        lookup["A1"] = lookup["A150000"] = 1

    packed = io.BytesIO(workbook([2, 4], change=add_lookup))
    with zipfile.ZipFile(packed, "a") as book:
        book.writestr("customXml/item1.xml", "")
    assert read_table(packed.getvalue(), "file").columns == SMALL


@pytest.mark.parametrize(("value", "number_format"), [(1e12, "[h]:mm"), (-1e20, "yyyy-mm-dd")])
def test_a_number_beyond_the_calendar_is_refused_with_its_row(value, number_format):
    with pytest.raises(TableError, match="row 3 has a number that is formatted as a date or time"):
        read_table(workbook([1, value], number_format), "file")


def test_formulas_without_a_value_are_named_as_the_cause():
    table = read_table(workbook(["=A2*2", "=A3*2"]), "file")
    for target in "xy":
        with pytest.raises(TableError, match=r"“y”.* If it holds formulas"):
            pose(table, target)


def test_a_stray_cell_costs_no_more_than_the_cap_and_leaves_no_process():
    before = psutil.Process().children()
    far = workbook([2], change=lambda book: book.active.cell(1_048_576, 16_384, "stray"))
    for data in ((FILES / "stray_cell.xls").read_bytes(), far):
        with pytest.raises(TableError, match=r"more than 200 MB .* stray cell"):
            read_table(data, "file")
    assert psutil.Process().children() == before


def test_one_long_text_in_many_cells_counts_each_time(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(TableError, match="more than 1 MB of text"):
        read_table(workbook(["word " * 6000] * 50), "file")
