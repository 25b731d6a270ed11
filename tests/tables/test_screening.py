"""A table with mistakes in it gives the clean table's answers, and names the cells."""

import numpy as np
import pandas as pd
import pytest

from nngp_tables import Hints, TableError, TableModel
from nngp_tables.learning import least_plausible, model, pose, prediction
from nngp_tables.reading import from_frame

X = np.arange(60) / 10
WAVE = pd.DataFrame({"x": X, "y": 3 * np.sin(X) + 0.1 * (-1) ** np.arange(60)})
Z = np.random.default_rng(0).normal(size=(6, 500))


def spoilt(table, column, rows, value):
    table = table.copy()
    table.loc[rows, column] = value
    return table


def posed(table, **hints):
    return pose(from_frame(table, Hints(**hints)), "y")


def places(problem):
    return [(problem.table.rows.index(cell.row), cell.column) for cell in problem.distrusted]


@pytest.mark.parametrize(
    ("column", "rows", "value"), [("y", [7, 33], -999), ("y", [20], 273), ("x", [30], 99999999)]
)
def test_a_wrong_cell_changes_nothing_and_is_named(column, rows, value, tmp_path):
    spoilt(WAVE, column, rows, value).to_csv(tmp_path / "wave.csv", index=False)
    fitted = TableModel.fit(tmp_path / "wave.csv", "y")
    found = fitted.predict(pd.DataFrame({"x": [1.6, 4.7]}))
    assert found["mean"].tolist() == pytest.approx([3, -3], abs=0.03)
    assert found.sd.tolist() == pytest.approx([0.14, 0.14], abs=0.02)
    assert fitted.distrusted.row.tolist() == [row + 2 for row in rows]
    for row, cell in zip(rows, fitted.distrusted.itertuples(), strict=True):
        assert (cell.column, float(cell.value)) == (column, value)
        assert float(cell.expected.split()[0]) == pytest.approx(WAVE[column][row], abs=0.4)
        said = f"“{cell.value}” in row {cell.row}, where the other rows expect {cell.expected}"
        assert said in fitted.notes[0]


def test_a_hint_overrules_it():
    table = spoilt(spoilt(WAVE, "y", [20], 273), "x", [30], 1e6)
    assert places(posed(table)) == [(20, "y"), (30, "x")]
    assert places(posed(table, trust="Y")) == [(30, "x")]
    assert len(posed(table, trust=["x", "y"]).rows) == 60
    with pytest.raises(TableError, match="no column is named “z”"):
        posed(table, trust="z")


@pytest.mark.parametrize(
    "columns",
    [
        {"x": Z[0], "y": 10 ** (4 + 0.7 * Z[0] + 0.2 * Z[1])},
        {"x": Z[0], "y": 1e3 * np.random.default_rng(0).pareto(1, 500) + 1e3},
        {"x": Z[0], "y": Z[0] + np.exp(Z[1]) * Z[2]},
        {"x": np.exp(4 * Z[0]), "y": Z[0] + 0.1 * Z[1]},
        {"x": (x := np.append(400, Z[0, 1:])), "y": x + 0.1 * Z[1]},
        {"x": Z[0], "kind": np.where(rare := Z[1] > 2.3, "castle", "flat"), "y": Z[0] + 90 * rare},
        {"x": Z[0], "y": np.where(Z[1] > 1.5, np.exp(7 + Z[2]), 0)},
    ],
    ids=[
        "prices",
        "populations",
        "profits",
        "a feature",
        "one giant",
        "a rare kind",
        "mostly zero",
    ],
)
def test_true_long_tails_are_kept(columns):
    assert posed(pd.DataFrame(columns)).distrusted == []


@pytest.mark.parametrize("classes", [False, True])
def test_a_few_wild_cells_cost_little(classes):
    y = Z[0] + np.sin(2 * Z[1]) + 0.3 * Z[2]
    table = pd.DataFrame(
        {"a": Z[0] + 5, "b": Z[1], "y": np.where(y > 0, "u", "d") if classes else y}
    )
    known, new = table[:150], table[150:]
    wild = spoilt(spoilt(known, "a", [1, 2], [500, -999]), "b", [3], 99999999)
    wild = wild if classes else spoilt(wild, "y", [4, 5], [-999, 150])

    def loss(table):
        found = TableModel.fit(table, "y").predict(new)
        if classes:
            return -np.log(found.probability_u.where(new.y == "u", found.probability_d)).mean()
        return np.sqrt(np.mean((found["mean"] - new.y) ** 2))

    assert loss(wild) < 1.1 * loss(known)


def test_a_code_among_large_prices_is_found_and_is_a_gap_in_later_files():
    table = pd.DataFrame(
        {"area": 9e3 + 2e3 * Z[0, :80], "y": 5e4 + 1e4 * Z[0, :80] + 1e3 * Z[1, :80]}
    )
    fitted = TableModel.fit(spoilt(spoilt(table, "y", [3], -999), "area", [9, 11], -999), "y")
    assert fitted.distrusted.column.tolist() == ["y", "area", "area"]
    coded, blank = fitted.predict(pd.DataFrame({"area": [-999, np.nan]})).to_numpy()
    assert coded == pytest.approx(blank)


def test_a_date_in_the_wrong_century_is_distrusted():
    table = WAVE.assign(x=pd.date_range("2024-01-01", periods=60))
    (cell,) = posed(spoilt(table, "x", [30], pd.Timestamp("2204-01-31"))).distrusted
    assert cell.expected.startswith("2024-0")


def test_the_own_rows_say_what_was_distrusted_and_which_are_least_plausible():
    problem = posed(spoilt(WAVE, "y", [20, 40], [273, 0.5]))
    fitted = model.fit(problem)
    added = prediction.predict_own(fitted, problem).added
    assert added["mean"][20] == pytest.approx(2.73, abs=0.1)
    assert [bool(text) for text in added["warning"]] == [row == 20 for row in range(60)]
    first, second, third = least_plausible(fitted, problem, count=3)
    assert (float(first.value), first.verdict) == (273, "not learnt from")
    assert (float(second.value), second.verdict) == (0.5, "")
    assert second.chance < 1e-4 < third.chance


def test_a_wrong_label_is_the_least_plausible():
    problem = posed(spoilt(WAVE.assign(y=np.where(X > 3, "late", "early")), "y", [5], "late"))
    (doubt,) = least_plausible(model.fit(problem), problem, count=1)
    assert (doubt.row, doubt.value) == (problem.table.rows[5], "late")
    assert doubt.expected.startswith("early (")
