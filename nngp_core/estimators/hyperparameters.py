"""What is tuned, laid out as one vector, and the prior over it.

A *point* holds the log ratio of noise to signal, the target's bend, log σ_ω, log σ_β, the log of
a scale common to all features, the log of each group's scale beside that, and each feature's bend.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nngp_core.estimators import tails, warping
from nngp_core.estimators.family import Family
from nngp_core.kernels.rbf import RBF
from nngp_core.typing import Array, Indices

NOISE_RATIO, TARGET_BEND, SIGMA_W, SIGMA_B, COMMON_SCALE = range(5)

#: The names that `fixed=` takes.
NAMES = ("depth", "sigma_w", "sigma_b", "noise_variance", "feature_scales", "target_transform")

# Each step of the search costs rows² × features, and features³.
_MOST_SCALED_FEATURES = 500
_FEWEST_VALUES_TO_BEND = 5
# The prior sd of the log scales and of the bends, until the data revise it. That first guess counts
# as much as so many well-determined values.
_GUESSED_SD, _GUESS_WEIGHT = 1.0, 2.0
# Labels are not normal, and the evidence overrates any scale or bend that makes the fit a step.
# So classes get no tuned bends, and a narrow prior on the scales that is never revised.
_CLASS_SCALE_SD = 0.5
_OFF = -20.0  # the log scale of a feature that has no say


class _Entry(NamedTuple):
    mean: float
    sd: float
    lowest: float
    highest: float
    free: bool


@dataclass(frozen=True, eq=False)
class Space:
    """Independent normal priors over the entries of a point, cut off at `lowest` and `highest`.

    An entry that is not `free` keeps its value.
    """

    groups: Indices  # for each feature, which scale it takes
    bent: list[int]  # the features that have a bend
    mean: Array
    sd: Array
    lowest: Array
    highest: Array
    free: NDArray[np.bool_]
    revisable: bool
    straightening: Array  # for each bend of a heavy-tailed column, where it makes that normal
    off: NDArray[np.bool_]  # the scales and bends of features that have no say

    @property
    def scales(self) -> slice:
        """Where the groups' log scales are."""
        return slice(COMMON_SCALE + 1, self.bends.start)

    @property
    def bends(self) -> slice:
        """Where the features' bends are."""
        return slice(len(self.mean) - len(self.bent), len(self.mean))

    @property
    def varies_kernel(self) -> bool:
        """Whether anything but the noise and the target is free."""
        return bool(self.free[SIGMA_W:].any())

    def feature_scales(self, point: Array) -> Array:
        """Return the factor on each feature."""
        return np.asarray(np.exp(point[COMMON_SCALE] + point[self.scales][self.groups]))

    def log_prior(self, point: Array) -> float:
        """Return the log density, up to a constant."""
        return -float(np.sum(((point - self.mean) / self.sd) ** 2)) / 2

    def holding(self, *entries: int | slice) -> "Space":
        """Return the space in which these entries are no longer free."""
        free = self.free.copy()
        for entry in entries:
            free[entry] = False
        return replace(self, free=free)

    def without(self, groups: list[int]) -> "Space":
        """Return the space in which these groups of features are switched off."""
        scales = self.scales.start + np.array(groups)
        bends = self.bends.start + np.flatnonzero(np.isin(self.groups[self.bent], groups))
        mean, lowest, highest = self.mean.copy(), self.lowest.copy(), self.highest.copy()
        mean[scales] = lowest[scales] = _OFF
        # The first layer divides by the number of all features.
        shift = -math.log(np.mean(~np.isin(self.groups, groups))) / 2
        for values in (mean, lowest, highest):
            values[COMMON_SCALE] += shift
        off = np.isin(np.arange(len(mean)), [*scales, *bends])
        return replace(
            self, mean=mean, lowest=lowest, highest=highest, free=self.free & ~off, off=off
        )

    def revised(self, point: Array, variance: Array) -> "Space":
        """Let the scales, and the bends, spread as far as the data support (MacKay 1992).

        sd² = Σ value² / γ, where γ = Σ (1 − posterior variance / sd²) counts the values that the
        data determine.
        """
        sd = self.sd.copy()
        for block in (self.scales, self.bends):
            if self.revisable and self.free[block].any():
                determined = np.sum((1 - variance[block] / sd[block] ** 2)[self.free[block]])
                squares = np.sum((point - self.mean)[block] ** 2) + _GUESS_WEIGHT * _GUESSED_SD**2
                sd[block] = math.sqrt(squares / (determined + _GUESS_WEIGHT))
        return replace(self, sd=sd)


def space(
    family: Family, x: Array, y: Array, groups: Indices, fixed: Collection[str], *, classes: bool
) -> Space:
    """Return what can be tuned for this family and these data, but for what is `fixed`."""
    scaled = family.has_partials and x.ndim == 2 and "feature_scales" not in fixed
    if scaled and may_warp(x, fixed):
        bent = [
            index
            for index, column in enumerate(x.T)
            if (tails.straightening_bend(column) if classes else _can_bend(column))
        ]
        varies = np.bincount(groups, np.ptp(x, axis=0)) > 0
    else:
        bent, groups, varies = [], np.zeros_like(groups), np.array([False])
        scaled &= not family.is_plain_network  # σ_ω does much the same
    # Rows lie about √features apart, which a network's first layer allows for.
    log_scale = start = 0.0
    if scaled and isinstance(family.base, RBF):
        log_scale = math.log(family.base.length_scale / math.sqrt(len(groups)))
        # The given length scale is the prior's centre, as far as it suits standardised features.
        start = log_scale - float(np.clip(math.log(family.base.length_scale), -3, 3))
    bend_target = (
        y.shape[1] == 1
        and _can_bend(y[:, 0])
        and not {"target_transform", "noise_variance"} & set(fixed)
    )

    def sigma(name: str, sd: float, lowest: float) -> _Entry:
        given = getattr(family.network, name) if family.is_plain_network else 1.0
        mean, free = (
            math.log(np.clip(given, lowest, 100)),
            family.is_plain_network and name not in fixed,
        )
        return _Entry(mean, sd, math.log(lowest), math.log(100), free)

    scale_sd = _CLASS_SCALE_SD if classes else _GUESSED_SD
    entries = [
        _Entry(math.log(0.01), 4.0, math.log(1e-10), math.log(1e4), free=True),
        _bend(y[:, 0], sd=3.0) if bend_target else _Entry(0.0, 1.0, 0.0, 0.0, free=False),
        sigma("sigma_w", sd=1.0, lowest=0.03),
        sigma("sigma_b", sd=1.5, lowest=0.01),
        _Entry(start, 1.5, log_scale - 7, log_scale + 7, free=scaled),
        *(_Entry(0.0, scale_sd, -9.0, 9.0, free) for free in varies & (varies.sum() > 1)),
        *(_bend(x[:, index], _GUESSED_SD)._replace(free=not classes) for index in bent),
    ]
    mean, sd, lowest, highest, free = np.array(entries, dtype=np.float64).T
    straightening = np.zeros(len(entries))
    straightening[len(entries) - len(bent) :] = [tails.straightening_bend(x[:, i]) for i in bent]
    straightening[TARGET_BEND] = tails.straightening_bend(y[:, 0])
    straightening = np.clip(straightening, lowest, highest)
    off = np.zeros(len(entries), bool)
    return Space(groups, bent, mean, sd, lowest, highest, free > 0, not classes, straightening, off)


def may_warp(x: Array, fixed: Collection[str]) -> bool:
    """Return whether the features may each be given a shape of their own."""
    return x.ndim == 2 and x.shape[1] <= _MOST_SCALED_FEATURES and "feature_scales" not in fixed


def _can_bend(column: Array) -> bool:
    return len(np.unique(column)) >= _FEWEST_VALUES_TO_BEND


def _bend(column: Array, sd: float) -> _Entry:
    return _Entry(0.0, sd, *warping.bend_range((column - column.min()) / np.ptp(column)), free=True)
