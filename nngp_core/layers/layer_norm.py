"""Layer normalisation (Ba, Kiros and Hinton 2016)."""

from dataclasses import dataclass

import numpy as np

from nngp_core import _checks
from nngp_core.layers.finite.parameters import Backward, Gradient, Parameters
from nngp_core.layers.infinite.gaps import Adjoints, Band, Pointwise, Pullback
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.infinite.sums import log_sigma, sum_of_two
from nngp_core.layers.layer import Layer, Signal
from nngp_core.typing import Array


@dataclass(frozen=True, repr=False)
class LayerNorm(Layer):
    """(z − mean z) / √(var z + ε) over the channels, with nothing to train. At infinite width,

        K′ = K / √((q + ε)(q′ + ε))        Θ′ = Θ / √((q + ε)(q′ + ε))

    where q and q′ are the two variances, and ε is `eps`. Channels that are all equal give zeros.
    """

    eps: float = 0.0

    _takes_reflected = True

    def __post_init__(self) -> None:
        vars(self).update(eps=_checks.non_negative("eps", self.eps))

    def __repr__(self) -> str:
        return f"LayerNorm(eps={self.eps!r})" if self.eps else "LayerNorm()"

    def _describe(self, signal: Signal) -> Signal:
        signal.require_centred()
        return signal

    def _infinite(self, recursion: Recursion) -> None:
        # Pairs are carried in units of their standard deviations, so they stay as they are.
        recursion.standardise()
        (_, of_eps), log_root = sum_of_two(recursion.log_sd, log_sigma(self.eps) / 2)

        def trace(band: Band) -> Pullback:
            def pullback(adjoints: Adjoints) -> None:
                adjoints.log_sd[...] *= of_eps[band.tile.rows, None] ** 2

            return pullback

        log_sd = recursion.log_sd - np.where(log_root > -np.inf, log_root, 0.0)
        if recursion.moving:
            recursion.add(Pointwise(lambda band: None, trace), log_sd, nbytes=2 * of_eps.nbytes)
        recursion.log_sd = log_sd

    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        centred = units - units.mean(axis=-1, keepdims=True)
        # The squares themselves could overflow, and then give zeros without a word.
        peak = np.abs(centred).max(axis=-1, keepdims=True)
        relative = centred / np.where(peak > 0, peak, 1)
        sd = np.hypot(peak * np.sqrt(_mean_product(relative, relative)), self.eps**0.5)
        sd[sd == 0] = np.inf
        normalised = centred / sd

        def backward(sensitivity: Array, gradients: list[Gradient]) -> Array:
            along = normalised * _mean_product(sensitivity, normalised)
            result: Array = (sensitivity - sensitivity.mean(axis=-1, keepdims=True) - along) / sd
            return result

        return normalised, backward


def _mean_product(first: Array, second: Array) -> Array:
    mean: Array = np.vecdot(first, second)[..., None] / first.shape[-1]
    return mean
