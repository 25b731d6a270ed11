"""Step and sign: the arc-cosine kernel of order 0 (Cho and Saul 2009).

φ is `low` below 0, 1 above, and their mean at 0. With J = 1 − low and t the angle between u and v,

    E[φ(u)φ(v)] = (1 + low²) / 2 − J² t / 2π        E[φ′(u)φ′(v)] = J² / (2π s s′ sin t)

where φ′ = J δ. The second is infinite at t = 0, so there is no neural tangent kernel.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from nngp_core._numerics import constants
from nngp_core._numerics.elementary import horner
from nngp_core._runtime.compilation import compiled
from nngp_core.activations.base import Activation
from nngp_core.activations.pairs import NO_PAIRS, Mask, Pairs, Tile
from nngp_core.typing import Array, Indices

# Parallel inputs of different lengths have a gap of rounding size. Every layer takes its square
# root, so it would reach order 1 within five layers.
_PARALLEL, _OPPOSITE = 1e-30, 2 - 1e-15


class _Jump(Activation):
    _low: float
    _has_ntk = False

    def __repr__(self) -> str:
        return f"activation({self.name!r})"

    def _value(self, z: Array) -> Array:
        return self._low + (1 - self._low) * np.heaviside(z, 0.5)

    def _slope(self, z: Array) -> Array:
        return np.zeros_like(z)[()]

    def _moments(self, mu: Array, sigma: Array) -> tuple[Array, Array, Array]:
        jump, spread = 1 - self._low, np.where(sigma > 0, sigma, np.inf)
        h = np.where(sigma > 0, np.clip(mu / spread, -40, 40), 40 * np.sign(mu))
        above, below = special.ndtr(h), special.ndtr(-h)
        gain = jump * np.exp(-h * h / 2) / math.sqrt(2 * math.pi) / spread
        return above + self._low * below, jump**2 * above * below * (sigma > 0), gain

    def _pairs(self, log_sd: Array) -> Pairs:
        return _JumpPairs(self._low, log_sd)


@dataclass(frozen=True, repr=False)
class Step(_Jump):
    name = "step"
    _low = 0.0


@dataclass(frozen=True, repr=False)
class Sign(_Jump):
    name = "sign"
    _low = -1.0
    _parity = -1


class _JumpPairs(Pairs):
    """At t = 0 and π, `carry` gives the slope 0: the mean of the two sides of a cusp."""

    def __init__(self, low: float, log_sd: Array) -> None:
        rms, middle = math.sqrt((1 + low**2) / 2), (1 + low) / 2
        self._jump, self._rms, self._silent = 1 - low, rms, log_sd == -np.inf
        # A point with no variance puts out the constant `middle`.
        self._gap_to_constant = 1 - middle / rms
        with np.errstate(divide="ignore"):
            self.log_rms = np.log(np.where(self._silent, middle, rms))
        self._sd = np.exp(np.clip(log_sd, -300, 300))
        self.sd_over_rms = np.where(self._silent, 0.0, self._sd / rms)
        self.nbytes = 4 * log_sd.nbytes

    def carry(self, tile: Tile, gap: Array, slope: Array) -> None:
        self.carry_reflected(tile, gap, slope, NO_PAIRS)

    def carry_reflected(self, tile: Tile, gap: Array, slope: Array, reflected: Mask) -> None:
        _carry(self._jump, self._rms, self._sd, *tile, gap, slope)
        if reflected.size:  # The new gap is J t / π.
            np.subtract(self._jump, gap, out=gap, where=reflected)
        if self._silent.any():
            first = self._silent[tile.rows, None]
            second = self._silent[tile.starts[:, None] + np.arange(gap.shape[1])]
            gap[first | second] = self._gap_to_constant
            gap[first & second] = 0.0


@compiled
def _carry(
    jump: float, rms: float, sd: Array, rows: Indices, starts: Indices, gap: Array, slope: Array
) -> None:
    for r in range(len(rows)):
        gaps, own, others = gap[r], sd[rows[r]], sd[starts[r] :]
        for j in range(slope.shape[1]):
            g = gaps[j]
            density = 1 / (2 * math.pi * math.sqrt(g * (2 - g))) / own / others[j]
            slope[r, j] = jump**2 * density if _PARALLEL < g < _OPPOSITE else 0.0
        for j in range(len(gaps)):
            g = gaps[j]
            h = min(g, 2 - g) / 2 if _PARALLEL < g < _OPPOSITE else 0.0
            turn = 2 / math.pi * math.sqrt(h) * horner(constants.ARCSINE, h)
            gaps[j] = min((jump / rms) ** 2 / 2 * (turn if g <= 1 else 1 - turn), 2.0)
