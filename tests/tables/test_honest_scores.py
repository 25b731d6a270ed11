"""Bands and scores hold for the rows that the model will really meet."""

import numpy as np
import pandas as pd
import pytest

from nngp_tables import Hints, TableModel
from nngp_tables.learning import compare, likely_time, on_split, pose, split
from nngp_tables.reading import from_frame

RNG = np.random.default_rng(0)
Z = RNG.normal(size=(4, 200))
DAYS = pd.date_range("2024-01-01", periods=200)


def table(**columns):
    return from_frame(pd.DataFrame(columns), Hints())


def test_new_categories_are_inside_their_band():
    rng, inside = np.random.default_rng(0), []
    for _ in range(8):
        shop = np.append(np.arange(60) % 5, np.arange(5, 105))
        x = rng.normal(size=len(shop))
        y = x + rng.normal(0, 2, 105)[shop] + rng.normal(0, 0.2, len(shop))
        rows = pd.DataFrame({"x": x, "shop": [f"shop {each}" for each in shop], "y": y})
        found = TableModel.fit(rows[:60], "y").predict(rows[60:], interval=0.95)
        inside.append(rows.y[60:].between(found.lower, found.upper).mean())
    assert 0.9 <= np.mean(inside) <= 0.98


def test_a_random_walk_is_scored_on_its_latest_rows():
    order = RNG.permutation(200)
    problem = pose(table(day=DAYS[order], y=Z[0].cumsum()[order]), "y")
    assert likely_time(problem) == "day"
    assert "the latest rows by “day”" in on_split(problem, "day")
    train, test = split(problem, latest="day")
    assert order[train].max() < order[test].min()
    assert likely_time(problem, table(day=DAYS + pd.Timedelta(days=200))) == "day"
    assert likely_time(problem, table(day=DAYS[50:60])) is None


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Year": 1800 + np.arange(200), "y": Z[0].cumsum()}, "Year"),
        ({"born": RNG.permutation(DAYS), "x": Z[0], "y": Z[0] + Z[1]}, None),
        ({"dose": np.sort(Z[0]), "y": np.sort(Z[0]) + 0.1 * Z[1]}, None),
    ],
)
def test_only_a_series_in_time_is_taken_for_one(columns, expected):
    assert likely_time(pose(table(**columns), "y")) == expected


@pytest.mark.parametrize("y", [Z[1, :50], np.where(Z[1, :50] > 0, "yes", "no")])
def test_rows_entered_three_times_stay_on_one_side(y):
    problem = pose(table(x=np.tile(Z[0, :50], 3), y=np.tile(y, 3)), "y")
    train, test = split(problem)
    assert (len(train), len(test)) == (120, 30)
    assert not set(train % 50) & set(test % 50)
    assert "100 rows that repeat another" in on_split(problem, None)


def test_equal_rows_that_are_different_cases_are_split_like_any():
    deck, y = np.arange(200) % 12, np.where(Z[0] > 0, "saved", "lost")
    problem = pose(table(deck=deck, y=y), "y")
    assert len(split(problem)[1]) == 40
    assert on_split(problem, None) == "Scored on random rows."


def test_the_order_of_the_columns_moves_nothing():
    rows = pd.DataFrame({"a": Z[0], "b": Z[1], "c": np.where(Z[2] > 0, "p", "q")})[:60]
    rows = rows.mask(RNG.random(rows.shape) < 0.1).assign(y=(Z[0] + Z[2] + Z[3])[:60])
    first, second = (pose(from_frame(t, Hints()), "y") for t in (rows, rows.iloc[:, ::-1]))
    first, second = (compare(p, *split(p), sliced=False).answers for p in (first, second))
    for name in first:
        np.testing.assert_array_equal(first[name], second[name])
