"""Layer normalisation (Ba, Kiros and Hinton 2016)."""

from dataclasses import dataclass

import numpy as np

from nngp_core.layers.finite.parameters import Backward, Gradient, Parameters
from nngp_core.layers.infinite.gaps import Pointwise
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.layer import Layer, Signal
from nngp_core.typing import Array


@dataclass(frozen=True)
class LayerNorm(Layer):
    """(z − mean z) / sd z over the channels, with no ε and nothing to train. At infinite width,

        K′ = K / √(q q′)        Θ′ = Θ / √(q q′)

    where q and q′ are the two variances. Channels that are all equal give zeros.
    """

    _takes_reflected = True

    def _describe(self, signal: Signal) -> Signal:
        signal.require_centred()
        return signal

    def _infinite(self, recursion: Recursion) -> None:
        # Pairs are carried in units of their standard deviations, so they stay as they are.
        recursion.standardise()
        step = Pointwise(lambda band: None, lambda band: lambda adjoints: adjoints.log_sd.fill(0.0))
        recursion.add(step, np.where(recursion.log_sd > -np.inf, 0.0, -np.inf), nbytes=0)

    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        centred = units - units.mean(axis=-1, keepdims=True)
        # The squares themselves could overflow, and then give zeros without a word.
        peak = np.abs(centred).max(axis=-1, keepdims=True)
        relative = centred / np.where(peak > 0, peak, 1)
        sd = np.where(peak > 0, peak * np.sqrt(_mean_product(relative, relative)), np.inf)
        normalised = centred / sd

        def backward(sensitivity: Array, gradients: list[Gradient]) -> Array:
            along = normalised * _mean_product(sensitivity, normalised)
            result: Array = (sensitivity - sensitivity.mean(axis=-1, keepdims=True) - along) / sd
            return result

        return normalised, backward


def _mean_product(first: Array, second: Array) -> Array:
    mean: Array = np.vecdot(first, second)[..., None] / first.shape[-1]
    return mean
