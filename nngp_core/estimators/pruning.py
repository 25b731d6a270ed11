"""Find the features that the evidence does not miss.

Many useless features, each with values of its own in every row, together imitate noise. A climb
that starts among them ends by calling true detail noise too, even once their scales are small.
"""

import math
from dataclasses import replace

import numpy as np

from nngp_core import progress
from nngp_core.estimators.evidence import Evidence
from nngp_core.estimators.hyperparameters import NOISE_RATIO
from nngp_core.estimators.newton import Mode

_FEWEST_IDLE = 5
_MANY_VALUES, _MOST_CORRELATION = 20, 0.35
# The curvature in a log scale is 4z², where z counts the standard errors of its square from 0.
_IDLE_CURVATURES = (36.0, 16.0, 4.0)
# What fitting a useless feature's scale and bend may gain by chance.
_NATS_EACH = 1.0
# With fewer rows, or more noise as a part of the variance, a weak feature cannot be told from none.
_FEWEST_ROWS, _MOST_NOISE = 200, 0.05


@progress.aside
def without_idle(mode: Mode, first: Evidence) -> Evidence | None:
    """Return the `first` evidence less the features that are idle at the mode; None if few are."""
    space, trial = first.space, mode.trial
    noise = trial.amplitude * math.exp(trial.point[NOISE_RATIO]) / trial.y.var()
    if (
        not space.revisable
        or first.x.ndim != 2
        or len(first.rows) < _FEWEST_ROWS
        or noise > _MOST_NOISE
    ):
        return None
    scales = np.flatnonzero(space.free[space.scales]).tolist()
    if len(scales) <= _FEWEST_IDLE:
        return None
    x = first.x[first.rows] / np.maximum(first.x[first.rows].std(axis=0), 1e-9)
    likeness = np.abs(np.cov(x.T) - np.eye(x.shape[1])).max(axis=1)
    # A feature that resembles another may be idle only because that one does its work.
    like_noise = (likeness < _MOST_CORRELATION) & [len(set(c)) >= _MANY_VALUES for c in x.T]
    curvatures = mode.curvature.diagonal()[space.scales]
    for most in _IDLE_CURVATURES:
        idle = [
            g
            for g in scales
            if curvatures[g] < most and np.any(like_noise, where=space.groups == g)
        ]
        if _FEWEST_IDLE <= len(idle) < len(scales):
            fewer = replace(first, space=space.without(idle))
            point = np.where(fewer.space.off, fewer.space.mean, trial.point)
            pruned = fewer.at(trial.depth, point)
            if pruned and pruned.log_evidence > trial.log_evidence - _NATS_EACH * len(idle):
                return fewer
    return None
