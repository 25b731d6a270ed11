"""The calendar in a date: its time of day, its weekday and its season."""

import numpy as np

from nngp_core.typing import Array

WIDTHS = {"time of day": 2, "weekday": 7, "season": 2}
_PERIODS = {"time of day": 1.0, "weekday": 7.0, "season": 365.2425}
_FEWEST_DATES = 20
_THURSDAY = 3  # 1 January 1970


def covered(days: Array) -> tuple[str, ...]:
    """Return the cycles that these dates go round more than once, so that one can be learnt.

    The evidence then decides how much each counts.
    """
    varies = {
        "time of day": len(set(np.round(days % 1 * 24))) > 2,
        # Dates a month or more apart, such as the first of each, stand for periods and not days.
        "weekday": len(set(np.floor(days) % 7)) > 1 and np.diff(np.unique(days)).min() < 28,
        "season": len(set(days % _PERIODS["season"] // 30)) > 2,
    }
    enough = len(set(days)) >= _FEWEST_DATES
    return tuple(c for c in WIDTHS if enough and varies[c] and np.ptp(days) > 1.2 * _PERIODS[c])


def encode(cycle: str, days: Array) -> Array:
    """Return a 0/1 column for each weekday, or a point on a circle; NaN for a missing date."""
    if cycle == "weekday":
        weekday = (np.floor(days)[:, None] + _THURSDAY) % 7
        return np.where(np.isnan(weekday), np.nan, weekday == np.arange(7))
    angle = 2 * np.pi * (days / _PERIODS[cycle] % 1)
    return np.column_stack([np.cos(angle), np.sin(angle)])
