"""Variances and correlations layer by layer, at infinite width and in real networks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks, progress
from nngp_core._errors import OutOfRangeError, Refusal
from nngp_core._runtime import memory
from nngp_core.layers.base_network import BaseNetwork, Stack, require_network
from nngp_core.layers.finite import sampling
from nngp_core.layers.flatten import Flatten
from nngp_core.layers.infinite.gaps import carry
from nngp_core.layers.infinite.inputs import Inputs
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.layer import Layer, input_signal
from nngp_core.typing import Array, Seed

Between: TypeAlias = Literal["inputs", "positions"]


@dataclass(frozen=True, eq=False)
class Propagation:
    """n inputs after each layer with weights (a residual block is one), and after the last layer.

    So a `Network` has depth + 1 rows, of which row l is the kernel after l activations.
    The fields keep what float64 would lose: variances of any size, and correlations near 1.
    """

    #: (…, rows, n); −inf where there is no variance.
    log_variance: Array
    #: (…, rows, n, n): 1 − correlation.
    gap: Array

    @property
    def variance(self) -> Array:
        """The variances, unless they overflow."""
        if self.log_variance.max() >= np.log(np.finfo(np.float64).max):
            raise OutOfRangeError("the variance overflows float64; use log_variance")
        return np.exp(self.log_variance)

    @property
    def correlation(self) -> Array:
        """The correlations, with the convention of `Network.correlation` for no variance."""
        return 1 - self.gap


def propagate(network: BaseNetwork, x: ArrayLike, *, between: Between = "inputs") -> Propagation:
    """Return the variances and correlations of the inputs `x` in each layer, at infinite width.

    Sequences and images are compared as `Flatten` would leave them. With `between="positions"`, `x`
    is one sequence or image, and its positions are compared for as long as the layers keep them.

    >>> from nngp_core import Network
    >>> propagate(Network(depth=2, sigma_w=2.0, sigma_b=0.0), [1.0]).variance.round(6).ravel()
    array([ 4.,  8., 16.])
    """
    (layers, signal, x), rows = _followed(network, x, between, copies=1)
    n, crossed = len(x), signal.crossed or between == "positions"
    pairs = n * n * (x[0].size // x.shape[-1]) ** (2 if crossed else 1)
    memory.require(32 * pairs, f"following {pairs:,} pairs of positions", "use fewer inputs")
    inputs = Inputs(x, None, crossed, reflect=between == "inputs")
    recursion, gaps = Recursion(inputs), inputs.between(slice(0, n), slice(0, n), ntk=False)
    log_variances, all_gaps, done = [], [], 0
    for place, layer in enumerate(progress.steps(layers)):
        recursion.apply(layer)
        if place in rows:
            gaps, done = carry(recursion.steps[done:], gaps), len(recursion.steps)
            row = recursion.fork([Flatten()] if between == "inputs" else [])
            row.standardise()
            row.unreflect()
            log_variances.append(2 * row.log_sd)
            all_gaps.append(carry(row.steps, gaps, keep=True).gap.copy())
    return _with_convention(np.array(log_variances), np.array(all_gaps))


def propagate_finite(
    network: BaseNetwork,
    x: ArrayLike,
    width: int = 1000,
    networks: int = 20,
    rng: Seed = None,
    *,
    between: Between = "inputs",
) -> Propagation:
    """Return the same for random networks, each measured across its units, on a new first axis.

    The output layer is given `width` units too.
    """
    stack, _ = _followed(network, x, between, copies=_checks.count("networks", networks))

    def observe(layers: Iterator[Array]) -> Array:
        if between == "positions":
            return np.stack([_measure(z.reshape(len(z), -1, z.shape[-1])) for z in layers], axis=1)
        return np.stack([_measure(z.reshape(*z.shape[:2], -1)) for z in layers], axis=1)

    table = sampling.simulate(*stack, width, networks, rng, observe, outputs=None)
    return _with_convention(table[..., 0], table[..., 1:])


def _followed(
    network: BaseNetwork, x: ArrayLike, between: Between, copies: int
) -> tuple[Stack, set[int]]:
    """Return the layers that are followed, and the places of those that give a row."""
    require_network(network)
    if between not in get_args(Between):
        raise Refusal(f"between must be 'inputs' or 'positions', not {between!r}")
    layers, signal, x = network._stack(x, any_output=True)
    n = len(x)
    if between == "positions":
        if n > 1 or x.ndim == 2:
            raise Refusal(
                'between="positions" needs one sequence or image, of shape (1, length, channels) '
                f"or (1, height, width, channels), not {x.shape}"
            )
        signals = accumulate(
            layers, lambda s, layer: layer._describe(s), initial=input_signal(x.shape)
        )
        kept = list(takewhile(lambda signal: signal.sides == x.shape[1:-1], signals))
        layers, signal, n = layers[: len(kept) - 1], kept[-1], kept[0].positions
        if not layers:
            raise Refusal("the first layer already changes the positions, so none can be followed")
    rows = rows_of(layers)
    what = f"keeping {copies * len(rows):,} layers of {n:,} × {n:,} correlations"
    memory.require(20 * copies * len(rows) * n * (n + 1), what, "use fewer inputs")
    return Stack(layers, signal, x), rows


def rows_of(layers: Sequence[Layer]) -> set[int]:
    """Return the places, from 0, of the layers with weights and of the last."""
    return {place for place, layer in enumerate(layers) if layer._has_weights} | {len(layers) - 1}


def _measure(z: Array) -> Array:
    """Return a column of log mean squares and then the gaps, for (group, n, units) values."""
    peak = np.maximum(np.abs(z).max(axis=2, keepdims=True), 1e-300)
    scaled = z / peak
    products = scaled @ scaled.mT
    length = np.sqrt(np.diagonal(products, axis1=1, axis2=2))[..., None]
    with np.errstate(divide="ignore", invalid="ignore"):
        log_variance = 2 * np.log(peak * length) - np.log(z.shape[2])
        gap = np.clip(1 - products / length / length.mT, 0, 2)
    return np.concatenate([log_variance, gap], axis=2)


def _with_convention(log_variance: Array, gap: Array) -> Propagation:
    silent = log_variance == -np.inf
    rows, columns = silent[..., :, None], silent[..., None, :]
    np.copyto(gap, rows != columns, where=rows | columns)
    return Propagation(log_variance, gap)
