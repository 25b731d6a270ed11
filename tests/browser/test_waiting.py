"""What a visitor sees while the server is busy, or after it has forgotten them."""

from scripts import driver


def test_long_work_shows_progress_and_a_slider_abandons_it(arrive):
    visitor = arrive("kernel?view=finite&activation=gelu&width=1&depth=10&networks=1000")
    tab = visitor.tab
    tab.evaluate("""() => {
        window.titles = new Set();
        const title = document.querySelectorAll(".nngp figcaption > span:first-child")[1];
        new MutationObserver(() => titles.add(title.innerText)).observe(title, { childList: true });
    }""")
    tab.press("#nngp-width", "End")
    tab.get_by_test_id("stProgress").get_by_text("Drawing networks").wait_for()
    tab.press("#nngp-networks", "Home")
    visitor.settle()
    assert tab.evaluate("[...titles]") == ["10 networks of width 256"]
    tab.get_by_test_id("stProgress").wait_for(state="detached")


def test_a_start_without_compiled_code_says_what_it_waits_for(browser, tmp_path):
    with driver.server(environment={"NUMBA_CACHE_DIR": str(tmp_path)}) as address:
        tab = driver.Visitor(browser, address).tab
        # The start compiles ReLU's kernel unasked; this one takes longer, and waits to be asked.
        tab.goto(f"{address}/?activation=hard_tanh")
        note = tab.locator(".nngp-waiting")
        assert note.inner_text().startswith("Compiling the kernels")
        tab.close()


def test_a_restarted_server_is_told_what_the_visitor_had_chosen(browser):
    port = driver.free_port()
    with driver.server(port=port) as address:
        visitor = driver.Visitor(browser, address)
        visitor.open("?sigma_w=2&depth=3")
        visitor.slide("sigma_w")
        before = visitor.figures()
    visitor.tab.wait_for_selector("[data-test-connection-state=PINGING_SERVER]")
    with driver.server(port=port):
        visitor.tab.wait_for_selector("[data-test-connection-state=CONNECTED]")
        visitor.slide("depth")
        visitor.slide("depth", -1)
        assert visitor.figures() == before
        visitor.tab.close()
