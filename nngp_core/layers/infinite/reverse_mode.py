"""Derivatives of the kernel and the NTK of any network on vectors, by reverse mode.

The steps of the one recursion are traced, and each leads the way back through itself. An entry
k(x, x′) depends on x only through its length and its angle with x′. So one sweep gives the gradient
in every feature,

    ∂k(x, x′)/∂x = along_x2 · x′ + along_x · x

and with it the derivatives in a factor on every σ_ω, and in one on every σ_β.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nngp_core._errors import OutOfRangeError, Refusal
from nngp_core._runtime import memory, threads
from nngp_core._runtime.compilation import compiled
from nngp_core._runtime.cutting import spans
from nngp_core.activations.pairs import Mask
from nngp_core.layers.base_network import BaseNetwork
from nngp_core.layers.infinite.gaps import Adjoints, Gaps, trace
from nngp_core.layers.infinite.inputs import Inputs
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.layer import Layer
from nngp_core.typing import Array, Indices

# A tile's intermediate values are kept for the way back, and should stay in cache.
_TILE_ENTRIES = 2**15
# An input of all zeros has no direction to turn. For its slope two tiny ones stand in.
_LOG_TINY = (-55.0, -60.0)
# Below this, 1 / ‖x‖² would overflow.
_LOG_AS_GOOD_AS_ZERO = -300.0


@dataclass(frozen=True, eq=False)
class Partials:
    """The matrix k(x, x2) and the derivatives of each of its entries, of shape (n, m).

    A kink in the activation gives the NTK a cusp at x = x′. There the derivative is the mean of
    the two sides, to five digits. Where the kernel jumps, it is 0.
    """

    x: Array
    x2: Array
    value: Array
    along_x2: Array
    along_x: Array
    #: ∂k/∂log σ_ω and ∂k/∂log σ_β as they act through x, (2, n, m), and through x2, (2, m, n).
    sigmas_through_x: Array
    sigmas_through_x2: Array

    @property
    def log_sigmas(self) -> Array:
        """∂k/∂log σ_ω and ∂k/∂log σ_β, of shape (2, n, m)."""
        return self.sigmas_through_x + self.sigmas_through_x2.swapaxes(1, 2)

    def input_gradient(self, cotangent: Array) -> Array:
        """Return Σⱼ cotangent[i, j] ∂k(xᵢ, x2ⱼ)/∂xᵢ, of shape (n, d). `x2` is held still."""
        return _contract(cotangent, self.along_x2, self.along_x, self.x, self.x2)


def serves(network: BaseNetwork, x: Array) -> bool:
    """Return whether the network takes these inputs as vectors, just as they are."""
    return x.ndim == 2 and np.array_equal(network._inputs("x", x), x)


def partials(
    network: BaseNetwork, x: ArrayLike, x2: ArrayLike | None = None, *, ntk: bool = False
) -> Partials:
    """Return `network.kernel(x, x2)`, or `network.ntk(x, x2)`, with its derivatives."""
    layers, x = _vectors(network, x)
    x2 = None if x2 is None else network._more_inputs("x2", x2, x)
    first = _first_argument(layers, x, x2, ntk)
    # σ acts through both arguments, and k is symmetric in them.
    second = first if x2 is None else _first_argument(layers, x2, x, ntk)
    value, along_x2, along_x = first[:3]
    return Partials(x, x if x2 is None else x2, value, along_x2, along_x, first[3:], second[3:])


def input_gradient(
    network: BaseNetwork, x: Array, x2: Array, cotangent: Array, *, ntk: bool = False
) -> Array:
    """Return `partials(…).input_gradient(cotangent)`, for half the work."""
    layers, x = _vectors(network, x)
    _, along_x2, along_x, _, _ = _first_argument(layers, x, x2, ntk)
    return _contract(cotangent, along_x2, along_x, x, x2)


def diagonal_gradient(network: BaseNetwork, x: ArrayLike, *, ntk: bool = False) -> Array:
    """Return the gradient of k(xᵢ, xᵢ) in xᵢ, of shape (n, d)."""
    layers, x = _vectors(network, x)
    inputs = Inputs(x, None, crossed=False)
    gaps = inputs.with_themselves(np.arange(len(x)), ntk)
    result = np.empty((5, len(x), 1))
    _Sweep(layers, inputs, x.shape, ntk).fill(gaps, result)
    gradient: Array = 2 * result[2] * x
    return gradient


def _vectors(network: BaseNetwork, x: ArrayLike) -> tuple[tuple[Layer, ...], Array]:
    layers, _, x = network._stack(x)
    if x.ndim != 2:
        raise Refusal(
            "derivatives in the σs need a network on vectors, but this one takes inputs of shape "
            f'{x.shape[1:]}; hold the σs, with bounds of "fixed"'
        )
    return layers, x


def _contract(cotangent: Array, along_x2: Array, along_x: Array, x: Array, x2: Array) -> Array:
    own: Array = np.sum(cotangent * along_x, axis=1, keepdims=True)
    return (cotangent * along_x2) @ x2 + own * x


def _first_argument(layers: tuple[Layer, ...], x: Array, x2: Array | None, ntk: bool) -> Array:
    """Return what a `_Sweep` does, for all pairs: (5, n, m)."""
    others = x if x2 is None else x2
    what = f"the derivatives of a {len(x):,} × {len(others):,} matrix"
    memory.require(96 * len(x) * len(others), what, "use fewer points at a time")
    inputs = Inputs(x, x2, crossed=False, reflect=layers[0]._takes_reflected)
    result = _Sweep(layers, inputs, x.shape, ntk).of_all(len(others))
    if (zero := inputs.log_rms[: len(x)] < _LOG_AS_GOOD_AS_ZERO).any():
        tiny = Inputs(np.zeros((2, x.shape[1])), others, crossed=False)
        tiny.log_rms[:2] = _LOG_TINY
        near, nearer = _Sweep(layers, tiny, (2, x.shape[1]), ntk).of_all(len(others))[1]
        # At a jump the slope grows without bound on the way to 0.
        result[1, zero] = np.where(np.isclose(near, nearer, rtol=0.1, atol=0), nearer, 0.0)
    return result


class _Sweep:
    """The way through a stack and back, for pairs whose first point is one of an (n, d) array."""

    def __init__(
        self, layers: tuple[Layer, ...], inputs: Inputs, shape: tuple[int, ...], ntk: bool
    ) -> None:
        recursion = Recursion(inputs, trained=ntk, moving=shape[0])
        for layer in layers:
            recursion.apply(layer)
        recursion.unreflect()
        self._inputs, self._steps, self._rows, self._ntk = inputs, recursion.steps, shape[0], ntk
        log_rms = np.where(inputs.log_rms < _LOG_AS_GOOD_AS_ZERO, np.inf, inputs.log_rms)
        self._inverse_length = np.exp(-log_rms) / math.sqrt(shape[1])
        with np.errstate(over="ignore"):
            self._sd = np.exp(recursion.log_sd)

    def of_all(self, columns: int) -> Array:
        """Return what `fill` gives, for every row with every column."""
        result = np.empty((5, self._rows, columns))

        def fill(rows: slice) -> None:
            self.fill(self._inputs.between(rows, slice(0, columns), self._ntk), result[:, rows])

        tiles = spans(self._rows, max(1, _TILE_ENTRIES // columns))
        threads.run(fill, tiles, threaded=len(tiles) > 8)
        return result

    def fill(self, gaps: Gaps, result: Array) -> None:
        """Fill in k, `along_x2`, `along_x`, and the first point's ∂k/∂log σ_ω and ∂k/∂log σ_β."""
        band, first_gap = gaps.whole(), gaps.gap.copy()
        value, along_x2, along_x, of_w, of_b = result
        result[3:] = 0.0
        with np.errstate(over="ignore", invalid="ignore"):
            pullback = trace(self._steps, band)
            of_gap, of_sd = np.empty((2, *band.gap.shape))
            adjoints = Adjoints(of_gap, np.empty_like(band.tangent), of_sd, of_w, of_b)
            _seed(self._sd, *band.tile, band.gap, band.tangent, value, adjoints)
            pullback(adjoints)
        pairs = *band.tile, band.reflected, first_gap
        _to_inputs(self._inverse_length, *pairs, adjoints, along_x2, along_x)
        if not np.isfinite(result).all():
            raise OutOfRangeError(
                "the kernel's derivatives overflow float64; lower depth or sigma_w"
            )


@compiled
def _seed(
    sd: Array,
    rows: Indices,
    starts: Indices,
    gap: Array,
    tangent: Array,
    value: Array,
    adjoints: Adjoints,
) -> None:
    """Fill in k = s₁ s₂ (1 − gap), or Θ = s₁ s₂ τ, and its derivatives."""
    for r in range(len(rows)):
        own, sds = sd[rows[r]], sd[starts[r] :]
        if tangent.size:
            for j in range(gap.shape[1]):
                adjoints.gap[r, j], adjoints.tangent[r, j] = 0.0, own * sds[j]
                value[r, j] = adjoints.log_sd[r, j] = own * sds[j] * tangent[r, j]
        else:
            for j in range(gap.shape[1]):
                adjoints.gap[r, j] = -own * sds[j]
                value[r, j] = adjoints.log_sd[r, j] = own * sds[j] * (1 - gap[r, j])


@compiled
def _to_inputs(
    inverse_length: Array,
    rows: Indices,
    starts: Indices,
    reflected: Mask,
    gap: Array,
    adjoints: Adjoints,
    along_x2: Array,
    along_x: Array,
) -> None:
    """Differentiate gap = 1 − x·x′ / (‖x‖ ‖x′‖) and log s = log ‖x‖ − log √d."""
    for r in range(len(rows)):
        own, others = inverse_length[rows[r]], inverse_length[starts[r] :]
        for j in range(gap.shape[1]):
            of_gap = adjoints.gap[r, j] if 0 < gap[r, j] < 2 else 0.0
            along_x2[r, j] = -of_gap * own * others[j]
            along_x[r, j] = (of_gap * (1 - gap[r, j]) + adjoints.log_sd[r, j]) * own * own
        for j in range(reflected.shape[1]):
            along_x2[r, j] = -along_x2[r, j] if reflected[r, j] else along_x2[r, j]
