"""A file comes back as it went, with numbers as numbers."""

import io
from datetime import datetime, timedelta

import openpyxl
import pytest

from nngp_tables.reading import read_table
from nngp_tables.writing import for_spreadsheet


def written(data, suffix=""):
    table = read_table(data, "file")
    return for_spreadsheet(table, {**table.columns, "mean": [-2.5]}, suffix)


def cells(download):
    return list(openpyxl.load_workbook(io.BytesIO(download.data)).active.iter_rows())[1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b\n1.5,x\n", "a,b,mean\n1.5,x,-2.5\n"),
        ("a;b\n1,5;x\n", "a;b;mean\n1,5;x;-2,5\n"),
        ("a;b\n1;x\n", "a;b;mean\n1;x;-2,5\n"),
        ("a;b\n1.5;x\n", "a;b;mean\n1.5;x;-2.5\n"),
        ("a\tb\n1,5\tx\n", "a\tb\tmean\n1,5\tx\t-2,5\n"),
        ('a,b\n"1,5",x\n', 'a,b,mean\n"1,5",x,"-2,5"\n'),
        ("a\n1,5\n", "a;mean\n1,5;-2,5\n"),
    ],
)
def test_text_keeps_its_separator_and_its_decimal_mark(text, expected):
    assert written(text.encode()).data == expected.encode("utf-8-sig")


def test_excels_unicode_text_stays_so():
    assert written("a\tb\n1\tö\n".encode("utf-16")).data == "a\tb\tmean\n1\tö\t-2.5\n".encode(
        "utf-16"
    )


def test_a_workbook_comes_back_as_one_with_its_types_and_no_formula():
    row = [1.5, "007", datetime(2024, 1, 31), timedelta(hours=30), True, "=1+1"]
    book = openpyxl.Workbook()
    book.active.append([*"abcdef"])
    book.active.append(row)
    book.active["F2"].data_type = "s"
    book.save(saved := io.BytesIO())
    download = written(saved.getvalue())
    assert download.suffix == ".xlsx"
    assert [cell.value for cell in cells(download)] == [*row, -2.5]
    assert cells(download)[5].data_type == "s"


def test_text_becomes_a_workbook_of_numbers_in_which_codes_keep_their_digits():
    download = written(b"a;zip;phone\n1.234,5;01067;+49228123\n", ".xlsx")
    assert [cell.value for cell in cells(download)] == [1234.5, "01067", "+49228123", -2.5]
