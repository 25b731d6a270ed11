"""A column's tails: which values are wild, and which are only the end of a long tail.

The *bulk* of a column runs from its 5th to its 95th percentile. The shifted log-normal through
these two and the median says how far the tail may be expected to reach. So prices over four powers
of ten have no wild value, while 273 among numbers near 3 is one.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from nngp_core.typing import Array

FEWEST_VALUES = 10
#: The normal score beyond which a value may be wild.
WILD_SCORE = 5.0
# It must also be so many times as far from the median as the last value that is not.
_JUMP = 2.0
# From this σ on, the lower half of a log-normal is a speck on a linear scale.
_HEAVY_SIGMA = 1.5


class Bulk(NamedTuple):
    """Three quantiles of a column. `score` is the normal score of the outer two."""

    low: float
    median: float
    high: float
    score: float

    @classmethod
    def of(cls, column: Array) -> "Bulk | None":
        """Return the bulk, or None if there are too few values, or too few that differ."""
        values = np.sort(column)
        if len(np.unique(values)) > FEWEST_VALUES:
            # An end that many rows share is a floor, or a code for "missing", and counts once.
            values = values[np.sum(values == values[0]) - 1 : np.argmax(values) + 1]
        while (count := len(values)) >= FEWEST_VALUES:
            outside = max(count // 20, min(count // 10, 4))
            low, median, high = values[[outside, count // 2, -1 - outside]].tolist()
            if low < high:
                return cls(low, median, high, -float(ndtri((outside + 0.5) / count)))
            values = np.sort(np.append(values[values != median], median))
        return None

    @property
    def width(self) -> float:
        """From `low` to `high`."""
        return self.high - self.low

    @property
    def sigma(self) -> float:
        """The log-normal's σ, which is negative if the long tail is to the left."""
        above, below = self.high - self.median, self.median - self.low
        return math.log(above / below) / self.score if above and below else 0.0

    def beyond(self, values: Array) -> Array:
        """Return how many widths outside the bulk each value lies."""
        return np.abs(values - np.clip(values, self.low, self.high)) / self.width

    def scores(self, values: Array) -> Array:
        """Return the size of each value's normal score. The shorter tail is taken to be normal."""
        half = np.where(values > self.median, self.high - self.median, self.median - self.low)
        distance = np.abs(values - self.median) / (half if self.sigma else self.width / 2)
        sigma = np.maximum(np.sign(values - self.median) * self.sigma, 1e-100)
        return np.asarray(np.log1p(distance * np.expm1(sigma * self.score)) / sigma)

    def wild(self, column: Array) -> NDArray[np.bool_]:
        """Return which values lie too far out for the tail, and well apart from it."""
        wild = np.zeros(len(column), bool)
        for side in (1, -1):
            distance = side * (column - self.median)
            steps = np.unique(distance[distance >= 0])
            values = self.median + side * steps[1:]
            apart = (steps[1:] / _JUMP > steps[:-1]) & (self.beyond(values) > 1)
            apart &= self.scores(values) > WILD_SCORE
            wild |= distance >= np.min(steps[1:][apart], initial=np.inf)
        return wild


def straightening_bend(column: Array) -> float:
    """Return the bend of the warp that makes a heavy-tailed column normal; for any other, 0."""
    bulk = Bulk.of(column)
    if bulk is None or abs(bulk.sigma) < _HEAVY_SIGMA:
        return 0.0
    # The log-normal's pole is this far outside the bulk. The warp's is a tenth of that outside all.
    reach = bulk.width / math.expm1(2 * abs(bulk.sigma) * bulk.score)
    return math.copysign(math.log1p(10 * np.ptp(column) / reach), bulk.sigma)


class Compression(NamedTuple):
    """In some `columns`, d widths beyond `low` or `high` become log(1 + log(1 + d)) widths.

    One logarithm would still leave 99999999 so far out that it set the column's scale.
    """

    columns: list[int]
    low: Array
    high: Array
    width: Array

    @classmethod
    def of(cls, x: Array, y: Array) -> "Compression":
        """Return the compression of the columns with wild values that no target in `y` follows."""
        followed = np.zeros(len(x), bool)
        for target in y.T:
            if bulk := Bulk.of(target):
                followed |= bulk.beyond(target) > 0.5
        edges = {}
        for index, column in enumerate(x.T):
            if (bulk := Bulk.of(column)) and (wild := bulk.wild(column)).any():
                farthest = np.abs(column - bulk.median).argmax()
                if not followed[farthest] or followed[wild].mean() < 0.5:
                    edges[index] = column[~wild].min(), column[~wild].max(), bulk.width
        return cls(list(edges), *np.reshape(list(edges.values()), (-1, 3)).T)

    def __call__(self, x: Array) -> Array:
        """Return `x` compressed."""
        return self._beyond_the_edges(np.log1p, x)

    def inverse(self, compressed: Array) -> Array:
        """Return the rows that were compressed to these."""
        return self._beyond_the_edges(np.expm1, compressed)

    def _beyond_the_edges(self, function: np.ufunc, x: Array) -> Array:
        if not self.columns:
            return x
        inside, changed = np.clip(x[:, self.columns], self.low, self.high), x.copy()
        beyond = x[:, self.columns] - inside
        changed[:, self.columns] = inside + np.copysign(
            self.width * function(function(np.abs(beyond) / self.width)), beyond
        )
        return changed


NO_COMPRESSION = Compression([], *np.zeros((3, 0)))
