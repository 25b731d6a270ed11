"""How a kernel matrix is cut up: into blocks of inputs, and each block into tiles.

The tables of an image take hundreds of times the memory of the image, so only two blocks have
them at a time. Vectors are one block.
"""

import ctypes
import math
import os
import sys
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from nngp_core import progress
from nngp_core._runtime import memory, threads
from nngp_core._runtime.cutting import spans
from nngp_core.layers.fusion import fused
from nngp_core.layers.infinite.inputs import Inputs
from nngp_core.layers.infinite.recursion import TILE_ENTRIES, Recursion
from nngp_core.layers.layer import Layer, spell
from nngp_core.typing import Array

_TABLE_BYTES = 2**28
_LARGEST_BLOCK = 1024
# With no more points × layers than this, the tables are small whatever the activation.
_FEW_POINTS = 2**16
# Large tiles cross the GIL less often; short ones waste less below the diagonal of a small matrix.
_FEWEST_ROWS, _MOST_ROWS, _COLUMNS = 64, 256, 512
# From this length the dot products are most of the work, and BLAS wants square tiles. Their side
# is no power of two: such rows collide in the cache, which costs a tenth of the time.
_LONG_VECTOR, _SQUARE = 200, 504
# Where positions are not crossed, a column's tables are read once for each row of the tile.
_ALIGNED_ROWS, _ALIGNED_COLUMNS = 8, 256
# Where they are, short inputs fill a tile with several rows, but waste little below the diagonal.
_FEWEST_STRIPS = 12
# Arrays of a tile's size that are alive at once: gap and τ, before and after a residual's paths.
_ARRAYS = 6
# The first layers still show the scale of the inputs; those up to here are taken as typical.
_TYPICAL = 5
# From <malloc.h>.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class Tiling(NamedTuple):
    """How many inputs go in a block, and in the rows and the columns of a tile."""

    block: int
    rows: int
    columns: int

    def tiles(self, n: int, m: int, symmetric: bool) -> list[tuple[slice, slice]]:
        """Cut an n × m block, or its upper triangle, with no short tile at the end of a row."""
        tiles = []
        for rows in spans(n, self.rows):
            start = rows.start if symmetric else 0
            even = (m - start) / math.ceil((m - start) / self.columns)
            step = self.rows * math.ceil(even / self.rows)
            tiles += [(rows, slice(left, min(left + step, m))) for left in range(start, m, step)]
        return tiles


@cache
def reuse_freed_tiles() -> None:
    """Have malloc keep a tile's arrays for the next tile: on fresh pages, images take 40% longer.

    These are the limits that glibc reaches by itself once it has freed a large array. On Dask's
    workers it never does, as they start with a fixed limit of 64 kB.
    """
    if "MALLOC_MMAP_THRESHOLD_" in os.environ:  # The process has been given limits of its own.
        return
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 2**25)
        mallopt(_M_TRIM_THRESHOLD, 2**26)


def plan(layers: Sequence[Layer], crossed: bool, x: Array, m: int, reserved: int) -> Tiling:
    """Cut up the matrix of `x` with m inputs, unless two and `reserved` more bytes cannot fit."""
    n, sides, channels = len(x), x.shape[1:-1], x.shape[-1]
    if not sides:
        long = channels >= _LONG_VECTOR
        rows = min(n // 4, _SQUARE) if long else min(n // 8, _MOST_ROWS)
        return Tiling(max(n, m), max(rows, _FEWEST_ROWS), _SQUARE if long else _COLUMNS)
    positions = math.prod(sides)
    if crossed:
        per_pair, pairs = positions**2, max(TILE_ENTRIES // positions**2, 1)
        rows = max(min(pairs // max(m, 1), m // _FEWEST_STRIPS), 1)
        columns = pairs // rows
        advice = 'use smaller inputs, or Flatten (readout="flatten") and no pooling or attention'
    else:
        per_pair, rows, advice = positions, _ALIGNED_ROWS, "use smaller inputs, or fewer layers"
        columns = _ALIGNED_COLUMNS * max(TILE_ENTRIES // (rows * _ALIGNED_COLUMNS * positions), 1)
        if 2 * rows * m * positions <= TILE_ENTRIES:  # Tiles this small are mostly overhead.
            rows, columns = 2 * rows, max(columns // 2, m)

    def needed(block: int, tables: int) -> int:
        tile = min(rows, 2 * block) * min(columns, 2 * block) * per_pair
        # Making a table takes about as much again, and the inputs are copied.
        inputs = 2 * block * (2 * tables + 32 * positions * channels)
        return int(reserved + inputs + 8 * _ARRAYS * tile * threads.workers())

    kind = "images" if len(sides) == 2 else "positions"
    what = f"carrying {spell(sides)} {kind} through {len(layers):,} layers"
    memory.require(needed(1, 0), what, advice)
    if (n + m) * positions * len(layers) <= _FEW_POINTS and not crossed:
        return Tiling(max(n, m), rows, columns)
    # An activation's tables grow with the variance, so the brightest input is the one to try.
    flat = x.reshape(n, -1)
    brightest = x[[np.maximum(flat.max(axis=1), -flat.min(axis=1)).argmax()]]
    tables = prepare(layers, Inputs(brightest, None, crossed), False, reserved).nbytes
    block = min(max(_TABLE_BYTES // (2 * tables + 1), 1), _LARGEST_BLOCK)
    while block > 1 and not memory.fits(needed(block, tables)):
        block //= 2
    memory.require(needed(block, tables), what, advice)
    return Tiling(block, rows, columns)


def prepare(
    layers: Sequence[Layer], inputs: Inputs, trained: bool, reserved: int | None
) -> Recursion:
    """Take the points through the layers. With `reserved`, leave room for so many bytes."""
    recursion, done = Recursion(inputs, trained=trained), 0
    for place, (rule, count) in enumerate(fused(layers)):
        if place == _TYPICAL and reserved is not None:
            what = f"carrying {len(inputs.log_rms):,} points through {len(layers):,} layers"
            size = reserved + recursion.nbytes * (len(layers) - done) / done
            memory.require(size, what, "use fewer inputs at a time")
        recursion.apply(rule)
        done += count
        progress.report(0.0)  # The pairs are nearly all of the work, but a watcher may stop this.
    return recursion
