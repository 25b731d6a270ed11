"""Multiply by a kernel matrix that is never stored: compute a tile, use it, drop it."""

from itertools import product

import numpy as np

from nngp_core import progress
from nngp_core._kernel import Kernel
from nngp_core._types import Array

# A tile of 8 MB stays in the last cache, and hides a kernel's set-up cost per point.
SIDE = 1024


def spans(length: int, step: int) -> list[slice]:
    """Cut range(length) into consecutive slices of at most `step`."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def pairs(n: int, m: int | None, side: int) -> list[tuple[slice, slice]]:
    """Return the tiles of an n × m matrix; without `m`, those of a lower triangle."""
    rows = spans(n, side)
    if m is None:
        return [(row, column) for index, row in enumerate(rows) for column in rows[: index + 1]]
    return list(product(rows, spans(m, side)))


def multiply(
    kernel: Kernel, x: Array, x2: Array | None, right: Array, left: Array | None = None
) -> tuple[Array, Array | None]:
    """Return K right and, from the same tiles, Kᵀ left if `left` is given. K is k(x, x2).

    Without `x2`, K is k(x, x), and only one triangle of it is computed.
    """
    direct = np.zeros((len(x), right.shape[1]))
    mirrored = None if left is None else np.zeros(right.shape)
    tiles = pairs(len(x), None if x2 is None else len(x2), SIDE)
    for done, (rows, columns) in enumerate(tiles):
        with progress.part(done / len(tiles), (done + 1) / len(tiles)):
            if x2 is not None:
                tile = kernel(x[rows], x2[columns])
            elif rows == columns:
                tile = kernel(x[rows])
            else:
                tile = kernel(x[rows], x[columns])
                direct[columns] += tile.T @ right[rows]
        direct[rows] += tile @ right[columns]
        if left is not None and mirrored is not None:
            mirrored[columns] += tile.T @ left[rows]
    return direct, mirrored
