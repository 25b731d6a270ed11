"""Derivatives of a function that offers none."""

import math
from collections.abc import Callable

import numpy as np

from nngp_core._runtime.compilation import compiled
from nngp_core.typing import Array

# The cube root of the precision balances rounding against curvature, and leaves ten digits.
_STEP = 2.0**-17
#: The step in a logarithm or an angle.
LOG_STEP = 2.0**-16
# Parallel inputs of different lengths are at an angle of rounding size, not of 0.
_PARALLEL = 1e-12


@compiled
def either_side_of_gap(gap: Array) -> tuple[Array, Array, Array]:
    """Return a wider gap, a narrower one, and their distance, which is ∞ at gaps of 0 and 2.

    The step is one in the angle t: at a kink a kernel goes like √gap, but is smooth in t. The gap
    is 2 sin²(t/2), and t/2 turns either way by the angle whose tangent is `turn`.
    """
    wide, narrow, width = np.empty_like(gap), np.empty_like(gap), np.empty_like(gap)
    for r in range(len(gap)):
        for j in range(gap.shape[1]):
            sine, cosine = math.sqrt(gap[r, j] / 2), math.sqrt(1 - gap[r, j] / 2)
            turn = min(sine, cosine, LOG_STEP) / 2
            scale = 2 / (1 + turn * turn)
            wide[r, j] = above = min(scale * (sine + turn * cosine) ** 2, 2.0)
            narrow[r, j] = below = scale * (sine - turn * cosine) ** 2
            width[r, j] = above - below if above > below and 2 * sine > _PARALLEL else np.inf
    return wide, narrow, width


def row_gradients(function: Callable[[Array], Array], x: Array, others: Array) -> Array:
    """Return ∂ function(x)[i] / ∂ x[i] by central differences, where row i depends on x[i] alone.

    The result has the axes of `x`, then any further ones of the function. The step in a feature
    is set by its range over `x` and `others`.
    """
    extent = np.ptp(np.concatenate([x, others]), axis=0)
    steps = _STEP * np.where(extent > 0, extent, np.maximum(np.abs(x[0]), 1.0))
    slopes = []
    for feature in np.ndindex(steps.shape):
        column, up, down = (slice(None), *feature), x.copy(), x.copy()
        step = np.maximum(steps[feature], np.spacing(np.abs(x[column])))
        up[column] += step
        down[column] -= step
        slopes.append(((function(up) - function(down)).T / (up[column] - down[column])).T)
    return np.stack(slopes, axis=1).reshape(*x.shape, *slopes[0].shape[1:])
