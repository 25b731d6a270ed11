"""What an estimator says of each row, averaged over what the row's gaps could hold.

An answer is a row of class probabilities, or of the fields of `Values`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import special, stats

from nngp_core import progress
from nngp_core.typing import Array
from nngp_tables.learning.encoding import Unseen, written
from nngp_tables.learning.gaps import COMPLETIONS, Donors
from nngp_tables.messages import amounts
from nngp_tables.reading import Form

LEVEL = 0.95
_BISECTIONS = 30
# Before any are seen, categories are taken to differ by half a row's sd. That counts as three.
_GUESS_WEIGHT, _GUESSED_SPREAD = 3.0, 0.5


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


def expectation(band: Iterable[float], form: Form) -> str:
    """Return a value and the two ends of its band, for a note."""
    values = list(band)
    texts = amounts(values) if form.kind == "number" else [written(v, form) for v in values]
    return "{} ({} to {})".format(*texts)


def answer(
    estimator: Any,
    donors: Donors,
    x: Array,
    level: float = LEVEL,
    actual: Array | None = None,
    unseen: Sequence[Unseen] = (),
) -> Array:
    """Return the answer for each row of `x`, in which a gap or an `unseen` category is NaN."""
    has_classes = hasattr(estimator, "classes_")

    def ask(completions: Array, rows: Any) -> Array:
        count, inputs = completions.shape[1], completions.reshape(-1, x.shape[1])
        if has_classes:
            stated = estimator.predict_proba(inputs)
            return np.asarray(stated.reshape(len(rows), count, -1).mean(axis=1))
        truth = None if actual is None else actual[rows]
        parts, beyond = estimator.predictive(inputs), np.zeros(len(rows))
        for category in unseen:
            if (new := category.rows[rows]).any():
                spread = _spread_of_new(estimator, completions[new, count // 2], category)
                beyond[new] = np.hypot(beyond[new], spread)
        if not beyond.any():
            return summarise(parts, level, truth, count)
        # Under a logarithm a wider band would raise the mean, though nothing new is known.
        wider = replace(parts, scale=np.hypot(parts.scale, beyond.repeat(count)))
        answers = summarise(wider, level, truth, count)
        answers[:, 0] = parts.mean.reshape(-1, count).mean(axis=1)
        return answers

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


@progress.aside
def _spread_of_new(estimator: Any, x: Array, category: Unseen) -> Array:
    """Return the sd by which a new category may differ from those that stand in for it.

    The K known categories, put in turn in each row, are a sample of the prior over categories. The
    next draw from it follows Student's t, whose 95% band a normal of this sd holds.
    """
    count = len(category.codes)
    inputs = x.repeat(count, axis=0)
    inputs[:, category.columns] = np.tile(category.codes, (len(x), 1))
    parts = estimator.predictive(inputs)
    known, own = parts.location.reshape(-1, count), parts.scale.reshape(-1, count).mean(axis=1)
    freedom = count - 1 + _GUESS_WEIGHT
    variance = (count * known.var(axis=1) + _GUESS_WEIGHT * (_GUESSED_SPREAD * own) ** 2) / freedom
    variance *= (1 + 1 / count) * (stats.t.ppf(0.975, freedom) / special.ndtri(0.975)) ** 2
    return np.asarray(np.sqrt(variance))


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
