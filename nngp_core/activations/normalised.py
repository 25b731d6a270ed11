"""From raw expectations to gaps, for activations whose shape depends on the scale of the input.

1 − E[φ(u)φ(v)] / (rms rms′) is all rounding error for two nearly identical points, and a chaotic
network would blow that error up. Such pairs use the leading terms instead,

    gap′ = χ gap + ½ κ (log s − log s′)²        χ = s² E[φ′²] / E[φ²]

where the curvature κ is the mean square of ∂(φ(s x) / rms) / ∂ log s. That is exactly 0 for
identical points, and keeps about five significant digits however small the gap. Likewise, opposite
points that come out opposite but for rounding stay exactly so.
"""

from collections.abc import Callable

import numpy as np

from nngp_core._errors import OutOfRangeError
from nngp_core._numerics.lanes import widest_vectors
from nngp_core._runtime.compilation import compiled
from nngp_core.activations.pairs import Pairs, Products, Tile
from nngp_core.typing import Array, Indices

# Below this gap the leading terms are more accurate than the subtraction.
_NEAR = 1e-10
# What rounding, and then the error of a method, can make of a gap of 2.
_OPPOSITE, _STILL_OPPOSITE = 2 - 2e-15, 2 - 1e-12
# Below s = 1e-30 and above 1e100 an activation has its limiting shape, and only its size changes.
_LEAST_LOG_SD, _MOST_LOG_SD = -69.0, 231.0
# The step in log s over which κ is measured.
_STEP = 2.0**-7


class Normalised(Pairs):
    """`Pairs` from `method`, which takes standard deviations and returns their `Products`."""

    def __init__(
        self, method: Callable[[Array], Products], log_sd: Array, most_log_sd: float = _MOST_LOG_SD
    ) -> None:
        limited = np.clip(log_sd, _LEAST_LOG_SD, most_log_sd)
        # Each distinct variance is worked out once, so that equal inputs agree to the last bit.
        distinct = np.unique(limited)
        ends = _steps(distinct)
        if all_differ := len(distinct) == len(limited):  # Their large table then needs no copy.
            distinct, index = limited, np.arange(len(limited))
        else:
            index = np.unique(limited, return_inverse=True)[1]
        products = method(np.exp(np.concatenate([distinct, ends])))
        everyone = np.arange(len(distinct) + len(ends))
        square, slope_square = _aligned(products, everyone, everyone)

        rms = np.sqrt(np.where(square > 1e-290, square, 0.0))
        inverse = np.divide(1, rms, out=np.zeros_like(rms), where=rms > 0)
        kappa = products.curvature()
        if kappa is None:
            kappa = np.zeros(len(distinct))
            if len(ends):
                lower, upper = everyone[len(distinct) :].reshape(2, -1)
                gap = 1 - _aligned(products, lower, upper)[0] * inverse[lower] * inverse[upper]
                middles = ends[: len(lower)] + _STEP / 2
                kappa = np.interp(distinct, middles, 2 * np.maximum(gap, 0) / _STEP**2)

        with np.errstate(divide="ignore"):
            self.log_rms = np.log(rms[index])
        self._saturated = False
        for limit in (_LEAST_LOG_SD, most_log_sd):
            self._extrapolate(method, limit, np.where(limited == limit, log_sd - limit, 0.0))
        self.sd_over_rms = np.exp(limited) * inverse[index]
        root_chi = self.sd_over_rms * np.sqrt(np.maximum(slope_square[index], 0))
        self._table = np.stack([inverse[index], limited, root_chi, np.sqrt(kappa / 2)[index]])
        self._products = products if all_differ else products.take(index)
        self.nbytes = self._table.nbytes + self._products.table.nbytes

    def _extrapolate(
        self, method: Callable[[Array], Products], limit: float, excess: Array
    ) -> None:
        """Continue `log_rms` past a limit of log s, with the power of s that it has there."""
        if (beyond := (excess != 0) & np.isfinite(self.log_rms)).any():
            both = np.arange(2)
            (low, high), _ = _aligned(method(np.exp(limit + both)), both, both)
            if power := round(np.log(high / low) / 2, 9):
                self.log_rms[beyond] += power * excess[beyond]
            elif limit > 0:
                self._saturated = True

    def carry(self, tile: Tile, gap: Array, slope: Array) -> None:
        if self._saturated and slope.size:  # s² E[φ′²] / E[φ²] has no limit: it grows like s.
            raise OutOfRangeError(
                "the neural tangent kernel of a saturating activation is out of reach beyond a "
                "standard deviation of 1e100; scale the inputs or sigma_w down"
            )
        value = np.empty_like(gap)
        self._products.fill(tile, gap, value, slope)
        _to_gaps(self._table, *tile, value, gap)


def _steps(log_sd: Array) -> Array:
    """Return the lower, then the upper, ends of the steps around points with a near neighbour."""
    crowded = log_sd[1:][np.diff(log_sd) ** 2 < _NEAR]
    below = np.floor(crowded / _STEP - 0.5)
    steps = np.union1d(below, below + 1)
    return np.concatenate([steps * _STEP, (steps + 1) * _STEP])


def _aligned(products: Products, first: Indices, second: Indices) -> tuple[Array, Array]:
    """Return both expectations for the listed pairs of points, at correlation 1."""
    gap, value, slope = np.zeros((3, len(first), 1))
    products.fill(Tile(first, second), gap, value, slope)
    return value[:, 0], slope[:, 0]


@compiled
def _to_gaps(table: Array, rows: Indices, starts: Indices, value: Array, gap: Array) -> None:
    widest_vectors()
    for r in range(len(rows)):
        i, start, values, gaps = rows[r], starts[r], value[r], gap[r]
        inverse, log_sd, root_chi, root_kappa = table[0, i], table[1, i], table[2, i], table[3, i]
        inverses, log_sds = table[0, start:], table[1, start:]
        root_chis, root_kappas = table[2, start:], table[3, start:]
        for j in range(len(gaps)):
            apart = (log_sd - log_sds[j]) ** 2
            leading = root_chi * root_chis[j] * gaps[j] + root_kappa * root_kappas[j] * apart
            direct = max(1 - values[j] * inverse * inverses[j], 0.0)
            direct = 2.0 if direct > (_STILL_OPPOSITE if gaps[j] > _OPPOSITE else 2.0) else direct
            gaps[j] = leading if max(leading, gaps[j] + apart) < _NEAR else direct
