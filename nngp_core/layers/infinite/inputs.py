"""The first kernel, K = x·x′ / channels, as the points' scales and the pairs' gaps."""

import numpy as np

from nngp_core._numerics.lanes import widest_vectors
from nngp_core._runtime.compilation import compiled
from nngp_core.activations.pairs import NO_PAIRS, UNWANTED, Mask, Tile
from nngp_core.layers.infinite import directions
from nngp_core.layers.infinite.gaps import Gaps, Numbering
from nngp_core.typing import Array, Indices

# Channels are summed this many at a time; channels of zeros fill the last pass.
_PER_PASS = 3


class Inputs:
    """The inputs `x`, and after them those of `x2`, each of shape (n, *sides, channels).

    The two share one numbering, which is what lets identical inputs agree to the last bit. With
    `reflect`, pairs of nearly opposite inputs are reflected: see `gaps`.
    """

    def __init__(self, x: Array, x2: Array | None, crossed: bool, reflect: bool = False) -> None:
        parts = [x] if x2 is None else [x, x2]
        self.sides: tuple[int, ...] = x.shape[1:-1]
        self.numbering, self.reflect = Numbering(sum(map(len, parts)), crossed), reflect
        #: The number of the first input of `x2`, which is `x` itself if there is none.
        self.offset = 0 if x2 is None else len(x)
        if reflect or not self.sides:  # Vectors can be many and long, so they are not copied.
            flat = (np.ascontiguousarray(part).reshape(len(part), -1) for part in parts)
            self._vectors = [directions.directions(part) for part in flat]
        if self.sides:
            by_position = np.concatenate(parts).reshape(self.numbering.inputs, -1, x.shape[-1]).T
            points = directions.directions(self.numbering.by_point(by_position).T.copy())
            count, channels = points.rows.shape
            self._unit_vectors = np.zeros((channels + -channels % _PER_PASS, count))
            np.multiply(points.rows.T, points.inverse_length, out=self._unit_vectors[:channels])
            self.log_rms = points.log_rms
        else:
            self.log_rms = np.concatenate([part.log_rms for part in self._vectors])

    def between(self, rows: slice, columns: slice, ntk: bool) -> Gaps:
        """Return the pairs between these inputs of `x` and these of `x2`."""
        first, width = np.arange(rows.start, rows.stop), columns.stop - columns.start
        tile = Tile(first, np.full(len(first), self.offset + columns.start))
        if self.sides and not self.reflect:
            return self._between_points(tile, width, ntk, NO_PAIRS)
        sides = self._vectors[0].part(rows), self._vectors[-1].part(columns)
        gap, reflected = directions.gaps(*sides, self.reflect)
        if self.sides:
            return self._between_points(tile, width, ntk, reflected)
        tangent = np.zeros_like(gap) if ntk else UNWANTED
        return Gaps(self.numbering, tile, width, tile, gap, tangent, reflected)

    def with_themselves(self, inputs: Indices, ntk: bool) -> Gaps:
        """Return the pairs within each of these inputs."""
        tile = Tile(inputs, inputs)
        if self.sides:
            return self._between_points(tile, 1, ntk, NO_PAIRS)
        gap = np.zeros((len(inputs), 1))
        return Gaps(self.numbering, tile, 1, tile, gap, np.zeros_like(gap) if ntk else UNWANTED)

    def _between_points(self, inputs: Tile, columns: int, ntk: bool, reflected: Mask) -> Gaps:
        room = Gaps.empty(self.numbering, inputs, columns, self.sides, ntk)
        gaps = room._replace(reflected=reflected)
        _half_squared_distances(self._unit_vectors, *gaps.tile, gaps.whole().reflected, gaps.gap)
        gaps.tangent.fill(0.0)
        return gaps


@compiled
def _half_squared_distances(
    vectors: Array, rows: Indices, starts: Indices, reflected: Mask, gap: Array
) -> None:
    """Fill in the gaps between unit `vectors`, which have one column for each point."""
    widest_vectors()
    for r in range(len(rows)):
        i, start, gaps = rows[r], starts[r], gap[r]
        gaps[:] = 0.0
        for c in range(0, len(vectors), _PER_PASS):
            a0, a1, a2 = vectors[c, i], vectors[c + 1, i], vectors[c + 2, i]
            b0, b1, b2 = vectors[c, start:], vectors[c + 1, start:], vectors[c + 2, start:]
            for j in range(0 if reflected.size else len(gaps)):
                apart = (a0 - b0[j]) ** 2 + (a1 - b1[j]) ** 2 + (a2 - b2[j]) ** 2
                gaps[j] = min(gaps[j] + apart / 2, 2.0)
            for j in range(reflected.shape[1]):
                s = -1.0 if reflected[r, j] else 1.0
                apart = (a0 - s * b0[j]) ** 2 + (a1 - s * b1[j]) ** 2 + (a2 - s * b2[j]) ** 2
                gaps[j] = min(gaps[j] + apart / 2, 2.0)
