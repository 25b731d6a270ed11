"""On a sphere a dense network's kernel depends on the angle alone, so its eigenfunctions are the
spherical harmonics, and all those of one degree share an eigenvalue.
"""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from nngp_core.kernels.base import Kernel
from nngp_core.spectrum.eigenvalues import circle
from nngp_core.typing import Array

_NODES = 320
#: The highest degree that is told from the rest.
MOST_DEGREES = 100
# So many harmonics of one degree have eigenvalues too small to be learnt from any real data set.
_COUNTLESS = 1e9


class Harmonics(NamedTuple):
    """A kernel's eigenvalues by degree. The last entry stands for all the higher degrees."""

    eigenvalues: Array
    #: How many harmonics share each.
    counts: Array


def on_sphere(n: int, dimensions: int, generator: np.random.Generator) -> Array:
    """Return n random inputs of length √dimensions, so that each feature has mean square 1."""
    x = generator.standard_normal((n, dimensions))
    result: Array = x / np.sqrt(np.mean(x**2, axis=1, keepdims=True))
    return result


def zonal(degrees: int, dimensions: int, cosines: Array) -> Array:
    """Return the harmonics that depend only on the cosine with one axis: (degrees, cosines).

    They are Gegenbauer's polynomials, each with mean square 1. In many dimensions they approach
    Hermite's, of √dimensions × cosine.
    """
    degree, order = np.arange(degrees)[:, None], dimensions / 2 - 1
    values = special.eval_gegenbauer(degree, order, np.append(cosines, 1.0))
    result: Array = values[:, :-1] / values[:, -1:] * np.sqrt(_counts(degree, dimensions))
    return result


def harmonics(kernel: Kernel, dimensions: int) -> Harmonics:
    """Return the spectrum on the sphere of a kernel that is a function of x·x′ / dimensions."""
    counts = _counts(np.arange(MOST_DEGREES + 1), dimensions)
    counts = counts[counts < _COUNTLESS]
    # A kink in the activation leaves the kernel smooth in the angle, though not in its cosine.
    nodes, weights = _legendre()
    angles = math.pi / 2 + nodes * min(math.pi / 2, 16 / math.sqrt(dimensions))
    weights = weights * np.sin(angles) ** (dimensions - 2)
    values = kernel(circle([0.0]), circle(np.append(angles, 0.0)))[0]
    projections = zonal(len(counts), dimensions, np.cos(angles)) @ (weights * values[:-1])
    eigenvalues = projections / weights.sum() / np.sqrt(counts)
    eigenvalues[eigenvalues * np.sqrt(counts) < 1e-13 * values[-1]] = 0.0
    rest = values[-1] - counts @ eigenvalues
    rest = rest if rest > 1e-11 * values[-1] else 0.0
    return Harmonics(np.append(eigenvalues, rest / _COUNTLESS**2), np.append(counts, _COUNTLESS**2))


def _counts(degree: np.typing.NDArray[np.int_], dimensions: int) -> Array:
    ways = special.binom(degree + dimensions - 3, degree)
    result: Array = (2 * degree + dimensions - 2) / (dimensions - 2) * ways
    return result


@cache
def _legendre() -> tuple[Array, Array]:
    nodes, weights = special.roots_legendre(_NODES)
    return nodes, weights
