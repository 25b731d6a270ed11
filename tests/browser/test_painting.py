"""Paint, erase and train on /playground, and drag the grip of /gaussians: by mouse, key, finger."""

import numpy as np
import pytest

from pages.playground.lesson import HELD_TRIANGLES
from scripts import driver

BLANK = "playground?shape=blank&width=8&time=1"


def painted(visitor, name):
    (trace,) = [trace for trace in visitor.figures()[0] if trace["name"] == name]
    return np.column_stack([trace["x"], trace["y"]])


def swipe(visitor, start, end):
    finger = visitor.tab.context.new_cdp_session(visitor.tab)
    for kind, places in [
        ("touchStart", [start]),
        *(("touchMove", [place]) for place in np.linspace(start, end, 6)[1:].tolist()),
        ("touchEnd", []),
    ]:
        points = [{"x": x, "y": y} for x, y in places]
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    visitor.settle()


def test_strokes_paint_and_erase_and_back_undoes_each(visit, steadily):
    visitor = visit(BLANK)
    visitor.tab.mouse.click(*visitor.pixel(2, 1, -1))
    visitor.settle()
    assert painted(visitor, "dots") == pytest.approx(np.array([[1, -1]]), abs=0.03)
    visitor.press("▲ Triangles")
    with steadily(visitor):
        visitor.drag(visitor.pixel(1, -1.5, 1), visitor.pixel(1, 1.55, 1), steps=2)
    stroke, link = painted(visitor, "triangles"), visitor.query()
    assert len(stroke) == 16
    assert abs(stroke[:, 1] - 1).max() < 0.22
    assert len(HELD_TRIANGLES.parse(link["held_triangles"])) in (7, 8)

    visitor.press("Eraser")
    visitor.drag(visitor.pixel(0, 0, 1), visitor.pixel(0, 1.9, 1), steps=2)
    assert 4 < len(left := painted(visitor, "triangles")) < 9
    assert left[:, 0].max() < 0
    visitor.back()
    assert (painted(visitor, "triangles") == stroke).all()
    visitor.press("moons")
    assert len(painted(visitor, "triangles")) == 30
    visitor.press("blank")
    assert (painted(visitor, "triangles") == stroke).all()


def test_the_keyboard_paints_and_trains(visit):
    visitor = visit(BLANK)
    tab = visitor.tab
    tab.locator(".paintable").first.focus()
    before = len(painted(visitor, "dots"))
    for key in ("ArrowLeft", "Enter", "Shift+ArrowDown"):
        tab.keyboard.press(key)
    visitor.settle()
    assert len(painted(visitor, "dots")) == before + 2
    tab.locator(".toolbar .run").press("Enter")
    tab.wait_for_url(lambda url: "time=2" in url)
    tab.keyboard.press("Enter")
    visitor.settle()
    assert "Train" in tab.locator(".toolbar .run").inner_text()
    assert tab.locator("figcaption").nth(2).inner_text().count(f"t = {visitor.query()['time']}")


def test_a_finger_paints_only_with_a_brush_in_hand_and_drags_a_grip(arrive):
    visitor = arrive(BLANK, size=driver.PHONE)
    swipe(visitor, visitor.pixel(0, -1, 1), visitor.pixel(0, 1, 1))
    assert "dots" not in visitor.query()
    visitor.press("● Dots")
    swipe(visitor, visitor.pixel(0, 0, 0), visitor.pixel(0, 0, 1.7))
    assert len(painted(visitor, "dots")) == 9

    visitor.open("gaussians")
    swipe(visitor, visitor.pixel(0, 2, 1.4), visitor.pixel(0, 2, -1))
    assert float(visitor.query()["rho"]) == pytest.approx(-0.5, abs=0.03)


def test_the_real_networks_map_stays_until_the_next_is_trained_but_not_if_none_is(visit):
    visitor = visit("playground?width=64&depth=3")
    visitor.tab.evaluate("""() => {
        const plot = document.querySelectorAll(".nngp .plot")[2];
        window.kinds = new Set();
        plot.on("plotly_react", () => kinds.add(plot.data[0].type));
    }""")
    visitor.slide("sigma_w")
    assert visitor.tab.evaluate("[...kinds]") == ["heatmap"]
    assert visitor.tab.locator("[data-behind]").count() == 0
    visitor.tab.press("#nngp-width", "End")
    visitor.settle()
    assert [trace["name"] for trace in visitor.figures()[2]] == ["dots", "triangles"]
