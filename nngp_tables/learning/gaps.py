"""What a missing value could be, given the other cells of its row.

A ridge regression of the missing columns on the known ones gives a guess for the row and for each
training row. Those whose guess is nearest lend what theirs missed by, or their category.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler

from nngp_core import progress
from nngp_core.typing import Array, Indices

COMPLETIONS = 40
_MOST_DONORS = 1_000
_FEWEST_NEIGHBOURS = 40
_ROUNDS = 3
_SPARSE = 0.05  # of the cells; so few first guesses hardly disturb the regression
_ENTRIES_AT_ONCE = 2_000_000
_ROWS_AT_ONCE = 100


@dataclass(frozen=True, eq=False)
class Donors:
    """Complete `rows` of the matrix, and which of its columns are `continuous`."""

    rows: Array
    continuous: NDArray[np.bool_]

    @classmethod
    def among(cls, x: Array, continuous: NDArray[np.bool_]) -> "Donors":
        return cls(x[np.random.default_rng(0).permutation(len(x))[:_MOST_DONORS]], continuous)

    def complete(self, x: Array, count: int = COMPLETIONS) -> Iterator[tuple[Indices, Array]]:
        """Yield some of the rows that have a gap, and equally likely completions, (rows, count, d).

        A row's completions are not random, and do not depend on the other rows.
        """
        gappy = np.flatnonzero(np.isnan(x).any(axis=1))
        size = int(np.clip(_ENTRIES_AT_ONCE // (count * x.shape[1]), 1, _ROWS_AT_ONCE))
        for start in progress.steps(range(0, len(gappy), size)):
            rows = gappy[start : start + size]
            yield rows, np.array([self._complete(row, count) for row in x[rows]])

    def _complete(self, row: Array, count: int) -> Array:
        gap = np.isnan(row)
        centre, scale, precision, pulled, leverage = self._regression
        # With the precision P, the missing part of z differs from its guess by P_MM⁻¹ (P z)_M.
        spread = np.linalg.inv(precision[np.ix_(gap, gap)])
        guess = -np.where(gap, 0.0, (row - centre) / scale) @ precision[:, gap] @ spread
        misses = pulled[:, gap] @ spread
        guesses = (self.rows[:, gap] - centre[gap]) / scale[gap] - misses
        # As if each donor had been left out, or a wide table would seem to predict itself.
        misses /= (1 - leverage + np.sum(misses * pulled[:, gap], axis=1))[:, None]

        distance = np.sum((guesses - guess) ** 2, axis=1)
        near = np.argsort(distance.round(9), kind="stable")
        near = near[: max(_FEWEST_NEIGHBOURS, len(near) // 4)]
        values = self.rows[np.ix_(near, gap)]
        moved = centre[gap] + scale[gap] * (guess + misses[near])
        low, high = self.rows[:, gap].min(axis=0), self.rows[:, gap].max(axis=0)
        values = np.where(self.continuous[gap], np.clip(moved, low, high), values)

        # Evenly through the sorted values, so that a few of them stand for all.
        order = np.lexsort(values.T[::-1])
        completions = np.tile(row, (count, 1))
        completions[:, gap] = values[order[(2 * np.arange(count) + 1) * len(near) // (2 * count)]]
        return completions

    @cached_property
    def _regression(self) -> tuple[Array, Array, Array, Array, Array]:
        """Return the units, P = (ZᵀZ + λI)⁻¹ of the standardised rows Z, ZP, and the leverages."""
        units = StandardScaler().fit(self.rows)
        z = units.transform(self.rows)
        precision = np.linalg.inv(z.T @ z + max(1.0, z.shape[1] / 4) * np.eye(z.shape[1]))
        pulled = z @ precision
        return units.mean_, units.scale_, precision, pulled, np.sum(pulled * z, axis=1)


def draw(x: Array, continuous: NDArray[np.bool_], rng: np.random.Generator) -> Array:
    """Return `x` with one draw in each gap, from the other cells alone."""
    filled, gaps = x.copy(), np.isnan(x)
    # One shuffle for all, so that the columns of a category come from the same row.
    picks = rng.random(len(x))
    for column, gap in zip(filled.T, gaps.T, strict=True):
        known = column[~gap] if not gap.all() else np.zeros(1)
        column[gap] = known[(picks[gap] * len(known)).astype(int)]
    for _ in progress.steps(range(_ROUNDS if gaps.mean() > _SPARSE else 1)):
        for rows, completions in Donors.among(filled, continuous).complete(x):
            filled[rows] = completions[
                np.arange(len(rows)), rng.integers(COMPLETIONS, size=len(rows))
            ]
    return filled
