"""What a hand does: drag sliders, edit points, pick places, zoom and download."""

import csv
import io
import re
from xml.etree import ElementTree

import pytest
from PIL import Image

from nngp_core import Network
from scripts import driver

# As many pointer moves as a real mouse sends in a short drag.
DENSE = 40


def observations(visitor):
    (trace,) = [trace for trace in visitor.figures()[-1] if trace["name"] == "data"]
    return [value for point in zip(trace["x"], trace["y"], strict=True) for value in point]


def scales(visitor):
    return [float(visitor.query()[name]) for name in ("sigma_w", "sigma_b")]


def test_points_are_added_dragged_and_removed_and_back_undoes_each(visit):
    visitor = visit("regression?points=-1:0.5,1:0")
    visitor.tab.mouse.click(*visitor.pixel(1, 0.25, -0.5))
    visitor.settle()
    states = [[-1, 0.5, 1, 0], [-1, 0.5, 1, 0, 0.25, -0.5], [-1, 0.5, 1.5, 0.75, 0.25, -0.5]]
    visitor.drag(visitor.pixel(1, 1, 0), visitor.pixel(1, 1.5, 0.75))
    visitor.tab.mouse.click(*visitor.pixel(1, -1, 0.5))
    visitor.settle()
    assert observations(visitor) == pytest.approx([1.5, 0.75, 0.25, -0.5], abs=0.02)
    for state in reversed(states):
        visitor.back()
        assert observations(visitor) == pytest.approx(state, abs=0.02)


def test_a_finger_adds_and_drags_a_point_and_picks_a_place(arrive):
    visitor = arrive("?points=1:1", size=driver.PHONE)
    visitor.tab.touchscreen.tap(*visitor.pixel(0, -1, 0.5))
    visitor.settle()
    screen = visitor.tab.context.new_cdp_session(visitor.tab)
    for kind, *places in [("Start", (1, 1)), ("Move", (1.5, 0)), ("Move", (2, -1)), ("End",)]:
        points = [dict(zip("xy", visitor.pixel(0, *place), strict=True)) for place in places]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    visitor.settle()
    assert observations(visitor) == pytest.approx([2, -1, -1, 0.5], abs=0.05)
    visitor.open("depth")
    visitor.tab.touchscreen.tap(*visitor.pixel(0, 4, 1))
    visitor.settle()
    assert scales(visitor) == pytest.approx([2, 1], abs=0.03)


def test_points_are_edited_added_and_removed_with_the_keyboard_alone(visit):
    def keys(*presses):
        for press in presses:
            (tab.keyboard.press if press[0].isupper() else tab.keyboard.type)(press)
        visitor.settle()
        return observations(visitor)

    visitor = visit("?points=-1:0.5,1:0")
    tab = visitor.tab
    fold = tab.locator("summary", has_text="Edit the observations in a table")
    fold.press("Enter")
    tab.wait_for_selector(".nngp-points input")
    assert keys("Tab", "-0,25", "Tab", "1e9", "Tab") == [-0.25, 0.5, 1, 0]
    assert "“1e9” is not a number within ±100" in tab.locator(".nngp-points").inner_text()
    assert keys("Enter") == [1, 0]
    assert keys("Tab", "Enter", "2", "Enter") == [1, 0, 2, 0]
    fold.press("Enter")


def test_curves_deform_in_place_while_a_slider_is_held_and_the_zoom_is_kept(visit, steadily):
    visitor = visit("regression")
    tab = visitor.tab
    visitor.drag(visitor.pixel(1, -1.8, 0.9), visitor.pixel(1, 0.5, -0.9))
    zoomed, seen = visitor.ranges()[1], [visitor.figures()]
    assert zoomed[:2] == pytest.approx([-1.8, 0.5], abs=0.02)

    box = tab.locator("#nngp-sigma_w").bounding_box()
    height = box["y"] + box["height"] / 2
    tab.mouse.move(box["x"] + 0.3 * box["width"], height)
    with steadily(visitor):
        tab.mouse.down()
        for share in (0.5, 0.7, 1.1):
            tab.mouse.move(box["x"] + share * box["width"], height, steps=10)
            visitor.settle()
            assert visitor.figures() not in seen
            seen.append(visitor.figures())
        tab.mouse.up()
    assert (visitor.query(), visitor.ranges()[1]) == ({"sigma_w": "4"}, zoomed)
    visitor.back()
    assert visitor.figures() == seen[0]


def test_a_hand_that_never_rests_does_not_starve_the_figure(visit):
    repaints = visit("").tab.evaluate("""() => new Promise((done) => {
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


@pytest.mark.parametrize(
    ("query", "start", "end"),
    [
        ("view=digits&activation=tanh&depth=50&sigma_w=1.5&noise=1e-05", (1, 1), (4, 1)),
        ("activation=tanh&sigma_w=3", (9, 1), (4, 1)),
        ("", (1, 1), (-1, -1)),
    ],
    ids=["while the map fills", "back across the small plane", "into the corner"],
)
def test_a_drag_on_the_phase_diagram_ends_under_the_hand(visit, steadily, query, start, end):
    visitor = visit(f"depth?{query}")
    corner = visitor.ranges()[0]
    if "digits" in query:
        visitor.tab.click("#nngp-seed")
    with steadily(visitor):
        visitor.drag(visitor.pixel(0, *start), visitor.pixel(0, *end), DENSE)
    assert scales(visitor) == pytest.approx([max(v, 0) ** 0.5 for v in end], abs=0.03)
    assert visitor.ranges()[0] == corner


def test_a_drag_across_the_loss_sets_the_time_up_to_infinity(visit, steadily):
    visitor = visit("training?depth=3")
    with steadily(visitor):
        visitor.drag(visitor.pixel(1, 0.1, 0.1), visitor.pixel(1, 1000, 0.1), DENSE)
    assert visitor.query()["time"] == "1000"
    visitor.tab.mouse.click(*visitor.pixel(1, 15_000, 0.1))
    visitor.settle()
    assert "t = ∞" in visitor.tab.locator("figcaption").first.inner_text()


def test_a_dragged_point_reshapes_the_activation_on_every_page(visit):
    visitor = visit("moments?activation=own&knots=-2:0,0:0,2:2")
    visitor.drag(visitor.pixel(1, -2, 0), visitor.pixel(1, -2, -2))
    visitor.go("networks")
    visitor.press("Twenty networks")
    # With the hinge pulled straight, an activation equals its preactivation.
    before, after = ([y for y in plot[0]["y"] if y is not None] for plot in visitor.figures()[:2])
    assert after == pytest.approx(before, rel=0.04)


def test_a_click_on_the_heatmap_chooses_the_slice_and_the_figure_downloads(visit):
    visitor = visit("kernel")
    visitor.tab.mouse.click(*visitor.pixel(0, -2, 1.5))
    visitor.settle()
    assert visitor.query() == {"slice": "1.5"}

    files = {}
    for kind in ("SVG", "PNG", "CSV"):
        with visitor.tab.expect_download() as download:
            visitor.tab.get_by_role("button", name=kind).last.click()
        files[kind] = download.value.path().read_bytes()
    assert files["SVG"].startswith(b"<svg")
    assert "x′ = 1.5" in files["SVG"].decode()
    # A file has no web font, so its legend must have been measured in one that it will have.
    assert set(re.findall(r"font-family: (\w+)", files["SVG"].decode().replace("'", ""))) == {
        "Arial"
    }
    assert files["PNG"].startswith(b"\x89PNG")
    _, *rows = csv.reader(io.StringIO(files["CSV"].decode("utf-8-sig")))
    link = f"{visitor.address}/kernel?slice=1.5"
    assert [row[-1] for row in rows] == [link] + [""] * (len(rows) - 1)
    assert ElementTree.fromstring(files["SVG"]).findtext(".//{*}source") == link
    Image.open(io.BytesIO(files["PNG"])).verify()
    assert Image.open(io.BytesIO(files["PNG"])).text == {"Source": link}
    x, k = zip(*[(float(x), float(k)) for name, x, k, _ in rows if name == "x′ = 1.5"], strict=True)
    assert k == pytest.approx(Network().kernel(x, [1.5])[:, 0], rel=1e-12)


def test_a_users_text_stays_text_in_notices_and_downloads(visit):
    visitor = visit("?activation=<b>x</b>$a$[a](b)")
    assert "“<b>x</b>$a$[a](b)”" in visitor.tab.locator(".notice").inner_text()
    saved = visitor.tab.evaluate("""async () => {
        const folder = document.querySelector("link[href$='/style.css']").href;
        const { table } = await import(new URL("../figures/download.js", folder));
        const trace = { name: "=1+1", x: ["@a", 'b,"c"', "&lt;b&gt;"], y: [-1, 2, 3] };
        const layout = { xaxis: { title: { text: "-x" } }, yaxis: { title: { text: "y" } } };
        return table({ data: [trace], layout }, "/kernel").text();
    }""")
    assert list(csv.reader(io.StringIO(saved))) == [
        ["series", "'-x", "y", "link"],
        ["'=1+1", "'@a", "-1", "/kernel"],
        ["'=1+1", 'b,"c"', "2", ""],
        ["'=1+1", "<b>", "3", ""],
    ]


def test_a_csv_and_a_hover_hold_the_quantities_under_their_names(visit):
    def saved(figure):
        with visitor.tab.expect_download() as download:
            visitor.tab.get_by_role("button", name="CSV").nth(figure).click()
        return list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines()))

    visitor = visit("gaussian-limit?view=kernels")
    header, *rows = saved(0)
    assert header[:-1] == ["series", "width D", "relative error", "error bar from", "error bar to"]
    assert {row[1] for row in rows} == {"1", "4", "16", "64", "256", "1024"}

    visit("regression")
    _, *rows = saved(0)
    at_one = {name: float(y) for name, x, y, _ in rows if float(x) == 1}
    sd = 3 * Network().kernel.diag([1.0])[0] ** 0.5
    edges = [at_one[f"function ± 2 sd, {side} edge"] for side in ("lower", "upper")]
    assert edges == pytest.approx([-2 * sd, 2 * sd])

    visit("kernel")
    assert saved(0)[0] == ["series", "x", "x′", "k(x, x′)", "link"]
    visitor.tab.mouse.move(*visitor.pixel(0, 1, 2), steps=2)
    lines = visitor.tab.locator(".hovertext .line")
    lines.first.wait_for()
    assert [line.split(":")[0] for line in lines.all_text_contents()] == ["x", "x′", "k(x, x′)"]


def test_a_band_far_beyond_its_axis_is_drawn_up_to_the_edge(visit):
    visitor = visit("?sigma_w=4&sigma_b=3&depth=50")
    visitor.tab.get_by_test_id("stMain").evaluate("(main) => main.scrollTo(0, 0)")

    def colour(x):
        across, down = visitor.pixel(0, x, 0.93 * visitor.ranges()[0][3])
        shot = visitor.tab.screenshot(clip={"x": across, "y": down, "width": 1, "height": 1})
        return Image.open(io.BytesIO(shot)).convert("RGB").getpixel((0, 0))

    assert colour(2.3) == colour(-2.3) != (255, 255, 255)
