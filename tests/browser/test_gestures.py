"""What a hand does: drag sliders, edit points, zoom, download, share, and change page."""

import csv
import io
from urllib.parse import parse_qsl, urlsplit

import pytest

from nngp_core import Network
from scripts import driver


def observations(visitor):
    (trace,) = [trace for trace in visitor.figures()[-1] if trace["name"] == "data"]
    return [value for point in zip(trace["x"], trace["y"], strict=True) for value in point]


def link(visitor, containing):
    visitor.tab.wait_for_url(lambda url: containing in url)
    return visitor.tab.url.removeprefix(visitor.address)


def drag(visitor, start, end):
    mouse = visitor.tab.mouse
    mouse.move(*start)
    mouse.down()
    mouse.move(*end, steps=5)
    mouse.up()
    visitor.settle()


def go(visitor, tab, page):
    visitor.tab.get_by_test_id("stTopNavLink").get_by_text(tab, exact=True).first.click()
    visitor.settle(page)


def x_range(visitor, figure):
    return visitor.tab.locator(".nngp .plot").nth(figure).evaluate("(p) => p.layout.xaxis.range")


def test_points_are_added_dragged_and_removed_and_the_link_shows_the_same(arrive):
    visitor = arrive("regression?points=-1:0.5,1:0")
    visitor.tab.mouse.click(*visitor.pixel(1, 0.25, -0.5))
    visitor.settle()
    assert observations(visitor) == pytest.approx([-1, 0.5, 1, 0, 0.25, -0.5], abs=0.02)
    drag(visitor, visitor.pixel(1, 1, 0), visitor.pixel(1, 1.5, 0.75))
    assert observations(visitor) == pytest.approx([-1, 0.5, 1.5, 0.75, 0.25, -0.5], abs=0.02)
    visitor.tab.mouse.click(*visitor.pixel(1, -1, 0.5))
    visitor.settle()
    assert observations(visitor) == pytest.approx([1.5, 0.75, 0.25, -0.5], abs=0.02)

    before = visitor.figures()
    visitor.press("New draw")
    assert visitor.figures() != before
    assert arrive(link(visitor, "seed=1")).figures() == visitor.figures()


def test_a_finger_adds_a_point_on_a_phone(arrive):
    visitor = arrive("?points=1:1", size=driver.PHONE)
    visitor.tab.touchscreen.tap(*visitor.pixel(0, -1, 0.5))
    visitor.settle()
    assert observations(visitor) == pytest.approx([1, 1, -1, 0.5], abs=0.05)


def test_points_are_edited_in_a_table_with_the_keyboard(arrive):
    visitor = arrive("regression?points=-1:0.5,1:0")
    tab = visitor.tab
    tab.locator("summary", has_text="Edit the observations in a table").press("Enter")
    tab.locator("[data-testid=data-grid-canvas]").focus()
    tab.wait_for_selector("td[aria-selected=true]", state="attached")
    tab.keyboard.press("Enter")
    tab.locator("#portal input").fill("-0.25")
    tab.keyboard.press("Enter")
    tab.wait_for_selector("td:text('-0.25')", state="attached")
    tab.wait_for_timeout(400)  # The editor reports to its form after a pause.
    tab.get_by_role("button", name="Apply").press("Enter")
    link(visitor, "points=-0.25:0.5,1:0")
    visitor.settle()
    assert observations(visitor) == [-0.25, 0.5, 1, 0]


def test_curves_deform_in_place_while_a_slider_is_held_and_the_zoom_is_kept(arrive):
    visitor = arrive("regression")
    tab = visitor.tab
    drag(visitor, visitor.pixel(1, -1.8, 0.9), visitor.pixel(1, 0.5, -0.9))
    zoomed = x_range(visitor, 1)
    assert zoomed == pytest.approx([-1.8, 0.5], abs=0.02)
    svg = tab.query_selector(".nngp .main-svg")
    history = tab.evaluate("history.length")

    box = tab.locator("#nngp-sigma_w").bounding_box()
    height = box["y"] + box["height"] / 2
    tab.mouse.move(box["x"] + 0.3 * box["width"], height)
    tab.mouse.down()
    seen = []
    for share in (0.5, 0.7, 1.1):
        tab.mouse.move(box["x"] + share * box["width"], height, steps=15)
        visitor.settle()
        assert visitor.figures() not in seen
        seen.append(visitor.figures())
    tab.mouse.up()

    assert link(visitor, "sigma_w=4") == "/regression?sigma_w=4"
    assert svg.evaluate("(svg) => svg.isConnected")
    assert x_range(visitor, 1) == zoomed
    assert tab.evaluate("history.length") == history
    visitor.press("Reset zoom")
    assert x_range(visitor, 1) == [-2, 2]


def test_a_hand_that_never_rests_does_not_starve_the_figure(arrive):
    repaints = arrive("").tab.evaluate("""() => new Promise((done) => {
        const slider = document.querySelector("#nngp-sigma_w");
        let [moves, repaints] = [0, 0];
        const hand = setInterval(() => {
            slider.value = 50 + (++moves % 300);
            slider.dispatchEvent(new Event("input"));
            if (repaints >= 5 || moves === 5000) done(repaints, clearInterval(hand));
        }, 4);
        document.querySelector(".nngp .plot").on("plotly_react", () => (repaints += 1));
    })""")
    assert repaints >= 5


def test_controls_are_kept_across_pages_and_a_reload(arrive):
    visitor = arrive("regression?signal=2")
    visitor.slide("noise")
    figures = visitor.figures()
    go(visitor, "Kernel", "kernel")
    assert visitor.tab.locator("#nngp-noise").count() == 0
    assert link(visitor, "noise") == "/kernel?noise=0.11"
    go(visitor, "Regression", "regression")
    link(visitor, "signal=2")
    visitor.tab.reload()
    visitor.settle()
    assert visitor.figures() == figures
    go(visitor, "Start", "start")
    assert link(visitor, "noise") == "/?noise=0.11"


def test_a_click_on_the_heatmap_chooses_the_slice_and_the_figure_downloads(arrive):
    visitor = arrive("kernel")
    visitor.tab.mouse.click(*visitor.pixel(0, -2, 1.5))
    visitor.settle()
    assert dict(parse_qsl(urlsplit(link(visitor, "slice")).query)) == {"slice": "1.5"}

    files = {}
    for kind in ("SVG", "PNG", "CSV"):
        with visitor.tab.expect_download() as download:
            visitor.tab.get_by_role("button", name=kind).last.click()
        files[kind] = download.value.path().read_bytes()
    assert files["SVG"].startswith(b"<svg")
    assert "x′ = 1.5" in files["SVG"].decode()
    assert files["PNG"].startswith(b"\x89PNG")
    _, *rows = csv.reader(io.StringIO(files["CSV"].decode("utf-8-sig")))
    x, k = zip(*[(float(x), float(k)) for name, x, k in rows if name == "x′ = 1.5"], strict=True)
    assert k == pytest.approx(Network().kernel(x, [1.5])[:, 0], rel=1e-12)


def test_a_users_text_stays_text_in_notices_and_downloads(arrive):
    visitor = arrive("?activation=<b>x</b>$a$[a](b)")
    assert "“<b>x</b>$a$[a](b)”" in visitor.tab.get_by_role("alert").inner_text()
    saved = visitor.tab.evaluate("""async () => {
        const folder = document.querySelector("link[href$='/style.css']").href;
        const { table } = await import(new URL("download.js", folder));
        const trace = { name: "=1+1", x: ["@a", 'b,"c"', "&lt;b&gt;"], y: [-1, 2, 3] };
        const layout = { xaxis: { title: { text: "-x" } }, yaxis: { title: { text: "y" } } };
        return table({ data: [trace], layout }).text();
    }""")
    assert list(csv.reader(io.StringIO(saved))) == [
        ["series", "'-x", "y"],
        ["'=1+1", "'@a", "-1"],
        ["'=1+1", 'b,"c"', "2"],
        ["'=1+1", "<b>", "3"],
    ]
