"""An activation that is drawn on /moments is the one that the other pages use."""

import re
from urllib.parse import urlsplit

import pytest


def test_a_dragged_point_reshapes_the_activation_on_every_page(arrive):
    visitor = arrive("moments?activation=own&knots=-2:0,0:0,2:2")
    mouse = visitor.tab.mouse
    mouse.move(*visitor.pixel(1, -2, 0))
    mouse.down()
    mouse.move(*visitor.pixel(1, -2, -2), steps=4)
    mouse.up()
    visitor.settle()
    left_piece = visitor.figures()[1][1]
    assert left_piece["y"] == pytest.approx(left_piece["x"], abs=0.15)

    # The address lags, and may still hold a place that the point has passed through.
    visitor.tab.wait_for_url(re.compile(r"knots=-[\d.]+:-(1\.9\d*|2(\.0\d*)?),"))
    # With the hinge pulled straight, an activation equals its preactivation.
    shared = arrive(f"networks?view=many&{urlsplit(visitor.tab.url).query}")
    before, after = ([y for y in plot[0]["y"] if y is not None] for plot in shared.figures()[:2])
    assert after == pytest.approx(before, rel=0.04)
