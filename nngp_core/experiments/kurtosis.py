"""How far from Gaussian the output of a finite network is.

Given the last hidden layer h, the output is exactly N(0, Q) with Q = σ_β² + σ_ω² mean(h²). A
mixture of such Gaussians has excess kurtosis 3 var(Q) / E[Q]².
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core._numerics import legendre
from nngp_core.activations.base import Activation
from nngp_core.activations.piecewise import PiecewiseLinear
from nngp_core.experiments.statistics import Estimate, sample_mean
from nngp_core.layers.base_network import BaseNetwork
from nngp_core.layers.finite import sampling
from nngp_core.layers.infinite.inputs import Inputs
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.network import Network, require_fully_connected
from nngp_core.typing import Array, Seed

_REACH = 12.0
_BENDS = np.outer([-1, 1], 2.0 ** np.arange(-1, 6)).ravel()
_MOST_PANELS = 2048


def predicted_kurtosis(network: BaseNetwork, x: ArrayLike, width: int) -> Array:
    """Return the excess kurtosis of the output at each input, to leading order in 1/width.

    At depth 1 it is exact at every width. Deeper, it holds once it is well below 1. With q = E[Q]
    and z ~ N(0, q), each layer adds a spread of its own and passes on what it was given:

        var(Q′) = σ_ω⁴ var(φ(z)²) / width + (dq′/dq)² var(Q)

    >>> predicted_kurtosis(Network(sigma_b=0.0), [1.0], width=100).round(6)
    array([0.15])
    """
    network = require_fully_connected(network)
    x, width = _checks.points("x", x), _checks.count("width", width)
    _require_variance(network, x)
    recursion, spread = Recursion(Inputs(x, None, crossed=False)), np.zeros(len(x))
    dense, hidden = network._layers()[:2]
    recursion.apply(dense)
    for _ in range(network.depth):
        squares = [_square(network.activation, sd) for sd in np.exp(recursion.log_sd)]
        added, passed = np.transpose(squares)
        recursion.apply(hidden)
        log_rms = recursion.log_sd
        recursion.apply(dense)
        # In units of q², of which the weights give σ_ω² E[φ²] / q.
        weighted = (network.sigma_w * np.exp(log_rms - recursion.log_sd)) ** 2
        spread = weighted**2 * (added + passed**2 * spread)
    return 3 * spread / width


def measured_kurtosis(
    network: BaseNetwork, x: ArrayLike, width: int, networks: int = 1000, rng: Seed = None
) -> Estimate:
    """Return the excess kurtosis of the output at each input, from Q of random finite networks.

    This estimates what `sample_kurtosis` of their outputs does, but averages over the output layer
    exactly. Its error shrinks with the kurtosis, where the other's stays near √(24/networks).
    """
    network = require_fully_connected(network)
    networks = _checks.count("networks", networks, minimum=2)
    _require_variance(network, x)

    def variance(layers: Iterator[Array]) -> Array:
        units = network.activation._value(next(islice(layers, network.depth - 1, None)))
        squares: Array = np.vecdot(units, units)
        return network.sigma_b**2 + network.sigma_w**2 / width * squares

    variances = sampling.simulate(*network._stack(x), width, networks, rng, variance)
    if not (mean := sample_mean(variances).value).all():
        raise Refusal(f"each of the {networks:,} networks puts out 0; raise width or sigma_b")
    steps = variances / mean - 1
    spread = np.sum(steps**2, axis=0) / (networks - 1)
    return Estimate(3 * spread, 3 * sample_mean(steps * (steps - 2 * spread)).standard_error)


def _require_variance(network: Network, x: ArrayLike) -> None:
    if not network.kernel.diag(x).all():
        raise Refusal("the output is always 0 at this input, so it has no kurtosis")


def _square(phi: Activation, sd: float) -> tuple[float, float]:
    """Return var(φ²) / E[φ²]² and d log E[φ²] / d log sd², under N(0, sd²), by quadrature."""
    # Panels end at kinks, crowd round a bend near 0, and follow a sine up to a sd of some hundreds.
    bends = np.array(phi.knots) if isinstance(phi, PiecewiseLinear) else _BENDS
    even = np.linspace(-_REACH, _REACH, int(min(24 * max(sd, 1), _MOST_PANELS)) + 1)
    edges = np.union1d(even, bends[np.abs(bends) < _REACH * sd] / sd)
    t, mass = legendre.normal_panels(edges)
    values = phi._value(sd * t)
    if not (peak := np.abs(values).max()):
        return 0.0, 0.0
    squares = (values / peak) ** 2
    steps = squares / np.sum(mass * squares) - 1
    return float(np.sum(mass * steps**2)), float(np.sum(mass * steps * t * t)) / 2
