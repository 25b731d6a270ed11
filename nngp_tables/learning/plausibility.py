"""The rows whose targets the other rows make least plausible, by leaving each out in turn."""

from typing import NamedTuple

import numpy as np

from nngp_core import progress
from nngp_core.estimators import NNGPClassifier
from nngp_tables.learning import encoding
from nngp_tables.learning.answers import LEVEL, Values, answer, summarise
from nngp_tables.learning.model import Model
from nngp_tables.learning.problem import Problem
from nngp_tables.messages import amounts
from nngp_tables.reading import read_column, show


class Doubt(NamedTuple):
    """A row of the file, its target as typed, and what the other rows expect.

    `chance` is that of a number at least so far from the median, or else of the row's class.
    """

    row: int
    value: str
    expected: str
    chance: float
    verdict: str


def least_plausible(model: Model, problem: Problem, count: int = 20) -> list[Doubt]:
    """Return the `count` least plausible rows of the problem that `model` was fitted to.

    A gap was filled with its target's help, so a row that has one gets the benefit of the doubt.
    """
    table, target, rows = problem.table, problem.target, problem.rows
    y = target.values[rows]
    if isinstance(model.estimator, NNGPClassifier):
        stated = model.estimator.leave_one_out()
        chances = stated[y[:, None] == np.array(model.classes, object)]
        expected = [f"{model.classes[p.argmax()]} ({p.max():.0%})" for p in stated]
    else:
        with progress.part(0.0, 0.9, "Leaving each row out"):
            answers = summarise(model.estimator.leave_one_out_predictive(), LEVEL, y)
        wild = [cell.row for cell in problem.distrusted if cell.column == target.name]
        if (aside := np.flatnonzero(np.isin(table.rows, wild))).size:
            x = encoding.encode(model.features, problem.columns, aside)
            actual = read_column(table, target.name).values[aside]
            with progress.part(0.9, 1.0):
                more = answer(model.estimator, model.donors, x, actual=actual)
            rows, answers = np.append(aside, rows), np.vstack([more, answers])
        said = Values(*answers.T)
        chances = 2 * np.minimum(said.cdf, 1 - said.cdf)
        texts = amounts(np.column_stack([said.mean, said.lower, said.upper]).ravel().tolist())
        expected = ["{} ({} to {})".format(*texts[at : at + 3]) for at in range(0, len(texts), 3)]
    return [
        Doubt(
            table.rows[rows[index]],
            show(table.columns[target.name][rows[index]]),
            expected[index],
            float(chances[index]),
            "" if target.known[rows[index]] else "not learnt from",
        )
        for index in np.argsort(chances, kind="stable")[:count]
    ]
