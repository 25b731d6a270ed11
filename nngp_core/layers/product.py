"""The elementwise product of branches: a gate (Dauphin, Fan, Auli and Grangier 2017)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from nngp_core._runtime.compilation import compiled
from nngp_core.layers.branches import Branching, joined
from nngp_core.layers.finite.parameters import Backward, Gradient, Parameters
from nngp_core.layers.finite.passes import forward
from nngp_core.layers.infinite.gaps import Adjoints, Band
from nngp_core.layers.infinite.joins import Joint, join
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.layer import Flaw, Layer, Signal, StackRefusal
from nngp_core.typing import Array

_A_PRODUCT = Flaw("gets a product", "put a Dense or Conv after the Product")


@dataclass(frozen=True, init=False, repr=False)
class Product(Branching):
    """The product of independent branches. Each is a list of layers; [] is the identity.

        K′ = K₁ K₂        Θ′ = K₁ Θ₂ + K₂ Θ₁

    Weights of its own make a branch independent, so all but one must have some.

    >>> from nngp_core.layers import Dense
    >>> gate = Product([Dense(), "silu"], [Dense()])
    """

    def _describe(self, signal: Signal) -> Signal:
        ends = self._ends(signal)
        shared = [number for number, end in enumerate(ends, 1) if not end.independent]
        if len(shared) > 1:
            raise StackRefusal(
                f"its branches {shared[0]} and {shared[1]} are not independent, as both carry its "
                "input past their weights",
                "begin one with a Dense or Conv, or write the product as one activation",
            )
        self._require_alike(ends, channels=True)
        if ends[0].channels > 1:
            raise StackRefusal(
                "its branches join channels of different variances",
                "multiply before the Flatten or Concat",
            )
        product = joined(signal, ends)._replace(not_gaussian=_A_PRODUCT)
        centred = any(end.not_centred is None for end in ends)
        return product._replace(not_centred=None if centred else _A_PRODUCT)

    def _infinite(self, recursion: Recursion) -> None:
        recursion.standardise()
        _multiply(recursion, self.branches)

    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        ends, ways_back = zip(*(forward(b, units, parameters) for b in self.branches), strict=True)

        def backward(sensitivity: Array, gradients: list[Gradient]) -> Array:
            terms = (
                ways_back[k](math.prod(ends[:k] + ends[k + 1 :], start=sensitivity), gradients)
                for k in reversed(range(len(ends)))
            )
            total: Array = sum(terms, start=next(terms))
            return total

        return math.prod(ends[1:], start=ends[0]), backward


def _multiply(recursion: Recursion, branches: Sequence[Sequence[Layer]]) -> None:
    """Multiply the first branch by all the others."""
    first = recursion.fork(branches[0])
    rest = recursion.fork(branches[1] if len(branches) == 2 else [])
    if len(branches) > 2:
        _multiply(rest, branches[1:])
    first.unreflect()
    rest.unreflect()
    join(recursion, first, rest, Joint(_combine, _pull_back, first.log_sd + rest.log_sd, nbytes=0))


def _combine(first: Band, second: Band) -> None:
    _carry(first.gap, first.tangent, second.gap, second.tangent)


def _pull_back(first: Band, second: Band, of_first: Adjoints, of_second: Adjoints) -> None:
    for adjoints, other in ((of_first, second), (of_second, first)):
        adjoints.gap[...] *= 1 - other.gap
        if other.tangent.size:
            adjoints.gap[...] -= adjoints.tangent * other.tangent
            adjoints.tangent[...] *= 1 - other.gap


@compiled
def _carry(first_gap: Array, first_tangent: Array, gap: Array, tangent: Array) -> None:
    """The correlations multiply: gap′ = gap₁ + gap₂ − gap₁ gap₂."""
    firsts, seconds = first_gap.reshape(gap.size), gap.reshape(gap.size)
    first_taus, taus = first_tangent.reshape(tangent.size), tangent.reshape(tangent.size)
    for k in range(len(taus)):
        taus[k] = (1 - firsts[k]) * taus[k] + (1 - seconds[k]) * first_taus[k]
    for k in range(len(seconds)):
        seconds[k] = min(max(firsts[k] + seconds[k] * (1 - firsts[k]), 0.0), 2.0)
