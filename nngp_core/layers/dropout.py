"""Dropout (Srivastava, Hinton, Krizhevsky, Sutskever and Salakhutdinov 2014)."""

import math
from dataclasses import dataclass

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core._runtime.compilation import compiled
from nngp_core.layers.finite.parameters import Backward, Parameters
from nngp_core.layers.infinite.gaps import Adjoints, Band, Pointwise, Pullback
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.layer import Flaw, Layer, Signal, StackRefusal
from nngp_core.typing import Array, Indices

_HOLES = Flaw("Dropout has set some of its values to 0", "put the Dropout after it")


@dataclass(frozen=True)
class Dropout(Layer):
    """Set each value to 0 with the probability `rate`, and divide the others by 1 − rate.

    Each input has a mask of its own, so K′ = K / (1 − rate) for an input and a position with
    themselves, and K′ = K otherwise; the same holds for Θ. That acts like noise on an observation:
    it is on the diagonal of `kernel(x)` and in `kernel.diag(x)`, but nowhere in `kernel(x, x2)`.
    """

    rate: float = 0.1

    _takes_reflected = True

    def __post_init__(self) -> None:
        vars(self).update(rate=_checks.non_negative("rate", self.rate))
        if self.rate >= 1:
            raise Refusal(
                f"rate is the share that is dropped, and must be below 1, not {self.rate}"
            )

    def _describe(self, signal: Signal) -> Signal:
        if not signal.wide:
            raise StackRefusal(
                "it gets the data, whose few channels do not average its noise away",
                "put it after a Dense or Conv",
            )
        return signal.mixed(_HOLES)._replace(noisy=True) if self.rate else signal

    def _infinite(self, recursion: Recursion) -> None:
        def apply(band: Band) -> None:
            _dilute(1 - self.rate, self.rate, *band.tile, band.gap)
            _dilute(1 - self.rate, 0.0, *band.tile, band.tangent)

        def trace(band: Band) -> Pullback:
            apply(band)

            def pullback(adjoints: Adjoints) -> None:
                _dilute(1 - self.rate, 0.0, *band.tile, adjoints.gap)
                _dilute(1 - self.rate, 0.0, *band.tile, adjoints.tangent)

            return pullback

        log_sd = recursion.log_sd - math.log1p(-self.rate) / 2
        recursion.add(Pointwise(apply, trace), log_sd, nbytes=0)

    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        if parameters.noise is None:
            return units, lambda sensitivity, gradients: sensitivity
        stream, networks = parameters.noise
        kept = stream.random((networks, *units.shape[1:])) >= self.rate
        mask = (kept / (1 - self.rate)).astype(units.dtype)
        return mask * units, lambda sensitivity, gradients: mask * sensitivity


@compiled
def _dilute(factor: float, shift: float, rows: Indices, starts: Indices, values: Array) -> None:
    """Replace each value by shift + factor · value, except that of a point with itself."""
    for r in range(len(values)):
        row, itself = values[r], rows[r] - starts[r]
        for j in range(len(row)):
            row[j] = row[j] if j == itself else shift + factor * row[j]
