"""No work is lost, and no picture lies: on a slow line, and across a restart of the server."""

import pytest
from playwright.sync_api import expect

from pages import PAGES
from scripts import driver

# Everything that the server says comes 200 ms late, or not at all while `line.held` is a list.
_SLOW_LINE = """
window.line = { held: null };
const late = (hear, event) =>
    line.held ? line.held.push(() => hear(event)) : setTimeout(hear, 200, event);
window.WebSocket = class extends WebSocket {
    addEventListener(kind, hear, ...more) {
        const slow = kind === "message" || kind === "close";
        super.addEventListener(kind, slow ? (event) => late(hear, event) : hear, ...more);
    }
    set onmessage(hear) { this.addEventListener("message", hear); }
};
"""
_HOLD, _RELEASE = "line.held = []", "line.held.splice(0).map((hear) => hear()); line.held = null"
_FORBIDDEN = """
const refuse = () => { throw new DOMException("refused", "SecurityError"); };
if (parent !== window) {
    History.prototype.pushState = History.prototype.replaceState = refuse;
    for (const name of ["localStorage", "sessionStorage"])
        Object.defineProperty(window, name, { get: refuse });
}
"""
POINTS = "-1:0.5,1:0"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def _student(browser, address):
    visitor = driver.Visitor(browser, address)
    visitor.tab.add_init_script(_SLOW_LINE)
    visitor.open("gaussians")
    return visitor


@pytest.fixture
def student(_student):
    """A visitor on a slow line, whose browser has kept nothing yet."""
    follow(_student, "gaussians")
    _student.tab.evaluate("localStorage.clear(); sessionStorage.clear()")
    _student.faults.clear()
    yield _student
    assert _student.faults == []


def follow(visitor, link):
    """Follow a link from outside, but without loading Streamlit again."""
    visitor.query()
    visitor.tab.evaluate(
        """(url) => {
            History.prototype.pushState.call(history, null, "", url);
            dispatchEvent(new Event("popstate"));
        }""",
        f"{visitor.address}/{link}",
    )
    visitor.settle()


def forms(visitor):
    visitor.tab.locator("#nngp-fold-exercises").evaluate("(fold) => (fold.open = true)")
    visitor.tab.locator(".hand-in").wait_for()
    return visitor.tab.locator(".nngp-exercises form:not(.hand-in)").all()


def enter(form, answer):
    if (box := form.get_by_role("textbox")).count():
        box.fill(answer)
    else:
        form.locator(f"[value='{answer}']").check()


def entered(form):
    return form.evaluate("(form) => [...new FormData(form).values()].join()")


def check(visitor, form):
    form.get_by_role("button", name="Check").click()
    visitor.settle()


def add_point(visitor):
    visitor.tab.locator("#nngp-fold-table-points").evaluate("(fold) => (fold.open = true)")
    visitor.press("Add a point")
    return visitor.query()["points"]


def next_link(visitor):
    return visitor.tab.get_by_role("link", name="Next:")


def hand_in(visitor, name):
    visitor.tab.get_by_label("Your name").fill(name)
    visitor.press("Copy the link to hand in")
    return visitor.tab.get_by_label("Link to hand in").input_value()


def test_on_every_page_checking_one_answer_keeps_the_rest_and_one_link_holds_them_all(student):
    follow(student, "")
    for page, following in zip(PAGES, [*PAGES[1:], PAGES[0]], strict=True):
        wanted = [exercise.right for exercise in page.exercises]
        for form, answer in zip(found := forms(student), wanted, strict=True):
            enter(form, answer)
        check(student, found[0])
        assert [*map(entered, found)] == wanted, page.name
        expect(found[0].get_by_role("status")).to_contain_text("Right.")
        student.tab.get_by_role("link", name=f": {following.title}.").click()
        student.settle(following.name)
    link, total = hand_in(student, "<i>Zoë</i>"), sum(len(page.exercises) for page in PAGES)
    assert len(link) < 2000
    student.open(link.removeprefix(student.address))
    marks = student.tab.locator(".nngp-marks")
    expect(marks.locator("h2")).to_have_text("Homework of <i>Zoë</i>")
    expect(marks.locator("h2")).to_be_in_viewport()
    expect(marks).to_contain_text(f"{total} of {total} right")


def test_a_mark_goes_when_its_answer_is_edited_and_anothers_link_changes_nothing(student):
    follow(student, "kernel")
    first, second, _ = forms(student)
    enter(first, "1,318")
    check(student, first)
    expect(first.get_by_role("status")).to_contain_text("Right. Read as 1.318.")
    enter(first, "1,9")
    enter(second, "same")
    expect(first.get_by_role("status")).to_have_text("Not checked yet.")
    follow(student, "kernel?answer_forget=6")
    assert [*map(entered, forms(student))] == ["", "", "6"]
    follow(student, "kernel?depth=2")
    assert [*map(entered, forms(student))] == ["1,9", "same", ""]


def test_work_outlasts_a_restart_a_link_wins_over_it_and_one_button_clears_it(browser):
    port = driver.free_port()
    with driver.server(port=port) as address:
        visitor = driver.Visitor(browser, address)
        visitor.tab.add_init_script(_SLOW_LINE)
        visitor.open("")
        points = add_point(visitor)
        visitor.go("kernel")
        first, second, _ = forms(visitor)
        enter(first, "1.32")
        check(visitor, first)
        enter(second, "same")
        next_link(visitor).click()
        visitor.settle("regression")
    with driver.server(port=port), visitor.tab as tab:
        tab.evaluate("sessionStorage.clear()")
        visitor.reload()
        visitor.go("kernel")
        assert [*map(entered, forms(visitor))] == ["1.32", "same", ""]
        visitor.go("start")
        assert visitor.query() == {"points": points}
        follow(visitor, f"?points={POINTS}")
        assert visitor.query() == {"points": POINTS}
        visitor.press("Bring them back")
        assert visitor.query() == {"points": points}
        visitor.press("Clear my work")
        with tab.expect_navigation():
            tab.get_by_text("Yes, clear it").click()
        visitor.settle()
        assert visitor.query() == {}
        assert not [key for key in tab.evaluate("Object.keys(localStorage)") if "nngp/" in key]


@pytest.mark.parametrize("heard", [0, 3, 1000], ids=["nothing", "the page's name", "everything"])
def test_a_quick_back_after_next_keeps_the_history_and_each_pages_points(student, heard):
    tab = student.tab
    follow(student, f"training?points={POINTS}&depth=2&width=8")
    before = student.query()
    tab.evaluate(_HOLD)
    next_link(student).click()
    length = tab.evaluate("history.length")
    tab.wait_for_function("line.held.length > 8")
    tab.evaluate("(count) => line.held.splice(0, count).map((hear) => hear())", heard)
    tab.evaluate(driver.BACK)
    tab.evaluate(_RELEASE)
    student.settle("training")
    assert (student.query(), tab.evaluate("history.length")) == (before, length)
    tab.evaluate("history.forward()")
    student.settle("feature_learning")
    assert student.query() == {"depth": "2", "width": "8"}


def test_an_exercise_only_borrows_the_figure(student):
    own = {"points": POINTS, "activation": "own", "knots": "-2:1,0:0,2:2"}
    follow(student, "training?" + "&".join(map("=".join, own.items())))
    enter(first := forms(student)[0], "2.3")
    check(student, first)
    student.press("Show it in the figure")
    shown = student.query()
    assert (shown["points"], shown["time"], shown["knots"]) == ("1:1", "2.3", own["knots"])
    expect(student.tab.get_by_text("Bring them back")).to_be_visible()
    student.press("Too narrow for the theory")
    assert student.query()["points"] == POINTS
    student.go("kernel")
    assert student.query() == {"activation": "own", "knots": own["knots"]}


def test_a_card_sets_a_stack_aside_and_its_values_stay_on_its_page(student):
    follow(student, "architectures?family=plain&blocks=2&stack=dense/relu,dense/flatten,dense")
    edited = student.query()
    student.press("Skip connections remember")
    assert "stack" not in student.query()
    student.press("Bring them back")
    assert student.query() == edited | {"blocks": "32"}

    follow(student, "depth?sigma_b=0.3")
    student.tab.get_by_text("Theory over measurement").click()
    lent = student.query()
    assert (lent["depth"], lent["noise"]) == ("50", "1e-05")
    student.go("kernel")
    assert student.query() == {"sigma_b": "0.3"}


def test_back_to_defaults_brings_the_default_points_and_sets_ones_own_aside(student):
    follow(student, "regression")
    figures, points = student.figures(), add_point(student)
    student.press("Back to this page's defaults")
    assert (student.query(), student.figures()) == ({}, figures)
    student.press("Bring them back")
    assert student.query() == {"points": points}


def test_a_stalled_line_is_shown_and_the_picture_catches_up(student):
    tab, note = student.tab, student.tab.get_by_text("This picture is out of date")
    follow(student, "kernel?sigma_w=4&sigma_b=3")
    wanted = student.figures()
    follow(student, "kernel")
    tab.evaluate(_HOLD)
    tab.press("#nngp-sigma_w", "End")
    expect(note).to_be_visible()
    expect(tab.locator(".nngp-numbers")).to_have_css("opacity", "0.45")
    tab.press("#nngp-sigma_b", "End")
    tab.evaluate(_RELEASE)
    student.settle()
    assert (student.figures(), note.count()) == (wanted, 0)


def test_a_frame_on_another_site_works_without_history_or_storage(browser, address, tmp_path):
    slide, faults = tmp_path / "slide.html", []
    slide.write_text(f'<iframe src="{address}/kernel" width="960" height="540"></iframe>')
    with browser.new_page() as tab:
        tab.add_init_script(_FORBIDDEN)
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.goto(slide.as_uri())
        frame = tab.frame_locator("iframe")
        frame.locator("#nngp-sigma_b").press("Home", timeout=90_000)
        expect(frame.locator(".nngp-numbers dd").first).to_have_text("0")
    assert faults == []
