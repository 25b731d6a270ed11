"""The mean of the kernel over a filter's taps, K′(p, q) = mean K(p + k, q + k).

Each tap has weights of its own, so the taps are the independent terms of `sums`.
"""

import math
from collections.abc import Sequence

import numpy as np

from nngp_core._numerics.lanes import widest_vectors
from nngp_core._runtime.compilation import compiled
from nngp_core.layers.infinite.gaps import Band, Fill, Gaps, Mixing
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


def mean_over_taps(
    recursion: Recursion, sources: Indices, area: int, weights: tuple[float, float] | None = None
) -> None:
    """Sum over the taps that read the positions `sources`, and divide by the filter's `area`.

    With `weights`, (σ_w, σ_b), apply the rule of a dense layer too, in the same pass.
    """
    taps = sources.reshape(len(sources), -1)
    taps = np.vstack([taps, np.full((-len(taps) % _PER_PASS, taps.shape[1]), PADDING)])
    # The bias is one more term, which every output reads from one more position.
    log_weight, log_bias = map(log_sigma, weights or (1.0, 0.0))
    log_terms = np.full((recursion.positions + 1, recursion.numbering.inputs), log_bias)
    np.add(recursion.by_position(), log_weight - math.log(area) / 2, out=log_terms[:-1])
    members = np.vstack([taps, np.full(taps.shape[1], recursion.positions)])
    fractions, log_sd = map(recursion.numbering.by_point, sum_of_terms(log_terms, members, power=2))
    shifts = _shifts(taps, recursion)

    def read(before: Gaps) -> Fill:
        def fill(band: Band) -> None:
            place = before.rows_per_position, band.top, *band.tile
            _mix(fractions, taps, shifts, *place, True, before.gap, band.gap)
            if band.tangent.size:
                band.tangent[...] = 1 - band.gap if weights and recursion.trained else 0.0
                _mix(fractions, taps, shifts, *place, False, before.tangent, band.tangent)

        return fill

    recursion.add(Mixing(sources.shape[1:], read), log_sd, nbytes=fractions.nbytes + taps.nbytes)


def _shifts(taps: Indices, recursion: Recursion) -> Indices:
    """Return how far along a row of pairs each tap moves; nothing, if that varies along the row."""
    if not recursion.numbering.crossed:
        return np.zeros(len(taps), np.intp)
    inside = taps != PADDING
    moves = np.where(inside, taps - np.arange(taps.shape[1]), 0)
    shifts: Indices = moves[np.arange(len(taps)), inside.argmax(axis=1)]
    even = taps.shape[1] == recursion.positions and (moves == shifts[:, None] * inside).all()
    return shifts if even else shifts[:0]


@compiled
def _mix(
    fractions: Array,
    taps: Indices,
    shifts: Indices,
    inputs: int,
    top: int,
    rows: Indices,
    starts: Indices,
    gaps: bool,
    before: Array,
    after: Array,
) -> None:
    """Apply the rule for independent terms, to `gaps`, or else add its terms to tangents.

    `after` is the band from row `top` of a tile that has `inputs` rows for each position.
    """
    widest_vectors()
    width, half, ceiling = after.shape[1], 0.5 if gaps else 0.0, 2.0 if gaps else np.inf
    size, begins = before.size, np.empty(_PER_PASS, np.intp)
    flat, gathered = before.reshape(size), np.empty(_PER_PASS * width)
    for r in range(len(rows)):
        output, own = divmod(top + r, inputs)
        i, start, total = rows[r], starts[r], after[r]
        if gaps:
            beta, betas = fractions[-1, i], fractions[-1, start:]
            for j in range(width):
                total[j] = (beta - betas[j]) ** 2 / 2
        for k in range(0, len(taps), _PER_PASS):
            # A tap reads a row of `before`, shifted. On the padding, or where the shift runs over
            # the edge of an image, it reads other pairs, and its fraction there is 0.
            in_place = len(shifts) > 0
            for t in range(_PER_PASS):
                row = max(taps[k + t, output], 0) * inputs + own
                begins[t] = row * before.shape[1] + (shifts[k + t] if in_place else 0)
                in_place = in_place and 0 <= begins[t] <= size - width
            if not in_place:
                for t in range(_PER_PASS):
                    row, begins[t] = max(taps[k + t, output], 0) * inputs + own, t * width
                    _gather(before[row], taps[k + t], gathered[t * width : (t + 1) * width])
            values = flat if in_place else gathered
            v0, v1, v2 = values[begins[0] :], values[begins[1] :], values[begins[2] :]
            a0, a1, a2 = fractions[k, i], fractions[k + 1, i], fractions[k + 2, i]
            b0, b1, b2 = fractions[k, start:], fractions[k + 1, start:], fractions[k + 2, start:]
            for j in range(width):
                apart = (a0 - b0[j]) ** 2 + (a1 - b1[j]) ** 2 + (a2 - b2[j]) ** 2
                carried = total[j] + a0 * b0[j] * v0[j] + a1 * b1[j] * v1[j] + a2 * b2[j] * v2[j]
                total[j] = min(half * apart + carried, ceiling)


@compiled
def _gather(row: Array, tap: Indices, values: Array) -> None:
    """Pick the position under a tap for each output of each input in a crossed row."""
    columns = len(values) // len(tap)
    positions = len(row) // columns
    for j in range(columns):
        source, target = row[j * positions :], values[j * len(tap) :]
        for q in range(len(tap)):
            target[q] = source[np.uintp(max(tap[q], 0))]
