"""The size of the gradient layer by layer, at infinite width and in real networks."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks, progress
from nngp_core._errors import OutOfRangeError
from nngp_core._runtime import memory, threads
from nngp_core.layers.base_network import BaseNetwork, require_network
from nngp_core.layers.finite import passes, single_pass
from nngp_core.layers.finite.parameters import Noise, Parameters
from nngp_core.layers.infinite.gaps import carry
from nngp_core.layers.infinite.inputs import Inputs
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.layer import Layer
from nngp_core.stability.propagation import rows_of
from nngp_core.typing import Array, Seed

# A point with no variance has no unit to measure a tangent in, so it stands in as a tiny one.
_LOG_TINY = -60.0


@dataclass(frozen=True, eq=False)
class Backpropagation:
    """The gradient of the output f in the values z at each row of a `Propagation`.

    Its size is Σ (∂f/∂z)², over all the units and positions of that layer, and is 1 at the output.
    In a `Network` whose variance has settled, each layer towards the input multiplies it by χ₁.
    """

    #: (…, rows, n); −inf where the gradient is 0.
    log_squared_norm: Array

    @property
    def squared_norm(self) -> Array:
        """Σ (∂f/∂z)², unless it overflows."""
        if self.log_squared_norm.max() >= np.log(np.finfo(np.float64).max):
            raise OutOfRangeError("the gradient overflows float64; use log_squared_norm")
        return np.exp(self.log_squared_norm)


def backpropagate(network: BaseNetwork, x: ArrayLike) -> Backpropagation:
    """Return the size of the gradient in each layer for the inputs `x`, at infinite width.

    It is the NTK of a network that trains nothing but an offset to each value of that layer. Where
    a layer's values are all 0, it is the limit for small ones.

    >>> from nngp_core import Network
    >>> backpropagate(Network(depth=2, sigma_w=1.0), [1.0]).squared_norm.round(6).ravel()
    array([0.25, 0.5 , 1.  ])
    """
    require_network(network)
    layers, signal, x = network._finite_stack(x)
    rows = sorted(rows_of(layers))
    pairs = len(rows) * math.prod(x.shape[1:-1]) ** (2 if signal.crossed else 1)
    memory.require(64 * pairs, f"following {pairs:,} pairs of positions", "use smaller inputs")
    columns = [_of_one(layers, signal.crossed, rows, one[None]) for one in progress.steps(x)]
    return Backpropagation(np.transpose(columns))


def _of_one(layers: tuple[Layer, ...], crossed: bool, rows: list[int], x: Array) -> Array:
    """Carry a copy of one input for each row, and give each copy its offsets at that row."""
    inputs = Inputs(x, None, crossed)
    recursion, done = Recursion(inputs), 0
    recursion.log_sd = _without_zeros(recursion.log_sd)
    gaps = inputs.with_themselves(np.zeros(len(rows), np.intp), ntk=True)
    log_factors, copies = np.zeros(len(rows)), {place: copy for copy, place in enumerate(rows)}
    for place, layer in enumerate(progress.steps(layers)):
        recursion.apply(layer)
        recursion.log_sd = _without_zeros(recursion.log_sd)
        gaps, done = carry(recursion.steps[done:], gaps), len(recursion.steps)
        # Each copy's tangents are kept near 1, as gradients can leave float64 in either direction.
        tangents = gaps.tangent.reshape(gaps.positions, len(rows), -1)
        peak = np.abs(tangents).max(axis=(0, 2))
        peak[peak == 0] = 1.0
        tangents /= peak[:, None]
        log_factors += np.log(peak)
        if place in copies:
            log_factors[copies[place]] = _offset(recursion, tangents[:, copies[place]])
    with np.errstate(divide="ignore"):
        log_sizes: Array = log_factors + np.log(gaps.tangent[:, 0]) + 2 * recursion.log_sd
    return log_sizes


def _offset(recursion: Recursion, tangent: Array) -> float:
    """Set Θ = 1 for each position with itself, and return the log of a factor that is left out."""
    least = float(recursion.log_sd.min())
    own = np.exp(2 * (least - recursion.log_sd))
    tangent[...] = np.diag(own) if recursion.numbering.crossed else own[:, None]
    return -2 * least


def _without_zeros(log_sd: Array) -> Array:
    return np.where(log_sd > -np.inf, log_sd, _LOG_TINY)


def backpropagate_finite(
    network: BaseNetwork, x: ArrayLike, width: int = 1000, networks: int = 20, rng: Seed = None
) -> Backpropagation:
    """Return the same for random networks, by backpropagation, on a new first axis."""
    require_network(network)
    layers, signal, x = network._finite_stack(x)
    width, networks = _checks.count("width", width), _checks.count("networks", networks)
    rows = rows_of(layers)
    what = f"differentiating networks of width {width:,} on {len(x):,} inputs"
    size = single_pass.values_kept(signal, len(x), width)
    memory.require(8 * size * threads.workers(), what, "lower width")
    entropy = _checks.generator(rng).integers(2**63, size=2).tolist()

    @np.errstate(over="ignore", invalid="ignore", divide="ignore")
    def measure(index: int) -> Array:
        stream = np.random.default_rng([*entropy, index])
        noise = Noise(np.random.default_rng([*entropy, index, 1]), 1)
        parameters = Parameters(single_pass.drawing(1, stream), width, noise)
        units, ways_back = x[None], []
        for layer in passes.with_outputs(layers, parameters, outputs=1):
            units, way_back = layer._finite(units, parameters)
            ways_back.append(way_back)
        if not np.isfinite(units).all():
            raise FloatingPointError
        sensitivity, log_size, log_sizes = np.zeros_like(units), np.zeros(len(x)), []
        sensitivity[..., 0] = 1.0
        for place in reversed(range(min(rows), len(layers))):
            length = np.linalg.norm(sensitivity.reshape(len(x), -1), axis=1)
            log_size = log_size + 2 * np.log(length)
            log_sizes += [log_size] * (place in rows)
            unit = np.where(length > 0, length, 1.0).reshape(-1, *[1] * (sensitivity.ndim - 2))
            sensitivity = ways_back[place](sensitivity / unit, [])
        return np.array(log_sizes[::-1])

    try:
        return Backpropagation(np.array(threads.run(measure, range(networks))))
    except FloatingPointError:
        raise OutOfRangeError("the networks overflow float64; lower depth or sigma_w") from None
