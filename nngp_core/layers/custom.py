"""A layer of one's own, written in plain NumPy."""

from __future__ import annotations

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from nngp_core._errors import Refusal
from nngp_core._numerics.differences import LOG_STEP, either_side_of_gap
from nngp_core.layers.finite.parameters import Backward, Gradient, Parameters
from nngp_core.layers.infinite.gaps import Adjoints, Band, Pointwise, Pullback
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.layer import Flaw, Layer, Signal
from nngp_core.typing import Array

# A correlation may exceed 1 by this much before it is taken for a mistake in the rule.
_ROUNDING = 1e-6


class CustomLayer(Layer):
    """The base of a layer that has no weights and acts on the channels of each position alone.

    Subclass it as a frozen dataclass, and write the three methods. `experiments.check_layer` then
    holds `infinite` against real networks made with `forward` and `backward`.
    """

    #: Whether `infinite` assumes that the input is Gaussian with mean 0.
    needs_gaussian: ClassVar[bool] = True
    #: Whether such an input gives such an output, so that an activation may follow.
    keeps_gaussian: ClassVar[bool] = False

    @abstractmethod
    def infinite(self, k: Array, ntk: Array, q: Array, q2: Array) -> tuple[ArrayLike, ArrayLike]:
        """Return K′ and Θ′, entry by entry, from K(x, x′), Θ(x, x′), K(x, x) and K(x′, x′).

        The four arrays have one shape.
        """

    @abstractmethod
    def forward(self, z: Array) -> ArrayLike:
        """Return the output for real values `z`, in their shape. The last axis is the channels."""

    @abstractmethod
    def backward(self, z: Array, gradient: Array) -> ArrayLike:
        """Turn the `gradient` in the output at `z` into that in the input."""

    def _describe(self, signal: Signal) -> Signal:
        if self.needs_gaussian:
            signal.require_gaussian()
        flaw = Flaw(f"gets the output of {self._name}", "put a Dense or Conv between them")
        return signal if self.keeps_gaussian else signal.bent(flaw)

    def _infinite(self, recursion: Recursion) -> None:
        recursion.standardise()
        sd = np.exp(recursion.log_sd)
        new_sd = self._new_sd(sd)

        def carried(band: Band, gap: Array, tangent: Array, move: float = 0.0) -> Array:
            """Return gap′, τ′ and log s′ of the first point, whose log s moves by this much."""
            columns = band.tile.starts[:, None] + np.arange(gap.shape[1])
            own, others = sd[band.tile.rows, None] * np.exp(move), sd[columns]
            new_own = self._new_sd(own) if move else new_sd[band.tile.rows, None]
            scale, new_scale = own * others, new_own * new_sd[columns]
            k, ntk = self._rule(scale * (1 - gap), scale * tangent, own * own, others * others)
            if np.any(np.abs(k) > (1 + _ROUNDING) * new_scale):
                raise Refusal(
                    f"{self._name}.infinite gives a correlation beyond ±1, which no layer can; "
                    "check its formula"
                )
            unit = np.where(new_scale > 0, new_scale, np.inf)
            new_gap = np.where((gap == 0) & (own == others), 0.0, np.clip(1 - k / unit, 0, 2))
            log_sd = np.log(np.where(new_own > 0, new_own, 1.0))
            return np.array(np.broadcast_arrays(new_gap, ntk / unit, log_sd))

        def apply(band: Band) -> None:
            band.gap[...], tangent, _ = carried(band, band.gap, _or_zeros(band.tangent, band.gap))
            if band.tangent.size:
                band.tangent[...] = tangent

        def trace(band: Band) -> Pullback:
            gap, tangent = band.gap, _or_zeros(band.tangent, band.gap)
            wide, narrow, width = either_side_of_gap(gap)
            above, below = (carried(band, gap, tangent, move) for move in (LOG_STEP, -LOG_STEP))
            step = 1 + np.abs(tangent)  # Θ′ is linear in Θ.
            slopes = (
                (carried(band, wide, tangent) - carried(band, narrow, tangent)) / width,
                (carried(band, gap, tangent + step) - carried(band, gap, tangent)) / step,
                (above - below) / (2 * LOG_STEP),
            )
            apply(band)

            def pullback(adjoints: Adjoints) -> None:
                after = np.array([_or_zeros(adjoint, gap) for adjoint in adjoints[:3]])
                for adjoint, slope in zip(adjoints[:3], slopes, strict=True):
                    if adjoint.size:
                        adjoint[...] = np.sum(after * slope, axis=0)

            return pullback

        with np.errstate(divide="ignore"):
            recursion.add(Pointwise(apply, trace), np.log(new_sd), nbytes=2 * sd.nbytes)

    def _new_sd(self, sd: Array) -> Array:
        variance = self._rule(sd * sd, np.zeros_like(sd), sd * sd, sd * sd)[0]
        if np.any(variance < 0):
            raise Refusal(f"{self._name}.infinite gives a negative variance; check its formula")
        return np.sqrt(variance)

    def _rule(self, *arguments: Array) -> tuple[Array, Array]:
        """Return what `infinite` does, unless that is not two finite arrays."""
        k, ntk, q, q2 = (np.array(each) for each in np.broadcast_arrays(*arguments))
        with np.errstate(all="ignore"):
            results = self.infinite(k.copy(), ntk, q.copy(), q2.copy())
        if not isinstance(results, tuple | list) or len(results) != 2:
            raise TypeError(f"{self._name}.infinite must return two arrays, the kernel and the NTK")
        new_k, new_ntk = (self._like(k, "infinite", result) for result in results)
        if (bad := ~(np.isfinite(new_k) & np.isfinite(new_ntk))).any():
            raise Refusal(
                f"{self._name}.infinite is not finite at k = {k[bad][0]:.6g}, q = {q[bad][0]:.6g} "
                f"and q2 = {q2[bad][0]:.6g}; give it a value there"
            )
        return new_k, new_ntk

    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        def backward(sensitivity: Array, gradients: list[Gradient]) -> Array:
            z = np.broadcast_to(units, sensitivity.shape)
            return self._like(sensitivity, "backward", self.backward(z.copy(), sensitivity.copy()))

        return self._like(units, "forward", self.forward(units.copy())), backward

    def _like(self, given: Array, method: str, result: ArrayLike) -> Array:
        if np.shape(result) != given.shape:
            raise TypeError(
                f"{self._name}.{method} must return the shape that it is given, {given.shape}, "
                f"not {np.shape(result)}"
            )
        return np.asarray(result, given.dtype)


def _or_zeros(values: Array, like: Array) -> Array:
    return values if values.size else np.zeros_like(like)
