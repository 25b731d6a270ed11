"""The figures of /data, and the command that it shows."""

import re
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from nngp_dashboard.command.cli import app
from nngp_tables import Hints
from nngp_tables.command import work
from nngp_tables.learning import compare, split
from nngp_tables.learning.answers import Values
from nngp_tables.learning.problem import pose
from nngp_tables.reading import read_table
from nngp_tables.writing import to_csv
from pages.data import figures, hints, scene
from pages.data.study import Question, Study, predict


@pytest.fixture(scope="module")
def result():
    steps = np.arange(15)
    columns = {"day": [f"2024-01-{10 + n}" for n in steps], "<b>c</b>": ["<i>a", "b", "c"] * 5}
    text = to_csv([*columns, "y"], [*columns.values(), steps / 2])
    problem = pose(read_table(text.encode(), "file"), "y")
    return compare(problem, *split(problem))


@pytest.mark.parametrize(
    ("feature", "axis", "first"), [("day", "date", "2024-01-1"), ("<b>c</b>", "category", "&lt;i")]
)
def test_a_slice_along_dates_or_categories_keeps_their_names_as_text(result, feature, axis, first):
    figure = scene.slice_figure(result, feature, "y")
    assert figure["layout"]["xaxis"]["type"] == axis
    assert figure["data"][-1]["x"][0].startswith(first)
    assert "<" not in str([figure["layout"], figure["data"][-1]["x"].tolist()])


def test_a_slice_names_every_category(result):
    ticks = scene.slice_figure(result, "<b>c</b>", "y")["layout"]["xaxis"]["ticktext"]
    assert list(ticks) == ["&lt;i&gt;a", "b", "c"]


def test_relevance_is_by_the_users_names_with_one_bar_for_a_text_column(result):
    bars = figures.relevance(result.relevance)["data"][0]
    assert list(bars["y"]) == ["day", "&lt;b&gt;c&lt;/b&gt;"]
    assert sum(bars["x"]) == pytest.approx(1)


def test_the_drawn_band_is_the_lopsided_one():
    found = Values(*np.array([[5.0], [2.0], [3.0], [11.0], [0.5], [0.0]]))
    bar = figures.predicted_against_actual(np.array([4.0]), found, "y")["data"][1]["error_y"]
    assert (bar["arrayminus"], bar["array"]) == (2, 6)


def test_the_command_that_is_shown_carries_every_hint(monkeypatch):
    given = Hints(
        **{"sheet": "a b", "separator": "\t", "header_row": 3, "all_rows": True},
        **{"encoding": "cp1250", "decimal": ",", "dates": "day-first", "first_year": 1900},
        **{"missing": ["-999", "k.A."], "kinds": {"a=b": "text"}, "trust": ["y"]},
    )
    heard = []

    def listen(path, found, *_):
        heard.append(found)
        raise ValueError("enough")

    monkeypatch.setattr(work, "pose_file", listen)
    CliRunner().invoke(app, ["predict", "file", "--target=y", *hints.flags(given)])
    assert heard == [given]
    own = replace(given.for_another_file(), sheet="new", decimal=".")
    assert hints.flags(given, own)[-2:] == ["--at-sheet=new", "--at-decimal=."]


def test_long_labels_are_cut_in_the_middle_and_large_ticks_get_a_prefix():
    names = [f"a very long name of a class, number {n}" for n in range(12)]
    ticks = figures.confusion(names, np.eye(12, dtype=int))["layout"]["yaxis"]["ticktext"]
    assert (len(set(ticks)), max(map(len, ticks))) == (12, 10)
    found = Values(*np.full((6, 2), 4e5))
    axis = figures.predicted_against_actual(np.array([1e5, 9e5]), found, "y")["layout"]["xaxis"]
    assert (axis["exponentformat"], axis["nticks"]) == ("SI", 4)


@pytest.mark.parametrize(
    "names",
    [
        [f"Customer segment {letter} (retail)" for letter in "ABC"],
        [f"stage {a} of the {b} trial, finished" for a in "12" for b in ("old", "new")],
        ["a" * length for length in (11, 12, 13)],
    ],
)
def test_labels_that_differ_in_the_middle_stay_apart_and_do_not_overlap(names):
    layout = figures.confusion(names, np.eye(len(names), dtype=int))["layout"]
    ticks = layout["xaxis"]["ticktext"]
    assert len(set(ticks)) == len(names)
    assert layout["xaxis"]["tickangle"] == -90 or sum(map(len, ticks)) < 24


def houses(hints=None):
    x = np.arange(40) / 2
    price = 900 + 10 * x + 0.5 * (-1) ** np.arange(40)
    price[7], price[30] = -999, price[30] + 12
    text = to_csv(["x", "price"], [x, price], ";", ",")
    return Study(read_table(text.encode(), "file", hints))


PRICE = Question("price", (), classify=False)


def test_the_least_plausible_rows_come_first_and_the_hint_overrules():
    study = houses()
    shown = scene.doubts(study.doubts(PRICE), study.problem(PRICE))
    assert shown.aside.columns["Row"][:2] == ["9", "32"]
    assert shown.aside.columns["Holds"][:2] == ["-999 ✕", "1062,5"]
    assert re.fullmatch(
        r"93\d,\d \(9\d\d,\d to 9\d\d,\d\)", shown.aside.columns["The others expect"][0]
    )
    assert list(shown.figures[0]["data"][-1]["x"]) == [9]
    assert not any(doubt.verdict for doubt in houses(Hints(trust="price")).doubts(PRICE).rows)


def test_the_preview_has_one_format_of_numbers_and_the_warnings():
    at = read_table(b"id;x\n1000;1,5\n7;15\n8;70\n", "new", None, ["x"])
    aside = scene.predicted(predict(houses().problem(PRICE), at, None)).aside
    assert (aside.columns["id"], aside.columns["warning"]) == (["1000", "7", "8"], ["", "", "⚠"])
    numbers = [cell for name in ("mean", "sd", "lower") for cell in aside.columns[name]]
    assert len({len(number.partition(",")[2]) for number in numbers}) == 1
    assert "." not in "".join(numbers)
    assert "x 70 is far outside" in aside.remark


def test_the_preview_leaves_out_what_a_workbook_hides():
    at = read_table(b"owner,id,x\nAda,1,1\nBo,2,2\n", "new", None, ["x"])
    at = replace(at, hidden_columns=frozenset({"owner"}), hidden_rows=frozenset({2}))
    columns = scene.predicted(predict(houses().problem(PRICE), at, None)).aside.columns
    assert next(iter(columns.items())) == ("id", ["2"])


def test_the_link_names_the_feature(open_page):
    shown = open_page("data", {"table": "iris", "view": "feature", "feature": "sepal width (cm)"})
    assert shown.figures[0]["layout"]["xaxis"]["title"]["text"] == "sepal width (cm)"
