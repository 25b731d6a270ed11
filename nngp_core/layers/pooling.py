"""Layers that average over positions."""

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from nngp_core import _checks
from nngp_core._runtime.compilation import compiled
from nngp_core.layers.finite.parameters import Backward, Gradient, Parameters
from nngp_core.layers.infinite.gaps import Band, Fill, Gaps, Mixing
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.infinite.sums import sum_of_terms
from nngp_core.layers.infinite.taps import windows
from nngp_core.layers.layer import Layer, Signal, StackRefusal, spell
from nngp_core.typing import Array, Indices


class _Pool(Layer):
    """The mean over windows that do not overlap.

    The positions in a window are correlated, so the mean s′ of their standard deviations s is
    only a bound on that of their mean. With w = s / Σ s in each window, in units of that bound,

        gap′ = Σ Σ w₁ w₂ gap        τ′ = Σ Σ w₁ w₂ τ
    """

    _takes_reflected = True

    @abstractmethod
    def _windows(self, sides: tuple[int, ...]) -> Indices:
        """Return the positions in each window: (positions in one, *output sides)."""

    def _infinite(self, recursion: Recursion) -> None:
        sources = self._windows(recursion.sides)
        members = sources.reshape(len(sources), -1)
        weights, log_sum = map(
            recursion.numbering.by_point, sum_of_terms(recursion.by_position(), members, power=1)
        )

        def read(before: Gaps) -> Fill:
            def fill(band: Band) -> None:
                for source, target in ((before.gap, band.gap), (before.tangent, band.tangent)):
                    if target.size:
                        _average(
                            weights,
                            members,
                            before.rows_per_position,
                            band.top,
                            *band.tile,
                            source,
                            target,
                        )

            return fill

        log_sd = log_sum - math.log(len(members))
        recursion.add(Mixing(sources.shape[1:], read), log_sd, nbytes=weights.nbytes)
        recursion.exact = False

    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        sources = self._windows(units.shape[2:-1])
        flat = units.reshape(*units.shape[:2], -1, units.shape[-1])

        def backward(sensitivity: Array, gradients: list[Gradient]) -> Array:
            spread = np.zeros((len(sensitivity), *flat.shape[1:]), units.dtype)
            spread[:, :, sources] = sensitivity[:, :, None] / len(sources)
            return spread.reshape(len(spread), *units.shape[1:])

        return flat.take(sources, axis=2).mean(axis=2), backward


@dataclass(frozen=True)
class AveragePool(_Pool):
    """The mean over square windows of this `size`, with stride `size` and no padding.

    K′ is the mean of K over both windows, and the same for Θ. Positions that are left over at the
    end of a side are dropped.
    """

    size: int = 2

    def __post_init__(self) -> None:
        vars(self).update(size=_checks.count("size", self.size))

    def _describe(self, signal: Signal) -> Signal:
        signal.require_positions()
        if signal.sides is None:
            return signal
        if self.size > min(signal.sides):
            raise StackRefusal(
                f"a window of size {self.size:,} is larger than its input, which is "
                f"{spell(signal.sides)}",
                "lower size, or pool less often",
            )
        sides = tuple(side // self.size for side in signal.sides)
        return signal._replace(sides=sides, crossed=True)

    def _windows(self, sides: tuple[int, ...]) -> Indices:
        size = self.size
        return windows([np.arange(side - side % size).reshape(-1, size).T for side in sides], sides)


@dataclass(frozen=True)
class GlobalAveragePool(_Pool):
    """The mean over all positions, which leaves a vector: K′ = mean K(p, q) over all p and q."""

    def _describe(self, signal: Signal) -> Signal:
        signal.require_positions()
        return signal._replace(sides=(), crossed=True)

    def _windows(self, sides: tuple[int, ...]) -> Indices:
        return np.arange(math.prod(sides))


@compiled
def _average(
    weights: Array,
    members: Indices,
    inputs: int,
    top: int,
    rows: Indices,
    starts: Indices,
    before: Array,
    after: Array,
) -> None:
    """Average whole rows over the first input's window, then runs of them over the second's."""
    size, outputs = members.shape
    columns = after.shape[1] // outputs
    positions, halfway = before.shape[1] // columns, np.empty(before.shape[1])
    for r in range(len(rows)):
        output, own = divmod(top + r, inputs)
        halfway[:] = 0.0
        for k in range(0, size, 2):  # Two at a time; a last one alone is paired with a weight of 0.
            other = min(k + 1, size - 1)
            w0, w1 = weights[k, rows[r]], weights[other, rows[r]] * (other - k)
            v0, v1 = (
                before[members[k, output] * inputs + own],
                before[members[other, output] * inputs + own],
            )
            for j in range(len(halfway)):
                halfway[j] += w0 * v0[j] + w1 * v1[j]
        for j in range(columns):
            source, first = halfway[j * positions :], np.uintp(starts[r] + j * outputs)
            if outputs > size:  # The longer loop goes inside.
                totals = after[r, j * outputs : (j + 1) * outputs]
                totals[:] = 0.0
                for k in range(size):
                    shares, places = weights[k, first:], members[k]
                    for q in range(outputs):
                        totals[q] += shares[q] * source[np.uintp(places[q])]
                continue
            for q in range(outputs):
                total, point = 0.0, first + np.uintp(q)
                for k in range(size):
                    total += weights[k, point] * source[np.uintp(members[k, q])]
                after[r, np.uintp(j * outputs + q)] = total
