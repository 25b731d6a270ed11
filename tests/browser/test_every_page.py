"""Each page, used as a newcomer would: look, drag, press a card, go back, reload, go on."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from pages import PAGES
from scripts import driver

_SIDEWAYS = "(main) => main.scrollWidth - main.clientWidth"
_SHUT = "#nngp-fold-derivation:not([open])"


def assert_drawn(visitor):
    faults = "[data-testid=stException], .nngp .notice, .nngp .behind, .katex-error"
    assert visitor.tab.locator(faults).count() == 0
    plots = visitor.tab.locator(".nngp .plot").all()
    assert plots
    assert all(plot.locator(".trace path, .hm image").count() for plot in plots)


def assert_accessible(tab):
    report = Axe().run(tab, context=".nngp", options={"resultTypes": ["violations"]})
    faults = [v for v in report.response["violations"] if v["impact"] in ("serious", "critical")]
    assert not faults, report.generate_report()


def assert_same(visitor, figures, ranges):
    assert visitor.figures() == figures
    for found, wanted in zip(visitor.ranges(), ranges, strict=True):
        assert found == pytest.approx(wanted, rel=1e-3, abs=1e-3 * abs(wanted[3] - wanted[2]))


def drag_a_slider(visitor, steadily):
    """Drag sliders a little to the left, until one changes the figures."""
    before = visitor.figures()
    sliders = visitor.tab.locator("#nngp-sigma_w").all()
    for slider in sliders or visitor.tab.locator(".nngp [type=range]").all():
        box = slider.bounding_box()
        share = int(slider.input_value()) / int(slider.get_attribute("max"))
        start, height = box["x"] + 8 + share * (box["width"] - 16), box["y"] + box["height"] / 2
        with steadily(visitor):
            visitor.drag((start, height), (start + (-16 if share > 0.1 else 16), height), steps=4)
        if visitor.figures() != before:
            return
    assert not visitor.tab.locator(".nngp [type=range]").count(), "no slider changes a figure"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_holds_still_and_loses_nothing(visit, steadily, page):
    # Both themes use the same markup, so half of the pages stand for each.
    visitor = visit(page.url, dark=PAGES.index(page) >= len(PAGES) / 2)
    tab = visitor.tab
    assert tab.locator("h1").inner_text() == page.title
    assert_drawn(visitor)
    row = tab.locator(".nngp-chart .row").first.bounding_box()
    assert row["y"] + row["height"] <= driver.PROJECTOR[1], "the figure needs scrolling"
    assert_accessible(tab)

    drag_a_slider(visitor, steadily)
    chosen, shown = visitor.query(), (visitor.figures(), visitor.ranges())
    cards = tab.locator(".nngp-presets > button")
    # The last card that is not the picture already; tests/dashboard presses them all.
    index = [card.get_attribute("aria-pressed") for card in cards.all()][::-1].index("false")
    card = cards.nth(cards.count() - 1 - index)
    card.click()
    visitor.settle()
    assert card.get_attribute("aria-pressed") == "true"
    assert_drawn(visitor)
    visitor.back()
    assert visitor.query() == chosen
    assert_same(visitor, *shown)

    assert tab.locator(_SHUT).count() == 1
    tab.locator("#nngp-fold-derivation summary").click()
    tab.wait_for_selector("#nngp-fold-derivation .katex")
    assert_drawn(visitor)
    assert tab.locator(".formula:empty").count() == 0
    assert "8080" not in tab.locator("#nngp-fold-derivation").text_content(), "a stand-in shows"
    tab.set_viewport_size(dict(zip(("width", "height"), driver.PHONE, strict=True)))
    tab.wait_for_function(
        """() => [...document.querySelectorAll(".nngp .main-svg")]
            .every((svg) => svg.getBoundingClientRect().right <= innerWidth)"""
    )
    main = tab.get_by_test_id("stMain")
    assert main.evaluate(_SIDEWAYS) == 0

    following = PAGES[(PAGES.index(page) + 1) % len(PAGES)]
    main.get_by_test_id("stPageLink-NavLink").last.press("Enter")
    tab.locator("h1:focus", has_text=following.title).wait_for()
    assert main.evaluate("(main) => main.scrollTop") == 0
    # A new page shuts the fold, unless it is left before then. The next test shares this tab.
    tab.wait_for_selector(_SHUT, state="attached")
