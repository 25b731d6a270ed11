"""Totals are known by their arithmetic, and data is not taken for one."""

import numpy as np
import pandas as pd
import pytest

from nngp_tables import Hints
from nngp_tables.bundled import EXAMPLES
from nngp_tables.reading import Form, from_frame, read_table, totals

X = np.arange(60) / 10
WAVE = pd.DataFrame({"x": X, "y": 3 * np.sin(X) + 0.1 * (-1) ** np.arange(60)})
RNG = np.random.default_rng(0)
SALES = pd.DataFrame(
    {
        "shop": np.repeat([*"abcde"], [7, 1, 12, 4, 6]),
        "year": 2024,
        "units": RNG.integers(5, 90, 30),
        "euros": RNG.uniform(100, 900, 30).round(2),
    }
)


def summed(frame, label, how="sum"):
    return pd.DataFrame([{"shop": label, **frame[["units", "euros"]].agg(how)}])


def subtotals(label, above=False):
    parts = [[group, summed(group, label)] for _, group in SALES.groupby("shop")]
    return pd.concat([part for pair in parts for part in (pair[::-1] if above else pair)])[[*SALES]]


def as_file(frame, **options):
    return read_table(frame.to_csv(index=False, **options).encode(), "file")


WITH_TOTALS = {
    "no label": pd.concat([SALES, summed(SALES, "")]),
    "German": pd.concat([SALES, summed(SALES, "Insgesamt")]),
    "at the top": pd.concat([summed(SALES, "合計"), SALES])[[*SALES]],
    "with its year": pd.concat([SALES, summed(SALES, "Yhteensä").assign(year=2024)]),
    "sum and mean": pd.concat([SALES, summed(SALES, "Итого"), summed(SALES, "Ø", "mean")]),
    "subtotals": subtotals("Zwischensumme"),
    "subtotals above their rows": subtotals("", above=True),
    "subtotals and a total": pd.concat([subtotals(""), summed(SALES, "Razem")]),
    "a total that counts the subtotals": pd.concat([subtotals(""), summed(subtotals(""), "")]),
}


@pytest.mark.parametrize("way", WITH_TOTALS)
@pytest.mark.parametrize(
    "read",
    [as_file, lambda f: as_file(f, sep=";", decimal=","), lambda f: from_frame(f, Hints())],
    ids=["CSV", "German CSV", "DataFrame"],
)
def test_totals_are_skipped_with_a_note(way, read):
    table = read(WITH_TOTALS[way])
    assert table.columns["shop"] == tuple(SALES.shop)
    assert "a summary" in " ".join(table.notes)


@pytest.mark.parametrize("digits", ["%.2f", "%.4f", None])
def test_a_row_of_sums_is_known_among_numbers_alone_and_after_rounding(digits):
    table = as_file(pd.concat([WAVE, WAVE.sum().to_frame().T]), float_format=digits)
    assert table.notes[0].startswith("Skipped row 62")
    assert len(table.rows) == 60


def test_the_guess_can_be_overruled_and_a_frame_to_predict_keeps_its_rows():
    frame = WITH_TOTALS["German"]
    assert len(from_frame(frame, Hints(all_rows=True)).rows) == 31
    assert len(from_frame(frame, Hints(), [Form("units", "number")]).rows) == 31
    text = frame.to_csv(index=False).encode()
    assert len(read_table(text, "file", Hints(all_rows=True)).rows) == 31
    assert [aside.number for aside in read_table(text, "file", None, ["units"]).asides] == [32]


@pytest.mark.parametrize(
    "columns",
    [
        [range(1, 4), range(2, 8, 2)],
        [range(1, 200), range(2, 400, 2), range(3, 600, 3)],
        [[1, *2 ** np.arange(20)], np.sqrt(range(21))],
        [2 ** np.arange(20), 8 * 2 ** np.arange(20)],
        [[1, 1, 2, 3, 5, 8, 13, 21], range(8)],
        [[0] * 20, [0] * 19 + [1]],
        [[1.2345, 1.2345, 7.1, 7.1], [98.76, 98.76, 3.3, 3.3]],
        [[100, 200, 100, 200, 150], [10, 10, 30, 30, 20], [5, 7, 6, 10, 7]],
    ],
    ids=["1 2 3", "counts", "dilutions", "sizes", "Fibonacci", "zeros", "repeats", "centre point"],
)
def test_regular_data_is_no_total(columns):
    assert totals.find([[*map(float, column)] for column in columns]) == []


def test_chance_makes_no_totals():
    rng = np.random.default_rng(0)
    draws = [
        lambda shape: rng.poisson(3, shape),
        lambda shape: rng.normal(0, 10, shape).round(),
        lambda shape: rng.lognormal(2, 2, shape).round(),
        lambda shape: np.sort(rng.lognormal(2, 2, shape).round(1), axis=0),
    ]
    for draw in draws * 50:
        assert (
            totals.find(draw((rng.integers(4, 80), rng.integers(1, 5))).T.astype(float).tolist())
            == []
        )
    assert not any(example.read().notes for example in EXAMPLES.values())
