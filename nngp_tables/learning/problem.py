"""What is to be learnt from a table: the target, the features, and the rows that have a target."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

import numpy as np

from nngp_core import progress
from nngp_core.typing import Indices
from nngp_tables import limits
from nngp_tables.learning import encoding, selection
from nngp_tables.learning.encoding import Feature, Measured
from nngp_tables.learning.screening import Distrusted, screen
from nngp_tables.learning.training import Pilot
from nngp_tables.messages import TableError, listing, named, quote
from nngp_tables.reading import (
    Column,
    Table,
    describe,
    fold,
    in_order,
    numerals,
    read_column,
    read_labels,
    show,
)

_FEWEST_ROWS = 2
_FEW_VALUES = 12
_LIKELY_COLUMNS = 6
_MOST_NAMED = 30
_FORMULAS = "If it holds formulas, open the workbook in a spreadsheet and save it with their values"


@dataclass(frozen=True, eq=False)
class Problem:
    """A classification if `target` is text, and otherwise a regression."""

    table: Table
    target: Column
    columns: list[Column]
    rows: Indices
    notes: list[str]
    distrusted: list[Distrusted]  # these are gaps in `target` and `columns`
    pilot: Pilot | None  # that judged them, and can fill gaps for a fit to all of `rows`

    @property
    def has_classes(self) -> bool:
        return self.target.is_text

    @property
    def has_gaps(self) -> bool:
        return not all(column.known[self.rows].all() for column in self.columns)

    @property
    def features(self) -> list[Feature]:
        return encoding.learn(self.columns, self.target, self.rows)


def pose(table: Table, target: str, ignore: Sequence[str] = (), classify: bool = False) -> Problem:
    """Set out to predict `target` from every other column that is usable and not in `ignore`."""
    target = table.find(target)
    left_out = {target, *map(table.find, ignore)}
    truth = _read_target(table, target, classify)
    rows = np.flatnonzero(truth.known)
    advice = _check_target(table, truth, rows)

    names = [name for name in table.columns if name not in left_out]
    with progress.part(0.0, 0.5):
        read = [read_column(table, name) for name in progress.steps(names)]
    # A DataFrame's categories are no IDs either, unless each row has its own.
    repeat = [c.name for c in read if c.is_text and c.name in table.kinds and _repeats(c, rows)]
    stated = [*map(table.find, table.hints.kinds), *repeat]
    columns, decisions = selection.select(read, rows, stated)
    empty = [quote(column.name) for column in read if not (table.separator or column.known.any())]
    unsaved = [f"No value is stored in {listing(empty)}. {_FORMULAS}."] if empty else []
    if not columns:
        why, hint = " ".join([*describe(decisions), *unsaved]), ""
        if len(table.columns) == 1:
            why, hint = (
                "The file has one column; if it should have more, name the separator",
                "separator",
            )
        cause = f"no column is left to predict {quote(target)} from. {why or 'Choose a feature'}"
        raise TableError(f"{table.source}: {cause}", hint)

    notes = [*table.notes, *_remarks([truth, *read]), *describe(decisions), *advice, *unsaved]
    if unknown := np.delete(table.rows, rows).tolist():
        notes.append(f"Did not learn from {named('row', unknown)}: no value of {quote(target)}.")
    on_gaps = _on_gaps(encoding.learn(columns, truth, rows), columns, table)
    # In the order of their names, so that the order in the file has no say in any draw.
    columns.sort(key=lambda column: (fold(column.name), column.name))
    with progress.part(0.5, 1.0):
        truth, columns, distrusted, pilot = screen(table, truth, columns, rows)
    rows = np.flatnonzero(truth.known)
    features = encoding.learn(columns, truth, rows)
    notes += describe(
        (feature.form.name, f"gives its {listing(feature.cycles)} as well")
        for feature in features
        if isinstance(feature, Measured) and feature.cycles
    )
    notes = [*_on_distrusted(distrusted, target), *notes, *on_gaps]
    return Problem(table, truth, columns, rows, notes, distrusted, pilot)


def read_alike(features: Sequence[Feature], table: Table) -> tuple[list[Column], list[str]]:
    """Return the same features from another table, whatever its order, and notes on it."""
    columns = [read_column(table, table.find(f.form.name), f.form) for f in features]
    return columns, [*table.notes, *_remarks(columns), *_on_gaps(features, columns, table)]


def likely_target(table: Table) -> str:
    """Return the last column that could be predicted: tables often end in remarks or ticks."""
    return _last_usable(table)[0]


def passed_over(table: Table) -> list[str]:
    """Return why `likely_target` is not a later column, for each that was refused."""
    return _last_usable(table)[1]


def _last_usable(table: Table) -> tuple[str, list[str]]:
    names, reasons = [n for n in table.columns if n not in table.hidden_columns], []
    names = names or list(table.columns)
    for name in names[::-1][:_LIKELY_COLUMNS]:
        try:
            column = _read_target(table, name, classify=False)
            rows = np.flatnonzero(column.known)
            _check_target(table, column, rows)
        except TableError as error:
            reasons.append(f"{quote(name)} is not the default target. {error}.")
        else:
            if 2 * len(rows) > len(table.rows):
                return name, reasons
    return names[-1], []


def _repeats(column: Column, rows: Indices) -> bool:
    return len(set(column.values[rows])) < len(rows)


def _on_distrusted(distrusted: Sequence[Distrusted], target: str) -> list[str]:
    """Return a note for each column, which names its distrusted cells."""
    cells: dict[str, list[str]] = {}
    for row, name, value, expected in distrusted:
        cell = f"{quote(value)} in row {row}, where the other rows expect {expected}"
        cells.setdefault(name, []).append(cell)
    notes = []
    for name, told in cells.items():
        fate = "Such a row is not learnt from" if name == target else "Such a cell counts as a gap"
        if (more := len(told) - _MOST_NAMED) > 0:
            told[_MOST_NAMED:] = [f"and {more:,} more, which predicting the table's own rows names"]
        notes.append(
            f"Column {quote(name)}: distrusted {'; '.join(told)}. {fate}; "
            "if it is right, choose to trust the column."
        )
    return notes


def _on_gaps(features: Sequence[Feature], columns: list[Column], table: Table) -> list[str]:
    """Return notes on the values that are missing or new, and on what takes their place."""
    return describe(
        (column.name, remark)
        for feature, column in zip(features, columns, strict=True)
        for remark in feature.remarks(column.values, table.rows)
    )


def _remarks(columns: list[Column]) -> list[str]:
    return describe((column.name, remark) for column in columns for remark in column.remarks)


def _read_target(table: Table, name: str, classify: bool) -> Column:
    if table.stated_kind(name) == "text":
        return read_column(table, name)
    if classify:
        return read_labels(table, name)
    column = read_column(table, name)
    if column.is_text:
        labels = column.values.tolist()
        numbers = [not label or _is_bare(label) for label in labels]
        is_scale = len(set(labels)) <= min(_FEW_VALUES, len(labels) / 2)
        if sum(map(_is_bare, labels)) > numbers.count(False) > 0 and not is_scale:
            stray = numbers.index(False)
            raise table.fault(name, stray, "is not a plain number like others; correct or clear it")
    elif column.form.kind != "number":
        kind = column.form.kind
        raise TableError(f"{table.source}: {quote(name)} holds {kind}s; choose numbers or classes")
    return column


def _is_bare(label: str) -> bool:
    return (numeral := numerals.parse(label)) is not None and not numeral.unit


def _check_target(table: Table, target: Column, rows: Indices) -> list[str]:
    """Refuse a target with nothing to learn, and return a note on how it is treated."""
    subject = f"{table.source}: the target {quote(target.name)}"
    distinct = sorted(set(target.values[rows]))
    if len(rows) < _FEWEST_ROWS:
        advice = f". {_FORMULAS}" * (not table.separator)
        raise TableError(f"{subject} needs a value in at least {_FEWEST_ROWS} rows{advice}")
    if len(distinct) == 1:
        raise TableError(f"{subject} is {quote(show(distinct[0]))} in every row; choose another")
    if not target.is_text:
        if len(distinct) > min(_FEW_VALUES, len(rows) / 4) or np.any(target.values[rows] % 1):
            return []
        return [
            f"The target is predicted as a number, though it takes only {len(distinct)} values. "
            "If they are labels, choose to classify."
        ]
    if len(distinct) > min(limits.CLASSES, len(rows) - 1):
        raise TableError(
            f"{subject} has {len(distinct):,} different labels in {len(rows):,} rows; "
            f"classes must repeat, and {limits.CLASSES} is the limit"
        )
    notes = [f"The target has {len(distinct)} classes: {listing(map(quote, in_order(distinct)))}."]
    numbers = [label for label in in_order(distinct) if numerals.PLAIN.fullmatch(label)]
    if twins := [(a, b) for a, b in pairwise(numbers) if Decimal(a) == Decimal(b)]:
        pairs = listing(f"{quote(a)} apart from {quote(b)}" for a, b in twins)
        notes.append(f"Labels are taken as typed, which keeps {pairs}.")
    return notes
