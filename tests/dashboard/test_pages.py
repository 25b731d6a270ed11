"""What holds for every page, whichever pages there are."""

import numpy as np
import plotly.graph_objects as go
import pytest

from nngp_dashboard.page.controls import Slider
from nngp_dashboard.work import turns
from pages import PAGES
from pages.architectures import signals
from pages.depth import accuracy_map
from pages.finite_width import sampling
from pages.images import trials
from pages.playground import descent, theory
from tests.small_experiments import shrink

VIEWS = [
    pytest.param(page, view, id=f"{page.name}-{view}")
    for page in PAGES
    for view in [view.name for view in page.lesson.views] or [""]
]
PRESETS = [
    pytest.param(page, preset, id=f"{page.name}-{preset.title}")
    for page in PAGES
    for preset in page.lesson.presets
]


# Two runs, as here, cannot agree. The cards are tested with all their runs elsewhere.
pytestmark = pytest.mark.filterwarnings("ignore::nngp_core.bayes.DisagreementWarning")


@pytest.fixture(autouse=True)
def small_experiments(monkeypatch):
    shrink(monkeypatch)
    monkeypatch.setattr("pages.feature_learning.line.PARTICLES", (64, 64))  # Exercises need more.


def assert_sound(screen, query):
    """The page shows figures in which every value is a number, or else says why not."""
    assert not screen.notices, query
    assert screen.figures or screen.sentences, query
    for reading in screen.readings:
        assert "nan" not in reading["text"].lower().split(), (query, reading)
    for figure in screen.figures:
        where = (query, figure["layout"]["title"]["text"])
        assert sum(_drawn_values(trace, where) for trace in figure["data"]), where


def _drawn_values(trace, where):
    arrays = [np.asarray(trace[key]) for key in ("x", "y", "z") if key in trace]
    arrays = [array for array in arrays if array.dtype.kind == "f"]
    if trace["type"] == "scatter" and len(arrays) == 2:
        # A gap in both x and y separates the curves of one trace.
        kept = ~(np.isnan(arrays[0]) & np.isnan(arrays[1]))
        arrays = [array[kept] for array in arrays]
    if "error_y" in trace:
        arrays.append(np.asarray(trace["error_y"]["array"], dtype=float))
    assert all(np.isfinite(array).all() for array in arrays), (where, trace.get("name"))
    return sum(array.size for array in arrays)


def assert_named(screen):
    """Hover and CSV need a name for all that is not mere drawing."""
    for figure in screen.figures:
        layout = figure["layout"]
        for trace in figure["data"]:
            if trace.get("meta", {}).get("export", True):
                axes = [layout[side]["title"]["text"] for side in ("xaxis", "yaxis")]
                assert all([trace["name"], *axes]), (layout["title"], axes, trace["name"])


def sweep(controls, seed):
    """Yield both extreme corners, a mixed corner and two random points, as queries."""
    rng = np.random.default_rng(seed)
    for position in (0, -1, "corner", "anywhere", "anywhere"):
        query = {}
        for name, control in controls.items():
            values = control.examples()
            index = position
            if position == "corner" and isinstance(control, Slider):
                index = rng.choice([0, -1])
            elif isinstance(position, str):
                index = rng.integers(len(values))
            query[name] = control.format(values[index])
        yield query


@pytest.mark.parametrize(("page", "view"), VIEWS)
def test_a_view_opens_with_valid_figures_and_a_notebook_that_agrees(open_page, page, view):
    screen = open_page(page.url, {"view": view} if view else {}, unfolded=["snippet", "home"])
    assert_sound(screen, view)
    assert screen.figures
    for figure in screen.figures:
        go.Figure(figure)
    screen.assert_snippet_agrees()
    assert_named(screen)


@pytest.mark.parametrize(("page", "preset"), PRESETS)
def test_a_preset_gives_figures_and_a_snippet_that_agrees(open_page, page, preset):
    screen = open_page(page.url, page.lesson.texts(preset), unfolded=["snippet"])
    assert_sound(screen, preset.title)
    assert screen.figures
    assert preset.title in [card["title"] for card in screen.pieces["presets"] if card["active"]]
    screen.assert_snippet_agrees()
    assert_named(screen)


@pytest.mark.parametrize(("page", "view"), VIEWS)
def test_every_setting_gives_a_picture_or_a_sentence(open_page, monkeypatch, page, view):
    # At their corners the queued jobs take minutes: so a coarser map, and less patience.
    monkeypatch.setattr(accuracy_map, "COLUMNS", 2)
    monkeypatch.setattr(accuracy_map, "ROWS", 2)
    if page.name == "images":
        monkeypatch.setattr(turns, "ALLOWANCES", (0.04, 0.15, 0.3, 0.5, 1.0, 2.0))
    monkeypatch.setattr(descent, "_LONGEST_SECONDS", 0.02)
    monkeypatch.setattr(theory, "SIDE", 5)
    monkeypatch.setattr(trials, "STEPS", trials.FIRST_STEPS)
    monkeypatch.setattr(sampling, "LONGEST_SECONDS", 0.1)
    monkeypatch.setattr(signals, "LONGEST_SECONDS", 0.05)
    drawn = []
    # The views of /data show one fit, so at the same settings they share it.
    seed = page.name if page.name == "data" else f"{page.name}{view}"
    for query in sweep(page.lesson.shown(view), seed=list(seed.encode())):
        query |= {"view": view} if view else {}
        screen = open_page(page.url, query)
        assert_sound(screen, query)
        assert screen.controls.items() <= query.items()
        drawn.append(bool(screen.figures))
    assert any(drawn), "every setting was refused"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_value_of_a_control_survives_a_link(page):
    for control in page.lesson.all_controls.values():
        for value in (control.default, *control.examples()):
            assert control.parse(control.format(value)) == value, control.name
