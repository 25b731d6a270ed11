"""Kernel matrices a tile at a time: stored, or multiplied by and dropped.

Each thread takes whole tiles, so that a kernel with no threads of its own still uses every core.
"""

from collections.abc import Sequence, Sized

import numpy as np

from nngp_core import progress
from nngp_core._runtime import threads
from nngp_core._runtime.cutting import spans, tile_spans
from nngp_core.kernels.base import Kernel
from nngp_core.typing import Array

# A tile of 8 MB stays in the last cache, and hides a kernel's set-up cost per point.
# Rows of exactly 1,024 entries would collide in the cache, which slows BLAS by 5% or more.
SIDE = 1008
# A tile that is also read by columns must fit in a nearer cache, and its side be no power of two.
_PRODUCT_SIDE = 360
_TILES_PER_THREAD = 32


def matrix(kernel: Kernel, x: Array, x2: Array) -> Array:
    """Return k(x, x2)."""
    if len(x) * len(x2) <= SIDE * SIDE:
        return kernel(x, x2)
    return _stacked(kernel, x, [(rows, x2) for rows in spans(len(x), SIDE)], len(x2))


def panel(kernel: Kernel, x: Array, columns: slice) -> Array:
    """Return a run of the columns of k(x, x), from the top row down to the diagonal."""
    new = x[columns]
    if not columns.start:
        return kernel(new)
    height = max(SIDE, SIDE * SIDE // len(new))
    # The tile on the diagonal is asked for without `x2`, which a white-noise kernel tells apart.
    tiles = [*((rows, new) for rows in spans(columns.start, height)), (columns, None)]
    return _stacked(kernel, x, tiles, len(new))


def _stacked(
    kernel: Kernel, x: Array, tiles: Sequence[tuple[slice, Array | None]], width: int
) -> Array:
    """Return the tiles k(x[rows], x2), one below another."""
    result = np.empty((tiles[-1][0].stop, width))

    def fill(tile: tuple[slice, Array | None]) -> None:
        rows, x2 = tile
        result[rows] = kernel(x[rows], x2)

    threads.run(fill, tiles, threaded=_shared_out(x, tiles))
    return result


def _shared_out(x: Array, tiles: Sized) -> bool:
    """Return whether threads take whole tiles, and do not leave that to the kernel's own."""
    # A few unequal tiles of images, which take minutes each, would leave cores idle.
    return x.ndim <= 2 or len(tiles) >= _TILES_PER_THREAD * threads.workers()


@progress.aside
def subtract_product(matrix: Array, left: Array, right: Array, *, symmetric: bool) -> None:
    """Subtract leftᵀ right in place. A `symmetric` product is made so to the last bit."""

    def subtract(tile: tuple[slice, slice]) -> None:
        rows, columns = tile
        product = left[:, rows].T @ right[:, columns]
        if symmetric and rows != columns:
            matrix[columns, rows] -= product.T
        elif symmetric and left is not right:
            product = product / 2 + product.T / 2
        matrix[rows, columns] -= product

    n, m = matrix.shape
    threads.run(subtract, tile_spans(n, None if symmetric else m, _PRODUCT_SIDE))


def multiply(
    kernel: Kernel, x: Array, x2: Array | None, right: Array, left: Array | None = None
) -> tuple[Array, Array | None]:
    """Return K right and, from the same tiles, Kᵀ left if `left` is given. K is k(x, x2).

    Without `x2`, K is k(x, x), and only one triangle of it is computed.
    """
    direct = np.zeros((len(x), right.shape[1]))
    # In a symmetric matrix each tile's mirror image belongs to the same product.
    other, left, mirrored = (x, right, direct) if x2 is None else (x2, left, np.zeros(right.shape))

    def products(pair: tuple[slice, slice]) -> tuple[Array, Array | float]:
        rows, columns = pair
        if x2 is None and rows == columns:
            return kernel(x[rows]) @ right[rows], 0.0
        tile = kernel(x[rows], other[columns])
        return tile @ right[columns], 0.0 if left is None else tile.T @ left[rows]

    tiles = tile_spans(len(x), None if x2 is None else len(x2), SIDE)
    batches = [tiles[run] for run in spans(len(tiles), _TILES_PER_THREAD * threads.workers())]
    for batch in progress.steps(batches, costs=map(len, batches)):
        results = threads.run(products, batch, threaded=_shared_out(x, batch))
        for (rows, columns), (across, down) in zip(batch, results, strict=True):
            direct[rows] += across
            mirrored[columns] += down
    return direct, None if x2 is None or left is None else mirrored
