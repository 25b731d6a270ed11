"""Painted points in a link, at three characters each. `static/marks.js` is the browser's half.

A full painting and its pin would pass the 8 kB at which proxies refuse an address.
"""

import string
from dataclasses import dataclass
from itertools import product

from nngp_dashboard.page.controls import BadValueError, PointList, Points

_LEAD = "p"
_DIGITS = string.digits + string.ascii_uppercase + string.ascii_lowercase
_BASE = len(_DIGITS)
_PLACES = (_BASE**2, _BASE, 1)
# Hundredths from −2 to 2.
_REACH = 200
_SIDE = 2 * _REACH + 1


@dataclass(frozen=True, eq=False)
class Marks(Points):
    """Points on a grid of hundredths: `p`, then each one's cell in base 62. Pairs are read too."""

    def parse(self, text: str) -> PointList | None:
        if not text.startswith(_LEAD):
            return super().parse(text)
        digits = [_DIGITS.find(character) for character in text[1:]]
        if len(digits) % 3 or -1 in digits:
            raise BadValueError("a whole painting, as the page wrote it", self.default)
        cells = (
            sum(digit * place for digit, place in zip(digits[at : at + 3], _PLACES, strict=True))
            for at in range(0, len(digits), 3)
        )
        places = (divmod(cell, _SIDE) for cell in cells)
        points = tuple(((x - _REACH) / 100, (y - _REACH) / 100) for x, y in places)
        return super().parse(super().format(points))

    def format(self, value: PointList | None) -> str:
        if not value or any(round(number, 2) != number for point in value for number in point):
            return super().format(value)
        cells = ((round(100 * x) + _REACH) * _SIDE + round(100 * y) + _REACH for x, y in value)
        digits = (cell // place % _BASE for cell, place in product(cells, _PLACES))
        return _LEAD + "".join(_DIGITS[digit] for digit in digits)

    def tidy(self, text: str) -> str:
        return self.format(self.parse(text))
