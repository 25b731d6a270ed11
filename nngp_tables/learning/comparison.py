"""Is the NNGP any good here? Fit it and its rivals on one split, and score the held-out rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix
from threadpoolctl import threadpool_limits

from nngp_core import progress, scores
from nngp_core.typing import Array, Indices
from nngp_tables.learning import baselines, encoding, slices, verdict
from nngp_tables.learning.answers import LEVEL, Values, answer
from nngp_tables.learning.model import Model, TuningReport
from nngp_tables.learning.problem import Problem
from nngp_tables.learning.training import prepare
from nngp_tables.messages import amounts
from nngp_tables.reading import in_order

NNGP = "NNGP"


@dataclass(frozen=True, eq=False)
class Comparison:
    """Results only: a fitted model can take gigabytes, so none is kept."""

    actual: NDArray[Any]
    answers: dict[str, Array]  # by model, as `answers` describes them
    classes: NDArray[Any]  # empty in a regression
    average: float  # of the training targets, in a regression
    slices: dict[str, slices.Slice]
    fit: TuningReport
    relevance: dict[str, float]  # like the slices, empty unless asked for

    def score_table(self) -> dict[str, list[str]]:
        """Return the held-out scores as columns of text, with a row for each model."""
        table = {"Model": list(self.answers)}
        if self.classes.size:
            found = [self.class_scores(name) for name in self.answers]
            return table | {
                "Accuracy": [f"{score.accuracy:.1%}" for score in found],
                "AUC": ["–" if score.auc is None else f"{score.auc:.3f}" for score in found],
                "Log loss": [f"{score.log_loss:.3f}" for score in found],
            }
        return table | {
            "RMSE": amounts([self.rmse(name) for name in self.answers]),
            "Log density": [f"{self.values(n).log_density.mean():.3f}" for n in self.answers],
            "In 95% band": [f"{self._inside(name, LEVEL):.1%}" for name in self.answers],
        }

    def verdict(self) -> str:
        """Say in plain words which model did better, and whether to trust the error bars."""
        if not self.classes.size:
            errors = {name: self.values(name).mean - self.actual for name in self.answers}
            return verdict.on_values(errors, self.average - self.actual, self._inside(NNGP, LEVEL))
        truth = self.actual[:, None] == self.classes
        losses = {n: -np.log(a[truth].clip(np.finfo(float).eps)) for n, a in self.answers.items()}
        right = {name: self._labels(name) == self.actual for name in self.answers}
        return verdict.on_classes(losses, right, self._labels(baselines.COMMONEST)[0])

    def calibration(self) -> dict[str, tuple[Array, Array]]:
        """Return each model's stated probabilities, and how often they came true."""
        if not self.classes.size:
            levels = np.linspace(0, 1, 21)
            return {
                n: (levels, np.array([self._inside(n, p) for p in levels])) for n in self.answers
            }
        truth = (self.actual[:, None] == self.classes).ravel()
        return {
            name: calibration_curve(truth, stated.ravel().clip(0, 1))[::-1]
            for name, stated in self.answers.items()
            if name != baselines.COMMONEST
        }

    def confusion(self) -> tuple[list[str], NDArray[np.int_]]:
        """Return the classes, and the NNGP's counts: true classes down, predicted across."""
        labels = in_order(self.classes.tolist())
        return labels, np.asarray(confusion_matrix(self.actual, self._labels(NNGP), labels=labels))

    def values(self, model: str = NNGP) -> Values:
        return Values(*self.answers[model].T)

    def rmse(self, model: str = NNGP) -> float:
        return scores.rmse(self.actual, self.values(model).mean)

    def class_scores(self, model: str = NNGP) -> scores.ClassScores:
        return scores.classification(self.actual, self.answers[model], self.classes)

    def _inside(self, model: str, level: float) -> float:
        return float(np.mean(np.abs(2 * self.values(model).cdf - 1) <= level))

    def _labels(self, model: str) -> NDArray[Any]:
        return np.asarray(self.classes[self.answers[model].argmax(axis=1)])


def compare(problem: Problem, train: Indices, test: Indices, sliced: bool = True) -> Comparison:
    """Learn from the rows `train`; answer the rows `test` and, if `sliced`, along each feature."""
    with progress.part(0.0, 0.1):
        training = prepare(problem.columns, problem.target, train)
    actual = problem.target.values[test]
    held_out = encoding.encode(training.features, problem.columns, test)
    unseen = encoding.unseen(training.features, problem.columns, test)
    sweep = slices.Sweep(training.features, slices.MOST_FEATURES * sliced)
    answers, along = {}, {}

    def ask(name: str, estimator: Any) -> None:
        with progress.part(0.75, 0.9):
            answers[name] = answer(estimator, training.donors, held_out, LEVEL, actual, unseen)
        with progress.part(0.9, 1.0):
            along[name] = answer(estimator, training.donors, sweep.inputs)

    with progress.part(0.1, 0.5, f"Fitting the {NNGP}"):
        with progress.part(0.0, 0.75):
            model = Model.learn(problem.target.form, training)
        ask(NNGP, model.estimator)
    with progress.part(0.5, 0.55, "Shuffling each feature"):
        relevance = model.relevance if sliced else {}
    fit, classes = model.fit, np.array(model.classes, object)
    del model  # each can go as soon as it has answered
    rivals = baselines.rivals(training)
    # The trees' OpenMP threads wait for each other, which takes long on a busy machine.
    with progress.part(0.55, 1.0, "Fitting the rivals"), threadpool_limits(1, "openmp"):
        for name in progress.steps(list(rivals), [8, 2, 1, 0.1][: len(rivals)]):
            with progress.part(0.0, 0.75):
                rivals[name].fit(training.x, training.y)
            ask(name, rivals.pop(name))
    average = np.nan if problem.has_classes else float(training.y.mean())
    cut = sweep.cut(along, [column.values[test] for column in problem.columns])
    return Comparison(actual, answers, classes, average, cut, fit, relevance)
