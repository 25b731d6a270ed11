"""Columns mean what their owner meant, in a DataFrame and in its file."""

import io
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from nngp_tables import Hints, TableError, TableModel
from nngp_tables.learning import pose
from nngp_tables.reading import Form, from_frame, read_column, read_table

DAYS = pd.date_range("2024-01-01", periods=84)
NUMBERS = 19_723.0 + np.arange(84)  # of those days, since 1970
WEEKEND = 10.0 * (DAYS.day_of_week > 4)
WOBBLE = 0.1 * (-1) ** np.arange(84)


def as_frame(cells, name="a"):
    return from_frame(pd.DataFrame({name: cells, "y": np.sin(range(len(cells)))}), Hints())


def as_text(cells, name="a"):
    frame = pd.DataFrame({name: cells, "y": np.sin(range(len(cells)))})
    return read_table(frame.to_csv(index=False).encode(), "file")


def as_workbook(cells, name="a"):
    book = openpyxl.Workbook()
    for row in [(name, "y"), *zip(cells, np.sin(range(len(cells))), strict=True)]:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    return read_table(saved.getvalue(), "file")


def alike(known, new):
    """Return the values of the `new` table's column, read like that of the `known` one."""
    return read_column(new, "a", read_column(known, "a").form).values.tolist()


def means(known, new):
    return TableModel.fit(known, "y").predict(new)["mean"].tolist()


def test_a_weekend_is_that_of_the_local_clock(tmp_path):
    known = pd.DataFrame({"day": DAYS.tz_localize("Europe/Berlin"), "y": WEEKEND + WOBBLE})
    TableModel.fit(known, "y").save(tmp_path / "model")
    new = pd.DataFrame({"day": ["2024-02-09", "2024-02-11", "2024-02-09 23:00:00+00:00"]})
    found = TableModel.load(tmp_path / "model").predict(new)["mean"]
    assert found.tolist() == pytest.approx([0, 10, 10], abs=0.5)


@pytest.mark.parametrize("source", [as_frame, as_text])
def test_summer_time_and_other_zones_come_to_the_local_clock(source):
    known = source(pd.date_range("2024-01-01", periods=200, tz="Europe/Berlin"))
    assert read_column(known, "a").values.tolist() == (NUMBERS[0] + np.arange(200)).tolist()
    new = as_text(["2024-01-01", "2024-01-01T18:00-05:00", "2024-07-01 00:00+02:00"])
    # A file names offsets and no zone, so another zone goes to the commonest of them.
    assert alike(known, new) == pytest.approx(
        [19_723, 19_724, 19_905], abs=1.01 / 24 * (source is as_text)
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda code, x, y: pd.DataFrame({"code": pd.Categorical(code), "x": x, "y": y}),
        lambda code, x, y: pd.DataFrame({"code": code.astype(str), "x": x, "y": y}),
        lambda code, x, y: pl.DataFrame({"code": code.astype(str), "x": x, "y": y}).cast(
            {"code": pl.Categorical}
        ),
    ],
    ids=["Categorical", "strings", "Polars"],
)
def test_a_category_of_digits_is_a_category(make):
    which, x = np.arange(84) % 6, np.cos(range(84))
    code, effect = np.array([101, 102, 103, 205, 206, 900]), np.array([0, 8, 1, 9, 2, 7])
    new = pd.DataFrame({"code": [101, 102, 103], "x": 0})
    found = means(make(code[which], x, effect[which] + x + WOBBLE), new)
    assert found == pytest.approx([0, 8, 1], abs=0.3)


def test_a_dtype_beats_a_guess():
    assert read_column(as_frame(NUMBERS + 25_569, "date"), "date").form.kind == "number"
    assert read_column(as_frame(pd.Categorical(["NA", "?", "x"])), "a").known.all()
    sparse = pose(as_frame(pd.Categorical([*range(30), *range(10)])), "y")
    assert sparse.columns[0].is_text  # and no ID
    unparsed = from_frame(pd.DataFrame({"a": ["1", "2"] * 5, "b": "1,5"}), Hints())
    assert [read_column(unparsed, name).values[0] for name in "ab"] == [1, 1.5]


def test_polars_dates_are_dates_of_any_precision():
    known = pl.DataFrame({"day": DAYS.date.tolist(), "y": np.arange(84.0) + WOBBLE})
    new = pl.LazyFrame({"day": [datetime(2024, 1, 21)]})
    assert means(known, new) == pytest.approx([20], abs=0.3)


SPELLINGS = [[False, True], ["No", "Yes"], [0, 1], ["FALSCH", "WAHR"], ["n", "y"], [0.0, 1.0]]


@pytest.mark.parametrize("known", SPELLINGS, ids=str)
def test_yes_and_no_are_the_same_in_every_spelling(known):
    expected = read_column(as_frame(known), "a").values.tolist()
    for new in SPELLINGS:
        assert alike(as_frame(known), as_frame(new)) == expected


def test_yes_and_no_are_unified_within_a_column_but_not_among_other_answers():
    found = read_column(as_text(["yes", "yes", "no", "no", "1", "FALSE"]), "a")
    assert found.values.tolist() == ["yes", "yes", "no", "no", "yes", "no"]
    assert alike(as_text(["NO", "SE", "DK"]), as_text(["0"])) == ["0"]
    with pytest.raises(TableError, match="“yes” is not a number"):
        alike(as_text([0, 1, 2]), as_text(["yes"]))


def half_converted(days, shape):
    return [
        datetime(day.year, day.day, day.month) if day.day <= 12 else day.strftime(shape)
        for day in days
    ]


@pytest.mark.parametrize("shape", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"])
@pytest.mark.parametrize("source", [as_workbook, as_frame])
def test_dates_that_a_spreadsheet_half_converted_are_put_right(source, shape):
    order = np.random.default_rng(0).permutation(60)
    column = read_column(source(half_converted(DAYS[order], shape)), "a")
    assert column.values.tolist() == NUMBERS[order].tolist()
    assert "swapped day and month" in column.remarks[0]


def test_monthly_dates_beside_one_typed_date_are_not_swapped():
    cells = [datetime(2024, month, 1) for month in range(1, 12)] + ["15/12/2024"]
    assert read_column(as_workbook(cells), "a").values[1] == NUMBERS[31]
    with pytest.raises(TableError, match="may have swapped day and month"):
        read_column(as_workbook(cells[1:] + cells[:1]), "a")


def test_serial_numbers_are_dates():
    serials = NUMBERS + 25_569
    mixed = [serial if serial % 3 else day for serial, day in zip(serials, DAYS, strict=True)]
    for table, name in [(as_workbook(mixed), "a"), (as_text(serials, "OrderDate"), "OrderDate")]:
        column = read_column(table, name)
        assert (column.form.kind, column.values.tolist()) == ("date", NUMBERS.tolist())
    assert read_column(as_text([DAYS[0], *serials[1:]]), "a").values.tolist() == NUMBERS.tolist()
    assert read_column(as_text(serials, "sales per day"), "sales per day").form.kind == "number"
    assert alike(as_text(serials), as_text(DAYS)) == serials.tolist()
    assert alike(as_text(DAYS), as_frame(serials)) == NUMBERS.tolist()


@pytest.mark.parametrize("source", [as_frame, as_text])
@pytest.mark.parametrize("step", ["Q", "W", "M", "D"])
def test_a_period_is_its_first_day(source, step):
    periods = pd.period_range("2020-01-01", periods=8, freq=step)
    expected = (periods.start_time - pd.Timestamp(0)).days.tolist()
    assert read_column(source(periods), "a").values.tolist() == expected


@pytest.mark.parametrize("source", [as_frame, as_text])
def test_a_length_of_time_counts_days(source):
    days = [20.25, -0.5, 0, 3]
    assert read_column(source(pd.to_timedelta(days, "D")), "a").values.tolist() == days


def test_months_with_a_point_are_months_even_as_a_workbooks_numbers():
    months = pd.date_range("2020-01-01", periods=36, freq="MS")
    expected = (months - pd.Timestamp(0)).days.tolist()
    for source, cells in [
        (as_text, months.strftime("%m.%Y")),
        (as_text, months.strftime("%Y.%m")),
        (as_workbook, months.strftime("%m.%Y").astype(float)),
    ]:
        assert read_column(source(cells), "a").values.tolist() == expected
    assert alike(as_text(months), as_text(["10.2020"])) == [expected[9]]


def test_time_in_the_index_is_a_date_column():
    known = pd.DataFrame({"x": np.cos(range(84)), "y": WEEKEND + WOBBLE}, DAYS)
    model = TableModel.fit(known, "y")
    assert "Took the index for the column “index”." in model.notes
    new = known.iloc[[39, 41]].rename_axis("day")
    assert model.predict(new)["mean"].tolist() == pytest.approx([0, 10], abs=0.5)
    assert model.predict(new.reset_index(drop=True)).sd.min() > 2  # the date is then a gap
    assert list(from_frame(known.assign(day=DAYS), Hints()).columns) == ["x", "y", "day"]


@pytest.mark.parametrize("slip", ["rotary", "4 or 6"])
def test_a_word_among_numbers_is_a_gap_with_its_row(slip):
    known = as_text([4, 6, 8] * 19 + [slip, 4, 6])
    column = read_column(known, "a")
    assert np.flatnonzero(~column.known).tolist() == [57]
    assert column.remarks == (f"took “{slip}” for a gap, since row 59 should hold a number",)
    np.testing.assert_equal(alike(known, as_text([slip])), [np.nan])
    np.testing.assert_equal(alike(known, as_text([4, 6, "electric"])), [4, 6, np.nan])


def test_the_class_named_na_is_learnt_beside_k_and_cl():
    known = pd.DataFrame({"x": np.arange(30) / 10, "y": np.repeat(["K", "NA", "CL"], 10)})
    assert TableModel.fit(known, "y").predict(known[15:16]).prediction.tolist() == ["NA"]


def test_a_column_of_a_model_from_before_local_clocks_stays_in_utc():
    new = as_frame(DAYS[:1].tz_localize("Europe/Berlin"))
    assert read_column(new, "a", Form("a", "date")).values == pytest.approx(NUMBERS[0] - 1 / 24)
