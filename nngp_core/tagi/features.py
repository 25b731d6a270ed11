"""Bring skewed and wild features to a shape in which a network can tell their values apart."""

import numpy as np

from nngp_core.estimators import tails, units
from nngp_core.estimators.tails import Compression
from nngp_core.estimators.warping import FeatureWarp
from nngp_core.typing import Array

# A heavy tail gets no logarithm if a linear fit then has at most this part of the squared error.
_CLEARLY_BETTER = 0.9
_MOST_ROWS = 5000


def tame(x: Array, y: Array) -> tuple[Compression, FeatureWarp]:
    """Return the compression of wild values, and the logarithms of heavy tails to take after it."""
    compression = Compression.of(x, y)
    x = compression(x)
    bends = np.array([tails.straightening_bend(column) for column in x.T])
    heavy = np.flatnonzero(bends).tolist()
    rows = slice(None, None, 1 + len(x) // _MOST_ROWS)
    warped = FeatureWarp.of(x, heavy, bends[heavy])(x[rows])
    for column in heavy.copy():
        other = np.where(np.arange(x.shape[1]) == column, x[rows], warped)
        if _misfit(other, y[rows]) < _CLEARLY_BETTER * _misfit(warped, y[rows]):
            warped = other
            heavy.remove(column)
    return compression, FeatureWarp.of(x, heavy, bends[heavy])


def _misfit(x: Array, y: Array) -> float:
    x = units.measure(x).standardise(x)
    return float(np.mean((y - x @ np.linalg.lstsq(x.T @ x, x.T @ y)[0]) ** 2))
