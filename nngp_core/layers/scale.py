"""Multiplication by a constant."""

from dataclasses import dataclass

from nngp_core import _checks
from nngp_core.layers.finite.parameters import Backward, Parameters
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.infinite.sums import log_sigma
from nngp_core.layers.layer import Layer, Signal
from nngp_core.typing import Array


@dataclass(frozen=True)
class Scale(Layer):
    """factor · h, with nothing to train: K′ = factor² K and Θ′ = factor² Θ.

    After a `Residual`, `Scale(0.5**0.5)` turns the sum of the paths' kernels into their mean.
    """

    factor: float = 1.0

    _takes_reflected = True

    def __post_init__(self) -> None:
        vars(self).update(factor=_checks.number("factor", self.factor))

    def _describe(self, signal: Signal) -> Signal:
        return signal

    def _infinite(self, recursion: Recursion) -> None:
        # Pairs are carried in units of their standard deviations, so they stay as they are.
        recursion.log_sd = recursion.log_sd + log_sigma(abs(self.factor))

    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        return self.factor * units, lambda sensitivity, gradients: self.factor * sensitivity
