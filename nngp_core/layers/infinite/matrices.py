"""The one driver: whole matrices from the recursion, tile by tile, on threads, one triangle only.

The result is the only large array: a tile goes from its inputs through every layer on its own.
"""

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from nngp_core import progress
from nngp_core._errors import OutOfRangeError
from nngp_core._runtime import memory, threads
from nngp_core._runtime.compilation import compiled
from nngp_core._runtime.cutting import spans, tile_spans
from nngp_core.layers.infinite import tiling
from nngp_core.layers.infinite.gaps import Gaps, carry
from nngp_core.layers.infinite.inputs import Inputs
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.infinite.sums import covariance
from nngp_core.layers.layer import Layer
from nngp_core.typing import Array, Indices

Quantity: TypeAlias = Literal["kernel", "ntk", "correlation"]

_SMALLEST_THREADED = 2**16
_LOG_LARGEST_SD = np.log(np.finfo(np.float64).max) / 2


def matrix(
    layers: Sequence[Layer], crossed: bool, quantity: Quantity, x: Array, x2: Array | None
) -> Array:
    """Return the (n, m) matrix of a stack that has been checked against these inputs."""
    symmetric, others = x2 is None, x if x2 is None else x2
    n, m = len(x), len(others)
    require_matrix(n, m)
    cut = tiling.plan(layers, crossed, x, m, reserved=8 * n * m)
    tiling.reuse_freed_tiles()
    result = np.empty((n, m))

    def fill_block(rows: slice, columns: slice) -> None:
        diagonal = symmetric and rows == columns
        second = None if diagonal else others[columns]
        inputs = Inputs(x[rows], second, crossed, reflect=layers[0]._takes_reflected)
        outputs = _Outputs(layers, quantity, inputs, None if inputs.sides else result.nbytes)

        def fill_tile(tile: tuple[slice, slice]) -> None:
            entries = outputs.entries(inputs.between(*tile, ntk=quantity == "ntk"))
            top, left = rows.start + tile[0].start, columns.start + tile[1].start
            _store(entries, top, left, symmetric, result)

        height, width = rows.stop - rows.start, columns.stop - columns.start
        pairs = height * width * math.prod(inputs.sides) ** (2 if crossed else 1)
        tiles = cut.tiles(height, width, diagonal)
        threads.run(fill_tile, tiles, threaded=pairs >= _SMALLEST_THREADED)

    # A block that is only ever paired with itself may have the room of two.
    side = n if symmetric and n <= 2 * cut.block else cut.block
    for block in progress.steps(tile_spans(n, None if symmetric else m, side)):
        fill_block(*(reversed(block) if symmetric else block))  # The upper triangle.
    return result


def diagonal(layers: Sequence[Layer], crossed: bool, quantity: Quantity, x: Array) -> Array:
    """Return the (n,) diagonal of the same matrix."""
    cut = tiling.plan(layers, crossed, x, 0, reserved=0)

    def of_block(block: slice) -> Array:
        inputs = Inputs(x[block], None, crossed)
        outputs = _Outputs(layers, quantity, inputs, None if inputs.sides else 0)
        if quantity == "kernel" and not crossed:
            return outputs.scale**2

        def of_group(group: slice) -> Array:
            own = inputs.with_themselves(np.r_[group], ntk=quantity == "ntk")
            return outputs.entries(own)[:, 0]

        groups = spans(inputs.numbering.inputs, cut.rows * cut.columns)
        variances: Array = np.concatenate(threads.run(of_group, groups))
        return np.maximum(variances, 0.0)

    return np.concatenate([of_block(block) for block in progress.steps(spans(len(x), cut.block))])


def require_matrix(n: int, m: int) -> None:
    """Raise unless an n × m result fits in memory."""
    memory.require(8 * n * m, f"a {n:,} × {m:,} matrix", "compute it in blocks, or use diag()")


class _Outputs:
    """Some inputs after the last layer."""

    def __init__(
        self, layers: Sequence[Layer], quantity: Quantity, inputs: Inputs, reserved: int | None
    ) -> None:
        recursion = tiling.prepare(layers, inputs, quantity == "ntk", reserved)
        if quantity == "correlation":
            recursion.standardise()
        elif recursion.log_sd.max() >= _LOG_LARGEST_SD:
            raise _overflow(layers, inputs)
        recursion.unreflect()  # Last of all, so that opposite inputs have a correlation of just −1.
        self._steps, self._quantity, log_sd = recursion.steps, quantity, recursion.log_sd
        #: The factor that each input contributes to its row and its column.
        self.scale: Array = (
            np.where(log_sd > -np.inf, 1.0, 0.0) if quantity == "correlation" else np.exp(log_sd)
        )

    def entries(self, gaps: Gaps) -> Array:
        """Turn the gaps between a tile's inputs into its entries."""
        with np.errstate(over="ignore", invalid="ignore"):
            gaps = carry(self._steps, gaps)
        if self._quantity != "ntk":
            _from_gaps(self.scale, *gaps.tile, self._quantity == "correlation", gaps.gap)
            return gaps.gap
        _rescale(self.scale, *gaps.tile, gaps.tangent)
        if not np.isfinite(gaps.tangent).all():
            raise OutOfRangeError(
                "the neural tangent kernel overflows float64; lower depth or sigma_w"
            )
        return gaps.tangent


def _overflow(layers: Sequence[Layer], inputs: Inputs) -> OutOfRangeError:
    """Return the error that says after how many hidden layers the variance leaves float64."""
    recursion, depth = Recursion(inputs), -1
    for layer in layers:
        recursion.apply(layer)
        depth += layer._has_weights
        if layer._has_weights and recursion.log_sd.max() >= _LOG_LARGEST_SD:
            break
    way_out = "lower sigma_w" if depth > 0 else "scale the inputs down"
    return OutOfRangeError(
        f"the kernel overflows float64 at depth {max(depth, 0)}; use correlation(), or {way_out}"
    )


@compiled
def _from_gaps(scale: Array, rows: Indices, starts: Indices, correlation: bool, gap: Array) -> None:
    """Turn gaps into s₁ s₂ (1 − gap). Two inputs with no variance have the `correlation` 1."""
    for r in range(len(rows)):
        row, own, others = gap[r], scale[rows[r]], scale[starts[r] :]
        if correlation and own == 0:
            for j in range(len(row)):  # A slice assignment would take seconds to compile.
                row[j] = 1 - others[j]
        else:
            for j in range(len(row)):
                row[j] = covariance(row[j], own, others[j])


@compiled
def _rescale(scale: Array, rows: Indices, starts: Indices, entries: Array) -> None:
    for r in range(len(rows)):
        row, own, others = entries[r], scale[rows[r]], scale[starts[r] :]
        for j in range(len(row)):
            row[j] *= own * others[j]


@compiled
def _store(entries: Array, top: int, left: int, mirror: bool, result: Array) -> None:
    """Copy a tile into `result`, and with `mirror` also into the lower triangle."""
    height, width = entries.shape
    for i in range(height):
        source, target = entries[i], result[top + i, left:]
        for j in range(width):
            target[j] = source[j]
    if mirror:
        for j in range(width):
            target = result[left + j, top:]
            for i in range(min(height, left + j - top)):
                target[i] = entries[i, j]
