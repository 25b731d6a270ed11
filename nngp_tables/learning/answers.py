"""What an estimator says of each row, averaged over what the row's gaps could hold.

An answer is a row of class probabilities, or of the fields of `Values`.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import special

from nngp_core import progress
from nngp_core.typing import Array
from nngp_tables.learning.gaps import COMPLETIONS, Donors

LEVEL = 0.95
_BISECTIONS = 30


class Distribution(Protocol):
    """That of a new observation, for each of some rows."""

    @property
    def mean(self) -> Array: ...
    @property
    def sd(self) -> Array: ...
    def cdf(self, y: Array, /) -> Array: ...
    def log_density(self, y: Array, /) -> Array: ...
    def quantile(self, probability: float, /) -> Array: ...


class Values(NamedTuple):
    """A regression's answers. The last two are taken at the true values, and NaN without them."""

    mean: Array
    sd: Array
    lower: Array
    upper: Array
    cdf: Array
    log_density: Array


def answer(
    estimator: Any, donors: Donors, x: Array, level: float = LEVEL, actual: Array | None = None
) -> Array:
    """Return the answer for each row of `x`, in which a gap is NaN."""
    has_classes = hasattr(estimator, "classes_")

    def ask(completions: Array, rows: Any) -> Array:
        count, inputs = completions.shape[1], completions.reshape(-1, x.shape[1])
        if has_classes:
            stated = estimator.predict_proba(inputs)
            return np.asarray(stated.reshape(len(rows), count, -1).mean(axis=1))
        truth = None if actual is None else actual[rows]
        return summarise(estimator.predictive(inputs), level, truth, count)

    answers = np.empty((len(x), len(estimator.classes_ if has_classes else Values._fields)))
    whole = np.flatnonzero(~np.isnan(x).any(axis=1))
    share = len(whole) / max(len(whole) + COMPLETIONS * (len(x) - len(whole)), 1)
    if len(whole):
        with progress.part(0.0, share):
            answers[whole] = ask(x[whole, None], whole)
    with progress.part(share, 1.0):
        for rows, completions in donors.complete(x):
            answers[rows] = ask(completions, rows)
    return answers


def summarise(
    parts: Distribution, level: float, actual: Array | None = None, count: int = 1
) -> Array:
    """Return the answers of equal mixtures, each of `count` successive rows of `parts`."""
    means, sds = parts.mean.reshape(-1, count), parts.sd.reshape(-1, count)
    mean = means.mean(axis=1)
    sd = np.hypot.reduce(np.hypot(sds, means - mean[:, None]), axis=1) / np.sqrt(count)

    def cdf(y: Array) -> Array:
        return np.asarray(parts.cdf(y.repeat(count)).reshape(-1, count).mean(axis=1))

    def quantile(probability: float) -> Array:
        ends = parts.quantile(probability).reshape(-1, count)
        low, high = ends.min(axis=1), ends.max(axis=1)
        for _ in range(_BISECTIONS if count > 1 else 0):
            middle = (low + high) / 2
            below = cdf(middle) < probability
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        return np.asarray((low + high) / 2)

    at_truth = [np.full(len(mean), np.nan)] * 2
    if actual is not None:
        densities = parts.log_density(actual.repeat(count)).reshape(-1, count)
        at_truth = [cdf(actual), special.logsumexp(densities, axis=1) - np.log(count)]
    return np.column_stack(
        [mean, sd, *map(quantile, [(1 - level) / 2, (1 + level) / 2]), *at_truth]
    )
