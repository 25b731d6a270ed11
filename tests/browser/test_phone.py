"""Fingers on a phone, and titles where there is little room."""

import numpy as np
import pytest

from nngp_dashboard.live import address as addresses
from pages import PAGES
from pages.playground.examples import ERASER_RADIUS, of_shape
from pages.playground.lesson import DOTS, ERASED
from scripts import driver

# Titles that are clipped: of figures, by their own box, and of axes, by the plot's.
CUT = """() => [...document.querySelectorAll(".nngp figure")].flatMap((figure) => {
    const title = figure.querySelector("figcaption > span");
    const plot = figure.querySelector(".plot").getBoundingClientRect();
    const axes = [...figure.querySelectorAll(".xtitle, .ytitle")].filter((text) => {
        const { left, right, top, bottom } = text.getBoundingClientRect();
        const [start, end] = text.matches(".xtitle")
            ? [left - plot.left, plot.right - right] : [top - plot.top, plot.bottom - bottom];
        return Math.min(start, end) < -1;
    });
    const all = [...axes, ...(title.scrollWidth > title.clientWidth + 1 ? [title] : [])];
    return all.map((part) => part.textContent);
})"""


@pytest.fixture(scope="module")
def _phone(browser, address):
    return driver.Visitor(browser, address, driver.PHONE)


@pytest.fixture
def phone(_phone):
    yield _phone
    assert _phone.faults == []


def touch(visitor, *moments):
    """Each moment maps the fingers that are down to their pixels."""
    screen, down = visitor.tab.context.new_cdp_session(visitor.tab), {}
    for fingers in (*moments, {}):
        kind = "touchStart" if len(fingers) > len(down) else "touchMove" if fingers else "touchEnd"
        points = [{"id": name, "x": x, "y": y} for name, (x, y) in fingers.items()]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        down = fingers
    visitor.settle()


def swipe(visitor, start, end):
    touch(visitor, *({0: place} for place in np.linspace(start, end, 6).tolist()))


def test_the_sheet_leaves_the_plot_in_sight_and_next_takes_one_tap(phone):
    phone.open("kernel")
    tab, sheet = phone.tab, phone.tab.get_by_test_id("stSidebar")
    tab.get_by_test_id("stExpandSidebarButton").tap()
    tab.locator("#nngp-depth").hover()
    plot = tab.locator(".nngp .frame").first.bounding_box()
    assert 0 < plot["y"] < plot["y"] + plot["height"] <= sheet.bounding_box()["y"] + 1

    # The slice follows a finger that holds its line.
    swipe(phone, phone.pixel(0, 1, 0), phone.pixel(0, 1, 2))
    assert float(phone.query()["slice"]) == pytest.approx(2, abs=0.1)

    tab.get_by_test_id("stMain").evaluate("(main) => main.scrollTo(0, main.scrollHeight)")
    link = tab.get_by_role("link", name="Next:").bounding_box()
    tab.touchscreen.tap(link["x"] + 30, link["y"] + link["height"] / 2)
    phone.settle("regression")
    tab.get_by_test_id("stSidebarCollapseButton").get_by_role("button").tap()


def test_a_finger_drags_across_a_plot_and_still_scrolls_down_it(phone):
    phone.open("moments?view=mu&samples=100")
    start = np.array(phone.pixel(0, -1, 1))
    swipe(phone, start, (phone.pixel(0, 1.5, 1)[0], start[1]))
    assert float(mu := phone.query()["mu"]) == pytest.approx(1.5, abs=0.1)
    swipe(phone, start, start - (0, 150))
    assert phone.query()["mu"] == mu
    assert phone.tab.get_by_test_id("stMain").evaluate("(main) => main.scrollTop") > 0


def test_scores_name_their_learner_and_a_second_finger_paints_nothing(phone):
    phone.open("playground?width=8&time=1&brush=dots")
    lines = phone.tab.locator(".nngp-numbers dl").all_inner_texts()
    assert [line.split(":")[0] for line in lines] == ["NNGP", "NTK", "Real"]

    phone.tab.locator(".nngp .frame").first.scroll_into_view_if_needed()
    first, second = (
        [phone.pixel(0, x + step, y) for step in (0, 0.25, 0.5)] for x, y in ((-1.5, 1), (1, -1))
    )
    touch(phone, {0: first[0]}, *({0: a, 1: b} for a, b in zip(first, second, strict=True)))
    dots = np.array(DOTS.parse(phone.query()["dots"]))
    assert len(dots) <= 3
    assert np.abs(dots - (-1.25, 1)).max() < 0.5


def test_the_eraser_takes_a_point_just_beyond_its_last_dab_and_the_pin_is_short(visit):
    page = next(page for page in PAGES if page.name == "playground")
    visitor = visit("playground?width=8&time=1&brush=eraser")

    def left():
        return of_shape(addresses.read(page, visitor.query()).settings).train[:, :2].tolist()

    x, y = point = min(left(), key=np.linalg.norm)
    for away, stays in ((ERASER_RADIUS + 0.06, True), (ERASER_RADIUS - 0.06, False)):
        visitor.tab.mouse.click(*visitor.pixel(0, x + away, y))
        visitor.settle()
        assert (point in left()) == stays
    visitor.press("Pin")
    link = visitor.query()
    assert len(ERASED.parse(link["erased"])) == 2
    assert f"erased={link['erased']}" in link["pin"]


def test_your_own_activation_is_drawn_on_the_first_page_and_pinned_plainly(visit):
    visitor = visit("?activation=tanh")
    tab = visitor.tab
    assert tab.locator("#nngp-activation-note").inner_text() == "A smooth S from −1 to 1."
    tab.select_option("#nngp-activation", "own")
    visitor.settle()
    before, handles = visitor.figures(), tab.locator(".graph circle")
    middle, right = (handles.nth(index).bounding_box() for index in (2, 3))
    x, y = middle["x"] + middle["width"] / 2, middle["y"] + middle["height"] / 2
    visitor.drag((x, y), (x, y + right["y"] - middle["y"]))
    handles.last.press("Delete")
    visitor.settle()
    knots = [pair.split(":") for pair in visitor.query()["knots"].split(",")]
    wanted = [[-2, -0.5], [-1, -0.5], [0, 1], [1, 1]]
    assert np.array(knots, dtype=float) == pytest.approx(np.array(wanted), abs=0.05)
    assert visitor.figures() != before
    visitor.press("Pin")
    assert "knots=-2:-0.5," in visitor.query()["pin"]


@pytest.mark.parametrize(
    ("link", "width", "height"),
    [
        ("training?width=8", 800, 450),
        ("gaussian-limit?view=kernels", 800, 300),
        ("playground?width=8&time=1&view=curves", 1024, 768),
    ],
)
def test_titles_are_whole_on_a_slide_and_the_plots_level(visit, link, width, height):
    visitor = visit(f"{link}&projector=on")
    visitor.tab.set_viewport_size({"width": width, "height": height})
    visitor.tab.wait_for_function(
        f"""() => {{
            const frames = [...document.querySelectorAll(".nngp .frame")];
            const tops = frames.map((frame) => Math.round(frame.getBoundingClientRect().top));
            const drawn = (frame) => frame.firstChild.layout.height === frame.clientHeight;
            return frames.every(drawn) && new Set(tops).size === 1 && !({CUT})().length;
        }}""",
        timeout=30_000,
    )
