"""Open folds follow a move, whichever way carries it."""

import pytest

from scripts import driver

_SOCKETS = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
    window.used?.add(this.url.split("/").pop());
    send.call(this, message);
};
"""
_NO_MOVES = """
window.WebSocket = class extends WebSocket {
    get readyState() {
        return this.url.endsWith("/moves") ? 0 : super.readyState;
    }
};
"""


@pytest.mark.parametrize("socket", ["moves", "stream"])
def test_a_move_a_card_and_a_view_reach_every_fold(browser, address, socket):
    visitor = driver.Visitor(browser, address)
    with visitor.tab as tab:
        tab.add_init_script(_SOCKETS + _NO_MOVES * (socket == "stream"))
        visitor.open("regression")
        tab.evaluate("window.used = new Set()")
        visitor.unfold()
        visitor.slide("sigma_w", 3)
        visitor.slide("noise", 2)
        assert "sigma_w=1.03" in tab.locator("#nngp-fold-snippet code").inner_text()
        assert visitor.query()["noise"] in tab.locator("#nngp-fold-derivation").inner_text()
        assert tab.locator(".formula:empty, .katex-error").count() == 0

        intro = tab.locator(".nngp-intro").inner_text()
        tab.locator(".nngp .tabs button").last.click()
        visitor.settle()
        assert tab.locator(".nngp-intro").inner_text() != intro
        assert "RBF" in tab.locator("#nngp-fold-snippet code").inner_text()
        tab.locator(".nngp-presets > button").first.click()
        visitor.settle()
        assert "sigma_w=1.03" not in tab.locator("#nngp-fold-snippet code").inner_text()
        assert tab.locator(".fold:not([open])").count() == 0
        assert (tab.evaluate("[...used]"), visitor.faults) == ([socket], [])


def test_a_link_with_answers_opens_marked_and_the_python_is_copied(arrive):
    visitor = arrive("networks?answer_keep=2")
    tab = visitor.tab
    assert tab.locator(".fold[open] .verdict", has_text="Right.").is_visible()
    visitor.unfold()
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visitor.press("Copy")
    code = tab.locator("#nngp-fold-snippet code").inner_text().strip()
    assert tab.evaluate("navigator.clipboard.readText()") == code
    assert "import" in code


def test_scripts_are_kept_by_the_browser_and_a_pages_python_is_not_served(visit):
    tab = visit("playground").tab
    sheet = tab.evaluate("document.querySelector(`link[href$='/paint.css']`).href")
    script = tab.request.get(sheet.replace("paint.css", "paint.js"))
    assert "immutable" in script.headers["cache-control"]
    assert script.headers["content-encoding"] == "gzip"
    assert "def scenes" not in tab.request.get(sheet.replace("static/paint.css", "view.py")).text()
