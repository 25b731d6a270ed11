"""Which rows to hold out, so that a score says what the model will do in use."""

import numpy as np
from scipy import stats

from nngp_core.typing import Indices
from nngp_tables.learning.problem import Problem
from nngp_tables.learning.selection import is_time
from nngp_tables.messages import TableError, quote
from nngp_tables.reading import Column, Table, read_column

FEWEST_ROWS = 10
_HELD_OUT_SHARE = 0.2
_MOST_HELD_OUT = 2_000
_FEWEST_TIMES = 8
# Rows that are equal by a chance as small as this were copied. As few as this change no score.
_RARELY = 0.01
_BY_CHANCE = 0.001


def split(
    problem: Problem, seed: int = 0, latest: str | None = None, most_rows: int | None = None
) -> tuple[Indices, Indices]:
    """Hold out a fifth of the rows: at random, or those that are `latest` by a column.

    Return the rows to learn from, no more than `most_rows`, and the held-out ones. Copies of a row
    are never on both sides.
    """
    if len(problem.rows) < FEWEST_ROWS:
        raise TableError(f"At least {FEWEST_ROWS} rows with a target are needed to hold some out")
    original = _originals(problem)
    rows = np.random.default_rng(seed).permutation(np.unique(original))
    count = round(min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(original)) * len(rows))
    if latest is not None:
        rows, count = _by_time(problem, latest, rows, count)
    # Training always gets a row of every class, or two different values.
    firsts = np.sort(np.unique(problem.target.values[rows], return_index=True)[1])
    needed = firsts if problem.has_classes else firsts[:2]
    if latest is not None:
        count -= int(np.sum(needed >= len(rows) - count))
    others = np.delete(rows, needed)
    if not (count := min(count, len(others))):
        raise TableError("the latest rows hold only what the others lack; hold out at random")
    most = len(rows)
    if most_rows is not None:
        most = max(most_rows * len(rows) // len(original) - len(needed), 1)
    train = np.concatenate([rows[needed], others[:-count][-most:]])
    return problem.rows[np.isin(original, train)], problem.rows[np.isin(original, others[-count:])]


def likely_time(problem: Problem, at: Table | None = None) -> str | None:
    """Return the column by which the table is a series in time, or None to hold out at random.

    In a series a row's neighbours give its target away, which tomorrow's will not. That is no
    fault if the rows to predict, those of `at`, lie among the known ones too.
    """
    for column in sorted(problem.columns, key=lambda column: column.form.kind != "date"):
        rows = problem.rows[column.known[problem.rows]]
        if is_time(column) and len(set(column.values[rows])) >= _FEWEST_TIMES:
            rows = np.intersect1d(rows, _originals(problem))
            if _is_series(column, problem.target, rows):
                return None if at and _lies_within(at, column, rows) else column.name
    return None


def on_split(problem: Problem, latest: str | None) -> str:
    """Say which rows the scores come from."""
    which = f"the latest rows by {quote(latest)}, as in a forecast" if latest else "random rows"
    copies = len(problem.rows) - len(np.unique(_originals(problem)))
    kept = f" The {copies:,} rows that repeat another stayed on its side." if copies else ""
    return f"Scored on {which}.{kept}"


def _originals(problem: Problem) -> Indices:
    """Return for each row the first of which it is a copy, or else itself.

    Where equal features often have different targets, as among passengers by class and sex, equal
    rows are different cases, and new ones will be equal too.
    """
    columns = [*problem.columns, problem.target]
    codes = np.column_stack(
        [np.unique(column.values[problem.rows], return_inverse=True)[1] for column in columns]
    )
    _, first, group = np.unique(codes, axis=0, return_index=True, return_inverse=True)
    inputs = len(np.unique(codes[:, :-1], axis=0))
    coincidence = np.sum((np.bincount(codes[first, -1]) / len(first)) ** 2)
    are_cases = coincidence > 5 * _RARELY and len(first) > 1.1 * inputs
    if are_cases or not FEWEST_ROWS <= len(first) < (1 - _RARELY) * len(codes):
        return problem.rows
    return np.asarray(problem.rows[first[group]])


def _is_series(column: Column, target: Column, rows: Indices) -> bool:
    """Return whether dates stand in order, or rows that are next in time have like targets."""
    when = column.values[rows]
    steps = np.sign(np.diff(when))
    if column.form.kind == "date" and abs(steps.sum()) >= 0.8 * np.abs(steps).sum():
        return True
    y = target.values[rows[np.lexsort([np.random.default_rng(0).random(len(rows)), when])]]
    ranks = np.unique(y, return_inverse=True)[1]
    if min(np.ptp(ranks[1:]), np.ptp(ranks[:-1])) == 0:
        return False
    return bool(stats.pearsonr(ranks[1:], ranks[:-1], alternative="greater").pvalue < _BY_CHANCE)


def _lies_within(at: Table, column: Column, rows: Indices) -> bool:
    new = read_column(at, at.find(column.name), column.form).values
    return bool(np.mean(new > column.values[rows].max()) < _HELD_OUT_SHARE)


def _by_time(problem: Problem, name: str, rows: Indices, count: int) -> tuple[Indices, int]:
    """Return the rows from the earliest on, and a count to hold out that does not part a day."""
    name, features = problem.table.find(name), {c.name: c for c in problem.columns}
    column = features.get(name) or read_column(problem.table, name)
    if column.is_text or len(set(column.values[rows][column.known[rows]])) < 2:
        raise TableError(f"{quote(column.name)} does not put the rows in order; choose a date")
    when = np.nan_to_num(column.values, nan=-np.inf)
    rows = rows[np.argsort(when[rows], kind="stable")]
    later = len(rows) - 1 - np.flatnonzero(when[rows][:-1] < when[rows][1:])
    return rows, int(later[np.abs(later - count).argmin()])
