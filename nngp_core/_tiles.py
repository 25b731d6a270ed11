"""Multiply by a kernel matrix that is never stored: compute a tile, use it, drop it."""

import numpy as np

from nngp_core import progress
from nngp_core._kernel import Kernel
from nngp_core._types import Array

# A tile of 8 MB stays in the last cache, and hides a kernel's set-up cost per point.
SIDE = 1024


def spans(length: int, step: int) -> list[slice]:
    """Cut range(length) into consecutive slices of at most `step`."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def product(kernel: Kernel, x: Array, x2: Array, vectors: Array) -> Array:
    """Return k(x, x2) vectors."""
    result = np.zeros((len(x), vectors.shape[1]))
    pairs = [(rows, columns) for rows in spans(len(x), SIDE) for columns in spans(len(x2), SIDE)]
    for done, (rows, columns) in enumerate(pairs):
        with progress.part(done / len(pairs), (done + 1) / len(pairs)):
            result[rows] += kernel(x[rows], x2[columns]) @ vectors[columns]
    return result
