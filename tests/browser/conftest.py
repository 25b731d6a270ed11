"""A real Chromium and a real server. Every visitor must end without a fault."""

import os
from pathlib import Path

import pytest

from scripts import driver


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.browser)


# Not for the session: Playwright's event loop must end before other tests start their own.
@pytest.fixture(scope="module")
def browser():
    if driver.CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def address():
    """A server that tests share. It has a base path, as it would behind a proxy."""
    with driver.server(base="lecture/nngp") as address:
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
