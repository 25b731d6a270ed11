"""The mean of the kernel over a filter's taps, K′(p, q) = mean K(p + k, q + k).

Each tap has weights of its own, so the taps are the independent terms of `sums`. A square
filter's mean is the mean across of the means down, which takes 2 f taps in place of f². The means
down are made for one line of the image at a time, and never leave the cache.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from nngp_core._numerics.lanes import on_cache_line, widest_vectors
from nngp_core._runtime.compilation import compiled_in_place, inlined
from nngp_core.activations.pairs import Tile
from nngp_core.layers.infinite.gaps import Band, Fill, Gaps, Mixing, Numbering
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.infinite.sums import log_sigma, sum_of_terms
from nngp_core.typing import Array, Indices

#: The position that a tap reads when it falls outside the input.
PADDING = -1
# Taps are mixed this many at a time; taps that always read the padding fill the last pass.
_PER_PASS = 3


def windows(along_sides: Sequence[Indices], sides: Sequence[int]) -> Indices:
    """Return the position under each tap, (taps, *output sides), with positions in row order.

    For each side, `along_sides` gives the place on it that each tap reads for each output.
    """
    if len(sides) == 1:
        return along_sides[0]
    row, column = along_sides[0][:, None, :, None], along_sides[1][None, :, None, :]
    position = np.where((row == PADDING) | (column == PADDING), PADDING, row * sides[1] + column)
    return position.reshape(-1, *position.shape[2:])


class _Mean(NamedTuple):
    """One mean over taps."""

    #: Each point's fraction of each tap, and after those of the bias, if there is one.
    fractions: Array
    #: The position that each tap reads for each output.
    taps: Indices
    #: How far along a row of pairs each tap moves; nothing, if that varies along the row.
    shifts: Indices

    @property
    def nbytes(self) -> int:
        """The memory held."""
        return self.fractions.nbytes + self.taps.nbytes


def mean_over_taps(
    recursion: Recursion, sources: Indices, size: int, weights: tuple[float, float] | None = None
) -> None:
    """Sum over the taps that read the positions `sources`, and divide by the filter's `size`.

    With `weights`, (σ_ω, σ_β), apply the rule of a dense layer too, in the same pass.
    """
    mean, log_sd = _mean(recursion.numbering, recursion.by_position(), sources, size, weights)
    trained = weights is not None and recursion.trained

    def read(before: Gaps) -> Fill:
        room = np.empty(_PER_PASS * before.width(mean.taps.shape[1]))
        mix = partial(_mix, mean, room, before.rows_per_position, 0)
        return _filling(mix, before, trained)

    step = Mixing(sources.shape[1:], read)
    recursion.add(step, recursion.numbering.by_point(log_sd), mean.nbytes)


def mean_over_squares(
    recursion: Recursion,
    along_sides: Sequence[Indices],
    size: int,
    weights: tuple[float, float] | None = None,
) -> None:
    """Do the same on images, with the taps `along_sides` as `windows` takes them."""
    numbering, (vertical, horizontal) = recursion.numbering, along_sides
    halfway, sides = (
        (vertical.shape[1], recursion.sides[1]),
        (vertical.shape[1], horizontal.shape[1]),
    )
    sources = windows([vertical, np.arange(halfway[1])[None]], recursion.sides)
    down, log_sd = _mean(numbering, recursion.by_position(), sources, size, None)
    sources = windows([np.arange(halfway[0])[None], horizontal], halfway)
    across, log_sd = _mean(numbering, log_sd, sources, size, weights)
    positions, trained = math.prod(halfway), weights is not None and recursion.trained
    lines_back = int((np.arange(sides[0]) - vertical)[vertical != PADDING].max(initial=0))
    lag = lines_back * sides[1] if sides == recursion.sides else None

    def read(before: Gaps) -> Fill:
        inputs, tile = before.rows_per_position, before.tile
        if positions != before.positions:
            tile = numbering.tile(before.inputs, positions)
        # The line has a spare row at each end, for the shifts to run into.
        line = on_cache_line(halfway[1] * inputs + 2, before.width(positions))
        line[0] = line[-1] = 0.0
        room = np.empty(_PER_PASS * before.width(halfway[0] * max(halfway[1], sides[1])))
        mix = partial(_mix_lines, down, tile, line, across, room, inputs, sides[1] * inputs)
        return _filling(mix, before, trained)

    recursion.add(Mixing(sides, read, lag), numbering.by_point(log_sd), down.nbytes + across.nbytes)


def _mean(
    numbering: Numbering,
    log_sd: Array,
    sources: Indices,
    size: int,
    weights: tuple[float, float] | None,
) -> tuple[_Mean, Array]:
    """Return the tables, and the new log s. That is (positions, inputs), as `log_sd` is."""
    positions, taps = len(log_sd), sources.reshape(len(sources), -1)
    members = taps = np.vstack([taps, np.full((-len(taps) % _PER_PASS, taps.shape[1]), PADDING)])
    # The bias is one more term, which every output reads from one more position.
    log_weight, log_bias = map(log_sigma, weights or (1.0, 0.0))
    log_terms = np.full((positions + 1, numbering.inputs), log_bias)
    np.add(log_sd, log_weight - math.log(size) / 2, out=log_terms[:-1])
    if log_bias > -np.inf:
        members = np.vstack([taps, np.full(taps.shape[1], positions)])
    fractions, log_sum = sum_of_terms(log_terms, members, power=2)
    shifts = _shifts(taps, positions) if numbering.crossed else np.zeros(len(taps), np.intp)
    # Rows of an odd number of cache lines do not collide in the cache.
    table = on_cache_line(len(members), log_sum.size + (8 - log_sum.size) % 16)
    table[:, : log_sum.size] = numbering.by_point(fractions)
    return _Mean(table, taps, shifts), log_sum


def _shifts(taps: Indices, positions: int) -> Indices:
    inside = taps != PADDING
    moves = np.where(inside, taps - np.arange(taps.shape[1]), 0)
    shifts: Indices = moves[np.arange(len(taps)), inside.argmax(axis=1)]
    even = taps.shape[1] == positions and (moves == shifts[:, None] * inside).all()
    return shifts if even else shifts[:0]


def _filling(mix: Callable[..., None], before: Gaps, trained: bool) -> Fill:
    """Return the `Fill` that mixes gaps, then tangents, to which `trained` parameters add K′."""

    def fill(band: Band) -> None:
        mix(band.top, *band.tile, True, before.gap, band.gap)
        if band.tangent.size:
            mix(band.top, *band.tile, False, before.tangent, band.tangent)
            if trained:
                band.tangent[...] += 1 - band.gap

    return fill


@compiled_in_place
def _mix_lines(
    down: _Mean,
    halfway: Tile,
    line: Array,
    across: _Mean,
    room: Array,
    inputs: int,
    height: int,
    top: int,
    rows: Indices,
    starts: Indices,
    gaps: bool,
    before: Array,
    after: Array,
) -> None:
    """Mix down into `line`, and from there across, for each `height` rows of `after`."""
    inner, from_top = line[1:-1], top - top  # For a literal 0, `_mix` would be compiled again.
    for r in range(0, len(rows), height):
        first = (top + r) // height * len(inner)
        points = halfway.rows[first:], halfway.starts[first:]
        _mix(down, room, inputs, from_top, first, *points, gaps, before, inner)
        outputs = after[r : r + height]
        _mix(across, room, inputs, first - 1, top + r, rows[r:], starts[r:], gaps, line, outputs)


@compiled_in_place
def _mix(
    mean: _Mean,
    room: Array,
    inputs: int,
    old_top: int,
    top: int,
    rows: Indices,
    starts: Indices,
    gaps: bool,
    before: Array,
    after: Array,
) -> None:
    """Apply the rule for independent terms to `gaps`, or else to tangents.

    `before` begins at row `old_top`, and `after` at row `top`, of tiles that have `inputs` rows
    for each position.
    """
    widest_vectors()
    (fractions, taps, shifts), width, length = mean, after.shape[1], before.shape[1]
    flat, biased = before.reshape(before.size), gaps and len(fractions) > len(taps)
    half, ceiling = (0.5, 2.0) if gaps else (0.0, np.inf)
    for r in range(len(after)):
        output, own = divmod(top + r, inputs)
        i, start, total = rows[r], starts[r], after[r]
        beta, betas = fractions[-1, i], fractions[-1, start:]
        v0 = v1 = v2 = flat
        for k in range(0, len(taps), _PER_PASS):
            # A tap reads a row of `before`, shifted. On the padding, or where the shift runs over
            # the edge of an image, it reads other pairs, and its fraction there is 0.
            for t in range(_PER_PASS):
                row = taps[k + t, output] * inputs + own - old_top
                begin = row * length + shifts[k + t] if len(shifts) else -1
                if taps[k + t, output] == PADDING:
                    values = fractions[k + t, start:]
                elif 0 <= begin <= len(flat) - width:
                    values = flat[begin:]
                else:
                    values = room[t * width : (t + 1) * width]
                    _gather(before[row], taps[k + t], values)
                v0, v1, v2 = v1, v2, values
            a, v = (fractions[k, i], fractions[k + 1, i], fractions[k + 2, i]), (v0, v1, v2)
            b = fractions[k, start:], fractions[k + 1, start:], fractions[k + 2, start:]
            if k:
                for j in range(width):
                    total[j] = min(_terms(half, a, b, v, j, total[j]), ceiling)
            elif biased:
                for j in range(width):
                    total[j] = min(_terms(half, a, b, v, j, (beta - betas[j]) ** 2 / 2), ceiling)
            else:
                for j in range(width):
                    total[j] = min(_terms(half, a, b, v, j, 0.0), ceiling)


@inlined
def _terms(
    half: float, a: Sequence[float], b: Sequence[Array], v: Sequence[Array], j: int, rest: float
) -> float:
    """Return `rest` and what three taps add to it, for pair j with the fractions a and b."""
    apart = (a[0] - b[0][j]) ** 2 + (a[1] - b[1][j]) ** 2 + (a[2] - b[2][j]) ** 2
    rest += a[0] * b[0][j] * v[0][j]
    rest += a[1] * b[1][j] * v[1][j]
    rest += a[2] * b[2][j] * v[2][j]
    total: float = half * apart + rest
    return total


@compiled_in_place
def _gather(row: Array, tap: Indices, values: Array) -> None:
    """Pick the position under a tap for each output of each input in a crossed row."""
    columns = len(values) // len(tap)
    positions = len(row) // columns
    for j in range(columns):
        source, target = row[j * positions :], values[j * len(tap) :]
        for q in range(len(tap)):
            target[q] = source[np.uintp(max(tap[q], 0))]
