"""What becomes of each kind of column, and what the user is told."""

import numpy as np
import pytest

from nngp_tables import Hints
from nngp_tables.learning import encoding
from nngp_tables.learning.problem import likely_target, pose, read_alike
from nngp_tables.messages import TableError
from nngp_tables.reading import read_table
from nngp_tables.writing import to_csv

N = 12
X = np.sqrt(np.arange(N))


def table(hints=None, **columns):
    return read_table(to_csv(columns, columns.values()).encode(), "file", hints)


def encoded(problem, new):
    columns, notes = read_alike(problem.features, new)
    return encoding.encode(problem.features, columns, np.arange(len(new.rows))).tolist(), " ".join(
        notes
    )


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("PassengerId", range(90, 90 - 7 * N, -7), "it is an ID"),
        ("sample", range(1, N + 1), "it counts the rows"),
        ("who", [f"person {i}" for i in range(N)], "nearly every row differs, as in names or IDs"),
        ("site", ["north"] * N, "it never changes"),
        ("blank", ["NA"] * N, "it is empty"),
    ],
)
def test_a_column_that_teaches_nothing_is_set_aside_with_the_reason(name, cells, reason):
    problem = pose(table(x=X, y=X**3, **{name: cells}), "y")
    assert [column.name for column in problem.columns] == ["x"]
    assert problem.notes == [f"Column “{name}”: set aside, because {reason}."]


def test_a_column_of_a_stated_kind_is_never_taken_for_an_id():
    known = table(Hints(kinds={"id": "number"}), id=range(N), x=X, y=X**3)
    assert [column.name for column in pose(known, "y").columns] == ["id", "x"]


@pytest.mark.parametrize(
    "columns",
    [{"days": range(N), "z": X}, {"Jahr": range(2001, 2001 + N), "z": X}, {"n": range(N)}],
)
def test_a_running_number_is_kept_where_it_is_an_axis(columns):
    assert [column.name for column in pose(table(**columns, y=X), "y").columns] == list(columns)


def test_missing_and_new_values_are_gaps_with_a_note():
    known = table(
        x=[1.5, "", 2.5, 9.5, 99], c=["red", "red", "blue", "green", "red"], y=[*X[:4], ""]
    )
    problem = pose(known, "Y")
    assert problem.rows.tolist() == [0, 1, 2, 3]
    assert "Did not learn from row 6: no value of “y”." in problem.notes

    matrix, notes = encoded(problem, table(C=["BLUE", "mauve"], X=["n/a", 3]))

    np.testing.assert_equal(matrix, [[0, 1, 0, np.nan], [np.nan, np.nan, np.nan, 3]])
    for told in ("no value in row 2", "has no “mauve”", "read “BLUE” as “blue”"):
        assert told in notes


def test_the_training_table_settles_what_one_new_row_leaves_open():
    known = read_table(b"x;day;y\n1,5;31/01/1970;1\n2,5;01/01/1970;2\n", "file")
    new = read_table(b"x;day\n1,234;02/01/1970\n", "new")
    assert encoded(pose(known, "y"), new)[0] == [[1, 1.234]]


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({"z": [1]}, "no column is named “x”; it has “z”"),
        ({"x": ["1 kg", "heavy"]}, "row 3, column “x”: “heavy” is not a number"),
        ({"x": ["1 lb"]}, "row 2, column “x”: “1 lb” is not in “kg”"),
    ],
)
def test_new_rows_that_do_not_match_are_refused(new, message):
    problem = pose(table(x=[f"{x} kg" for x in X], y=X), "y")
    with pytest.raises(TableError, match=message):
        encoded(problem, table(**new))


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([7] * N, "is “7” in every row"),
        ([1] + [""] * (N - 1), "needs a value in at least 2 rows"),
        ([f"name {i}" for i in range(N)], "classes must repeat"),
        ([f"2024-01-{i + 10}" for i in range(N)], "holds dates"),
        ([*X[:9], "<0.1", "<0.2", "<0.3"], "row 11, column “y”: “<0.1” is not a plain number"),
    ],
)
def test_a_target_that_cannot_be_learnt_is_refused(y, message):
    with pytest.raises(TableError, match=message):
        pose(table(x=X, y=y), "y")


def test_numbers_are_classes_only_on_request():
    labelled = table(x=X, y=[0, 1] * (N // 2))
    assert not pose(labelled, "y").has_classes
    assert "choose to classify" in pose(labelled, "y").notes[0]
    assert set(pose(labelled, "y", classify=True).target.values) == {"0", "1"}


@pytest.mark.parametrize(
    "labels", [["3.1", "3.10"], ["01067", "1067"], ["123456789012345678", "123456789012345679"]]
)
def test_labels_are_taken_as_typed(labels):
    problem = pose(table(x=X, y=labels * (N // 2)), "y", classify=True)
    assert problem.target.values.tolist() == labels * (N // 2)


@pytest.mark.parametrize(
    ("labels", "hints", "is_class"),
    [
        (["EU", "AS"], Hints(), True),
        (["EU", "AS"], Hints(missing=["NA"]), False),
        (["TRUE", "FALSE"], Hints(), False),
        (["Europe", "Asia"], Hints(), False),
        (["Europe", "Asia"], Hints(kinds={"y": "text"}), True),
    ],
)
def test_na_is_a_class_among_codes_or_on_request(labels, hints, is_class):
    problem = pose(table(hints, x=X, y=[*labels, "NA"] * (N // 3)), "y")
    assert len(problem.rows) == (N if is_class else N - N // 3)


def test_a_dash_among_numbered_classes_is_a_gap():
    problem = pose(table(x=X, y=[1, 2, "-"] * (N // 3)), "y", classify=True)
    assert set(problem.target.values[problem.rows]) == {"1", "2"}


@pytest.mark.parametrize("word", ["k.A.", "nicht erhoben"])
def test_a_word_that_recurs_among_numbers_is_a_gap_in_both_files(word):
    area = [word if row % 7 == 0 else 50.5 + row for row in range(40)]
    problem = pose(table(area=area, z=np.cos(range(40)), y=np.sin(range(40))), "y")
    assert (~problem.columns[0].known).sum() == 6
    np.testing.assert_equal(encoded(problem, table(area=[word], z=[1]))[0], [[np.nan, 1]])


def test_a_measurement_with_a_recurring_stray_is_refused_and_not_taken_for_an_id():
    level = ["<0.1" if row % 4 == 0 else 0.5 + row for row in range(40)]
    with pytest.raises(TableError, match=r"“<0.1” is not a number") as caught:
        pose(table(level=level, z=np.cos(range(40)), y=np.sin(range(40))), "y")
    assert caught.value.hint == "missing"


def test_a_two_digit_year_is_read_near_those_of_training():
    problem = pose(table(born=[f"15/03/{year}" for year in range(70, 70 + N)], y=X), "y")
    matrix, notes = encoded(problem, table(born=["15/03/68"]))
    assert np.datetime64(int(matrix[0][0]), "D") == np.datetime64("1968-03-15")
    assert "two-digit years are read as 1968" in notes


@pytest.mark.parametrize(
    ("step", "count", "cycles"),
    [
        ("D", 10, ()),
        ("D", 60, ("weekday",)),
        ("W", 120, ("season",)),
        ("M", 36, ("season",)),
        ("h", 72, ("time of day",)),
    ],
)
def test_a_date_gives_the_cycles_that_it_goes_round(step, count, cycles):
    when = (np.datetime64("2024-01-01", step) + np.arange(count)).astype("datetime64[m]")
    (feature,) = pose(table(when=when, y=np.sin(range(count))), "y").features
    assert feature.cycles == cycles


@pytest.mark.parametrize(
    ("known", "near", "far", "span"),
    [
        (["18", "68"], "90", "420", "18 to 68"),
        (["-0:30", "1:00"], "1:30", "72:00:00", "-0:30:00 to 1:00:00"),
        (["2024-01-01", "2024-12-31"], "2025-02-01", "2204-01-01", "2024-01-01 to 2024-12-31"),
    ],
)
def test_only_a_value_far_outside_gets_a_warning_with_its_column(known, near, far, span):
    features = pose(table(age=known * (N // 2), y=X), "y").features
    (column,), _ = read_alike(features, table(age=[near, far]))
    warning = f"age {far} is far outside the training range, {span}"
    assert features[0].far(column.values) == {1: warning}


def test_a_column_of_ones_and_blanks_has_no_gaps_to_fill():
    known = table(x=X, garage=[1, ""] * (N // 2), y=X**3)
    assert encoded(pose(known, "y"), table(x=[2], garage=[""]))[0] == [[1, 1, 2]]


def test_the_columns_of_one_text_feature_are_one_group():
    features = pose(table(x=X, town=[*"abc"] * (N // 3), y=X**3), "y").features
    assert encoding.groups(features) == ["town", "town", "town", "x"]


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        (["yes"] * 6, "y"),
        (["", "", "slugs", "", "slugs", "hail"], "y"),
        ([f"remark {letter}" for letter in "abcdef"], "y"),
        ([f"2026-01-0{day}" for day in range(1, 7)], "y"),
        (["good", "bad"] * 3, "last"),
    ],
    ids=["constant", "sparse", "free text", "dates", "classes"],
)
def test_the_target_offered_first_is_the_last_column_that_could_be_one(last, expected):
    text = "x,y,last\n" + "".join(f"{i},{i * i / 2},{cell}\n" for i, cell in enumerate(last))
    assert likely_target(read_table(text.encode(), "trial.csv")) == expected
