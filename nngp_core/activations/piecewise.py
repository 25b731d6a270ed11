"""Piecewise-linear activations. One routine gives the exact moments of them all."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core._runtime.compilation import compiled
from nngp_core.activations import truncated
from nngp_core.activations.arccos import ArcCosine
from nngp_core.activations.base import Activation, parity
from nngp_core.activations.hinges import Hinges
from nngp_core.activations.moments import Mixture, gaussians
from nngp_core.activations.normalised import Normalised
from nngp_core.activations.pairs import Pairs
from nngp_core.typing import Array

# Squares of values and slopes up to this size, times any variance in use, stay within float64.
_LARGEST = 1e50


@dataclass(frozen=True, init=False)
class PiecewiseLinear(Activation):
    """The continuous function through the points (knots, values), with the given outer slopes.

    >>> hard_tanh = PiecewiseLinear(knots=[-1, 1], values=[-1, 1])
    >>> hard_tanh([-3.0, 0.5]).tolist()
    [-1.0, 0.5]
    """

    knots: tuple[float, ...]
    values: tuple[float, ...]
    left_slope: float
    right_slope: float
    name: str = field(compare=False, repr=False)

    def __init__(
        self,
        knots: ArrayLike,
        values: ArrayLike,
        left_slope: float = 0.0,
        right_slope: float = 0.0,
        *,
        name: str = "piecewise linear",
    ) -> None:
        xs, ys = _checks.finite_array("knots", knots), _checks.finite_array("values", values)
        if xs.ndim != 1 or len(xs) == 0:
            raise Refusal(f"knots must be a list of at least one number, not shape {xs.shape}")
        if ys.shape != xs.shape:
            raise Refusal(f"values has shape {ys.shape} but there are {len(xs)} knots")
        if np.any(xs[1:] <= xs[:-1]):
            raise Refusal(f"knots must be strictly increasing, not {xs.tolist()}")
        vars(self).update(
            knots=tuple(xs.tolist()),
            values=tuple(ys.tolist()),
            left_slope=_checks.number("left_slope", left_slope),
            right_slope=_checks.number("right_slope", right_slope),
            name=name,
        )
        with np.errstate(over="ignore", invalid="ignore"):
            if not np.abs([*xs, *ys, *self._slopes]).max() <= _LARGEST:
                raise Refusal(f"knots, values and slopes must lie within ±{_LARGEST:g}")

    def __getstate__(self) -> dict[str, object]:
        # Without the cached tables, whose layout a later version may change.
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def mixture(self, mu: ArrayLike, sigma: ArrayLike) -> Mixture:
        """Return the distribution of φ(Z) for Z ~ N(mu, sigma²), one component for each piece."""
        mu, sigma = gaussians(mu, sigma)
        weight, rise, variance = self._pieces(mu.flatten(), sigma.flatten())
        mean = self._value(mu).reshape(-1, 1) + rise
        shape = (*mu.shape, len(self._slopes))
        return Mixture(weight.reshape(shape), mean.reshape(shape), variance.reshape(shape))

    @cached_property
    def _slopes(self) -> Array:
        """The slope of each piece, from left to right."""
        inner = np.diff(self.values) / np.diff(self.knots)
        return np.array([self.left_slope, *inner, self.right_slope])

    @cached_property
    def _lines(self) -> Array:
        """For each piece: where it begins, its point nearest 0, φ there, and its slope."""
        begins, ends = np.array([-np.inf, *self.knots]), np.array([*self.knots, np.inf])
        # Measuring from the point nearest 0 keeps the digits of φ(z) for tiny z.
        anchors = np.clip(0.0, begins, ends)
        knots, values = (np.array([row[0], *row]) for row in (self.knots, self.values))
        through = values + self._slopes * (anchors - knots)
        heights = np.where(anchors == 0, through, np.interp(anchors, self.knots, self.values))
        return np.column_stack([begins, anchors, heights, self._slopes])

    def _value(self, z: Array) -> Array:
        return _evaluate(self._lines, _flat(z)).reshape(z.shape)[()]

    def _slope(self, z: Array) -> Array:
        return _differentiate(self._lines, _flat(z)).reshape(z.shape)[()]

    def _pieces(self, mu: Array, sigma: Array) -> tuple[Array, Array, Array]:
        """Return each piece's probability, and the mean and variance of φ(Z) − φ(mu) on it."""
        edges = np.array([-np.inf, *self.knots, np.inf])
        weight, offset, variance = truncated.cut(edges, mu, sigma)
        nearest = np.clip(mu[:, None], edges[:-1], edges[1:])
        # φ(nearest) − φ(mu), summed piece by piece: subtracting the two would lose a small sigma.
        rise = self._slopes * offset
        for k in np.flatnonzero(self._slopes):
            rise += self._slopes[k] * (np.clip(nearest, edges[k], edges[k + 1]) - nearest[:, [k]])
        return weight, rise, self._slopes**2 * np.where(self._slopes == 0, 0.0, variance)

    def _moments(self, mu: Array, sigma: Array) -> tuple[Array, Array, Array]:
        # The law of total variance adds only positive terms, where E[A²] − E[A]² would cancel.
        weight, rise, variance = self._pieces(mu, sigma)
        shift = np.vecdot(weight, rise)
        between = rise - shift[:, None]
        total = np.vecdot(weight, variance) + np.vecdot(weight * between, between)
        return self._value(mu) + shift, total, weight @ self._slopes

    @cached_property
    def _scale_free(self) -> bool:
        return self.knots == self.values == (0,) and bool(max(abs(self._slopes)) > 1 / _LARGEST)

    @cached_property
    def _parity(self) -> int:
        # Both φ(z) and φ(−z) are straight between these points, and beyond them.
        corners = np.abs([0.0, *self.knots])
        z = np.append(corners, 2 * corners.max() + 1)
        return parity(self._value(z), self._value(-z))

    def _pairs(self, log_sd: Array) -> Pairs:
        if self._scale_free:
            return ArcCosine(self.left_slope, self.right_slope, log_sd)
        return Normalised(partial(Hinges, self, np.array(self.knots), self._slopes), log_sd)


def _flat(z: Array) -> Array:
    """Return the one kind of array that the loops are compiled for."""
    return z.ravel() if z.flags.c_contiguous and z.flags.writeable else z.flatten()


@compiled
def _evaluate(lines: Array, z: Array) -> Array:
    result = np.full(len(z), np.nan)
    for k in range(len(lines)):
        begin, anchor, height, slope = lines[k, 0], lines[k, 1], lines[k, 2], lines[k, 3]
        for j in range(len(z)):
            result[j] = height + slope * (z[j] - anchor) if z[j] >= begin else result[j]
    return result


@compiled
def _differentiate(lines: Array, z: Array) -> Array:
    result = np.full(len(z), lines[0, 3])
    for k in range(1, len(lines)):
        begin, slope, between = lines[k, 0], lines[k, 3], (lines[k - 1, 3] + lines[k, 3]) / 2
        for j in range(len(z)):
            result[j] = slope if z[j] > begin else between if z[j] == begin else result[j]
    return result
