"""Pressing on the phase diagram or on the loss moves the sliders there."""

from urllib.parse import parse_qsl, urlsplit

import pytest


def press(visitor, figure, x, y, name):
    visitor.tab.mouse.click(*visitor.pixel(figure, x, y))
    visitor.settle()
    visitor.tab.wait_for_url(lambda url: name in url)
    return {key: float(value) for key, value in parse_qsl(urlsplit(visitor.tab.url).query)}


def test_the_phase_diagram_sets_both_scales(arrive):
    visitor = arrive("depth")
    chosen = press(visitor, 0, 4.0, 1.0, "sigma_b")
    assert chosen == pytest.approx({"sigma_w": 2.0, "sigma_b": 1.0}, abs=0.025)
    visitor.tab.get_by_text("Variance grows without bound").wait_for()


def test_the_loss_sets_the_time_up_to_infinity(arrive):
    visitor = arrive("training?width=16")
    assert press(visitor, 1, 1.0, 0.1, "time=1") == {"width": 16, "time": 1.0}
    assert press(visitor, 1, 15_000, 0.1, "time=inf") == {"width": 16, "time": float("inf")}
    visitor.tab.get_by_text("t = ∞").wait_for()
