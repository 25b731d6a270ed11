"""A real Chromium and a real server. Every visitor must end without a fault."""

import os
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest

from scripts import driver
from tests import small_experiments

# Notes, in every frame from now on, how many plots stand where, and whether all are drawn.
_WATCH = """() => {
    const seen = (window.seen = new Set());
    const plots = [...document.querySelectorAll(".nngp .plot")];
    const top = (part) => part.getBoundingClientRect().top;
    const look = () => {
        const drawn = plots.filter((plot) => plot.checkVisibility() && plot.querySelector("svg"));
        seen.add(`${drawn.length} of ${plots.length} plots, at ${drawn.map(top)}`);
        if (window.seen === seen) requestAnimationFrame(look);
    };
    look();
}"""
_FORWARD = """(url) => {
    localStorage.clear();
    sessionStorage.clear();
    History.prototype.pushState.call(history, {}, "", url);
    dispatchEvent(new Event("popstate"));
}"""
WIDTH, HEIGHT = driver.PROJECTOR


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def require():
    """Return a function that skips a test for want of a program; in CI it fails instead."""

    def require_(path, name):
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return require_


# Not for the session: Playwright's event loop must end before other tests start their own.
@pytest.fixture(scope="module")
def browser(require):
    require(driver.CHROMIUM, "Chromium")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def address():
    """A server that tests share. It has a base path, as it would behind a proxy."""
    with driver.server(base="nngp", streamlit=[small_experiments.__file__]) as address:
        yield address


@pytest.fixture
def arrive(browser, request):
    """Return a function that opens a link in a browser of its own, and gives its Visitor."""
    visitors = []

    def arrive_(link, at=None, **options):
        visitors.append(
            driver.Visitor(browser, at or request.getfixturevalue("address"), **options)
        )
        visitors[-1].open(link)
        return visitors[-1]

    yield arrive_
    for visitor in visitors:
        visitor.tab.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture(scope="module")
def _regulars(browser, address):
    return cache(lambda dark: driver.Visitor(browser, address, dark=dark))


@pytest.fixture
def visit(_regulars):
    """Return a function like `arrive`, but for one open tab: loading Streamlit takes seconds."""
    visitors = set()

    def visit_(link, dark=False):
        visitors.add(visitor := _regulars(dark))
        if visitor.tab.url == "about:blank":
            visitor.open(link)
        else:
            visitor.tab.set_viewport_size({"width": WIDTH, "height": HEIGHT})
            visitor.tab.evaluate(_FORWARD, f"{visitor.address}/{link}")
            visitor.settle()
        return visitor

    yield visit_
    faults = [visitor.faults.pop() for visitor in visitors for _ in [*visitor.faults]]
    assert faults == []


@pytest.fixture
def steadily():
    """Return a context in which no figure of a visitor's may leave the page, or move."""

    @contextmanager
    def steadily_(visitor):
        visitor.tab.evaluate(_WATCH)
        yield
        seen = visitor.tab.evaluate("() => [[...seen], (window.seen = null)][0]")
        assert len(seen) == 1, seen

    return steadily_
