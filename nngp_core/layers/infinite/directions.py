"""Inputs as lengths and directions, and the gaps 1 − cos(angle) between the directions."""

import math
from typing import NamedTuple

import numpy as np

from nngp_core._numerics.lanes import widest_vectors
from nngp_core._runtime.compilation import compiled, compiled_unfused
from nngp_core.activations.pairs import NO_PAIRS, Mask
from nngp_core.typing import Array

# A cosine this near ±1 has lost four digits of its gap, which is then recomputed from the vectors.
_NEARLY_PARALLEL = 1 - 1e-4


class Directions(NamedTuple):
    """Row i is the unit vector `rows[i] * inverse_length[i]`, or all zeros."""

    rows: Array
    inverse_length: Array
    #: log √mean(x²) of each input; −inf for all zeros.
    log_rms: Array

    def part(self, run: slice) -> "Directions":
        """Return a run of the inputs."""
        return Directions(*(field[run] for field in self))


def directions(x: Array) -> Directions:
    """Describe the rows of an (n, d) array, which is copied only if its squares leave float64."""
    inverse_length, log_rms = np.empty((2, len(x)))
    if _lengths(x, inverse_length, log_rms):
        return Directions(x, inverse_length, log_rms)
    peak = np.abs(x).max(axis=1)
    exponent = np.where((peak > 1e100) | (peak < 1e-100), np.frexp(peak)[1], 0)
    rows = np.ldexp(x, -exponent[:, None])
    _lengths(rows, inverse_length, log_rms)
    return Directions(rows, inverse_length, log_rms + math.log(2) * exponent)


def gaps(first: Directions, second: Directions, reflect: bool) -> tuple[Array, Mask]:
    """Return the gap between each of the first inputs and each of the second.

    With `reflect`, nearly opposite x and x′ get the gap between x and −x′; the mask tells which.
    """
    shape, reflected = (len(first.rows), len(second.rows)), NO_PAIRS
    if first.rows.shape[1] == 1:  # All are parallel or opposite, and all would need refining.
        gap, reflected = np.empty(shape), np.empty(shape, bool) if reflect else NO_PAIRS
        _from_signs(np.sign(first.rows[:, 0]), np.sign(second.rows[:, 0]), gap, reflected)
    else:
        gap = first.rows @ second.rows.T
        if _from_dots(first.inverse_length, second.inverse_length, gap):
            reflected = np.zeros(shape, bool) if reflect else NO_PAIRS
            _refine(*first[:2], *second[:2], gap, reflected)
    return gap, reflected if reflect and reflected.any() else NO_PAIRS


@compiled
def _lengths(x: Array, inverse_length: Array, log_rms: Array) -> bool:
    """Fill in both for each row, and return whether all the squares were well within float64."""
    in_range = True
    for i in range(len(x)):
        # One fixed order of summation, so that equal rows get equal lengths wherever they stand.
        row, even, odd = x[i], 0.0, 0.0
        for k in range(len(row) // 2):
            even, odd = even + row[2 * k] ** 2, odd + row[2 * k + 1] ** 2
        squares = even + odd + (row[-1] ** 2 if len(row) % 2 else 0.0)
        if not 1e-250 < squares < 1e250:
            for value in row:
                in_range &= value == 0
        inverse_length[i] = 1 / math.sqrt(squares) if squares > 0 else 0.0
        log_rms[i] = math.log(squares / len(row)) / 2
    return in_range


@compiled
def _from_signs(own_signs: Array, signs: Array, gap: Array, reflected: Mask) -> None:
    for i in range(len(own_signs)):
        sign, row = own_signs[i], gap[i]
        if reflected.size:
            mask = reflected[i]
            for j in range(len(signs)):
                row[j], mask[j] = 1 - abs(sign * signs[j]), sign * signs[j] < 0
        else:
            for j in range(len(signs)):
                row[j] = 1 - sign * signs[j]


@compiled
def _from_dots(inverse: Array, inverse2: Array, gap: Array) -> int:
    """Turn dot products into gaps, and return how many need refining."""
    widest_vectors()
    doubtful = 0
    for i in range(len(gap)):
        row, scale = gap[i], inverse[i]
        for j in range(len(row)):
            row[j] = 1 - row[j] * (scale * inverse2[j])
            doubtful += abs(1 - row[j]) > _NEARLY_PARALLEL
    return doubtful


@compiled_unfused
def _refine(
    x: Array, inverse: Array, x2: Array, inverse2: Array, gap: Array, reflected: Mask
) -> None:
    for i in range(len(gap)):
        row, first, last = gap[i], gap.shape[1], -1
        for j in range(len(row)):  # This search vectorises, and the loop below does not.
            doubtful = abs(1 - row[j]) > _NEARLY_PARALLEL
            first, last = min(first, j if doubtful else len(row)), max(last, j if doubtful else -1)
        for j in range(first, last + 1):
            cosine = 1 - row[j]
            if abs(cosine) > _NEARLY_PARALLEL:
                scale, scale2, total = inverse[i], math.copysign(inverse2[j], cosine), 0.0
                for k in range(x.shape[1]):
                    total += (x[i, k] * scale - x2[j, k] * scale2) ** 2
                row[j] = total / 2 if cosine > 0 or reflected.size else 2 - total / 2
                if reflected.size:
                    reflected[i, j] = cosine < 0
