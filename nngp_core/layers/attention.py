"""Self-attention with tied queries and keys (Hron, Bahri, Sohl-Dickstein and Novak 2020)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from nngp_core import _checks
from nngp_core._errors import OutOfRangeError
from nngp_core._runtime import memory
from nngp_core.layers.dense import Dense, WeightedLayer
from nngp_core.layers.finite.parameters import Backward, Gradient, Parameters
from nngp_core.layers.infinite.gaps import Band, Fill, Gaps, Mixing
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.layer import Signal
from nngp_core.typing import Array

# The queries, which are also the keys, and the values are each this map of the input.
_PROJECTION = Dense(sigma_w=1.0, sigma_b=0.0)


@dataclass(frozen=True, repr=False)
class Attention(WeightedLayer):
    """Each position takes a weighted mean of all the values, and a `Dense` layer follows.

    The weights are A = softmax(sharpness · Q Qᵀ / width) by rows. Dividing by the width, and not
    by its root as transformers usually do, makes A = softmax(sharpness · K(x, x)) in the limit:

        K′ = σ_β² + σ_ω² A K A′ᵀ        Θ′ = σ_β² + σ_ω² A Θ A′ᵀ + 2 (K′ − σ_β²)

    The usual scaling leaves A random, and its limit has no closed form. The number of heads does
    not change this limit, and finite networks have one. An image's pixels count as its tokens.
    """

    sigma_w: float = 1.0
    sigma_b: float = 0.0
    sharpness: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self).update(sharpness=_checks.non_negative("sharpness", self.sharpness))

    def _describe(self, signal: Signal) -> Signal:
        signal.require_positions()
        signal.through_weights(signal.sides)  # The queries.
        values = signal.through_weights(signal.sides)
        return values.through_weights(signal.sides)._replace(crossed=True)

    def _infinite(self, recursion: Recursion) -> None:
        recursion.standardise()
        log_sd = recursion.by_position().T
        with np.errstate(over="ignore", invalid="ignore"):
            sd = np.exp(log_sd)
            scores = self.sharpness * sd[:, :, None] * sd[:, None] * (1 - recursion.own_gaps())
        if not np.isfinite(scores).all():
            raise OutOfRangeError("attention's scores overflow float64; put a LayerNorm before it")

        # As in pooling, the weighted mean of the standard deviations bounds that of the mean.
        peak = np.nan_to_num(log_sd.max(axis=1, keepdims=True), neginf=0.0)
        weights = softmax(scores, axis=2) * np.exp(log_sd - peak)[:, None]
        total = weights.sum(axis=2)
        weights /= np.where(total > 0, total, 1.0)[..., None]
        transposed = np.ascontiguousarray(weights.mT)  # BLAS is slow to transpose small blocks.

        def read(before: Gaps) -> Fill:
            rows = before.inputs.rows
            gap, tangent = (_attend(transposed, before, v) for v in (before.gap, before.tangent))

            def fill(band: Band) -> None:
                for halfway, result in ((gap, band.gap), (tangent, band.tangent)):
                    if result.size:
                        out = _by_input(result, len(rows))
                        first = band.top // len(rows)
                        own = weights[rows, first : first + out.shape[1]]
                        np.matmul(own, _by_input(halfway, len(rows)), out=out)

            return fill

        with np.errstate(divide="ignore"):
            log_bound = (peak + np.log(total)).ravel()
        recursion.add(Mixing(recursion.sides, read, lag=0), log_bound, nbytes=2 * weights.nbytes)
        recursion.exact = False
        recursion.apply(_PROJECTION)
        recursion.apply(Dense(self.sigma_w, self.sigma_b))

    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        tokens = units.reshape(*units.shape[:2], -1, units.shape[-1])
        queries, back_from_queries = _PROJECTION._finite(tokens, parameters)
        values, back_from_values = _PROJECTION._finite(tokens, parameters)
        networks, n, length, width = queries.shape
        what = f"attention among {length:,} positions"
        memory.require(32 * networks * n * length**2, what, "use fewer or shorter inputs")
        scale = self.sharpness / width
        weights = softmax(scale * (queries @ queries.mT), axis=-1)
        z, back_from_output = Dense(self.sigma_w, self.sigma_b)._finite(
            weights @ values, parameters
        )

        def backward(sensitivity: Array, gradients: list[Gradient]) -> Array:
            to_mean = back_from_output(sensitivity.reshape(z.shape), gradients)
            to_weights = to_mean @ values.mT
            to_scores = weights * (to_weights - np.vecdot(weights, to_weights)[..., None])
            through_values = back_from_values(weights.mT @ to_mean, gradients)
            to_queries = scale * (to_scores + to_scores.mT) @ queries
            to_tokens = through_values + back_from_queries(to_queries, gradients)
            return to_tokens.reshape(networks, *units.shape[1:])

        return z.reshape(networks, *units.shape[1:-1], width), backward


def _attend(transposed: Array, before: Gaps, values: Array) -> Array:
    """Return V W₂ᵀ for the (positions, positions) block V of each pair of inputs."""
    result, starts = np.empty_like(values), before.inputs.starts
    if not values.size:
        return result
    # One product serves all the blocks that have the same second input.
    seconds = starts if np.ptp(starts) else slice(starts[0], starts[0] + before.columns)
    weights = transposed[seconds]
    blocks, out = (
        _by_input(a.reshape(-1, before.positions), len(weights)) for a in (values, result)
    )
    np.matmul(blocks, weights, out=out)
    return result


def _by_input(rows: Array, inputs: int) -> Array:
    """Return a view, (inputs, its rows, row), of rows that belong to so many inputs in turn."""
    return rows.reshape(-1, inputs, rows.shape[1]).swapaxes(0, 1)
