"""What the graph of a module is made of, and the refusal that names a part of it."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from nngp_core._errors import Refusal
from nngp_core.layers import Conv, Dense
from nngp_core.layers.layer import Layer
from nngp_core.torch.formula import Formula, Z

_SERIALS = count()


class ModuleRefusal(Refusal):
    """A part of a module has no twin. Without `where`, it is the call that is being traced."""

    def __init__(self, cause: str, cure: str, where: str = "") -> None:
        super().__init__(cause, cure, where)
        self.cause, self.cure, self.where = cause, cure, where

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}; {self.cure}"


class Drawn(NamedTuple):
    """A random parameter, whose σ is found when all have been seen, and a `factor` for it."""

    name: str
    factor: float


class Weights(NamedTuple):
    """A layer that has its rates, but not yet its σs. None is a parameter that starts at 0."""

    layer: Dense | Conv
    weight: Drawn | None
    bias: Drawn | None


class Affine(NamedTuple):
    """A gain of 1 and an offset of 0 for each channel, which are trained at these rates."""

    gain_rate: float
    offset_rate: float


@dataclass(frozen=True, eq=False)
class Node:
    """Values of the shape (n, *sides, channels), and the `step` that makes them of `parents`."""

    #: None for the data, and the class of a layer that joins several parents.
    step: Layer | Weights | Formula | Affine | type[Layer] | None
    parents: tuple[Node, ...]
    #: What the user wrote.
    where: str
    sides: tuple[int, ...]
    channels: int
    #: The number of channels as the layers count it.
    widths: int = 1
    wide: bool = False
    centred: bool = False
    #: Whether all its values are 0 before training.
    silent: bool = False
    #: One bit for each channel of a layer that it carries with no weights between.
    sources: int = 1
    #: Where it met a trained gain, if it has met no weights since.
    gained: str = ""
    #: What is wrong with it, to be said only if the layers have no weightier objection.
    flaw: ModuleRefusal | None = None
    serial: int = field(init=False, default_factory=_SERIALS.__next__)

    @property
    def positions(self) -> int:
        """The number of pixels or tokens; 1 for a vector."""
        return math.prod(self.sides)

    @property
    def as_function(self) -> tuple[Formula, Node]:
        """A formula, and the node that is no formula to which it is applied."""
        return (self.step, self.parents[0]) if isinstance(self.step, Formula) else (Z, self)
