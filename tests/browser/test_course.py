"""Terms, exercises, the pin and the projector, as a student and a lecturer use them."""

from playwright.sync_api import expect

from scripts import driver

_TYPE = "(plot) => parseFloat(getComputedStyle(plot.querySelector('.xtick text')).fontSize)"


def test_a_term_explains_itself_to_a_finger_and_to_the_keyboard(arrive):
    tab = arrive("regression", size=driver.PHONE).tab
    bubble = tab.get_by_role("tooltip")
    tab.locator("dt", has_text="log evidence").tap()
    expect(bubble).to_contain_text("before seeing them")
    box = bubble.bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= driver.PHONE[0]
    tab.locator("h1").tap()
    expect(bubble).to_be_hidden()

    tab.locator(".nngp .tabs button").last.focus()
    tab.keyboard.press("Tab")
    expect(bubble).to_contain_text("prior")
    tab.keyboard.press("Escape")
    expect(bubble).to_be_hidden()


def test_a_student_predicts_looks_and_hands_in_a_link(visit):
    visitor = visit("networks?depth=3")
    tab = visitor.tab
    tab.locator("#nngp-fold-exercises > summary").click()
    exercise = tab.locator(".nngp-exercises form").nth(2)
    expect(exercise.get_by_text("Show it in the figure")).to_be_hidden()
    for answer, verdict in (("1,5", "Not yet. There, the variance is 2.531."), ("2", "Right.")):
        exercise.get_by_role("textbox").fill(answer)
        tab.keyboard.press("Enter")
        expect(exercise.get_by_role("status")).to_contain_text(verdict, timeout=60_000)
    visitor.press("Show it in the figure")
    expect(tab.locator(".nngp-numbers dd").first).to_have_text("8")
    tab.get_by_label("Your name").fill("Ada")
    visitor.press("Copy the link to hand in")
    assert (
        "?name=Ada&answers=networks.keep:2/end" in tab.get_by_label("Link to hand in").input_value()
    )


def test_a_pin_is_kept_in_the_link_and_can_be_swapped_and_dropped(visit):
    visitor = visit("?depth=2")

    def curve(name):
        return next((trace["y"] for trace in visitor.figures()[0] if trace["name"] == name), None)

    then = curve("mean")
    visitor.press("Pin")
    visitor.slide("depth")
    now = curve("mean")
    assert curve("mean, pinned") == then != now
    visitor.press("Swap pinned and present")
    assert (curve("mean"), curve("mean, pinned")) == (then, now)
    assert visitor.query() == {"depth": "2", "pin": "depth=3"}
    visitor.press("Pin")
    assert curve("mean, pinned") is None


def test_the_projector_fills_the_screen_with_the_figure_in_large_type(visit):
    visitor = visit("kernel")
    tab, plot = visitor.tab, visitor.tab.locator(".nngp .plot").last
    usual = plot.evaluate(_TYPE)
    visitor.press("Projector")
    expect(tab.locator(".nngp-presets")).to_be_hidden()
    tab.wait_for_function(f"(plot) => ({_TYPE})(plot) > 1.25 * {usual}", arg=plot.element_handle())
    numbers = tab.locator(".nngp-numbers").bounding_box()
    assert 0.9 < (numbers["y"] + numbers["height"]) / driver.PROJECTOR[1] <= 1
    visitor.back()
    expect(tab.locator(".nngp-presets")).to_be_visible()


def test_a_frame_in_a_slide_gets_the_projector_and_works(browser, address, tmp_path):
    slide = tmp_path / "slide.html"
    slide.write_text(f'<iframe src="{address}/kernel" width="960" height="540"></iframe>')
    with browser.new_page() as tab:
        tab.set_default_timeout(90_000)
        tab.goto(slide.as_uri())
        frame = tab.frame_locator("iframe")
        frame.locator("html[data-settled][data-projector]").wait_for(state="attached")
        expect(frame.locator(".nngp-presets")).to_be_hidden()
        expect(frame.locator(".nngp-numbers")).to_be_in_viewport(ratio=1)
        frame.locator("#nngp-sigma_b").press("Home")
        expect(frame.locator(".nngp-numbers dd").first).to_have_text("0", timeout=60_000)
