"""Networks that are drawn, run once and forgotten.

Each weight matrix has a random stream of its own, which no σ and no activation affects, and draws
unit by unit. So with one seed the networks deform smoothly with σ, a deeper network extends a
shallower one, and a wider first layer extends a narrower one.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from nngp_core import _checks, progress
from nngp_core._errors import OutOfRangeError
from nngp_core._numerics.square_root import symmetric_root
from nngp_core._runtime import memory, threads
from nngp_core.layers.finite.parameters import Affine, Noise, Parameters, Slot
from nngp_core.layers.finite.passes import with_outputs
from nngp_core.layers.layer import Layer, Signal
from nngp_core.typing import Array, Seed

# Networks are drawn in groups of about this many values for each unit if the inputs are vectors,
# and otherwise of about this many in all. The groups decide which networks a seed gives.
_VALUES_PER_UNIT, _VALUES_PER_GROUP = 512, 2**17


def simulate(
    layers: Sequence[Layer],
    signal: Signal,
    x: Array,
    width: int,
    networks: int,
    rng: Seed,
    observe: Callable[[Iterator[Array]], Array],
    outputs: int | None = 1,
) -> Array:
    """Draw networks in groups, and return what `observe` makes of each group, joined on axis 0.

    `observe` is given the values after each layer with weights, and after the last layer, one at a
    time, as (group, n, *sides, channels). A `Dense` at the end has `outputs` channels, if not None.
    """
    width, networks = _checks.count("width", width), _checks.count("networks", networks)
    group = _group(signal, x, width, networks)
    entropy = _checks.generator(rng).integers(2**63, size=2).tolist()
    # Equal inputs must give equal outputs, which rounding in a matrix product does not promise.
    _, firsts, index = np.unique(x, axis=0, return_index=True, return_inverse=True)
    twins = firsts[index.ravel()] if len(firsts) < len(x) and not signal.noisy else None

    def values(begin: int) -> Iterator[Array]:
        count, depth = min(group, networks - begin), 0

        def draw(slot: Slot) -> Affine:
            stream = [*entropy, begin, 0 if slot.is_output else slot.place + 1]
            return _draw(slot, count, np.random.default_rng(stream))

        noise = Noise(np.random.default_rng([*entropy, begin, 0, 1]), count)
        parameters, units = Parameters(draw, width, noise), np.broadcast_to(x, (count, *x.shape))
        for place, layer in enumerate(with_outputs(layers, parameters, outputs), 1):
            units = layer._finite(units, parameters)[0]
            if layer._has_weights or place == len(layers):
                depth += 1
                if not np.isfinite(units).all():
                    raise OutOfRangeError(
                        f"the networks overflow float64 in layer {depth}; lower depth or sigma_w"
                    )
                units = units if twins is None else units[:, twins]
                progress.report(place / len(layers))
                yield units

    def observed(begin: int) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            return observe(values(begin))

    return np.concatenate(threads.run(observed, range(0, networks, group)))


def only_outputs(values: Iterator[Array]) -> Array:
    """Observe nothing but a group's outputs: (group, n)."""
    return deque(values, maxlen=1)[0][..., 0].copy()


def _group(signal: Signal, x: Array, width: int, networks: int) -> int:
    """Return how many networks are drawn together, unless they cannot fit."""
    n, channels, positions = len(x), x.shape[-1], math.prod(x.shape[1:-1])
    if x.ndim == 2:
        values, group = width * (8 * n + channels), _VALUES_PER_UNIT // max(n, channels)
    else:
        values = max(width, channels) * (6 * n * positions + width)
        group = _VALUES_PER_GROUP // values
        filters = [matrix.fan_in(width) for matrix in signal.matrices if matrix.taps > 1]
        values += 2 * width * max(filters, default=0)
    group = min(max(group, 1), networks)
    at_once = min(group * threads.workers(), networks)
    what = f"drawing {networks:,} networks of width {width:,} on {n:,} inputs"
    memory.require(8 * (at_once * values + 2 * networks * n), what, "lower width or networks")
    return group


def _draw(slot: Slot, networks: int, stream: np.random.Generator) -> Affine:
    if slot.taps is not None:
        by_tap = stream.standard_normal(
            (slot.taps, networks, slot.fan_in // slot.taps, slot.fan_out)
        )
        weights = by_tap.swapaxes(0, 1).reshape(networks, slot.fan_in, slot.fan_out)
        return Affine(slot, weights, stream.standard_normal((networks, 1, slot.fan_out)))
    if slot.is_output:
        draws = stream.standard_normal((1 + slot.fan_in, networks, slot.fan_out)).swapaxes(0, 1)
        return Affine(slot, draws[:, 1:], draws[:, :1])
    few_rows = slot.place > 0 and 3 * slot.rows < slot.fan_in
    terms = slot.rows if few_rows else slot.fan_in
    draws = stream.standard_normal((slot.fan_out, networks, 1 + terms)).transpose(1, 2, 0)
    return (_ThroughGramRoot if few_rows else Affine)(slot, draws[:, 1:], draws[:, :1])


class _ThroughGramRoot(Affine):
    """Given n rows h, each new unit is Gaussian over them with the covariance h hᵀ.

    Its n × n square root gives exactly the same distribution without width² weights. The symmetric
    root is continuous even where h hᵀ is singular.
    """

    def _times_weights(self, rows: Array) -> Array:
        peak = np.maximum(np.abs(rows).max(axis=(1, 2), keepdims=True), 1e-300)
        scaled = rows / peak
        return super()._times_weights(peak * symmetric_root(scaled @ scaled.mT))
