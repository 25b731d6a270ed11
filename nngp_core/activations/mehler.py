"""Pair expectations as a power series in the correlation c (Mehler's formula).

If bₖ = E[φ′(s x) Heₖ(x)] / √k! for standard normal x, then

    E[φ′(u)φ′(v)] = Σ bₖ bₖ′ cᵏ        E[φ(u)φ(v)] = E[φ(u)] E[φ(v)] + s s′ Σ bₖ bₖ′ cᵏ⁺¹ / (k + 1)

The coefficients belong to single points, so a pair costs one product and one multiply-add a term.
"""

import math

import numpy as np

from nngp_core._numerics.lanes import LANES, on_cache_line, polynomials, widest_vectors
from nngp_core._runtime.compilation import compiled, inlined
from nngp_core.activations.pairs import Products, Tile
from nngp_core.typing import Array, Indices

#: The rows of a table that come before the coefficients: s, E[φ] and the rate of decay.
HEADER = 3

_DIGITS = -math.log(1e-14)
_TERMS_PER_PASS = 4
_ROWS_AT_ONCE = 96
_ALL_BUT_SIGN = 2**63 - 1


class Mehler(Products):
    """The series of a table from `tabulate`.

    With `stride` 2, φ′ is even and the coefficients are b₀, b₂, b₄, …
    """

    def __init__(self, table: Array, stride: int) -> None:
        self.table, self._stride = table, stride

    def fill(self, tile: Tile, gap: Array, value: Array, slope: Array) -> None:
        sum_series(self.table, self._stride, np.inf, tile, gap, value, slope)


def tabulate(sd: Array, mean: Array, coefficients: Array) -> Array:
    """Return the header above the coefficients, one column a point."""
    return np.vstack([sd, mean, _decay_rate(coefficients), coefficients])


def _decay_rate(coefficients: Array) -> Array:
    """Return the largest r for which the terms from the Kth on have a relative norm ≤ exp(−rK)."""
    logs = np.log(_tails(coefficients))
    rates = (logs[0] - logs[1:]) / (2 * _TERMS_PER_PASS * np.arange(1, len(logs))[:, None])
    least: Array = rates.min(axis=0, initial=_DIGITS / _TERMS_PER_PASS)
    return least


@compiled
def _tails(coefficients: Array) -> Array:
    """Return the sums of squares from the first term of each pass on."""
    terms, points = coefficients.shape
    tails, total = np.empty((math.ceil(terms / _TERMS_PER_PASS), points)), np.full(points, 1e-300)
    for k in range(terms - 1, -1, -1):
        row, tail = coefficients[k], tails[k // _TERMS_PER_PASS]
        for j in range(points):
            tail[j] = total[j] = total[j] + row[j] ** 2
    return tails


def sum_series(
    table: Array, stride: int, reach: float, tile: Tile, gap: Array, value: Array, slope: Array
) -> None:
    """Sum both series where |c| ≤ `reach`; other entries are left meaningless."""
    loop = _sum_column if gap.shape[1] == 1 else _sum_tile
    loop(table, stride, reach, *tile, gap, value, slope)


@compiled
def _sum_column(
    table: Array,
    stride: int,
    reach: float,
    rows: Indices,
    starts: Indices,
    gap: Array,
    value: Array,
    slope: Array,
) -> None:
    """One pair in each row: the pairs lie side by side, and all take every term."""
    x, plain, integrated = np.empty(len(rows)), np.zeros(len(rows)), np.zeros(len(rows))
    for r in range(len(rows)):
        x[r] = _argument(gap[r, 0], stride, reach)
    for k in range(len(table) - HEADER - 1, -1, -1):
        b, inverse = table[HEADER + k], 1 / (stride * k + 1)
        for r in range(len(rows)):
            term = b[np.uintp(rows[r])] * b[np.uintp(starts[r])]
            plain[r] = plain[r] * x[r] + term
            integrated[r] = integrated[r] * x[r] + term * inverse
    for r in range(len(rows)):
        i, j = rows[r], starts[r]
        product = table[0, i] * table[0, j] * (1 - gap[r, 0])
        value[r, 0] = table[1, i] * table[1, j] + product * integrated[r]
        if slope.size:
            slope[r, 0] = plain[r]


@compiled
def _sum_tile(
    table: Array,
    stride: int,
    reach: float,
    rows: Indices,
    starts: Indices,
    gap: Array,
    value: Array,
    slope: Array,
) -> None:
    widest_vectors()
    terms, width = len(table) - HEADER, gap.shape[1]
    height = math.ceil(len(rows) / math.ceil(len(rows) / _ROWS_AT_ONCE))
    needed = np.empty((height, math.ceil(width / LANES)), np.intp)
    sums, own = on_cache_line(height, LANES * needed.shape[1]), np.empty((height, terms))
    for top in range(0, len(rows), height):
        points, firsts = rows[top : top + height], starts[top : top + height]
        for integrate in range(0 if slope.size else 1, 2):
            most = _plan(table, stride, reach, points, firsts, gap[top:], sums, needed)
            for k in range(most):
                factor = 1 / (stride * k + 1) if integrate else 1.0
                for r in range(len(points)):
                    own[r, k] = factor * table[HEADER + k, np.uintp(points[r])]
            _sum_runs(table[HEADER : HEADER + most], firsts, width, own, needed, sums)
            for r in range(len(points)):
                sd, mean = table[0, points[r]], table[1, points[r]]
                sds, means = table[0, firsts[r] :], table[1, firsts[r] :]
                if integrate:
                    for j in range(width):
                        product = sd * sds[j] * (1 - gap[top + r, j])
                        value[top + r, j] = mean * means[j] + product * sums[r, j]
                else:
                    for j in range(width):
                        slope[top + r, j] = sums[r, j]


@compiled
def _plan(
    table: Array,
    stride: int,
    reach: float,
    rows: Indices,
    starts: Indices,
    gap: Array,
    x: Array,
    needed: Indices,
) -> int:
    """Fill in the arguments, and the terms `needed` by each run of LANES. Return the most."""
    widest_vectors()
    terms, width, runs = len(table) - HEADER, gap.shape[1], needed.shape[1]
    rates, largest, most = np.empty(runs), np.empty(runs), 0
    # Floats of one sign order as their bits do, and only the integer maximum vectorises.
    bits, largest_bits = x.view(np.int64), largest.view(np.int64)
    for r in range(len(rows)):
        if r == 0 or starts[r] != starts[r - 1]:
            rates[:] = np.inf
            for j in range(width):
                rates[j // LANES] = min(rates[j // LANES], table[2, starts[r] + j])
        for j in range(width):
            x[r, j] = _argument(gap[r, j], stride, reach)
        x[r, width:] = 0.0
        for run in range(runs):
            peak = 0
            for j in range(LANES):
                peak = max(peak, bits[r, np.uintp(run * LANES + j)] & _ALL_BUT_SIGN)
            largest_bits[run] = peak
        own = table[2, rows[r]]
        for run in range(runs):
            # By Cauchy–Schwarz the tails' norms multiply, and −log x ≥ 2 (1 − x) / (1 + x).
            size = largest[run]
            enough = _DIGITS * (1 + size) / ((own + rates[run]) * (1 + size) + 2 * (1 - size))
            passes = int(min(enough, terms)) // _TERMS_PER_PASS + 1
            needed[r, run] = count = min(terms, passes * _TERMS_PER_PASS) if size else 1
            most = max(most, count)
    return most


@compiled
def _sum_runs(
    coefficients: Array, starts: Indices, width: int, own: Array, needed: Indices, x: Array
) -> None:
    """Replace each x by its series.

    The coefficients of a few columns are copied side by side, and stay in cache for many rows.
    """
    widest_vectors()
    packed, runs = on_cache_line(len(coefficients), LANES), needed.shape[1]
    packed[:] = 0.0
    for run in range(runs):
        count, copied = min(LANES, width - run * LANES), 0
        for r in range(len(starts)):
            first, terms = starts[r] + run * LANES, needed[r, run]
            if r and starts[r] != starts[r - 1]:
                copied = 0
            for k in range(copied, terms):
                for j in range(count):
                    packed[k, j] = coefficients[k, np.uintp(first + j)]
            copied = max(copied, terms)
            polynomials(own, r, packed, terms, x, r * runs + run)


@inlined
def _argument(gap: float, stride: int, reach: float) -> float:
    """Return c, or c² with `stride` 2, or 0 beyond `reach`."""
    c = 1 - gap
    return 0.0 if abs(c) > reach else c * c if stride == 2 else c
