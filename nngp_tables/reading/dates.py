"""Dates, times of day and durations as people write them, in days (since 1970, for a date)."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from nngp_tables.reading import periods

ORDERS = DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day-first", "month-first", "year-first"
EPOCH = datetime(1970, 1, 1)

_YEAR = r"(?:\d{4}|\d\d)"
_MONTH = r"[^\W\d_]{3,10}"
# In English, German, French, Spanish, Italian and Dutch. Each may be cut to three letters or more.
_MONTH_NAMES = [
    "january januar jänner janvier enero gennaio januari",
    "february februar février febrero febbraio februari",
    "march märz mrz mars marzo maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio mei",
    "june juni juin junio giugno",
    "july juli juillet julio luglio",
    "august août agosto augustus",
    "september septembre septiembre settembre",
    "october oktober octobre octubre ottobre",
    "november novembre noviembre",
    "december dezember décembre diciembre dicembre",
]
_MONTH_NUMBERS = {
    name[:length]: str(number)
    for number, names in enumerate(_MONTH_NAMES, start=1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
# The shape of a date, and the formats to try once its separators are spaces.
_FIXED_ORDER = [
    (r"\d{4}([-/.])\d\d?\1\d\d?", ["%Y %m %d"]),
    (r"(?:19|20)\d\d[-/]\d\d", ["%Y %m"]),
    (r"\d\d?[-/](?:19|20)\d\d", ["%m %Y"]),
    (r"\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d", ["%d %m %Y", "%d %m %y"]),
    (rf"\d\d?[-. ]+{_MONTH}[-., ]+{_YEAR}", ["%d %m %Y", "%d %m %y"]),
    (rf"{_MONTH}[. ]+\d\d?,? \d{{4}}", ["%m %d %Y"]),
    (rf"{_MONTH}\.?[- ]\d{{4}}|{_MONTH}-\d\d", ["%m %Y", "%m %y"]),
]
_OPEN_ORDER = re.compile(rf"\d\d?([-/])\d\d?\1{_YEAR}")
_ANY_ORDER = re.compile(rf"\d\d?([-/.])\d\d?\1{_YEAR}|\d{{8}}")
_FORMATS = {
    DAY_FIRST: ["%d %m %Y", "%d %m %y", "%d%m%Y"],
    MONTH_FIRST: ["%m %d %Y", "%m %d %y", "%m%d%Y"],
    YEAR_FIRST: ["%y %m %d", "%Y%m%d"],
}
_CLOCK = re.compile(
    r"(?:^|,? |T)(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?"
    r" ?(?P<half>[AaPp][Mm])? ?(?:(?P<utc>Z|UTC)|(?P<zone>[+-]\d\d):?(?P<zone_minute>\d\d)?)?$"
)
# h:mm, h:mm:ss and h:mm:ss.ff; but with a fraction and one colon, m:ss.ff.
_DURATION = re.compile(r"([-−]?)(\d{1,12}(?::[0-5]\d){1,2})([.,]\d+)?")
# As pandas and Python write a length of time: "20 days 04:00:00", "-1 day, 23:00:00".
_DAYS = re.compile(r"(-?\d{1,6}) days?(?:,? \+?(\d\d?:[0-5]\d:[0-5]\d)(\.\d+)?)?")
_LONGEST = 50


def parse(cell: str | float, order: str | None = None) -> dict[str, float]:
    """Return a cell's days under `order`, or else each usual order that fits; empty if no date.

    The clock is read as it is written, whatever its `offset`. A period is its first day.
    """
    if not isinstance(cell, str) or not 4 <= len(cell) <= _LONGEST:
        return {}
    orders = [order] if order else [DAY_FIRST, MONTH_FIRST]
    if duration := _DURATION.fullmatch(cell):
        return dict.fromkeys(orders, _length(*duration.groups("")))
    if long := _DAYS.fullmatch(cell):
        return dict.fromkeys(orders, int(long[1]) + _length("", long[2] or "0", long[3] or ""))
    if start := periods.first_day(cell):
        return dict.fromkeys(orders, float((start - EPOCH.date()).days))
    date, fraction = cell, 0.0
    if clock := _CLOCK.search(cell):
        date, fraction = cell[: clock.start()], _fraction_of_day(clock)
    if not date:
        return dict.fromkeys(orders, fraction)
    if (_ANY_ORDER if order else _OPEN_ORDER).fullmatch(date):
        days = {order: _days(date, _FORMATS[order]) for order in orders}
    else:
        formats = next((found for shape, found in _FIXED_ORDER if re.fullmatch(shape, date)), [])
        days = dict.fromkeys(orders, _days(date, formats))
    return {order: day + fraction for order, day in days.items() if day is not None}


def is_time(cell: str) -> bool:
    """Return whether a cell that parses is a time of day or a duration, with no date."""
    return bool(_DURATION.fullmatch(cell) or _DAYS.fullmatch(cell) or _CLOCK.match(cell))


def offset(cell: str) -> float | None:
    """Return the hours by which a cell's clock is ahead of UTC, if it says so."""
    if not (clock := _CLOCK.search(cell)) or not (clock["utc"] or clock["zone"]):
        return None
    zone = clock["zone"] or "+00"
    return int(zone) + int(zone[0] + (clock["zone_minute"] or "0")) / 60


def has_short_year(cell: str) -> bool:
    """Return whether a cell that parses gives its year with two digits."""
    return not is_time(cell) and not re.search(r"\d{4}", _CLOCK.sub("", cell))


def year(days: float) -> int:
    return (EPOCH + timedelta(days)).year


def likely_first_year(short: set[int], full: set[int]) -> int:
    """Return the start of the hundred years that are centred on a column's years.

    Two-digit years alone are put as close together as they can be, with the last before 2050.
    """
    if full:
        return (min(full) + max(full)) // 2 - 50
    last = min(short, key=lambda end: max((end - other) % 100 for other in short))
    span = max((last - other) % 100 for other in short)
    return 1950 + (last - 1950) % 100 - span // 2 - 50


def in_century(days: float, first_year: int) -> float:
    """Move a date by whole centuries into the hundred years from `first_year`."""
    moment = EPOCH + timedelta(days)
    # From the first of the month, because 29 February is missing in 1900 and 2100.
    start = moment.replace(day=1)
    return days + (start.replace(year=first_year + (start.year - first_year) % 100) - start).days


def iso(days: float) -> str:
    """Return days since 1970 as '2024-01-31', with the time if it is not midnight."""
    moment = EPOCH + timedelta(seconds=round(days * 86_400))
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def clock(days: float) -> str:
    """Return a length of time as '-0:30:00'."""
    minutes, microseconds = divmod(round(abs(days) * 86_400e6), 60_000_000)
    seconds = f"{microseconds / 1e6:09.6f}".rstrip("0").rstrip(".")
    return f"{'-' if days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds}"


def _days(date: str, formats: list[str]) -> int | None:
    parts = [_MONTH_NUMBERS.get(part.lower(), part) for part in re.split("[-/., ]+", date)]
    for form in formats:
        with suppress(ValueError):
            return (datetime.strptime(" ".join(parts), form) - EPOCH).days
    return None


def _length(sign: str, whole: str, fraction: str) -> float:
    parts = [int(part) for part in whole.split(":")]
    hours, minutes, seconds = ([0, *parts] if fraction else [*parts, 0, 0][:3])[-3:]
    total = 3600 * hours + 60 * minutes + seconds + float("0." + fraction[1:])
    return (-total if sign else total) / 86_400


def _fraction_of_day(clock: re.Match[str]) -> float:
    hour, minute = int(clock["hour"]), int(clock["minute"])
    if half := clock["half"]:
        hour = hour % 12 + 12 * (half.lower() == "pm")
    return (3600 * hour + 60 * minute + float(clock["second"] or 0)) / 86_400
