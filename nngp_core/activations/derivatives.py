"""How an activation's pair expectations change with the scale and the gap of a pair.

By Price's theorem ∂E[φ(u)φ(v)]/∂cov(u, v) = E[φ′(u)φ′(v)] = S, which every activation supplies.
With one kink at 0, as ReLU has, neither the new gap nor S depends on the scale s. For the others
that dependence is a central difference within the layer, good to about nine digits.
"""

from typing import NamedTuple

import numpy as np

from nngp_core._numerics.differences import LOG_STEP, either_side_of_gap
from nngp_core.activations.base import Activation
from nngp_core.activations.pairs import UNWANTED, Tile
from nngp_core.typing import Array


class Local(NamedTuple):
    """The derivatives of one layer, for a tile of pairs. s is the scale of the first point."""

    slope: Array
    #: ∂gap′/∂log s. Like the next, it is empty where nothing depends on s.
    gap_by_sd: Array
    #: ∂S/∂log s and ∂S/∂gap, which only the NTK needs.
    slope_by_sd: Array
    slope_by_gap: Array


class PairDerivatives:
    """An activation's `pairs` among some points, of which the first `moving` will be varied."""

    def __init__(self, phi: Activation, log_sd: Array, moving: int) -> None:
        count, varied = len(log_sd), 0 if phi._scale_free else moving
        #: What to add to a point's number for its twins at log s ± step.
        self._twins = (count, count + varied) if varied else ()
        #: ∂log rms / ∂log s for each point that moves.
        self.growth = np.ones(moving)
        if not varied:
            self.pairs = phi._pairs(log_sd)
            return
        nearby = log_sd[:moving] + LOG_STEP, log_sd[:moving] - LOG_STEP
        self.pairs = phi._pairs(np.concatenate([log_sd, *nearby]))
        above, below = np.split(self.pairs.log_rms[count:], 2)
        with np.errstate(invalid="ignore"):
            self.growth = np.nan_to_num((above - below) / (2 * LOG_STEP), posinf=0)

    def carry(self, tile: Tile, gap: Array, ntk: bool) -> Local:
        """Replace `gap` as `Pairs.carry` does, and return the derivatives."""
        # Away from 0, a kink in φ puts one in S at s₁ = s₂, which moving both points steps around.
        both = gap.shape[1] == 1 and np.array_equal(tile.rows, tile.starts)

        def carried(twin: int, gap: Array, sloped: bool) -> tuple[Array, Array]:
            slope = np.empty_like(gap) if sloped else UNWANTED
            self.pairs.carry(Tile(tile.rows + twin, tile.starts + both * twin), gap, slope)
            return gap, slope

        gap_by_sd = slope_by_sd = slope_by_gap = UNWANTED
        if self._twins:
            run = (4 if both else 2) * LOG_STEP
            above, below = (carried(twin, gap.copy(), ntk) for twin in self._twins)
            gap_by_sd, slope_by_sd = (
                (up - down) / run for up, down in zip(above, below, strict=True)
            )
        if ntk:
            wide, narrow, width = either_side_of_gap(gap)
            slope_by_gap = (carried(0, wide, True)[1] - carried(0, narrow, True)[1]) / width
        return Local(carried(0, gap, True)[1], gap_by_sd, slope_by_sd, slope_by_gap)
