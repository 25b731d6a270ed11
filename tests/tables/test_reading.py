"""One table, saved in every ordinary way, gives one result; a doubtful one gives a reason."""

import csv
import io
from datetime import date, datetime, time

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nngp_core._runtime import memory
from nngp_tables import Hints, limits
from nngp_tables.messages import TableError
from nngp_tables.reading import read_table
from nngp_tables.reading.columns import read_column
from nngp_tables.writing import to_csv

HEADER = "town,Größe,rooms\n"
BODY = "Köln,1234.5,3\nBonn,-85.25,2\nKöln,0.5,4\n"
CLEAN = HEADER + BODY
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [["town", "Größe", "rooms"], ["Köln", 1234.5, 3], ["Bonn", -85.25, 2], ["Köln", 0.5, 4]]
VALUES = {"town": ["Köln", "Bonn", "Köln"], "Größe": [1234.5, -85.25, 0.5], "rooms": [3, 2, 4]}


def read(content, features=(), **hints):
    data = content.encode() if isinstance(content, str) else content
    return read_table(data, "file", Hints(**hints), features)


def values(content, **hints):
    table = read(content, **hints)
    return {name: read_column(table, name).values.tolist() for name in table.columns}


def workbook(*sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


SAME_TABLE = {
    "clean": CLEAN,
    "Excel on Windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "Excel on an old Mac": CLEAN.replace("\n", "\r").encode("mac_roman"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "decomposed accents": CLEAN.replace("ö", "o\u0308"),
    "declared separator": "sep=;\n" + GERMAN,
    "title": "Flats, 2024\n\n" + GERMAN,
    "padded title": "Flats,,\n,,\n" + CLEAN,
    "title of two cells": "Sales report;2024;\n" + GERMAN,
    "title as wide as the table": "Sales report,2024,north\n" + CLEAN,
    "total without a label": CLEAN + ",1149.75,9\n",
    "titles of two cells": "Report,Flats,\nExported,2024-01-01,\n" + CLEAN,
    "comments": "# Exported: 2024-01-01\n# By: me, myself\n" + CLEAN,
    "details": "Exported,2024-01-01\nRows,3\n\n" + CLEAN,
    "group names": "Place,Flat,Flat\n" + CLEAN,
    "units": HEADER + ",m²,-\n" + BODY,
    "totals": CLEAN + "Total,1149.75,9\n",
    "footnote": CLEAN + ",,\nSource: a survey,,\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "header again": CLEAN.replace("Bonn", HEADER + "Bonn"),
    "empty rows": CLEAN.replace("\n", "\n  \n,,\n"),
    "empty columns": CLEAN.replace(",", ",,").replace("\n", ",\n"),
    "stray spaces": CLEAN.replace(",", " ,\xa0").replace("Bonn", ' "Bonn"'),
    "another spelling": CLEAN.replace("Köln,0.5", "KÖLN.,0.5"),
    "thousands points": GERMAN.replace("1234", "1.234"),
    "workbook": workbook(ROWS),
    "workbook with notes": workbook([["Read me"]], [["Flats"], [], *([None, *r] for r in ROWS)]),
    "workbook of text": workbook([line.split(";") for line in GERMAN.split()]),
}


@pytest.mark.parametrize("way", SAME_TABLE)
def test_every_ordinary_way_of_saving_gives_the_same_table(way):
    assert values(SAME_TABLE[way]) == VALUES


@pytest.mark.parametrize(
    ("way", "note"),
    [
        ("title", "Skipped row 1 (“Flats, 2024”): above the header."),
        ("units", "Skipped row 2 (“m²”): units under the header."),
        ("totals", "Skipped row 5 (“Total”): a summary of the rows above."),
        ("footnote", "Skipped row 6 (“Source: a survey”): a remark under the table."),
        ("empty rows", "Skipped rows 2, 3, 5, 6, 8 and 9: empty."),
        ("workbook with notes", "Read the largest sheet, “Sheet1”, and not “Sheet”."),
    ],
)
def test_whatever_is_skipped_is_reported(way, note):
    assert note in read(SAME_TABLE[way]).notes


@pytest.mark.parametrize("last", ["Total,7,1", "average,7,1", "Essen,,", "Essen,NA,NA"])
def test_a_row_that_only_resembles_a_footer_is_data(last):
    assert read(CLEAN + last).rows == (2, 3, 4, 5)
    assert read(HEADER + last + "\n" + BODY).rows == (2, 3, 4, 5)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["Größe", "élève", "año", "São João", "€"]),
        ("cp1252", ["Größe"]),
        ("cp1252", ["Fläche in m²", "°C"]),
        ("cp1252", ["Köln", *["Bonn"] * 3000]),
        ("cp1250", ["Plzeň", "Brno"]),
        ("cp1250", ["Győr", "Pécs"]),
        ("cp1254", ["İstanbul", "Ankara"]),
        ("cp1252", ["Köln", "Düsseldorf"]),
        ("cp1250", ["Łódź", "Wrocław", "Białystok", "Częstochowa"]),
        ("cp1251", ["Москва", "Новосибирск", "Казань", "площадь"]),
        ("cp932", ["東京の価格", "おおさか", "サッポロ"]),
    ],
)
def test_text_from_before_unicode_keeps_its_letters(encoding, words):
    text = "place,y\n" + "".join(f"{word},1\n" for word in words)
    assert values(text.encode(encoding))["place"] == words


@pytest.mark.parametrize("shape", ["£{}", "£{}.50", "{} €", "{} m²", "{}°"])
def test_signs_among_digits_keep_their_meaning_before_unicode(shape):
    text = "place,y\n" + "".join(f"x,{shape.format(number)}\n" for number in range(300))
    assert read(text.encode("cp1252")).columns == read(text).columns


def test_a_guessed_encoding_is_shown_by_a_word():
    (note,) = read("place,y\nBrno,1\nPlzeň,2\n".encode("cp1250")).notes
    assert "cp1250 text, which gives “Plzeň”" in note
    assert "--encoding" in note


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1,234.5|12", [1234.5, 12]),
        ("1.234,5|1.234", [1234.5, 1234]),
        ("1,234|0,5", [1.234, 0.5]),
        ("1,234|1,234,567|12,34,567", [1234, 1234567, 1234567]),
        ("1\u202f234,5|1'234,5", [1234.5, 1234.5]),
        ("(12.5)|12.5-|−12.5|１２．５", [-12.5, -12.5, -12.5, 12.5]),
        ("450,-|1.450,--|EUR 450,5|€ 12,–|7 Euro", [450, 1450, 450.5, 12, 7]),
        ("CHF 1'200.-|Fr. 12.50|450.–", [1200, 12.5, 450]),
        ("R$ 5,5|-R$ 2", [5.5, -2]),
        ("1970-Q2|1970Q1|Q3 1970|1970 q4|1970-H2|1970M02", [90, 0, 181, 273, 181, 31]),
        ("Q4-99|Q1-00", [10865, 10957]),
        ("1970-W02|1970W03|1970-W02-3|KW 2/1970|1970-01-05/1970-01-11", [4, 11, 6, 4, 4]),
        ("02.1970|03.1970|10.1970", [31, 59, 273]),
        ("02/1970|3-1970|1970/04|Mai 1970|Jun-70|3. März 1970", [31, 59, 90, 120, 151, 61]),
        ("20 days 06:00:00|1 day, 12:00:00|-1 days +18:00:00|3 days", [20.25, 1.5, -0.25, 3]),
        ("1.1987|1.2003|1.2011", [1.1987, 1.2003, 1.2011]),
        ("2024-01-01|45293|2024-01-03|45295,5", [19723, 19724, 19725, 19726.5]),
        ("45292|45293|45300", [45292, 45293, 45300]),
        ("1970-03-29 00:00+01:00|1970-03-30 00:00+02:00", [87, 88]),
        ("$5|-$5|$-5|5", [5, -5, -5, 5]),
        ("5 kg|6.5kg", [5, 6.5]),
        ("50%|12,5 %", [0.5, 0.125]),
        ("1,5E+03|2e-1", [1500, 0.2]),
        ("1|NA|n/a|#DIV/0!||?|k.A.|unbekannt", [1, *[np.nan] * 7]),
        ("-6:00|1200:00:00|0:00:43.2|1:26.4", [-0.25, 50, 43.2 / 86_400, 86.4 / 86_400]),
        ("1970-01-02|1970/1/3|4 Jan 1970|Jan 5, 1970|06.01.1970", [1, 2, 3, 4, 5]),
        ("02/01/1970|13/01/1970", [1, 12]),
        ("2/1/1970|1/13/1970", [31, 12]),
        ("1970-01-02T06:00:00Z|1970-01-02 12:00+06:00|1970-01-02 6:00 PM", [1.25, 1.25, 1.75]),
    ],
)
def test_numbers_and_dates_are_read_as_they_were_meant(cells, expected):
    text = "a;b\n" + "".join(f"1;{cell}\n" for cell in cells.split("|"))
    np.testing.assert_array_equal(values(text)["b"], expected)


@pytest.mark.parametrize(
    "cells",
    [
        "1|2|3+|3+|1|2|1",
        "NA|EU|None",
        "K|NA|CL",
        "K|Na|Cl",
        "T|F|N",
        "ABC 1|ABC 2",
        "AA|Aa|aa",
        "1st|2nd|3rd",
    ],
)
def test_categories_stay_as_they_are(cells):
    cells = cells.split("|")
    assert values("a;b\n" + "".join(f"1;{cell}\n" for cell in cells))["b"] == cells


def test_the_rest_of_the_file_settles_a_doubtful_number():
    assert values("a;b\n1,5;1.234\n")["b"] == [1234]
    assert values("a;b\n1.5;1.234\n")["b"] == [1.234]
    assert values("a,b\n1,1.234\n")["b"] == [1.234]


def test_a_single_column_is_not_split_at_its_commas():
    assert values("x\n1,5\n2,25\n") == {"x": [1.5, 2.25]}


def test_separators_inside_names_and_values_do_not_mislead():
    assert values("size, m;cost, €\n1,5;2,5\n3,5;4,5\n")["cost, €"] == [2.5, 4.5]
    assert values("y,tags\n1,a;1;2\n2,b;3;4\n")["y"] == [1, 2]


def test_a_workbook_gives_its_dates_times_and_merged_cells():
    rows = [
        ["site", "day", "at", "wet"],
        ["north", date(1970, 1, 3), time(6), True],
        [None, datetime(1970, 1, 4, 12), time(18), False],
    ]
    assert values(workbook(rows, change=lambda book: book.active.merge_cells("A2:A3"))) == {
        "site": ["north", "north"],
        "day": [2, 3.5],
        "at": [0.25, 0.75],
        "wet": ["TRUE", "FALSE"],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a;b\n1;1.234\n2;5\n", "row 2, column “b”: “1.234” could be 1.234 or 1234"),
        ("a;b\n1;1,5\n2;2.5\n", "row 3, column “b”: “2.5” cannot be read with a decimal comma"),
        ("a,b\n1,01/02/2024\n", "row 2, column “b”: .* could be 2024-02-01 or 2024-01-02"),
        ("a,b\n1,13/02/2024\n2,02/13/2024\n", "row 3, column “b”: .* cannot be read day first"),
        ("a,b\n1,2024-02-28\n2,2024-02-30\n3,2024-03-01\n", "row 3, .* is not a date"),
        ("a,b\n1,2024-02-28 08:00\n2,09:00\n3,2024-03-01\n", "row 3, .*“09:00” is not a date"),
        (CLEAN.replace("0.5", "about 1"), "row 4, column “Größe”: “about 1” is not a number"),
        ("a,b\n1,5 kg\n2,6 kg\n3,700 g\n", "row 4, column “b”: “700 g” is not a number in “kg”"),
        (CLEAN.replace("0.5", "inf"), "row 4, column “Größe”: “inf” is too large"),
        (CLEAN.replace("0.5", "0,5"), "header in row 1 has 3 cells but row 4 has 4"),
        (CLEAN.replace("-85.25,", ""), "row 3 has 2;"),
        (CLEAN.replace("Bonn", '"Bonn'), "line 3 has a quotation mark that is never closed"),
        (CLEAN.replace("rooms", "town"), "two columns in row 1 are named “town”"),
        ('[{"a": 1, "b": 2},\n{"a": 3, "b": 4}]', "this is JSON"),
        ('{\n  "a": [1, 2],\n  "b": [3, 4]\n}', "this is JSON"),
        ('{"a":1,"b":2}\n{"a":3,"b":4}\n', "this is JSON"),
        ("[[1, 2],\n[3, 4]]", "this is JSON"),
        ("<html><table><tr><td>1</td></tr></table>\n", "this is HTML"),
        ("1,2\n3,4\n", "row 1 holds no names"),
        (HEADER, "no rows of data"),
        ("", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\0", "not a table"),
        (b"%PDF-1.7\n1 0 obj\n", "not a table"),
        ('a\tb\n"x\t1\ny\t2\n5"\t3\n', "line 2 has a quotation mark"),
        (workbook(ROWS)[:900], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_doubtful_file_is_refused_with_the_place_and_the_cause(content, message):
    with pytest.raises(TableError, match=message):
        values(content)


def test_the_limits_are_exact_and_named(monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 50)
    assert len(read("a,b\n" + "1,2\n" * 50).rows) == 50
    for content, message in [
        ("a,b\n" + "1,2\n" * 51, "more than 50 rows"),
        (",".join(["a"] * 1_001), "more than 1,000 columns"),
        (bytes(limits.BYTES + 1), "larger than 50 MB"),
    ]:
        with pytest.raises(TableError, match=message):
            read(content)


def test_a_table_is_refused_when_the_memory_is_taken(monkeypatch):
    monkeypatch.setattr(memory, "_NOT_WORTH_ASKING", 0)
    monkeypatch.setattr(memory, "available", lambda: 500)
    for content in ("x,y\n1,2\n3,4\n", workbook(ROWS)):
        with pytest.raises(TableError, match=r"reading it needs .* but 500 bytes is available"):
            read(content)
    monkeypatch.setattr(memory, "available", lambda: 1000)
    assert len(read("x,y\n1,2\n3,4\n").rows) == 2


@pytest.mark.parametrize("separator", ["\t", ";", ","])
def test_a_ditto_mark_repeats_the_cell_above_and_merges_no_rows(separator):
    text = 'town,x,kind\nBonn,1,a\n",2,"\n",",b\nKöln,4,"\n'.replace(",", separator)
    expected = {"town": ["Bonn"] * 3 + ["Köln"], "x": [1, 2, 2, 4], "kind": [*"aabb"]}
    assert values(text) == expected


def test_a_quoted_separator_is_no_pair_of_ditto_marks():
    assert values('sign,x\n",",1\n"a\n",2\n+,3\n')["sign"] == [",", "a", "+"]


@pytest.mark.parametrize(
    ("cells", "hints", "years"),
    [
        ("15/03/45|15/03/68|15/03/99|15/03/05", {}, [1945, 1968, 1999, 2005]),
        ("15/03/24|15/03/31", {}, [2024, 2031]),
        ("15/03/24|15/03/1890", {}, [1924, 1890]),
        ("15/03/24|29/02/32", {"first_year": 1900}, [1924, 1932]),
        ("24/03/15|25/03/15", {"dates": "year-first"}, [2024, 2025]),
    ],
)
def test_two_digit_years_stay_together(cells, hints, years):
    table = read("a;b\n" + "".join(f"1;{cell}\n" for cell in cells.split("|")), **hints)
    column = read_column(table, "b")
    assert [day.year for day in column.values.astype("datetime64[D]").tolist()] == years
    assert any("two-digit years are read as" in remark for remark in column.remarks)


@pytest.mark.parametrize(
    ("content", "hints", "expected"),
    [
        (
            "a,c\nz,b\n1,2\n",
            {"header_row": 1, "all_rows": True},
            {"a": ["z", "1"], "c": ["b", "2"]},
        ),
        ("1,2\n3,4\n", {"header_row": 1}, {"1": [3], "2": [4]}),
        ("a b\n1 2\n", {"separator": " "}, {"a": [1], "b": [2]}),
        ("a;b\n1;1.234\n", {"decimal": ","}, {"a": [1], "b": [1234]}),
        ("a;b\n1;1.234\n", {"decimal": "."}, {"a": [1], "b": [1.234]}),
        ("a\n02/01/1970\n", {"dates": "month-first"}, {"a": [31]}),
        ("a\n19700102\n", {"dates": "year-first", "kinds": {"A": "date"}}, {"a": [1]}),
        ("a\n-999.0\n1\ntba\n", {"missing": ["-999", "TBA"]}, {"a": [np.nan, 1, np.nan]}),
        ("a\n01\n1\nNA\n", {"kinds": {"a": "text"}}, {"a": ["01", "1", "NA"]}),
        ("a\nł\n".encode("cp1250"), {"encoding": "cp1250"}, {"a": ["ł"]}),
        ("a\nł\n".encode(), {"encoding": "cp1250"}, {"a": ["ł"]}),
        (workbook(ROWS, [["a"], [1]]), {"sheet": "sheet1"}, {"a": [1]}),
    ],
    ids=lambda value: "" if isinstance(value, str | bytes) else next(iter(value)),
)
def test_each_guess_can_be_overruled(content, hints, expected):
    np.testing.assert_equal(values(content, **hints), expected)


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("id;area;town;a;b\nN-1;unbekannt;Aachen;;\nN-2;50;Bonn;1;2\nN-3;60;Köln;1;2\n", (2, 3, 4)),
        ('area\n\n50\n\n60\nNA\n""\n\n', (2, 3, 4, 5, 6, 7)),
        ("area,town\n50,Bonn\n,\n\n60,Köln\n,\n", (2, 3, 5)),
        ("New flats\narea\n50\n", (3,)),
        (workbook([["area"], [50], [], [60]]), (2, 3, 4)),
    ],
    ids=["words in the first row", "one column", "an empty row", "a title", "workbook"],
)
def test_a_file_to_predict_keeps_every_row(content, rows):
    assert read(content, features=["Area"]).rows == rows


def test_formulas_are_written_as_text_and_negative_numbers_as_numbers():
    cells = [
        "=1+1",
        "@SUM(A1)",
        "+cmd|x",
        "-1+1",
        "\t=1",
        "+49 228 1",
        "-5%",
        -2.5e-7,
        "<b>",
        np.nan,
    ]
    written = list(csv.reader(io.StringIO(to_csv(["=a", "n"], [cells, range(10)]))))
    assert [row[0] for row in written] == [
        *["'=a", "'=1+1", "'@SUM(A1)", "'+cmd|x", "'-1+1", "'\t=1"],
        *["+49 228 1", "-5%", "-2.5e-07", "<b>", ""],
    ]


WORDS = ["red", "Grün", "a, b", "x; y", 'say "hi"', "two\nlines", "=1+1", "<b>x</b>", "été"]
CONTENTS = {
    "number": st.integers(-(10**9), 10**9).map(lambda cents: cents / 100),
    "word": st.sampled_from(WORDS),
    "date": st.dates(date(1950, 1, 1), date(2050, 1, 1)),
}


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.data())
def test_any_table_survives_any_mixture_of_habits(data):
    def choose(*options):
        return data.draw(st.sampled_from(options))

    kinds = [
        "number",
        *data.draw(st.lists(st.sampled_from(list(CONTENTS)), min_size=1, max_size=4)),
    ]
    rows = data.draw(st.lists(st.tuples(*map(CONTENTS.get, kinds)), min_size=1, max_size=8))
    names = [f"{kind} {letter}" for kind, letter in zip(kinds, "äbcde", strict=False)]
    marks = str.maketrans(*choose((",.", ",."), (",.", ".,"), (",.", "\xa0,")))
    number, day = choose(".2f", ",.2f"), choose("%Y-%m-%d", "%d.%m.%Y", "%d %b %Y")
    spell = {
        "number": lambda value: format(value, number).translate(marks),
        "word": str,
        "date": lambda value: value.strftime(day),
    }
    lines = [names, *([spell[k](cell) for k, cell in zip(kinds, r, strict=True)] for r in rows)]
    pad, tail = choose("", " "), choose([], [""])
    lines = [[pad + cell + pad for cell in line] + tail for line in lines]
    lines.insert(data.draw(st.integers(0, len(lines))), [])
    csv.writer(
        text := io.StringIO(),
        delimiter=choose(",", ";", "\t"),
        lineterminator=choose("\n", "\r\n"),
        quoting=choose(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    ).writerows(choose([], [["A title"]], [["Report, 2024"], []]) + lines)

    # A lone "ä" could be in any code page. Naming one does not disturb Unicode.
    data = text.getvalue().encode(choose("utf-8", "utf-8-sig", "utf-16", "cp1252"))
    found = values(data, encoding="cp1252")

    assert found == {
        name: [(cell - date(1970, 1, 1)).days if kind == "date" else cell for cell in column]
        for name, kind, column in zip(names, kinds, zip(*rows, strict=True), strict=True)
    }


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.sampled_from([*'a1,;\t\n\n". -/:#%\0ö', "Total", "1,234", "1/2/2024"]), max_size=40)
)
def test_any_text_gives_a_rectangle_or_a_reason(pieces):
    try:
        lengths = {len(column) for column in values("".join(pieces)).values()}
    except TableError as error:
        reason = str(error)
        assert reason.startswith("“file”")
        assert "\n" not in reason
    else:
        assert len(lengths) == 1


PETS = "cat,small,yes\ndog,large,no\ncat,large,no\ndog,small,yes\n" * 6
YEARS = "country,2019,2020,2021\nChile,19.0,19.3,19.5\nPeru,32.8,33.3,33.7\n"


@pytest.mark.parametrize(
    ("title", "table"),
    [
        ("", "pet,size,tame\n" + PETS),
        ("Survey,of pets,\n", "pet,size,tame\n" + PETS),
        ("Survey,of pets\n", "pet,size,tame\n" + PETS),
        ("Survey,2024,\nBy,us,\n", "pet,size,tame\n" + PETS),
        ("Survey,of pets\n", "pet,size\n" + "cat,small\ndog,large\n" * 12),
        ("", "pet,size\nfox,small\n" + "cat,small\ndog,large\n" * 12),
        ("", YEARS),
        ("Population,millions,,\n", YEARS),
        ("Population,millions\n\n", YEARS),
        ("Sales,by month,\n", "shop,Jan 2024,Feb 2024\nnorth,5,6\nsouth,7,9\n"),
        ("", "town,built,sold\nBonn,2019,2020\nKöln,,\nUlm,,\n"),
    ],
)
def test_a_title_is_skipped_above_text_alone_and_above_years(title, table):
    assert ",".join(read(title + table).columns) == table.partition("\n")[0]
