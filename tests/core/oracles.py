"""Slow, plain routes to the right answers. They use an activation's value and slope, no more."""

from functools import cache

import numpy as np

from nngp_core import ACTIVATIONS, PiecewiseLinear, SmoothActivation, activation


def own(z):
    return np.logaddexp(0, z)


EVERY_ACTIVATION = [
    *map(activation, ACTIVATIONS),
    PiecewiseLinear([-1.5, -0.2, 0.4, 2], [0.3, -0.6, 0.9, 0.5], 0.25, -0.4, name="zigzag"),
    SmoothActivation(own),
]
WITH_NTK = [phi for phi in EVERY_ACTIVATION if phi._has_ntk]
NAMES_WITH_NTK = [phi.name for phi in WITH_NTK if phi.name in ACTIVATIONS]

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_GRID = np.linspace(-12, 12, 13)


def _landmarks(phi):
    return np.array(getattr(phi, "knots", [-20, -9, -4, -1.5, 0, 1.5, 4, 9, 20]), dtype=float)


def _normal_rule(breaks, grid=_GRID):
    """Nodes and weights for N(0, 1), with panels that end at `breaks` (one set a row)."""
    breaks = np.clip(breaks, grid[0], grid[-1])
    ends = np.sort(np.concatenate([np.tile(grid, (*breaks.shape[:-1], 1)), breaks], axis=-1))
    half = np.diff(ends)[..., None] / 2
    x = (ends[..., :-1, None] + half * (1 + _NODES)).reshape(*ends.shape[:-1], -1)
    return x, (half * _WEIGHTS).reshape(x.shape) * np.exp(-x * x / 2) / np.sqrt(2 * np.pi)


def moments(phi, mu, sigma):
    """Mean, variance, and covariance with the input."""
    x, w = _normal_rule((_landmarks(phi) - mu) / sigma, np.linspace(-12, 12, 97))
    a = phi(mu + sigma * x)
    mean = w @ a
    return mean, w @ (a - mean) ** 2, w @ ((a - mean) * sigma * x)


@cache
def pair(phi, sd, sd2, c):
    """E[φ(u)φ(v)] and E[φ′(u)φ′(v)] by quadrature in two dimensions."""
    sd, sd2 = max(sd, sd2), min(sd, sd2)  # The outer rule resolves the sharper factor.
    marks, spread = _landmarks(phi), np.sqrt(max((1 - c) * (1 + c), 1e-40))
    kinks = np.array(getattr(phi, "knots", [0.0]))[:, None]
    blurred = np.append(kinks / sd2 + spread * np.linspace(-8, 8, 7), marks / sd2) / (c or 1)
    x, w = _normal_rule(np.concatenate([marks / sd, blurred]))
    y, w2 = _normal_rule((marks / sd2 - c * x[:, None]) / spread)
    v = sd2 * (c * x[:, None] + spread * y)
    return tuple(w @ (f(sd * x) * np.sum(w2 * f(v), axis=1)) for f in (phi, phi.slope))


def textbook(net, x):
    """The kernel and the neural tangent kernel of an (n, d) array."""
    kernel = net.sigma_b**2 + net.sigma_w**2 * x @ x.T / x.shape[1]
    ntk = kernel.copy()
    for _ in range(net.depth):
        sd = np.maximum(np.sqrt(np.diag(kernel)), 1e-100)
        value, slope = np.empty((2, *kernel.shape))
        for i, j in zip(*np.triu_indices(len(x)), strict=True):
            c = 1.0 if i == j else np.clip(kernel[i, j] / sd[i] / sd[j], -1, 1)
            value[i, j], slope[i, j] = value[j, i], slope[j, i] = pair(
                net.activation, sd[i], sd[j], c
            )
        kernel = net.sigma_b**2 + net.sigma_w**2 * value
        ntk = kernel + net.sigma_w**2 * slope * ntk
    return kernel, ntk


def scaled_error(found, expected):
    """The largest error, in units of √(k(x, x) k(x′, x′))."""
    sd = np.sqrt(np.diag(expected))
    return np.max(np.abs(found - expected) / sd / sd[:, None])
