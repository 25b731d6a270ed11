"""From typed columns to the rows that are learnt from, with a value in every gap."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nngp_core import progress
from nngp_core.estimators import NNGPClassifier, NNGPRegressor
from nngp_core.estimators.warping import TargetTransform
from nngp_core.typing import Array, Indices
from nngp_tables.learning import encoding, gaps
from nngp_tables.learning.encoding import Feature
from nngp_tables.learning.gaps import Donors
from nngp_tables.reading import Column

NNGP = NNGPRegressor | NNGPClassifier

_MOST_PILOT_ROWS = 200
_FEWEST_PILOT_ROWS = 15
_PILOT_DEPTH = 2
_CANDIDATES = 100


class Training(NamedTuple):
    """The rows to learn from, encoded, with a value in every gap."""

    features: list[Feature]
    x: Array
    y: NDArray[Any]
    donors: Donors


class Pilot:
    """A quick fit to some rows, at one depth, which says how well a number suits a row.

    It prefers the rows that are whole in `gappy`, the matrix before its gaps were filled.
    """

    def __init__(self, training: Training, gappy: Array) -> None:
        rows = np.flatnonzero(~np.isnan(gappy).any(axis=1))
        # A flag for gaps can only be learnt from rows that have some.
        flags = any(getattr(feature, "flags_gaps", False) for feature in training.features)
        if flags or len(rows) < max(_FEWEST_PILOT_ROWS, min(len(gappy) / 4, _MOST_PILOT_ROWS)):
            rows = np.arange(len(gappy))
        rows = np.sort(np.random.default_rng(0).permutation(rows)[:_MOST_PILOT_ROWS])
        self.layout = _layout(training.features)
        self.estimator: NNGP | None = None
        if len(set(training.y[rows])) > 1:
            estimator = new_estimator(training, depth=_PILOT_DEPTH)
            self.estimator = estimator.fit(training.x[rows], training.y[rows])

    def log_likelihood(self, candidates: Array, y: NDArray[Any]) -> Array:
        """Return log p(y | candidate), (rows, count), for candidates of shape (rows, count, d)."""
        if self.estimator is None:
            return np.zeros(candidates.shape[:2])
        z, log_width = self.errors(candidates, y)
        return np.asarray(-(z.clip(-1e100, 1e100) ** 2 + np.log(2 * np.pi)) / 2 - log_width)

    def errors(self, candidates: Array, y: Array) -> tuple[Array, Array]:
        """Return by how many sd each number is off, and the log of that sd in the units of y."""
        mean, sd, transform = self._normals(candidates)
        t, log_slope = y, np.zeros(len(y))
        if transform:
            # Its logarithm ends with the rows that it saw, but a true long tail goes on.
            low, high = (transform.low, max(transform.high, y.max()))
            if transform.pole > transform.high:
                low, high = min(transform.low, y.min()), transform.high
            transform = replace(transform, low=low, high=high)
            t, log_slope = transform(y), transform.log_slope(y)
        return (t[:, None] - mean) / sd, np.log(sd) - log_slope[:, None]

    def expected(self, candidates: Array) -> Array:
        """Return each row's likeliest number, and the ends of its 95% band: (rows, 3)."""
        mean, sd, transform = self._normals(candidates)
        spread = np.sqrt(np.mean(sd**2, axis=1) + mean.var(axis=1))
        band = mean.mean(axis=1, keepdims=True) + np.outer(spread, [0, -1.96, 1.96])
        return transform.inverse(band) if transform else np.asarray(band)

    def _normals(self, candidates: Array) -> tuple[Array, Array, TargetTransform | None]:
        """Ask the most probable process alone, which takes a ninth of the time."""
        assert isinstance(self.estimator, NNGPRegressor)
        posterior, x = self.estimator.posterior_, np.vstack(list(candidates))
        mean, variance = (
            part(x).reshape(len(candidates), -1)
            for part in (posterior.mean, posterior.observed_variance)
        )
        return mean, np.sqrt(variance), self.estimator.target_transform_


def _layout(features: Sequence[Feature]) -> list[object]:
    """Return what each column of the matrix stands for."""
    return [(feature.groups, getattr(feature, "levels", ())) for feature in features]


def new_estimator(training: Training, **options: Any) -> NNGP:
    """Return the unfitted estimator that suits the target."""
    kind = NNGPClassifier if training.y.dtype == object else NNGPRegressor
    return kind(feature_groups=encoding.groups(training.features), **options)


def prepare(
    columns: Sequence[Column], target: Column, rows: Indices, pilot: Pilot | None = None
) -> Training:
    """Encode the rows, and fill their gaps. A `pilot` must have seen no other rows' targets."""
    features = encoding.learn(columns, target, rows)
    x = encoding.encode(features, columns, rows)
    with progress.part(0.0, 0.1, "Filling gaps"):
        training = with_draws(features, x, target.values[rows])
    # A class says little about a gap, and the draws have heard it already.
    if target.is_text or not np.isnan(x).any():
        return training
    with progress.part(0.1, 1.0, "Filling gaps"):
        x = _redraw(x, training, pilot)
    return training._replace(x=x, donors=Donors.among(x, training.donors.continuous))


def with_draws(features: list[Feature], x: Array, y: NDArray[Any]) -> Training:
    """Return the rows with each gap drawn from the other features, and the class if it has one."""
    continuous = encoding.continuous(features)
    if np.isnan(x).any():
        classes = np.unique(y) if y.dtype == object else y[:0]
        wider, kinds = (
            np.column_stack([x, y[:, None] == classes]),
            np.pad(continuous, (0, len(classes))),
        )
        x = gaps.draw(wider, kinds, np.random.default_rng(0))[:, : x.shape[1]]
    return Training(features, x, y, Donors.among(x, continuous))


def _redraw(x: Array, drawn: Training, pilot: Pilot | None) -> Array:
    """Draw the gaps of `x` again, now given each row's target as well.

    A value that ignores the target would pass for noise, and blur the fit of every other row. So
    a pilot fit weighs the candidates by the probability of the target.
    """
    filled, rng = drawn.x.copy(), np.random.default_rng(1)
    with progress.part(0.0, 0.7):
        if pilot is None or pilot.layout != _layout(drawn.features):
            pilot = Pilot(drawn, x)
    with progress.part(0.7, 1.0):
        for rows, candidates in drawn.donors.complete(x, _CANDIDATES):
            weights = pilot.log_likelihood(candidates, drawn.y[rows])
            # The largest of log weight + Gumbel noise is a draw in proportion to the weights.
            chosen = np.argmax(weights + rng.gumbel(size=weights.shape), axis=1)
            filled[rows] = candidates[np.arange(len(rows)), chosen]
    return filled
