"""The work behind /data, remembered for each table."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

from nngp_core import progress
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached
from nngp_tables import TableError
from nngp_tables.bundled import EXAMPLES
from nngp_tables.learning import (
    LEVEL,
    Comparison,
    Doubt,
    Problem,
    compare,
    least_plausible,
    likely_target,
    model,
    passed_over,
    pose,
    prediction,
    read_alike,
    saved,
    split,
)
from nngp_tables.messages import of_file_to_predict
from nngp_tables.reading import Table

# These jobs are not limited in time, but in rows; and the form asks before a long one.
_FIT_SECONDS = 2.0
_MOST_DOUBTS = 1_000
_WAY_OUT = "use fewer rows, or the command nngp predict"


class Question(NamedTuple):
    """What the visitor chose to predict, and how: the arguments of `pose`."""

    target: str
    ignore: tuple[str, ...]
    classify: bool


class Outcome(NamedTuple):
    """Predictions, and the model as its file: a fitted one can take gigabytes."""

    problem: Problem
    predictions: prediction.Predictions
    fit: model.TuningReport
    model_file: bytes


class Doubts(NamedTuple):
    """The least plausible rows, from the least on, by a fit to every row."""

    rows: list[Doubt]
    fit: model.TuningReport


class Findings(NamedTuple):
    """What the form hands to the scenes: the answer, and by what the `latest` rows are held out."""

    question: Question
    problem: Problem
    result: Comparison | Doubts | Outcome
    latest: str | None = None


class Study:
    """A table, with caches of its own: what is learnt from an upload lives and dies with it."""

    def __init__(self, table: Table, entries: int = 1) -> None:
        def reading() -> AbstractContextManager[None]:
            return heavy.job(
                "Reading the columns", 3e-6 * len(table.rows) * len(table.columns), limited=False
            )

        # Closures, because a cached method would tie the study in a cycle and delay its release.
        @cached(entries)
        def problem(question: Question) -> Problem:
            with reading():
                return pose(table, *question)

        @cached(entries)
        def comparison(question: Question, seed: int, latest: str | None) -> Comparison:
            posed = problem(question)
            with heavy.job("Tuning the NNGP and its rivals", _FIT_SECONDS, limited=False):
                model.require_exact_fit(posed, _WAY_OUT)
                return compare(posed, *split(posed, seed, latest))

        @cached(entries)
        def left_out(question: Question) -> Outcome:
            return predict(problem(question), None, None)

        @cached(entries)
        def doubts(question: Question) -> Doubts:
            posed = problem(question)
            with heavy.job("Predicting each row from the others", _FIT_SECONDS, limited=False):
                model.require_exact_fit(posed, _WAY_OUT)
                with progress.part(0.0, 0.7):
                    fitted = model.fit(posed)
                with progress.part(0.7, 1.0):
                    found = least_plausible(fitted, posed, _MOST_DOUBTS)
            return Doubts([d for d in found if d.row not in table.hidden_rows], fitted.fit)

        self.table = table
        with reading():
            self.likely_target = likely_target(table)
            self.passed_over = passed_over(table)
        self.problem: Callable[[Question], Problem] = problem
        self.comparison: Callable[[Question, int, str | None], Comparison] = comparison
        self.doubts: Callable[[Question], Doubts] = doubts
        self.left_out: Callable[[Question], Outcome] = left_out


@cached(len(EXAMPLES))
def example(name: str) -> Study:
    """Return the study of a bundled table, which all visitors share."""
    return Study(EXAMPLES[name].read(), entries=16)


def predict(problem: Problem, at: Table | None, earlier: Outcome | None) -> Outcome:
    """Predict as `nngp predict --interval` does, with the `earlier` model if that is the one."""
    interval = None if problem.has_classes else LEVEL
    with heavy.job("Fitting to every row, and predicting", _FIT_SECONDS, limited=False):
        model.require_exact_fit(problem, _WAY_OUT)
        if at:
            try:
                read_alike(problem.features, at)  # refuse now, and not after the fit
            except TableError as error:
                raise of_file_to_predict(error) from error
        with progress.part(0.0, 0.7):
            if earlier and earlier.problem is problem:
                fitted = saved.load(earlier.model_file, "model")
            else:
                fitted = model.fit(problem)
        with progress.part(0.7, 1.0):
            if at:
                result = prediction.predict(fitted, at, interval)
            else:
                result = prediction.predict_own(fitted, problem, interval)
        return Outcome(problem, result, fitted.fit, saved.dump(fitted))
