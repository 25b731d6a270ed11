"""What the layers that hold other layers have in common."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from nngp_core._errors import Refusal
from nngp_core.layers.elementwise import LayerLike, as_layers
from nngp_core.layers.layer import Layer, Signal, StackRefusal, describe, spell
from nngp_core.typing import Array


@dataclass(frozen=True, init=False, repr=False)
class Branching(Layer):
    """A layer that gives its input to two or more `branches`, and joins what they make of it."""

    branches: tuple[tuple[Layer, ...], ...]

    _has_weights = True
    _takes_reflected = True

    def __init__(self, *branches: LayerLike) -> None:
        if len(branches) < 2:
            raise Refusal(
                f"{self._name} needs two or more branches, each a list of layers, such as "
                f"{self._name}([Dense(), 'relu'], [Dense()])"
            )
        vars(self).update(branches=tuple(as_layers([branch]) for branch in branches))

    def __repr__(self) -> str:
        return f"{self._name}({', '.join(repr(list(branch)) for branch in self.branches)})"

    def _rescaled(self, weights: float, biases: float) -> Self:
        return type(self)(*(rescaled(branch, weights, biases) for branch in self.branches))

    def _ends(self, signal: Signal) -> list[Signal]:
        """Return what comes out of each branch, unless some are wide and some are not."""
        numbered = enumerate(self.branches, 1)
        ends = [end_of(branch, signal, f"branch {number}, layer") for number, branch in numbered]
        if len({end.wide for end in ends}) > 1:
            number = [end.wide for end in ends].index(False) + 1
            raise StackRefusal(
                f"its branch {number} carries the data, which have fewer channels than the others",
                f"put a Dense or Conv before the {self._name}, or in that branch",
            )
        return ends

    def _require_alike(self, ends: Sequence[Signal], *, channels: bool) -> None:
        for number, end in enumerate(ends[1:], 2):
            if differ(ends[0], end if channels else end._replace(channels=ends[0].channels)):
                raise StackRefusal(
                    f"its branch 1 gives {shape(ends[0])} but its branch {number} {shape(end)}",
                    "give the branches layers that make them equal",
                )


def end_of(path: Sequence[Layer], signal: Signal, part: str) -> Signal:
    """Return what comes out of one path of a layer."""
    return describe(path, signal._replace(independent=False), part)


def joined(start: Signal, ends: Sequence[Signal]) -> Signal:
    """Return the first of the `ends`, with what follows from there being several."""
    return ends[0]._replace(
        not_gaussian=next((end.not_gaussian for end in ends if end.not_gaussian), None),
        not_centred=next((end.not_centred for end in ends if end.not_centred), None),
        independent=start.independent or all(end.independent for end in ends),
        crossed=any(end.crossed for end in ends),
        noisy=any(end.noisy for end in ends),
    )


def differ(first: Signal, second: Signal) -> bool:
    """Return whether two signals are known to have different shapes."""
    known = None not in (first.sides, second.sides)
    return known and (first.sides, first.channels) != (second.sides, second.channels)


def shape(signal: Signal) -> str:
    """Return the shape of a signal in words."""
    kind = f"{spell(signal.sides)} positions" if signal.sides else "a vector"
    return kind if signal.channels == 1 else f"{kind} {signal.channels:,} times as wide as a layer"


def rescaled(path: Sequence[Layer], weights: float, biases: float) -> list[Layer]:
    """Return each layer `_rescaled`."""
    return [layer._rescaled(weights, biases) for layer in path]


def for_each_network(values: Sequence[Array]) -> list[Array]:
    """Repeat the values that a group of networks still shares, where others differ by network."""
    networks = max(map(len, values))
    return [np.broadcast_to(each, (networks, *each.shape[1:])) for each in values]
