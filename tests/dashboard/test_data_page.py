"""The figures of /data, and the command that it shows."""

from types import SimpleNamespace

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
from pages.data.study import Outcome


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
        **{"missing": ["-999", "k.A."], "kinds": {"a=b": "text"}},
    )
    heard = []

    def listen(path, found, *_):
        heard.append(found)
        raise ValueError("enough")

    monkeypatch.setattr(work, "pose_file", listen)
    CliRunner().invoke(app, ["predict", "file", "--target=y", *hints.flags(given)])
    assert heard == [given]


def test_long_labels_are_cut_in_the_middle_and_large_ticks_get_a_prefix():
    names = [f"a very long name of a class, number {n}" for n in range(12)]
    ticks = figures.confusion(names, np.eye(12, dtype=int))["layout"]["yaxis"]["ticktext"]
    assert (len(set(ticks)), max(map(len, ticks))) == (12, 10)
    found = Values(*np.full((6, 2), 4e5))
    axis = figures.predicted_against_actual(np.array([1e5, 9e5]), found, "y")["layout"]["xaxis"]
    assert (axis["exponentformat"], axis["nticks"]) == ("SI", 4)


def test_the_preview_shows_a_workbooks_ids_as_they_were_typed(result):
    columns = {"id": [1.0, 1000.0], "mean": [0.5, 2.0]}
    rows = SimpleNamespace(
        columns=columns, table=SimpleNamespace(columns=["id"]), answers=np.ones((2, 6))
    )
    problem = SimpleNamespace(target=SimpleNamespace(name="y"), has_classes=False)
    shown = scene.predicted(Outcome(problem, rows, result.fit, b"")).aside.columns
    assert shown == {"id": ["1", "1000"], "mean": ["0.5000", "2.000"]}
