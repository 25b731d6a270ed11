"""Classification with the kernel of an infinitely wide network."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from nngp_core import _checks, progress
from nngp_core._errors import Refusal
from nngp_core._runtime import memory
from nngp_core.estimators import calibration
from nngp_core.estimators.estimator import NetworkEstimator
from nngp_core.estimators.model import Model
from nngp_core.typing import Array, Indices


class NNGPClassifier(ClassifierMixin, NetworkEstimator):  # type: ignore[misc]
    """Classification as regression on one-hot labels of 0.9 and −0.1 (Lee et al. 2018).

    The arguments and attributes are those of `NNGPRegressor`, and `classes_`. The class with the
    highest mean is predicted. Probabilities are calibrated on leave-one-out predictions.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to `X`, (n, features), and labels `y`, (n,). A weight of 2 counts a row twice."""
        classes, labels = _classes(column_or_1d(y, warn=True))
        x, labels, weights = self._validate(X, labels, sample_weight)
        present, labels = np.unique(labels, return_inverse=True)
        self.classes_, count = classes[present], len(present)
        memory.require(64 * len(x) * count, f"one-hot labels of {count:,} classes", "merge some")
        with progress.part(0.0, 0.8):
            model = self._fit(x, (labels[:, None] == np.arange(count)) - 0.1, weights)
        with progress.part(0.8, 1.0, "Calibrating"):
            self._sharpness, self._softness = self._calibrate(model)
            progress.report(1.0)
        self._model = model
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the most probable label of each row."""
        best = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return probabilities of shape (m, classes), in the order of `classes_`."""
        return self._probabilities(self._scores(X))

    def leave_one_out(self) -> Array:
        """Return `predict_proba` of each training row given all the others.

        The hyperparameters and the calibration are those fitted to every row.
        """
        model = self._fitted_model
        return self._probabilities(model.y_units.restore(model.leave_one_out()[0][model.position]))

    def _calibrate(self, model: Model) -> tuple[float, float]:
        # Each row left out costs a solve, so a sample of them stands for all.
        enough = 2000 if model.posteriors[0].convergence is None else 256
        rows = np.random.default_rng(0).permutation(len(model.x))
        # A row with a wild feature is confidently wrong, which says nothing about the others.
        wild = model.is_wild[rows]
        rows = (rows if wild.all() else rows[~wild])[:enough]
        (mean, variance), y, weights = model.leave_one_out(rows), model.y[rows], model.weights[rows]
        if not self.tune and weights.max() > 1:
            # Repeats are not merged here, so only one copy of a row is left out.
            others = variance * np.maximum(weights - 1, 0)[:, None]
            mean += (y - mean) * others / np.maximum(others + model.noise_variance, 1e-300)
        labels = model.y_units.restore(y).argmax(axis=1)
        return calibration.calibrate(model.y_units.restore(mean), labels, weights)

    def _scores(self, X: ArrayLike) -> Array:
        x = self._inputs(X)
        return self._model.y_units.restore(self._model.means(x).mean(axis=0))

    def _probabilities(self, scores: Array) -> Array:
        return np.exp(calibration.log_probabilities(scores, self._sharpness, self._softness))


def _classes(y: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """Return the distinct labels in order, and the position of each of `y` among them."""
    try:
        classes, positions = np.unique(y, return_inverse=True)
    except TypeError:
        raise Refusal("y has missing labels, or labels of more than one type") from None
    # scikit-learn's check also refuses sound labels, such as bytes, so only floats go through it.
    if any(isinstance(label, float) for label in classes.tolist()):
        check_classification_targets(_checks.finite_array("y", y))
    return classes, positions
