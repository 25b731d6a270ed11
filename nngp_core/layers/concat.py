"""Concatenation along the channels, as in Inception and DenseNet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nngp_core.layers.branches import Branching, for_each_network, joined
from nngp_core.layers.finite.parameters import Backward, Gradient, Parameters
from nngp_core.layers.finite.passes import forward
from nngp_core.layers.infinite.joins import independent_sum, join
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.layer import Flaw, Layer, Signal
from nngp_core.typing import Array

_UNLIKE_CHANNELS = Flaw(
    "Concat has joined channels of different variances", "put it at the end of each branch"
)


@dataclass(frozen=True, init=False, repr=False)
class Concat(Branching):
    """The outputs of the branches, side by side. Each is a list of layers; [] is the identity.

    K′ is the mean of the branches' kernels, and Θ′ that of their tangent kernels. A branch counts
    by its channels, so one that is itself a `Concat` of two counts twice.

    >>> from nngp_core.layers import Dense
    >>> two_kinds = Concat([Dense(), "relu"], [Dense(), "erf"])
    """

    def _describe(self, signal: Signal) -> Signal:
        ends = self._ends(signal)
        self._require_alike(ends, channels=False)
        channels = sum(end.channels for end in ends)
        return joined(signal, ends).mixed(_UNLIKE_CHANNELS)._replace(channels=channels)

    def _infinite(self, recursion: Recursion) -> None:
        recursion.standardise()
        _concatenate(recursion, self.branches)

    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        ends, ways_back = zip(*(forward(b, units, parameters) for b in self.branches), strict=True)
        cuts = np.cumsum([end.shape[-1] for end in ends[:-1]])

        def backward(sensitivity: Array, gradients: list[Gradient]) -> Array:
            parts = list(zip(ways_back, np.split(sensitivity, cuts, axis=-1), strict=True))
            total: Array = np.sum([back(part, gradients) for back, part in reversed(parts)], axis=0)
            return total

        return np.concatenate(for_each_network(ends), axis=-1), backward


def _concatenate(recursion: Recursion, branches: Sequence[Sequence[Layer]]) -> None:
    """Join the first branch with all the others."""
    first = recursion.fork(branches[0])
    rest = recursion.fork(branches[1] if len(branches) == 2 else [])
    if len(branches) > 2:
        _concatenate(rest, branches[1:])
    widths = first.widths + rest.widths
    shares = (path.log_sd + math.log(path.widths / widths) / 2 for path in (first, rest))
    join(recursion, first, rest, independent_sum(*shares))
    recursion.widths = widths
