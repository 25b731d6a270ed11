"""Other hyperparameters that would also do: draws from Laplace's approximation to the posterior."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from nngp_core import progress
from nngp_core._numerics.square_root import symmetric_root
from nngp_core.estimators.evidence import Trial
from nngp_core.estimators.hyperparameters import TARGET_BEND
from nngp_core.estimators.newton import Mode
from nngp_core.typing import Array

_PAIRS = 4


def draw(modes: list[Mode]) -> list[Trial]:
    """Draw depths by their probability, and points in opposite pairs about each one's mode."""
    rng = np.random.default_rng(0)
    cumulative = np.cumsum(softmax([mode.log_posterior for mode in modes]))
    chosen = np.searchsorted(cumulative, (np.arange(_PAIRS) + 0.5) / _PAIRS)
    return [
        trial
        for index in progress.steps(chosen)
        for trial in _pair(modes[index], rng.standard_normal(len(modes[index].curvature)))
    ]


def _pair(mode: Mode, normal: Array) -> Iterator[Trial]:
    """Yield the trials at mode ± Σ^½ normal. The warps stay, so that all draws share their data."""
    space = mode.evidence.space.holding(TARGET_BEND, mode.evidence.space.bends)
    mode = mode._replace(evidence=replace(mode.evidence, space=space))
    # Dealt out by the size of the entries, so that the order of the columns has no say.
    free, dealt = np.flatnonzero(space.free), np.zeros_like(normal)
    dealt[free[np.argsort(mode.trial.point[free].round(6), kind="stable")]] = normal[: len(free)]
    normal = dealt
    step = progress.aside(symmetric_root)(mode.covariance) @ normal * space.free
    # Where the density falls off a cliff that the normal does not foresee, stop short.
    lowest = mode.log_posterior - normal @ normal / 2 - 2
    for sign in (1, -1):
        for fraction in (1.0, 0.5, 0.25):
            point = np.clip(mode.trial.point + sign * fraction * step, space.lowest, space.highest)
            trial = progress.aside(mode.evidence.at)(mode.trial.depth, point)
            if trial and mode.evidence.log_posterior(trial) > lowest:
                yield trial
                break
