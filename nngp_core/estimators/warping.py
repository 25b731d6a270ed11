"""Logarithms for skewed features and targets (the warped process of Snelson et al. 2004).

With u running from 0 to 1 over a column's training values, its warp is

    w(u) = log(1 + (e^κ − 1) u) / κ

a shifted logarithm whose slope falls by the factor e^κ across the range. The *bend* κ is 0 for a
straight line, log(max / min) for the plain logarithm, and negative for a long tail to the left.
Unlike a power, it does not depend on where the column's zero is.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nngp_core.typing import Array

_LARGEST_BEND = 28.0


def warp(u: Array, bend: Array | float) -> Array:
    """Return w(u), for u between 0 and 1."""
    bend = np.where(bend == 0, 1e-100, bend)
    return np.asarray(np.log1p(np.expm1(bend) * u) / bend)


def warp_slope(u: Array | float, bend: Array | float) -> Array:
    """Return w′(u)."""
    bend = np.where(bend == 0, 1e-100, bend)
    return np.asarray(np.expm1(bend) / bend / (1 + np.expm1(bend) * u))


def bend_range(u: Array) -> tuple[float, float]:
    """Return the least and the greatest bend for a column.

    The density of a value grows without bound as the logarithm's pole nears it. So the pole stays
    as far from the k rows at either end as the k-th row inside is, or the quartile of those inside
    if that is nearer: a count gets log(y + 1) at most.
    """
    limits = []
    for distance in (np.sort(1 - u), np.sort(u)):
        tied = int(np.sum(distance == 0))
        inside = distance[tied + min(tied - 1, (len(u) - tied) // 4)]
        limits.append(min(np.log1p(1 / inside), _LARGEST_BEND))
    return -limits[0], limits[1]


class FeatureWarp(NamedTuple):
    """The warp of some standardised `columns`, which leaves them standardised."""

    columns: list[int]
    low: Array
    span: Array
    bend: Array
    mean: Array
    sd: Array

    @classmethod
    def of(cls, x: Array, columns: list[int], bend: Array) -> "FeatureWarp":
        """Return the warp with these bends over the range of `x`."""
        if not columns:
            return NO_WARP
        low, span = x[:, columns].min(axis=0), np.ptp(x[:, columns], axis=0)
        warped = warp((x[:, columns] - low) / span, bend)
        return cls(columns, low, span, bend, warped.mean(axis=0), warped.std(axis=0))

    def __call__(self, x: Array) -> Array:
        """Warp `x`. Beyond the range the warp runs straight on, never steeper than on average."""
        if not self.columns:
            return x
        u = (x[:, self.columns] - self.low) / self.span
        inside = np.clip(u, 0.0, 1.0)
        beyond = (u - inside) * np.minimum(warp_slope(inside, self.bend), 1.0)
        warped = x.copy()
        warped[:, self.columns] = (warp(inside, self.bend) + beyond - self.mean) / self.sd
        return warped

    def inverse(self, warped: Array) -> Array:
        """Return the rows, within the range, that were warped to these."""
        if not self.columns:
            return warped
        bend = np.where(self.bend == 0, 1e-100, self.bend)
        u = np.expm1(bend * (warped[:, self.columns] * self.sd + self.mean)) / np.expm1(bend)
        x = warped.copy()
        x[:, self.columns] = self.low + self.span * u
        return x


NO_WARP = FeatureWarp([], *np.zeros((5, 0)))


@dataclass(frozen=True)
class TargetTransform:
    """t = log(y − pole), or −log(pole − y) if the pole is above the data. `str` spells it out.

    Outside the training range, `low` to `high`, it runs straight on, so that a prediction far from
    the data does not explode. A target that was never negative never becomes so.
    """

    pole: float
    low: float
    high: float

    @classmethod
    def of(cls, y: Array, bend: float) -> "TargetTransform":
        """Return the transform that equals the warp with this bend, but for its units."""
        low, high = float(y.min()), float(y.max())
        return cls(low - (high - low) / float(np.expm1(bend)), low, high)

    def __str__(self) -> str:
        if self.pole > self.high:
            return f"−log({'−' * (self.pole < 0)}{abs(self.pole):.4g} − y)"
        return f"log(y {'−' if self.pole > 0 else '+'} {abs(self.pole):.4g})"

    def __call__(self, y: ArrayLike) -> Array:
        """Return t for each y."""
        y = np.asarray(y, dtype=np.float64)
        inside = np.clip(y, self.low, self.high)
        beyond = y - inside
        if self.low > 0:
            with np.errstate(divide="ignore"):
                towards_zero = self.low * np.log(np.clip(y / self.low, 0.0, 1.0))
            beyond = np.where(y < self.low, towards_zero, beyond)
        elif self.low == 0:
            beyond = np.where(y < 0, -np.inf, beyond)
        distance = np.abs(inside - self.pole)
        return np.asarray(self._sign * np.log(distance) + beyond / distance)

    def inverse(self, t: ArrayLike) -> Array:
        """Return y for each t."""
        t = np.asarray(t, dtype=np.float64)
        inside = np.clip(t, self(self.low), self(self.high))
        distance = np.exp(self._sign * inside)
        beyond = (t - inside) * distance
        y = self.pole + self._sign * distance + beyond
        if self.low > 0:
            y = np.where(beyond < 0, self.low * np.exp(np.minimum(beyond, 0) / self.low), y)
        return np.asarray(np.maximum(y, 0.0) if self.low == 0 else y)

    def log_slope(self, y: ArrayLike) -> Array:
        """Return log dt/dy."""
        y = np.asarray(y, dtype=np.float64)
        log_slope = -np.log(np.abs(np.clip(y, self.low, self.high) - self.pole))
        if self.low > 0:
            log_slope -= np.log(np.clip(y / self.low, np.finfo(float).tiny, 1.0))
        return np.asarray(log_slope)

    @property
    def _sign(self) -> float:
        return 1.0 if self.pole < self.low else -1.0
