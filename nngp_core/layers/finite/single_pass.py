"""A wide affine map that serves one forward and one backward pass over few inputs."""

import math
from collections.abc import Callable

import numpy as np

from nngp_core.layers.finite import passes
from nngp_core.layers.finite.parameters import Affine, Slot
from nngp_core.layers.layer import Signal
from nngp_core.typing import Array

# A dense layer with this many times more inputs than rows is drawn as a `SinglePass`.
_FEW_ROWS = 6


def drawing(networks: int, stream: np.random.Generator) -> Callable[[Slot], Affine]:
    """Return the cheapest way to draw the maps of a group of networks that make a single pass."""

    def draw(slot: Slot) -> Affine:
        if slot.place == 0 or slot.is_output:
            return passes.draw_affine(slot, networks, stream)
        few_rows = slot.taps is None and _FEW_ROWS * slot.rows < slot.fan_in
        return (SinglePass if few_rows else passes.draw_affine)(slot, networks, *stream.spawn(1))

    return draw


def values_kept(signal: Signal, n: int, width: int) -> float:
    """Return about how many numbers one such network holds for n inputs."""
    # A map that is drawn only along the directions that it sees is as small as its inputs.
    rows = sum(
        min(m.fan_in(width), _FEW_ROWS * n * m.positions if m.taps == 1 else math.inf)
        for m in signal.matrices
    )
    return 2 * width * rows + passes.values_kept(signal, n, width)


class SinglePass(Affine):
    """The distribution of `Affine`, exactly, without its fan-in × fan-out weights.

    The forward pass sees W only along the n directions that the rows span. The rest of W is
    independent of that, and the backward pass sees it only along n directions too. Just those are
    drawn. Values that have overflowed raise `FloatingPointError`.
    """

    def __init__(self, slot: Slot, networks: int, stream: np.random.Generator) -> None:
        draws = stream.standard_normal((networks, 1 + slot.rows, slot.fan_out))
        super().__init__(slot, draws[:, 1:], draws[:, :1])
        self._stream = stream

    def _times_weights(self, rows: Array) -> Array:
        root, self._span = _polar(rows)
        return super()._times_weights(root)

    def _times_transpose(self, rows: Array) -> Array:
        seen = super()._times_transpose(rows)
        unseen = self._stream.standard_normal(self._span.shape)
        rest = self.slot.weight_sd * _polar(rows)[0] @ unseen
        result: Array = rest + (seen - rest @ self._span.mT) @ self._span
        return result


def _polar(matrices: Array) -> tuple[Array, Array]:
    """Return the symmetric S and the partial isometry Q with S Q = `matrices`."""
    if not np.isfinite(matrices).all():
        raise FloatingPointError
    # Unlike a QR factorisation, this does not flip signs as a parameter moves.
    peak = np.maximum(np.abs(matrices).max(axis=(1, 2), keepdims=True), 1e-300)
    scaled = matrices / peak
    values, vectors = np.linalg.eigh(scaled @ scaled.mT)
    roots = np.sqrt(np.where(values > 1e-13 * values[:, -1:], values, 0.0))[:, None]
    inverse = (vectors / np.where(roots > 0, roots, np.inf)) @ vectors.mT
    return peak * (vectors * roots) @ vectors.mT, inverse @ scaled
