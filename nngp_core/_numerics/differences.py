"""Derivatives of a function that offers none."""

from collections.abc import Callable

import numpy as np

from nngp_core.typing import Array

# The cube root of the precision balances rounding against curvature, and leaves ten digits.
_STEP = 2.0**-17
#: The step in a logarithm or an angle.
LOG_STEP = 2.0**-16
# Parallel inputs of different lengths are at an angle of rounding size, not of 0.
_PARALLEL = 1e-12


def either_side_of_gap(gap: Array) -> tuple[Array, Array, Array]:
    """Return a wider gap, a narrower one, and their distance, which is ∞ at gaps of 0 and 2.

    The step is one in the angle: at a kink a kernel goes like √gap, but is smooth in the angle.
    """
    angle = 2 * np.arcsin(np.sqrt(gap / 2))
    step = np.minimum(np.minimum(angle, np.pi - angle) / 2, LOG_STEP)
    wide, narrow = (2 * np.sin((angle + turn) / 2) ** 2 for turn in (step, -step))
    return wide, narrow, np.where((wide > narrow) & (angle > _PARALLEL), wide - narrow, np.inf)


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
