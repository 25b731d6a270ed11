"""Predict a table's rows, and write them as they were typed with the predictions beside them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nngp_core import progress
from nngp_core.estimators import NNGPClassifier
from nngp_core.typing import Array, Indices
from nngp_tables.learning import encoding
from nngp_tables.learning.answers import LEVEL, Values, answer, summarise
from nngp_tables.learning.encoding import Measured
from nngp_tables.learning.model import Model, fit
from nngp_tables.learning.problem import Problem, read_alike
from nngp_tables.learning.screening import Distrusted
from nngp_tables.messages import TableError, named, quote
from nngp_tables.reading import Column, Table, fold, in_order

WARNING = "warning"
_HIDDEN_IS_FAR = "a hidden cell is far outside the training range"
_FOLDS = 5  # if every row has a gap


@dataclass(frozen=True, eq=False)
class Predictions:
    """The `answers` for a table's rows of data, and the columns `added` to say them."""

    table: Table
    answers: Array
    added: dict[str, list[Any]]  # with a cell for each of the table's asides too
    notes: list[str]

    @property
    def columns(self) -> dict[str, list[Any]]:
        """The table's own columns, then the new ones."""
        typed = {
            name: _with_asides(self.table, cells, [a.cells[place] for a in self.table.asides])
            for place, (name, cells) in enumerate(self.table.columns.items())
        }
        return typed | {_free(name, self.table): cells for name, cells in self.added.items()}


def predict(model: Model, table: Table, interval: float | None = None) -> Predictions:
    """Predict every row of `table`; with `interval`, give the band of that probability too."""
    check_interval(interval, bool(model.classes))
    columns, notes = read_alike(model.features, table)
    with progress.part(0.0, 1.0, "Predicting"):
        answers = _answer(model, columns, np.arange(len(table.rows)), interval)
    return _label(model, table, columns, answers, interval, notes)


def predict_own(model: Model, problem: Problem, interval: float | None = None) -> Predictions:
    """Predict the rows that `model` was fitted to, each without sight of its own target."""
    check_interval(interval, bool(model.classes))
    x = encoding.encode(model.features, problem.columns, problem.rows)
    gappy = problem.rows[np.isnan(x).any(axis=1)]
    share = 0.2 if len(gappy) else 0.9
    with progress.part(0.0, share, "Leaving each row out"):
        if isinstance(model.estimator, NNGPClassifier):
            left_out = np.asarray(model.estimator.leave_one_out())
        else:
            left_out = summarise(model.estimator.leave_one_out_predictive(), interval or LEVEL)
    answers = np.empty((len(problem.table.rows), left_out.shape[1]))
    answers[problem.rows] = left_out
    with progress.part(share, 0.9, "Leaving out the rows with gaps"):
        # Their gaps were filled with the target's help, so leaving one out would not hide it.
        folds = min(len(gappy), max(2, math.ceil(_FOLDS * len(gappy) / len(problem.rows))))
        for rows in progress.steps([gappy[start::folds] for start in range(folds)]):
            answers[rows] = _answer_unseen(model, problem, rows, interval)
    with progress.part(0.9, 1.0, "Predicting"):
        new = np.setdiff1d(np.arange(len(answers)), problem.rows)
        answers[new] = _answer(model, problem.columns, new, interval)
    return _label(model, problem.table, problem.columns, answers, interval, [], problem.distrusted)


def check_interval(interval: float | None, has_classes: bool) -> None:
    if interval is not None and has_classes:
        raise TableError("classes have no interval; each of them gets its probability")
    if interval is not None and not 0 < interval < 1:
        raise TableError(f"the interval is a probability such as 0.95, not {interval:g}")


def _answer(model: Model, columns: list[Column], rows: Indices, interval: float | None) -> Array:
    x = encoding.encode(model.features, columns, rows)
    unseen = encoding.unseen(model.features, columns, rows)
    return answer(model.estimator, model.donors, x, interval or LEVEL, unseen=unseen)


def _answer_unseen(model: Model, problem: Problem, rows: Indices, interval: float | None) -> Array:
    """Answer `rows` from a fit to the others, in the shape of `model`'s answers."""
    others = np.setdiff1d(problem.rows, rows)
    if len(set(problem.target.values[others])) < 2:
        return _answer(model, problem.columns, rows, interval)  # there is nothing else to go on
    with progress.part(0.0, 0.9):
        blind = fit(replace(problem, rows=others, pilot=None))
    with progress.part(0.9, 1.0):
        answers = _answer(blind, problem.columns, rows, interval)
    return answers @ np.equal.outer(blind.classes, model.classes) if model.classes else answers


def _label(
    model: Model,
    table: Table,
    columns: list[Column],
    answers: Array,
    interval: float | None,
    notes: list[str],
    distrusted: Sequence[Distrusted] = (),
) -> Predictions:
    added: dict[str, Sequence[Any]]
    if classes := model.classes:
        added = {
            "prediction": [classes[best] for best in answers.argmax(axis=1)],
            "probability": answers.max(axis=1).tolist(),
        }
        added |= {
            f"probability_{c}": answers[:, classes.index(c)].tolist() for c in in_order(classes)
        }
    else:
        wanted = ("mean", "sd", "lower", "upper") if interval else ("mean", "sd")
        added = {name: getattr(Values(*answers.T), name).tolist() for name in wanted}
    cells = {name: _with_asides(table, c, [None] * len(table.asides)) for name, c in added.items()}

    warnings, on_far = _far_rows(model, table, columns)
    places = {row: index for index, row in enumerate(table.rows)}
    for cell in distrusted:
        told = f"{cell.column} {cell.value} is distrusted: the other rows expect {cell.expected}"
        if cell.column not in table.hidden_columns:
            warnings[places[cell.row]].append(told)
    if any(warnings) or table.asides:
        reasons = [f"not predicted: {aside.reason}" for aside in table.asides]
        cells[WARNING] = _with_asides(table, [*map("; ".join, warnings)], reasons)
    renamed = [
        f"The table has a column {quote(name)}, so the new one is {quote(_free(name, table))}."
        for name in cells
        if _free(name, table) != name
    ]
    return Predictions(table, answers, cells, notes + on_far + renamed)


def _far_rows(
    model: Model, table: Table, columns: list[Column]
) -> tuple[list[list[str]], list[str]]:
    """Return each row's warnings of values far from the training data, and a note a column."""
    warnings: list[list[str]] = [[] for _ in table.rows]
    notes = []
    for feature, column in zip(model.features, columns, strict=True):
        if isinstance(feature, Measured) and (far := feature.far(column.values)):
            for index, warning in far.items():
                is_hidden = column.name in table.hidden_columns
                warnings[index].append(_HIDDEN_IS_FAR if is_hidden else warning)
            rows = named("row", (table.rows[index] for index in far))
            notes.append(
                f"Column {quote(column.name)}: far outside the training range in {rows}, where "
                f"the prediction is not to be trusted; see {quote(_free(WARNING, table))}."
            )
    return warnings, notes


def _with_asides(table: Table, cells: Sequence[Any], of_asides: Sequence[Any]) -> list[Any]:
    """Return the cells of the rows of data and of the other rows, in the order of the file."""
    both = [*cells, *of_asides]
    return [both[i] for i in np.argsort([*table.rows, *(a.number for a in table.asides)]).tolist()]


def _free(name: str, table: Table) -> str:
    """Return a name for a new column that the table does not use already."""
    taken = set(map(fold, table.columns))
    while fold(name) in taken:
        name = f"nngp_{name}"
    return name
