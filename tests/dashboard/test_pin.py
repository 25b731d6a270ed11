"""The pin keeps a second picture, and its numbers, in the link."""

from urllib.parse import urlencode

import numpy as np
import plotly.graph_objects as go
import pytest

from nngp_core import Refusal
from nngp_dashboard.live import address, pin
from nngp_dashboard.live.comparison import compared
from nngp_dashboard.page.scene import Reading, Scene
from pages import PAGES

PAGE = {page.name: page for page in PAGES}


def scene(name, **link):
    *_, last = pin.scenes(PAGE[name], address.read(PAGE[name], link).settings)
    return last


def trace(figure, name):
    (found,) = (trace for trace in figure["data"] if trace["name"] == name)
    return found


def test_both_curves_and_both_numbers_are_those_of_their_own_links():
    then, now = {"sigma_w": "2", "points": "0:1,1:-1"}, {"depth": "3"}
    both, then, now = (
        scene("start", **link) for link in (now | {"pin": urlencode(then)}, then, now)
    )
    for name, alone in (("mean", now), ("mean, pinned", then)):
        assert np.array_equal(
            trace(both.figures[0], name)["y"], trace(alone.figures[0], "mean")["y"]
        )
    assert [str(r) for r in both.readings] == [str(r) for r in now.readings]
    assert [r.pinned for r in both.readings] == [str(r) for r in then.readings]
    go.Figure(both.figures[0])


def test_a_pinned_map_stands_beside_the_present_one_on_the_same_colours():
    pinned, present, _ = scene("kernel", pin="defaults", sigma_w="2").figures
    maps = [figure["data"][0] for figure in (pinned, present)]
    assert np.array_equal(maps[0]["z"], scene("kernel").figures[0]["data"][0]["z"])
    assert maps[0]["zmax"] == maps[1]["zmax"] >= maps[1]["z"].max()
    assert "pick" in present["layout"]["meta"]
    assert "pick" not in pinned["layout"]["meta"]


def test_a_pin_follows_the_visitor_to_another_view():
    both = scene("kernel", view="factors", pin="depth=5")
    alone = scene("kernel", view="factors", depth="5")
    assert [r.pinned for r in both.readings] == [str(r) for r in alone.readings]
    assert len(both.thumbnails) == len(both.figures)


def test_other_quantities_are_never_drawn_on_one_axis():
    both = scene("regression", pin="data=nile")
    assert [f["layout"]["xaxis"]["title"]["text"] for f in both.thumbnails] == ["year", "year"]
    assert not [t for f in both.figures for t in f["data"] if "pinned" in t["name"]]


def test_numbers_are_matched_by_name_and_not_by_place():
    now = Scene([], [Reading("jitter", 1), Reading("mean at 2", 2), Reading("sd", 3)])
    then = Scene([], [Reading("mean at −0.5", 4), Reading("sd", 5)])
    assert [reading.pinned for reading in compared(now, then).readings] == [
        "",
        "mean at −0.5: 4",
        "5",
    ]


@pytest.mark.parametrize("text", ["defaults", "%&&=", "sigma_w=banana", "pin=pin%3Ddepth%253D2"])
def test_a_pin_that_changes_nothing_adds_nothing(text):
    assert not any(reading.pinned for reading in scene("start", pin=text).readings)


def test_a_pin_without_a_picture_leaves_the_present_one(monkeypatch):
    def refuse(*_):
        raise Refusal("the kernel overflows")

    monkeypatch.setattr(pin, "_picture", refuse)
    shown = scene("start", pin="depth=7")
    assert shown.figures
    assert "the kernel overflows" in shown.note


def test_the_sidebar_names_what_differs(open_page):
    tools = open_page("", {"pin": "activation=tanh&width=3", "depth": "2"}).pieces["tools"]
    assert tools["differences"] == [["Activation φ", "tanh", "ReLU"], ["Hidden layers L", "1", "2"]]


@pytest.mark.parametrize(
    ("name", "then", "now", "leads"),
    [
        ("kernel", {"slice": "2"}, {}, ["k(2, 2)", "k(2, 1.5)", ""]),
        ("kernel", {"slice": "1.5"}, {}, ["k(1.5, 1.5)", "k(1.5, 1.5)", ""]),
        ("gaussians", {"at": "2"}, {"view": "observe"}, ["f(2)", "f(2)", "", ""]),
        ("training", {"at": "1"}, {"view": "bayes"}, ["at x = 1"] * 4),
    ],
)
def test_a_pinned_number_of_another_place_says_which(name, then, now, leads):
    both, alone = scene(name, pin=urlencode(then), **now), scene(name, **now, **then)
    assert [r.pinned for r in both.readings] == [
        f"{lead}: {reading}".removeprefix(": ")
        for lead, reading in zip(leads, alone.readings, strict=True)
    ]


def test_numbers_at_the_middle_of_other_data_say_where_that_is():
    evidence, *others = scene("regression", pin="data=nile").readings
    assert ":" not in evidence.pinned
    assert [r.pinned.startswith("at 19") for r in others] == [True] * 3


@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("kernel", {"view": "scales", "pin": "kernel=ntk"}),
        ("gaussian_limit", {"view": "curves", "width": "2", "pin": "width=2&stage=activations"}),
    ],
)
def test_another_quantity_is_not_pinned_under_this_one(name, link):
    assert pin.differences(PAGE[name], address.read(PAGE[name], link).settings)
    assert {reading.pinned for reading in scene(name, **link).readings} == {""}
