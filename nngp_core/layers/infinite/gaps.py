"""A tile of pairs on its way through the layers.

A *point* is one position (a pixel or a token) of one input; a vector is a single point. A pair of
points with scales s₁ and s₂ carries its gap, 1 − K / (s₁ s₂), and its tangent, τ = Θ / (s₁ s₂).

A gap keeps its digits near correlation 1, and loses them near −1. So nearly opposite inputs x and
x′ are *reflected*: the pair (x, −x′) is carried in their place. Odd layers, with f(−h) = −f(h),
treat the two alike but for the sign, which is put back before the first layer that is not odd.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from nngp_core import progress
from nngp_core._numerics.lanes import on_cache_line
from nngp_core.activations.pairs import NO_PAIRS, UNWANTED, Mask, Tile
from nngp_core.typing import Array

# A band of about this many pairs goes through a run of layers while it is still in the cache.
_BAND_ENTRIES = 2**18
# A watcher gets the chance to stop the work after so many steps, or so many pairs times steps. At
# its dearest a pair's step takes a microsecond or two.
_STEPS_PER_REPORT, _PAIRS_PER_REPORT = 64, 2**17


class Numbering(NamedTuple):
    """Numbers the points of `inputs` inputs so that the pairs which are needed lie in runs.

    Most layers pair a position only with the same position of other inputs, so a run is one
    position of consecutive inputs. Pooling and attention pair it with all their positions; the
    numbering is then `crossed`, and a run is whole inputs.
    """

    inputs: int
    crossed: bool

    def by_point(self, values: Array) -> Array:
        """Turn (…, positions, inputs) into (…, points)."""
        ordered = values.mT if self.crossed else values
        return np.ascontiguousarray(ordered).reshape(*values.shape[:-2], -1)

    def by_position(self, values: Array) -> Array:
        """Turn (points,) into (positions, inputs)."""
        if self.crossed:
            return np.ascontiguousarray(values.reshape(self.inputs, -1).T)
        return values.reshape(-1, self.inputs)

    def tile(self, inputs: Tile, positions: int) -> Tile:
        """Return the tile of points for a tile of inputs: its rows again for each position."""
        if positions == 1:
            return inputs
        position = np.arange(positions)[:, None]
        if self.crossed:
            rows = inputs.rows * positions + position
            starts = (inputs.starts * positions)[None].repeat(positions, axis=0)
            return Tile(rows.ravel(), starts.ravel())
        first = position * self.inputs
        return Tile((first + inputs.rows).ravel(), (first + inputs.starts).ravel())


class Band(NamedTuple):
    """Some whole rows of `Gaps`, from row `top`."""

    top: int
    tile: Tile
    gap: Array
    tangent: Array
    #: The pairs that started out reflected.
    reflected: Mask

    @property
    def rows(self) -> slice:
        """Its place among all the rows."""
        return slice(self.top, self.top + len(self.gap))

    def copy(self) -> "Band":
        """Return the same pairs, in arrays of their own."""
        return Band(self.top, self.tile, self.gap.copy(), self.tangent.copy(), self.reflected)


class Gaps(NamedTuple):
    """The pairs of points between each row of a tile of `inputs` and its run of `columns` inputs.

    The arrays have the shape (positions × rows, columns), or (positions × rows, columns ×
    positions) if the numbering is crossed. `tangent` is `UNWANTED` unless the NTK is asked for.
    """

    numbering: Numbering
    inputs: Tile
    columns: int
    #: The same tile, in points.
    tile: Tile
    gap: Array
    tangent: Array
    #: The pairs of inputs that started out reflected: (rows, columns), or `NO_PAIRS`.
    reflected: Mask = NO_PAIRS
    #: Arrays that end in `gap` and `tangent`, and have spare rows above them.
    margins: tuple[Array, Array] = (UNWANTED, UNWANTED)

    @classmethod
    def empty(
        cls, numbering: Numbering, inputs: Tile, columns: int, sides: tuple[int, ...], ntk: bool
    ) -> "Gaps":
        """Return room for the pairs. Those of images get half as many rows again, for `lifted`."""
        positions = math.prod(sides)
        tile = numbering.tile(inputs, positions)
        spare = 8 * math.ceil(len(tile.rows) / 16) if len(sides) == 2 else 0
        shape = spare + len(tile.rows), columns * (positions if numbering.crossed else 1)
        margins = on_cache_line(*shape), on_cache_line(*shape) if ntk else UNWANTED
        gap, tangent = (margin[spare:] for margin in margins)
        return cls(numbering, inputs, columns, tile, gap, tangent, NO_PAIRS, margins)

    @property
    def rows_per_position(self) -> int:
        """The number of rows that each position has."""
        return len(self.inputs.rows)

    @property
    def positions(self) -> int:
        """The number of points that each input has."""
        return len(self.gap) // self.rows_per_position

    def width(self, positions: int) -> int:
        """Return the length of a row, were each input to have this many positions."""
        return self.columns * (positions if self.numbering.crossed else 1)

    def resized(self, sides: tuple[int, ...]) -> "Gaps":
        """Return room for the same pairs of inputs, with positions of this shape."""
        room = self.empty(*self[:3], sides, ntk=self.tangent.size > 0)
        return room._replace(reflected=self.reflected)

    def lifted(self, positions: int) -> "Gaps | None":
        """Return the same room, moved up by so many positions, if there are the rows to spare.

        Writing over pairs that have just been read is a fifth faster than filling other memory.
        """
        end = len(self.margins[0]) - positions * self.rows_per_position
        if (top := end - len(self.gap)) < 0:
            return None
        gap, tangent = (margin[:end] for margin in self.margins)
        return self._replace(gap=gap[top:], tangent=tangent[top:], margins=(gap, tangent))

    def whole(self) -> Band:
        """Return all the rows as one band."""
        reflected, positions = self.reflected, self.positions
        if reflected.size and positions > 1:
            across = positions if self.numbering.crossed else 1
            reflected = np.tile(reflected.repeat(across, axis=1), (positions, 1))
        return Band(0, self.tile, self.gap, self.tangent, reflected)

    def bands(self, together: int) -> Iterator[Band]:
        """Cut the rows into bands that fit in the cache, and hold a multiple of so many rows."""
        height = together * max(_BAND_ENTRIES // (together * self.gap.shape[1]), 1)
        whole = self.whole()
        if height >= len(self.gap):
            yield whole
            return
        _, (rows, starts), gap, tangent, reflected = whole
        for top in range(0, len(rows), height):
            run = slice(top, top + height)
            yield Band(top, Tile(rows[run], starts[run]), gap[run], tangent[run], reflected[run])


class Adjoints(NamedTuple):
    """The derivatives of each pair's final entry in what the pair carries at some layer."""

    gap: Array
    tangent: Array
    #: In log s of the pair's first point.
    log_sd: Array
    #: In log σ_ω and log σ_β of all the later layers, as they act on the first point.
    log_sigma_w: Array
    log_sigma_b: Array

    def fork(self) -> "Adjoints":
        """Return a copy for a second path, which adds to the same derivatives in the σs."""
        return Adjoints(self.gap.copy(), self.tangent.copy(), self.log_sd.copy(), *self[3:])


#: Writes one band of the pairs after a layer: whole positions, and whole lines of an image.
Fill: TypeAlias = Callable[[Band], None]
#: Turns the adjoints after a step into those before it, in place.
Pullback: TypeAlias = Callable[[Adjoints], None]


class Pointwise(NamedTuple):
    """A step that changes each pair's gap and tangent in place, and reads no other pair."""

    apply: Callable[[Band], None]
    #: Does the same, and returns the way back. Steps that never see vectors have none.
    trace: Callable[[Band], Pullback] | None = None


class Mixing(NamedTuple):
    """A step that makes new pairs out of several old ones, which it only reads."""

    #: The shape of the positions that come out.
    sides: tuple[int, ...]
    read: Callable[[Gaps], Fill]
    #: If it keeps their shape: each new position may overwrite the old one that is so many earlier.
    lag: int | None = None


Step: TypeAlias = Pointwise | Mixing


def carry(steps: Sequence[Step], gaps: Gaps, *, keep: bool = False) -> Gaps:
    """Return the pairs after these steps. `gaps` may be overwritten, unless `keep` is set."""
    for mixing, pointwise in _runs(steps):
        fill, together = None, 1
        if mixing is not None:
            in_place = None if keep or mixing.lag is None else gaps.lifted(mixing.lag)
            fill, gaps = mixing.read(gaps), in_place or gaps.resized(mixing.sides)
            together = gaps.rows_per_position * math.prod(mixing.sides[1:])
        elif keep:  # Only the first run can lack a mixing step.
            fill, gaps = copying(gaps.gap, gaps.tangent), gaps.resized((gaps.positions,))
        keep = False
        for band in gaps.bands(together):
            if fill is not None:
                fill(band)
            apply(pointwise, band)
        if mixing is not None and gaps.gap.size >= _BAND_ENTRIES // 8:
            progress.report(0.0)
    return gaps


def apply(steps: Sequence[Step], band: Band) -> None:
    """Take a band through steps that are all pointwise."""
    every = min(math.ceil(_PAIRS_PER_REPORT / max(band.gap.size, 1)), _STEPS_PER_REPORT)
    for count, step in enumerate(cast("Sequence[Pointwise]", steps), 1):
        step.apply(band)
        if count % every == 0:
            progress.report(0.0)


def trace(steps: Sequence[Step], band: Band) -> Pullback:
    """Take a band of pairs of vectors through the steps, and return the way back."""
    ways_back = []
    for step in steps:
        assert isinstance(step, Pointwise)
        assert step.trace is not None
        ways_back.append(step.trace(band))

    def pullback(adjoints: Adjoints) -> None:
        for way_back in reversed(ways_back):
            way_back(adjoints)

    return pullback


def copying(gap: Array, tangent: Array) -> Fill:
    """Return the `Fill` that copies from these two arrays."""

    def fill(band: Band) -> None:
        band.gap[...], band.tangent[...] = gap[band.rows], tangent[band.rows]

    return fill


def _runs(steps: Sequence[Step]) -> list[tuple[Mixing | None, list[Pointwise]]]:
    """Group each mixing step with the pointwise steps that follow it."""
    runs: list[tuple[Mixing | None, list[Pointwise]]] = []
    for step in steps:
        if isinstance(step, Mixing):
            runs.append((step, []))
        elif runs:
            runs[-1][1].append(step)
        else:
            runs.append((None, [step]))
    return runs
