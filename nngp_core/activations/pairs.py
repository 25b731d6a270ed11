"""What the recursion asks of an activation.

A pair (u, v) is described by the standard deviations of its two points and by its *gap*,
1 − correlation: deep networks live at correlations so near 1 that only the gap keeps its digits.
"""

import copy
from abc import ABC, abstractmethod
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nngp_core.typing import Array, Indices

#: Pass this for a `slope` that is not wanted.
UNWANTED = np.empty((0, 0))

#: One truth value for each pair of a tile.
Mask: TypeAlias = NDArray[np.bool_]
#: Stands for a mask that is false everywhere.
NO_PAIRS: Mask = np.empty((0, 0), bool)


class Tile(NamedTuple):
    """Which pairs an array stands for: entry [r, j] is points `rows[r]` and `starts[r] + j`."""

    rows: Indices
    starts: Indices


class Pairs(ABC):
    """An activation applied to a set of points of known standard deviation s."""

    #: log √E[φ(u)²] for each point; −inf where that is 0.
    log_rms: Array
    #: s / √E[φ(u)²] for each point; finite everywhere.
    sd_over_rms: Array
    #: The memory held.
    nbytes: int

    @abstractmethod
    def carry(self, tile: Tile, gap: Array, slope: Array) -> None:
        """Replace `gap` by 1 − E[φ(u)φ(v)] / (rms rms′), and fill `slope` with E[φ′(u)φ′(v)].

        Both arrays are C-contiguous. A pair of identical points keeps a gap of exactly 0.
        """

    def carry_reflected(self, tile: Tile, gap: Array, slope: Array, reflected: Mask) -> None:
        """Do the same, where the gaps given for the `reflected` pairs are those of (u, −v)."""
        np.subtract(2, gap, out=gap, where=reflected)
        self.carry(tile, gap, slope)


class Products(ABC):
    """A method for the raw expectations, which `Normalised` turns into `Pairs`."""

    #: Whatever the method works out once for each point, one column a point.
    table: Array

    @abstractmethod
    def fill(self, tile: Tile, gap: Array, value: Array, slope: Array) -> None:
        """Fill `value` with E[φ(u)φ(v)] and `slope` with E[φ′(u)φ′(v)]."""

    def curvature(self) -> Array | None:
        """Return each point's curvature (see `normalised`), if the method knows it exactly."""
        return None

    def take(self, points: Indices) -> Self:
        """Return the same method for a selection of the points."""
        selected = copy.copy(self)
        selected.table = self.table.take(points, axis=1)
        return selected
