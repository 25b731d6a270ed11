"""Put stamps that name their offset from UTC on one local clock, the one that people live by.

Midnight in Berlin is the start of that day, and not 23:00 on the day before. Summer time is part
of the local clock.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, timedelta
from zoneinfo import ZoneInfo

from nngp_tables.reading import dates
from nngp_tables.reading.table import Cell, Form, show


def settle(
    form: Form, days: Mapping[Cell, float], zone: str, like: Form | None
) -> tuple[Form, dict[Cell, float], list[str]]:
    """Return the form with its clock, the days on that clock, and a remark if any were moved.

    The clock is that of the training table, or else the column's `zone` or its commonest offset.
    """
    offsets = {cell: hours for cell in days if (hours := dates.offset(show(cell))) is not None}
    if like:
        form = replace(form, zone=like.zone, offsets=like.offsets)
    else:
        seen = [hours for hours, _ in Counter(offsets.values()).most_common()]
        local = tuple(hours for hours in seen if abs(hours - seen[0]) <= 1)
        form = replace(form, zone=zone, offsets=local)
    shifts = {
        cell: shift
        for cell, hours in offsets.items()
        if (shift := _local_offset(form, days[cell], hours) - hours)
    }
    moved = {cell: day + shifts.get(cell, 0.0) / 24 for cell, day in days.items()}
    if shifts:
        return form, moved, [f"times are converted to {form.zone or f'UTC{form.offsets[0]:+g}'}"]
    if like and offsets and not form.offsets:
        return form, moved, ["times are taken as written, since the training table has no zone"]
    return form, moved, []


def _local_offset(form: Form, day: float, hours: float) -> float:
    """Return the local clock's offset at the moment that is written as `day` + `hours`."""
    if form.zone:
        moment = (dates.EPOCH + timedelta(day, hours=-hours)).replace(tzinfo=UTC)
        offset = moment.astimezone(ZoneInfo(form.zone)).utcoffset() or timedelta()
        return offset / timedelta(hours=1)
    if not form.offsets or hours in form.offsets:
        return hours
    usual = form.offsets[0]
    is_other_season = hours and usual and len(form.offsets) == 1 and abs(hours - usual) == 1
    return hours if is_other_season else usual
