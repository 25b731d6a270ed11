"""Where the map q ↦ σ_β² + σ_ω² E[φ(√q z)²] takes a variance, after infinitely many layers.

Iterating would take for ever near a critical point, and a root finder alone may land on a fixed
point that the layers never reach. So the search walks along a grid of variances, the way the map
moves, to the first point where the map turns back. It asks φ only about the decades that it visits.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.optimize.elementwise import find_root

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core.activations import quadrature
from nngp_core.activations.base import Activation
from nngp_core.activations.custom import SmoothActivation
from nngp_core.activations.pairs import Tile
from nngp_core.typing import Array

#: Variances beyond 10 to the ± this power stand for infinity and zero.
DECADES = 40
SMALLEST, LARGEST = 10.0**-DECADES, 10.0**DECADES
#: A relative change per layer that is no more than rounding, as with σ_ω = √2 for ReLU.
ROUNDING = 1e-12
# When to stop refining a root in log q.
_TOLERANCES = {"xatol": 1e-13, "fatol": 1e-15}

_POINTS_PER_DECADE = 48
_STEP = 1e-4


def scales(name: str, value: ArrayLike) -> Array:
    """Return standard deviations whose squares lie well within the grid's reach."""
    sigma = _checks.finite_array(name, value)
    if not sigma.size:
        raise Refusal(f"{name} is empty")
    if (outside := sigma[(sigma < 0) | (sigma > 1e10)]).size:
        raise Refusal(f"{name} must lie between 0 and 1e10, not {outside[0]}")
    return sigma


def power(phi: Activation, variance: Array) -> Array:
    """Return E[φ(u)²] for u ~ N(0, variance)."""
    moments = phi.moments(0.0, np.sqrt(variance))
    return moments.mean**2 + moments.variance


def slope_power(phi: Activation, variance: Array) -> Array:
    """Return E[φ′(u)²] for u ~ N(0, variance), for a one-dimensional array."""
    if not phi._has_ntk:
        return np.full_like(variance, np.inf)
    if isinstance(phi, SmoothActivation):  # Its pair expectations cannot reach large variances.
        centre, sd = np.zeros_like(variance), np.sqrt(variance)
        return quadrature.moments(phi._value, lambda z: phi._slope(z) ** 2, centre, sd, 8)[2]
    everyone = np.arange(len(variance))
    gap, slope = np.zeros((2, len(variance), 1))
    phi._pairs(np.log(variance) / 2).carry(Tile(everyone, everyone), gap, slope)
    return np.maximum(slope[:, 0], 0.0)


def power_slope(phi: Activation, variance: float) -> float:
    """Return the derivative of `power` with respect to the variance."""
    low, high = power(phi, variance * np.array([1 - _STEP, 1 + _STEP]))
    return float(high - low) / (2 * _STEP * variance)


@lru_cache(maxsize=32 * DECADES)
def grid(phi: Activation, decade: int) -> tuple[Array, Array]:
    """Return the variances from 10^decade to ten times that, both included, and `power` on them."""
    variances = np.logspace(decade, decade + 1, _POINTS_PER_DECADE + 1)
    return variances, power(phi, variances)


def limit(phi: Activation, weight: Array, bias: Array, start: Array) -> Array:
    """Return where each variance in `start` ends, 0 and inf included, for these σ_ω² and σ_β²."""

    def growth(log_variance: Array, weight: Array, bias: Array) -> Array:
        variance = np.exp(log_variance)
        return (bias + weight * power(phi, variance)) / variance - 1

    here = _after_overshoots(phi, weight, bias, np.clip(start, SMALLEST, LARGEST))
    first = growth(np.log(here), weight, bias)
    result = np.where(first > ROUNDING, np.inf, np.where(first < -ROUNDING, 0.0, here))
    for direction in (1, -1):
        (moving,) = np.nonzero(direction * first > ROUNDING)
        behind, ahead = _bracket(phi, weight[moving], bias[moving], here[moving], direction)
        if (found := ahead > 0).any():
            ends, chosen = np.log(np.sort([behind[found], ahead[found]], axis=0)), moving[found]
            result[chosen] = np.exp(_roots(growth, ends, weight[chosen], bias[chosen]))
    # No signal at all stays none, even where the faintest would grow.
    return np.where((start == 0) & (weight * phi(0.0) == 0), 0.0, result)


def chi(phi: Activation, weight: Array, variance: Array) -> Array:
    """Return χ₁ = σ_ω² E[φ′²] at these variances, or its limit where they are 0 or inf."""
    distinct, index = np.unique(np.clip(variance, SMALLEST, LARGEST), return_inverse=True)
    slopes = slope_power(phi, distinct)
    if distinct[-1] == LARGEST and slopes[-1] > 2 * slope_power(phi, distinct[-1:] / 1e8)[0]:
        slopes[-1] = np.inf  # φ grows faster than any straight line.
    return weight * np.where(weight > 0, slopes[index], 0.0)


def _roots(function: Callable[..., Array], ends: Array, *arguments: Array) -> Array:
    """Return the root of `function` between the two `ends` of each column."""
    if ends.shape[1] == 1:  # For one root, SciPy's vectorised search takes five times as long.
        root = brentq(lambda x: function(x, *arguments).item(), *ends[:, 0], xtol=1e-14)
        return np.array([root])
    return np.asarray(find_root(function, tuple(ends), args=arguments, tolerances=_TOLERANCES).x)


def _after_overshoots(phi: Activation, weight: Array, bias: Array, variance: Array) -> Array:
    """Take real steps for as long as they jump over a fixed point, which a falling map can do."""
    # In logarithms the map's slope is never below −½, so each overshoot is at most half the last.
    before = variance
    after = np.clip(bias + weight * power(phi, before), SMALLEST, LARGEST)
    for _ in range(8):
        following = np.clip(bias + weight * power(phi, after), SMALLEST, LARGEST)
        if not ((following - after) * (after - before) < -ROUNDING * after**2).any():
            break
        before, after = after, following
    return after


def _bracket(
    phi: Activation, weight: Array, bias: Array, start: Array, direction: int
) -> tuple[Array, Array]:
    """Return the last point that the map moves on from, and the first it moves back from (or 0)."""
    behind, ahead = start.copy(), np.zeros_like(start)
    if not start.size:
        return behind, ahead
    nearest = math.floor(math.log10(start.min() if direction > 0 else start.max()))
    for decade in range(nearest, DECADES if direction > 0 else -DECADES - 1, direction):
        if not (searching := np.flatnonzero(ahead == 0)).size:
            break
        points, powers = (values[::direction] for values in grid(phi, decade))
        drift = direction * (
            (bias[searching, None] + weight[searching, None] * powers) / points - 1
        )
        drift[direction * (points - start[searching, None]) <= 0] = 0.0
        turned = np.logical_or.accumulate(drift < -ROUNDING, axis=1)
        onward = (drift > ROUNDING) & ~turned
        last = points[-1 - onward[:, ::-1].argmax(axis=1)]
        behind[searching] = np.where(onward.any(axis=1), last, behind[searching])
        ahead[searching] = np.where(turned[:, -1], points[turned.argmax(axis=1)], 0.0)
    return behind, ahead
