"""The rivals that an analyst would try. Each answers as the NNGP estimators do."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import BayesianRidge, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from nngp_core import scores
from nngp_core.kernels import RBF
from nngp_core.typing import Array
from nngp_tables.learning.training import Training, new_estimator

RBF_PROCESS, TREES, LINEAR, COMMONEST = "RBF GP", "Boosted trees", "Linear model", "Commonest class"


def rivals(training: Training) -> dict[str, Any]:
    """Return the unfitted rivals that suit the target, by name."""
    # scikit-learn's 20 rows to a leaf would leave a small table without a single split.
    trees = {
        "min_samples_leaf": int(np.clip(len(training.y) // 20, 2, 20)),
        "max_leaf_nodes": int(np.clip(len(training.y) // 60, 4, 31)),
        "early_stopping": False,
        "random_state": 0,
    }
    process = new_estimator(training, kernel=RBF())
    if training.y.dtype != object:
        return {RBF_PROCESS: process, TREES: BoostedRegressor(**trees), LINEAR: LinearRegressor()}
    return {
        RBF_PROCESS: process,
        # Without the penalty, its probabilities on a small table are all but 0 and 1.
        TREES: HistGradientBoostingClassifier(l2_regularization=3.0, **trees),
        LINEAR: make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
        COMMONEST: DummyClassifier(strategy="prior"),
    }


@dataclass(frozen=True, eq=False)
class Normal:
    """N(location, scale²) for each row."""

    location: Array
    scale: Array

    @property
    def mean(self) -> Array:
        return self.location

    @property
    def sd(self) -> Array:
        return self.scale

    def cdf(self, y: Array) -> Array:
        return np.asarray(special.ndtr((y - self.mean) / self.sd))

    def log_density(self, y: Array) -> Array:
        return np.asarray(stats.norm.logpdf(y, self.mean, self.sd))

    def quantile(self, probability: float) -> Array:
        return np.asarray(self.mean + special.ndtri(probability) * self.sd)


class LinearRegressor:
    """Bayesian linear regression, with the prior's scale and the noise chosen by evidence."""

    def fit(self, x: Array, y: NDArray[Any]) -> Self:
        # BayesianRidge's hyperpriors have units, so the target is standardised as well.
        self._centre, self._scale = y.mean(), y.std()
        standard = (y - self._centre) / self._scale
        self._model = make_pipeline(StandardScaler(), BayesianRidge()).fit(x, standard)
        return self

    def predictive(self, x: Array) -> Normal:
        mean, sd = self._model.predict(x, return_std=True)
        return Normal(mean * self._scale + self._centre, sd * self._scale)


class BoostedRegressor:
    """Gradient-boosted trees. Their band has one width: the error of a trial fit on other rows."""

    def __init__(self, **options: Any) -> None:
        self._model = HistGradientBoostingRegressor(**options)

    def fit(self, x: Array, y: NDArray[Any]) -> Self:
        self._scale = y.std()  # it sums gradients in single precision
        y, tried = y / self._scale, np.random.default_rng(0).permutation(len(y)) % 4 == 0
        trial = clone(self._model).fit(x[~tried], y[~tried])
        self._sd = max(scores.rmse(y[tried], trial.predict(x[tried])), 1e-9)
        self._model.fit(x, y)
        return self

    def predictive(self, x: Array) -> Normal:
        return Normal(self._model.predict(x) * self._scale, np.full(len(x), self._sd * self._scale))
