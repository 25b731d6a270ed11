"""On the circle a network's kernel depends on the angle alone, so waves are its eigenfunctions."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from nngp_core import _checks, progress
from nngp_core._errors import Refusal
from nngp_core._runtime import memory
from nngp_core.kernels.base import Kernel
from nngp_core.typing import Array

# Relative to k(x, x): an eigenvalue below the first is rounding, and a change above the second
# when the circle is turned is not.
_ROUNDING, _ASYMMETRY = 1e-15, 1e-6


def circle(angles: ArrayLike) -> Array:
    """Return the inputs √2 (cos θ, sin θ), of shape (n, 2). Each feature has mean square 1."""
    theta = _checks.finite_array("angles", angles)
    if theta.ndim != 1:
        raise Refusal(f"angles must have shape (n,), not {theta.shape}")
    return np.column_stack([math.sqrt(2) * np.cos(theta), math.sqrt(2) * np.sin(theta)])


def circle_spectrum(kernel: Kernel, frequencies: int = 2048) -> Array:
    """Return λ₀, λ₁, … up to the given frequency, such that k(θ) = λ₀ + 2 Σ λₖ cos kθ on `circle`.

    cos kθ and sin kθ share the eigenvalue λₖ. The values are exactly those of K / N for the kernel
    matrix K of N = 2 × `frequencies` evenly spaced inputs, so higher frequencies fold onto the last
    ones: ask for several times as many as you need. A value that is lost in rounding is 0.

    >>> from nngp_core import Network
    >>> circle_spectrum(Network(sigma_b=0.0).kernel)[:5].round(5)
    array([0.20264, 0.125  , 0.02252, 0.     , 0.0009 ])
    """
    count = _checks.count("frequencies", frequencies)
    memory.require(256 * count, f"a spectrum of {count:,} frequencies", "ask for fewer")
    values = profile(kernel, count)
    eigenvalues: Array = fft.dct(values / (2 * count), type=1)
    return np.where(eigenvalues > _ROUNDING * values[0], eigenvalues, 0.0)


def profile(kernel: Kernel, steps: int) -> Array:
    """Return k(θ) at the angles from 0 to π in so many steps, if k depends on θ alone."""
    if not callable(kernel):
        raise TypeError(f"kernel must be a kernel, such as network.kernel, not {kernel!r}")
    angles = np.linspace(0, math.pi, steps + 1)
    points = circle(angles)
    points[-1] = -points[0]  # sin π is not quite 0, and a chaotic network would tell.
    values: Array = kernel(points[:1], points)[0]
    some = slice(None, -1, 1 + steps // 8)
    turned = progress.aside(kernel)(circle([1.0]), circle(1.0 - angles[some]))[0]
    if np.abs(turned - values[some]).max() > _ASYMMETRY * values[0]:
        raise Refusal(
            "this kernel changes when the circle is turned, so waves are not its eigenfunctions"
        )
    return values
