"""Quarters, half-years, weeks and months that are written as one word, each as its first day."""

import re
from datetime import date

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_PART = r"(?P<unit>Q|H|M|K?W)[- ]?(?P<count>\d\d?)"
_SHAPES = [
    re.compile(shape, re.IGNORECASE)
    for shape in (
        rf"{_YEAR}[-/:_ ]?{_PART}(?:-(?P<weekday>[1-7]))?",
        rf"{_PART}[-/, ]+{_YEAR}",
        r"(?P<unit>Q)(?P<count>[1-4])(?:[-/]| ?['’])(?P<year>\d\d)",
        rf"(?P<count>[1-4])\.? ?(?P<unit>Q)(?:uartal)?[-/ ]?{_YEAR}",
    )
]
_RANGE = re.compile(r"(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d")  # a week, as pandas writes it
_MONTHS = {"H": 6, "Q": 3, "M": 1}


def first_day(text: str) -> date | None:
    """Read 2020-Q1, Q1 2020, Q1-20, 2020H2, 2020M06, 2024-W21 and 2024-05-20/2024-05-26."""
    try:
        if days := _RANGE.fullmatch(text):
            return date.fromisoformat(days[1])
        if not (match := next(filter(None, (shape.fullmatch(text) for shape in _SHAPES)), None)):
            return None
        year, unit, count = int(match["year"]), match["unit"].upper(), int(match["count"])
        year += 2000 * (year < 100)  # the column settles the century
        if unit in _MONTHS:
            return date(year, 1 + _MONTHS[unit] * (count - 1), 1)
        return date.fromisocalendar(year, count, int(match.groupdict().get("weekday") or 1))
    except ValueError:
        return None
