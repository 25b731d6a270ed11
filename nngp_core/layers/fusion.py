"""ReLU and `Dense` as one step of the recursion: many times over, or as a residual branch.

These two cost a pair about a nanosecond. Taken one by one, they spend longer in Python on a small
matrix, and on moving a large one through the cache, than on arithmetic. The loops here only
chain the layers' own rules for one pair.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from nngp_core import progress
from nngp_core._numerics.lanes import interleaved, widest_vectors
from nngp_core._runtime.compilation import compiled
from nngp_core.activations import arccos
from nngp_core.activations.base import Activation
from nngp_core.activations.pairs import UNWANTED
from nngp_core.activations.piecewise import PiecewiseLinear
from nngp_core.layers.dense import Dense, next_gap, next_tangent
from nngp_core.layers.elementwise import Elementwise
from nngp_core.layers.infinite import sums
from nngp_core.layers.infinite.gaps import Band, Pointwise, apply, carry
from nngp_core.layers.infinite.inputs import Inputs
from nngp_core.layers.infinite.recursion import Recursion, Rule
from nngp_core.layers.layer import Layer
from nngp_core.layers.residual import Residual
from nngp_core.typing import Array, Indices

# Longer runs are cut up, so that a watcher can stop them and their memory is checked on the way.
_LONGEST = 16
# Up to here a kernel is over in milliseconds, on one thread and far from overflow.
_FEW_POINTS, _FEW_LAYERS, _ORDINARY_LOG_SD = 255, 100, 300.0

#: κ of the activation, and the gains of the weights and the bias.
_Constants: TypeAlias = tuple[float, tuple[float, float]]


class _Repeats(NamedTuple):
    """`times` × (an activation with one kink, at the origin; then `dense`)."""

    phi: PiecewiseLinear
    dense: Dense
    times: int

    @property
    def _takes_reflected(self) -> bool:
        return True

    def tables(self, recursion: Recursion) -> tuple[_Constants, Array, Array]:
        """Return the constants, each layer's fractions of weights and bias, and the last log s."""
        recursion.standardise()
        kink, power = arccos.kink_and_power(self.phi.left_slope, self.phi.right_slope)
        weights, biases = self.dense._terms(recursion.trained)
        log_gain = arccos.log_gain(power) + weights.log_sigma
        tables = sums.repeated_sums(recursion.log_sd, log_gain, biases.log_sigma, self.times)
        return (kink, (weights.gain, biases.gain)), *tables

    def _infinite(self, recursion: Recursion) -> None:
        constants, fractions, log_sd = self.tables(recursion)
        # Reflected pairs are rare, and take the first two layers one by one.
        first = recursion.fork([Elementwise(self.phi), self.dense]) if recursion.reflected else None

        def step(band: Band) -> None:
            rest = fractions
            if first and band.reflected.size:
                apply(first.steps, band)
                rest = fractions[1:]
            _carry(constants, rest, *band.tile, band.gap, band.tangent)

        recursion.add(Pointwise(step), log_sd, nbytes=fractions.nbytes)
        recursion.widths, recursion.reflected = 1, False


class _Block(NamedTuple):
    """`Residual(phi, dense)`, for the same activations."""

    phi: PiecewiseLinear
    dense: Dense

    @property
    def _takes_reflected(self) -> bool:
        return True

    def _infinite(self, recursion: Recursion) -> None:
        if recursion.reflected:
            recursion.apply(Residual(self.phi, self.dense))
            return
        constants, within, log_branch = _Repeats(self.phi, self.dense, 1).tables(recursion)
        paths, log_sd = sums.sum_of_two(log_branch, recursion.log_sd)
        # The weights, the bias and the shortcut are three independent terms.
        fractions = np.vstack([within[0] * paths[0], paths[1]])
        step = Pointwise(lambda b: _carry_block(constants, fractions, *b.tile, b.gap, b.tangent))
        recursion.add(step, log_sd, nbytes=fractions.nbytes)


def fused(layers: Sequence[Layer]) -> Iterator[tuple[Rule, int]]:
    """Yield rules that do what the layers do, each with the number of layers that it stands for."""
    done = 0
    while done < len(layers):
        match pair := layers[done : done + 2]:
            case Elementwise(PiecewiseLinear(_scale_free=True) as phi), Dense() as dense if (
                phi.left_slope != phi.right_slope  # A straight line leaves pairs reflected.
            ):
                end = done + 2
                while layers[end : end + 2] == pair:
                    end += 2
                full, rest = divmod((end - done) // 2, _LONGEST)
                # One object again and again, which the recursion knows once the variances settle.
                yield from [(_Repeats(phi, dense, _LONGEST), 2 * _LONGEST)] * full
                yield from [(_Repeats(phi, dense, rest), 2 * rest)] * (rest > 0)
                done = end
            case Residual(
                (Elementwise(PiecewiseLinear(_scale_free=True) as phi), Dense() as dense), ()
            ), *_:
                yield _Block(phi, dense), 1
                done += 1
            case _:
                yield layers[done], 1
                done += 1


def small_kernel(phi: Activation, dense: Dense, depth: int, x: Array) -> Array | None:
    """Return the kernel of such layers alone, or None if it is one for the driver to compute.

    Planning and tiles would add half to its time, as `benchmarks.ratios` shows.
    """
    small = len(x) <= _FEW_POINTS and depth <= _FEW_LAYERS
    if not (small and isinstance(phi, PiecewiseLinear) and phi._scale_free):
        return None
    inputs, everyone = Inputs(x, None, crossed=False), slice(0, len(x))
    recursion = Recursion(inputs)
    dense._infinite(recursion)
    constants, fractions, log_sd = _Repeats(phi, dense, depth).tables(recursion)
    if log_sd.max() > _ORDINARY_LOG_SD:
        return None
    gap = carry(recursion.steps, inputs.between(everyone, everyone, ntk=False)).gap
    _finish_triangle(constants, fractions, np.exp(log_sd), np.arange(len(x)), gap, UNWANTED)
    progress.report(1.0)
    return gap


@compiled
def _finish_triangle(
    constants: _Constants,
    fractions: Array,
    scale: Array,
    points: Indices,
    gap: Array,
    unwanted: Array,
) -> None:
    """Carry the upper triangle, and fill the whole matrix with its entries."""
    n = len(gap)
    for i in range(n):
        first = max(i - (i - n) % 8, 0)  # A few more pairs spare the loop a remainder.
        row = gap[i, first:].reshape(1, n - first)
        _carry(constants, fractions, points[i : i + 1], points[first : first + 1], row, unwanted)
    for i in range(n):
        for j in range(i, n):
            gap[i, j] = gap[j, i] = sums.covariance(gap[i, j], scale[i], scale[j])


@compiled
def _carry(
    constants: _Constants,
    fractions: Array,
    rows: Indices,
    starts: Indices,
    gap: Array,
    tangent: Array,
) -> None:
    widest_vectors()
    kink, gains = constants
    for r in range(len(rows)):
        i, start, gaps = rows[r], starts[r], gap[r]
        for layer in range(len(fractions)):
            alpha, alphas = fractions[layer, 0, i], fractions[layer, 0, start:]
            beta, betas = fractions[layer, 1, i], fractions[layer, 1, start:]
            if tangent.size:
                taus = tangent[r]
                for j in interleaved(len(gaps)):
                    tau = arccos.slope_correlation(kink, gaps[j]) * taus[j]
                    g = arccos.next_gap(kink, gaps[j])
                    taus[j] = next_tangent(gains, g, tau, alpha * alphas[j], beta * betas[j])
                    gaps[j] = next_gap(g, alpha, alphas[j], beta, betas[j])
            else:
                for j in interleaved(len(gaps)):
                    g = arccos.next_gap(kink, gaps[j])
                    gaps[j] = next_gap(g, alpha, alphas[j], beta, betas[j])


@compiled
def _carry_block(
    constants: _Constants,
    fractions: Array,
    rows: Indices,
    starts: Indices,
    gap: Array,
    tangent: Array,
) -> None:
    widest_vectors()
    kink, gains = constants
    for r in range(len(rows)):
        i, start, gaps = rows[r], starts[r], gap[r]
        alpha, alphas = fractions[0, i], fractions[0, start:]
        beta, betas = fractions[1, i], fractions[1, start:]
        gamma, gammas = fractions[2, i], fractions[2, start:]
        for j in interleaved(len(gaps) if tangent.size else 0):
            tau = arccos.slope_correlation(kink, gaps[j]) * tangent[r, j]
            g = arccos.next_gap(kink, gaps[j])
            branch = next_tangent(gains, g, tau, alpha * alphas[j], beta * betas[j])
            tangent[r, j] = sums.tangent_with_term(branch, gamma, gammas[j], tangent[r, j])
        for j in interleaved(len(gaps)):
            branch = next_gap(arccos.next_gap(kink, gaps[j]), alpha, alphas[j], beta, betas[j])
            gaps[j] = sums.with_term(branch, gamma, gammas[j], gaps[j])
