"""Carry a tile of pairs of images through a convolutional network.

The activation acts on pairs of pixels exactly as it does on a dense network's pairs of inputs.
A convolution then mixes the pairs under its taps k, in the symbols of `_recursion`:

    gap′ = (Σ (α₁ₖ − α₂ₖ)² + (β₁ − β₂)²) / 2 + Σ α₁ₖ α₂ₖ gap_φₖ
    τ′ = 1 − gap′ + Σ α₁ₖ α₂ₖ τ_φₖ            τ_φ = E[φ′(u)φ′(v)] Θ / (rms₁ rms₂)

No term is negative, and for identical patches each is exactly 0. The readout sums
α₁ α₂ (1 − gap_φ + τ_φ) over its pairs of pixels, and adds β₁ β₂.
"""

from collections.abc import Sequence

import numpy as np

from nngp_core import _matrices
from nngp_core._compile import compiled
from nngp_core._conv.block import TAPS_PER_PASS, Block
from nngp_core._pairs.base import UNWANTED, Tile
from nngp_core._recursion import Layer
from nngp_core._types import Array, Indices

#: At most this many arrays of a tile's size are alive at once, the activation's included.
ARRAYS = 10


def carry(block: Block, stack: Sequence[Layer], images: Tile, count: int, ntk: bool) -> Array:
    """Return the kernel or the NTK over the readout's scales, for runs of `count` images."""
    tile = block.pixel_tile(images)
    shape = len(tile.rows), count * block.partners
    # A shifted run may overhang its row. What it reads there belongs to the padding, where α = 0.
    margin = int(np.abs(block.shifts).max())
    sources, offsets = block.sources, block.shifts + margin

    def buffer() -> tuple[Array, Array]:
        whole = np.empty(shape[0] * shape[1] + 2 * margin)
        whole[:margin] = whole[len(whole) - margin :] = 0.0
        return whole, whole[margin : len(whole) - margin].reshape(shape)

    gap, spare = buffer(), buffer()
    tangent, slope = (buffer(), np.empty(shape)) if ntk else ((UNWANTED, UNWANTED), UNWANTED)
    tangent[1].fill(0.0)
    _between_colours(block.colours, *tile, gap[1])
    for layer in stack:
        if layer.pairs:
            layer.pairs.carry(tile, gap[1], slope)
            if ntk:
                np.multiply(tangent[1], slope, out=tangent[1])
                _matrices.rescale(layer.pairs.shrink, *tile, tangent[1])
        if layer is stack[-1]:
            break
        _mix(layer.shares, sources, offsets, *tile, True, gap[0], spare[1])
        gap, spare = spare, gap
        if ntk:
            _mix(layer.shares, sources, offsets, *tile, False, tangent[0], spare[1])
            tangent, spare = spare, tangent
            _add_correlation(gap[1], tangent[1])

    alphas, betas = stack[-1].shares
    sums = np.zeros((len(images.rows), shape[1]))
    _read_out(alphas, *tile, gap[1], tangent[1], sums)
    rows, starts = (points[: len(sums), None] for points in tile)
    entries: Array = sums.reshape(len(sums), count, -1).sum(axis=2)
    entries += betas[rows] * betas[starts + block.partners * np.arange(count)]
    return entries


@compiled
def _between_colours(colours: Array, rows: Indices, starts: Indices, gap: Array) -> None:
    for r in range(len(rows)):
        gaps = gap[r]
        gaps[:] = 0.0
        for channel in range(len(colours)):
            own, others = colours[channel, rows[r]], colours[channel, starts[r] :]
            for j in range(len(gaps)):
                gaps[j] += (own - others[j]) ** 2 / 2


@compiled
def _mix(
    shares: Array,
    sources: Indices,
    offsets: Indices,
    rows: Indices,
    starts: Indices,
    gaps: bool,
    before: Array,
    after: Array,
) -> None:
    """Set `after` to Σ α₁ₖ α₂ₖ beforeₖ, and add the other terms of gap′ if these are `gaps`."""
    taps, pixels = sources.shape
    images, width = len(rows) // pixels, after.shape[1]
    half, ceiling = (0.5, 2.0) if gaps else (0.0, np.inf)
    begins = np.empty(taps, np.intp)
    for r in range(len(rows)):
        if r % images:
            begins += width
        else:
            for k in range(taps):
                source = sources[k, r // images]
                begins[k] = (source * images if source < pixels else r) * width + offsets[k]
        i, start, total = rows[r], starts[r], after[r]
        beta, betas = shares[taps, i], shares[taps, start:]
        for j in range(width):
            total[j] = half * (beta - betas[j]) ** 2
        for k in range(0, taps, TAPS_PER_PASS):
            a0, a1, a2 = shares[k, i], shares[k + 1, i], shares[k + 2, i]
            b0, b1, b2 = shares[k, start:], shares[k + 1, start:], shares[k + 2, start:]
            v0, v1, v2 = before[begins[k] :], before[begins[k + 1] :], before[begins[k + 2] :]
            for j in range(width):
                apart = (a0 - b0[j]) ** 2 + (a1 - b1[j]) ** 2 + (a2 - b2[j]) ** 2
                carried = total[j] + a0 * b0[j] * v0[j] + a1 * b1[j] * v1[j] + a2 * b2[j] * v2[j]
                total[j] = min(half * apart + carried, ceiling)


@compiled
def _add_correlation(gap: Array, tangent: Array) -> None:
    for r in range(len(gap)):
        gaps, tangents = gap[r], tangent[r]
        for j in range(len(gaps)):
            tangents[j] += 1 - gaps[j]


@compiled
def _read_out(
    shares: Array, rows: Indices, starts: Indices, gap: Array, tangent: Array, sums: Array
) -> None:
    if tangent.size:
        gap -= tangent
    for r in range(len(rows)):
        alpha, alphas, gaps, total = (
            shares[rows[r]],
            shares[starts[r] :],
            gap[r],
            sums[r % len(sums)],
        )
        for j in range(len(gaps)):
            total[j] += alpha * alphas[j] * (1 - gaps[j])
