"""Exported figures, opened with no network and no server of ours; and the buttons that save."""

import html
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import nbformat
import pytest
from playwright.sync_api import expect

from nngp_core import Network
from nngp_dashboard.live.take_home import View, as_figure
from pages import PAGES
from tests.small_experiments import shrink

_OWN = r"^data:|^blob:|\.html$"


@pytest.fixture
def tab(browser):
    """A tab that must end without a fault, and without having asked for more than its documents."""
    tab, faults = browser.new_page(viewport={"width": 1366, "height": 768}), []
    tab.set_default_timeout(90_000)
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda said: said.type == "error" and faults.append(said.text))
    tab.on("request", lambda asked: re.search(_OWN, asked.url) or faults.append(asked))
    yield tab
    tab.close()
    assert faults == []


def open_offline(tab, path):
    tab.context.set_offline(True)
    tab.goto(path.as_uri())
    tab.wait_for_selector("html[data-link]")


@pytest.mark.filterwarnings("ignore::nngp_core.bayes.DisagreementWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_opens_offline_with_its_own_figures_and_numbers(tab, tmp_path, monkeypatch, page):
    shrink(monkeypatch)
    view = View.of(f"https://example.org/{page.url}", PAGES)
    (path := tmp_path / "view.html").write_text(as_figure(view), "utf-8")
    open_offline(tab, path)
    scene = view.played()["scene"]
    numbers = [reading["text"] for line in scene["numbers"] for reading in line]
    assert numbers
    assert tab.locator("dd").all_text_contents() == [
        html.unescape(re.sub("<.*?>", "", text)) for text in numbers
    ]
    drawn = tab.locator(".plot:has(.trace, .hm)")
    assert drawn.count() == len(scene["figures"] + scene["thumbnails"])
    assert tab.locator("footer a").get_attribute("href") == view.link


def test_a_sweep_hover_and_zoom_work_in_a_frame_on_another_site(tab, tmp_path):
    view = View.of("/kernel?view=factors", PAGES)
    (tmp_path / "view.html").write_text(as_figure(view, "sigma_w", frames=5), "utf-8")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        (tmp_path / "course.html").write_text(
            '<link rel="icon" href="data:,"><iframe sandbox="allow-scripts" width="1200" '
            f'height="600" src="http://localhost:{server.server_port}/view.html"></iframe>'
        )
        tab.goto(f"http://127.0.0.1:{server.server_port}/course.html")
        server.shutdown()
    frame = tab.frame_locator("iframe")
    frame.locator("html[data-link]").wait_for()
    expect(frame.locator(".sweep")).to_contain_text("5 frames that were computed at export")
    frame.get_by_role("slider").press("End")
    frame.locator("html[data-link$='sigma_w=4']").wait_for()
    kernel = Network(sigma_w=4).kernel([2], [-2]).item()
    assert float(frame.locator("dd").first.inner_text()) == pytest.approx(kernel, rel=1e-3)

    box = frame.locator(".nsewdrag").first.bounding_box()
    tab.mouse.move(box["x"] + 40, box["y"] + 40, steps=2)
    frame.locator(".hovertext", has_text="k(x, x′): ").wait_for()
    tab.mouse.down()
    tab.mouse.move(box["x"] + 140, box["y"] + 140, steps=3)
    tab.mouse.up()
    width = "(plot) => plot.layout.xaxis.range[1] - plot.layout.xaxis.range[0]"
    frame.get_by_role("button", name="Reset zoom").wait_for()
    assert frame.locator(".plot").first.evaluate(width) < 2
    frame.get_by_role("button", name="Reset zoom").click()
    assert frame.locator(".plot").first.evaluate(width) > 4


def test_the_buttons_save_what_is_on_the_screen(arrive, tab, tmp_path):
    visitor = arrive("networks?depth=3&answer_keep=2")
    visitor.tab.locator("#nngp-fold-snippet > summary").click()
    for button in ("Notebook", "Save as .html"):
        with visitor.tab.expect_download() as download:
            visitor.tab.get_by_role("button", name=button, exact=True).click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    link = f"{visitor.address}/networks?depth=3"

    nbformat.validate(notebook := nbformat.read(tmp_path / "networks-one.ipynb", 4))
    assert f"\n    {link}\n" in notebook.cells[0].source
    assert any("Network(depth=3" in cell.source for cell in notebook.cells)

    open_offline(tab, tmp_path / "networks-one.html")
    on_the_page = visitor.tab.locator(".nngp-numbers dd").all_inner_texts()
    assert tab.locator("dd").all_inner_texts() == on_the_page
    assert tab.locator("footer a").inner_text() == link
    with tab.expect_download() as download:
        tab.get_by_role("button", name="PNG").last.click()
    assert link.encode() in download.value.path().read_bytes()
