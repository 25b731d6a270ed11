"""Every link that a page can make is short enough for any proxy."""

from urllib.parse import urlencode

import numpy as np
import pytest

from nngp_dashboard.live import address, pin
from nngp_dashboard.page.controls import BadValueError, Points, Text
from nngp_dashboard.page.settings import PIN
from pages import PAGES
from pages.playground.lesson import DOTS
from pages.playground.marks import Marks

PLAYGROUND = next(page for page in PAGES if page.name == "playground")


def longest(control):
    if isinstance(control, Points):
        far = round(0.01 - control.bound, 2) - (0 if isinstance(control, Marks) else 0.001)
        return control.format(((round(far, 3),) * 2,) * control.most)
    if isinstance(control, Text):
        return "9" * min(control.longest, 200)
    return max(map(control.format, control.examples()), key=len)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_fullest_link_with_its_pin_is_under_8_kb(page):
    texts = {name: longest(c) for name, c in address.controls(page).items() if c is not PIN}
    link = texts | {"pin": urlencode(texts, safe=":,/")}
    assert len(f"/nngp/{page.url}?{urlencode(link, safe=':,/')}") < 7500


def test_a_painting_is_written_in_three_characters_a_point_and_read_back():
    corners = [(x, y) for x in (-2.0, 2.0) for y in (-2.0, 2.0)]
    inner = np.random.default_rng(0).integers(-200, 201, (76, 2)) / 100
    points = (*corners, *map(tuple, inner.tolist()))
    assert len(text := DOTS.format(points)) == 1 + 3 * 80
    assert DOTS.parse(text) == points
    assert DOTS.parse("p000Kum") == ((-2, -2), (0, 0))


@pytest.mark.parametrize("text", ["p00", "p0-0", "pzzz", "p" + "000" * 81])
def test_a_damaged_painting_is_refused(text):
    with pytest.raises(BadValueError):
        DOTS.parse(text)


def test_a_released_link_with_pairs_and_a_twice_escaped_pin_means_what_it_did():
    link = {"dots": "0.5:-1,0.123:2", "triangles": "1:1", "pin": "dots=0.5%3A-1%2C1%3A1"}
    read = address.read(PLAYGROUND, link)
    assert (read.notices, read.settings[DOTS]) == ([], ((0.5, -1), (0.123, 2)))
    assert address.read(PLAYGROUND, {"triangles": "1:1"}).query == "triangles=pVNA"
    assert pin._settings(PLAYGROUND, read.settings[PIN], None)[DOTS] == ((0.5, -1), (1, 1))
