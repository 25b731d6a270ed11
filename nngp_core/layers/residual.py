"""The residual block (He, Zhang, Ren and Sun 2016)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

from nngp_core.layers import branches
from nngp_core.layers.elementwise import LayerLike, as_layers
from nngp_core.layers.finite.parameters import Backward, Gradient, Parameters
from nngp_core.layers.finite.passes import forward
from nngp_core.layers.infinite.joins import independent_sum, join
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.layer import Flaw, Layer, Signal, StackRefusal
from nngp_core.typing import Array

_SUM_WITH_ACTIVATIONS = Flaw(
    "gets a residual sum whose shortcut carries an activation's output",
    "move the activations from the main path to the start of the branches (pre-activation), or "
    "put a Dense or Conv in the shortcut",
)


@dataclass(frozen=True, init=False)
class Residual(Layer):
    """branch(h) + shortcut(h), where an empty shortcut is the identity.

    The branch ends in random weights, which makes it independent of the shortcut. So their
    kernels add, and so do their tangent kernels.

    >>> from nngp_core.layers import Conv
    >>> halving = Residual("relu", Conv(stride=2), shortcut=(Conv(filter_size=1, stride=2),))
    """

    branch: tuple[Layer, ...]
    shortcut: tuple[Layer, ...]

    _has_weights = True
    _takes_reflected = True

    def __init__(self, *branch: LayerLike, shortcut: LayerLike = ()) -> None:
        vars(self).update(branch=as_layers(branch), shortcut=as_layers([shortcut]))

    def __repr__(self) -> str:
        shortcut = [f"shortcut={self.shortcut}"] if self.shortcut else []
        return f"Residual({', '.join([*map(repr, self.branch), *shortcut])})"

    def _describe(self, signal: Signal) -> Signal:
        branch = branches.end_of(self.branch, signal, "branch layer")
        shortcut = branches.end_of(self.shortcut, signal, "shortcut layer")
        if not branch.independent or branch.not_centred:
            end = f"ends in {self.branch[-1]._name}" if self.branch else "is empty"
            raise StackRefusal(
                f"its branch {end}, so it is not independent of the shortcut with mean 0",
                "end the branch with a Dense, Conv or Attention",
            )
        if not shortcut.wide:
            raise StackRefusal(
                "its shortcut carries the data, which have fewer channels than the branch",
                "put a Dense or Conv before the block, or in its shortcut",
            )
        if branches.differ(branch, shortcut):
            raise StackRefusal(
                f"its branch gives {branches.shape(branch)} but its shortcut "
                f"{branches.shape(shortcut)}",
                "give the shortcut layers that make them equal, such as shortcut=(Conv(stride=2),)",
            )
        total = branches.joined(signal, [branch, shortcut])
        return total.bent(_SUM_WITH_ACTIVATIONS) if shortcut.not_centred else total

    def _infinite(self, recursion: Recursion) -> None:
        recursion.standardise()
        branch, shortcut = recursion.fork(self.branch), recursion.fork(self.shortcut)
        join(recursion, branch, shortcut, independent_sum(branch.log_sd, shortcut.log_sd))

    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        branch, back_from_branch = forward(self.branch, units, parameters)
        shortcut, back_from_shortcut = forward(self.shortcut, units, parameters)

        def backward(sensitivity: Array, gradients: list[Gradient]) -> Array:
            through_shortcut = back_from_shortcut(sensitivity, gradients)
            return through_shortcut + back_from_branch(sensitivity, gradients)

        return branch + shortcut, backward

    def _rescaled(self, weights: float, biases: float) -> Self:
        branch, shortcut = (
            branches.rescaled(path, weights, biases) for path in (self.branch, self.shortcut)
        )
        return type(self)(*branch, shortcut=shortcut)
