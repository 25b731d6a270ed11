"""Choose the hyperparameters by their posterior density, and draw others that would also do.

The work is bounded whatever the size of the data: depths are compared on at most
`COMPARISON_ROWS` rows, and the winner is refined on at most `REFINEMENT_ROWS`. The same data
always give the same answer.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from nngp_core import progress
from nngp_core._errors import OutOfRangeError
from nngp_core._runtime import blas
from nngp_core.estimators import draws, pruning, rows
from nngp_core.estimators.evidence import Evidence, Trial
from nngp_core.estimators.hyperparameters import (
    COMMON_SCALE,
    NOISE_RATIO,
    SIGMA_B,
    SIGMA_W,
    TARGET_BEND,
    Space,
)
from nngp_core.estimators.model import Setting
from nngp_core.estimators.newton import Mode, climb
from nngp_core.estimators.warping import FeatureWarp
from nngp_core.typing import Array, Indices

COMPARISON_ROWS = 500
REFINEMENT_ROWS = 2000
# Heavy-tailed columns are tried with and without a logarithm on so many rows; so many one by one.
_GLANCE_ROWS, _MOST_SECOND_THOUGHTS = 250, 12

# The depth at which the search starts; the others go on from there.
_FIRST_DEPTH = 2
# Gains in nats that are not worth another step. Half a nat is one standard error in one value.
_FINE, _COARSE, _REFINED = 0.1, 0.3, 2.0
# The target keeps its warp if the bend is at least this large, and this many standard errors.
_LEAST_BEND, _CLEAR_BEND = 0.5, 3.0
# Akaike's final prediction error charges 2 for each value fitted; a 95% band on real tables, whose
# errors have long tails, needs 3.
_OPTIMISM = 3.0
# Neighbours' squared differences must fall this far below the noise's, about five standard errors.
_TOO_ALIKE = 0.85
# σ_ω, σ_β and the features' scale: nearly linear, near the critical line, and strongly non-linear.
_STARTS = np.log([(0.5, 1.0, 0.3), (1.4, 0.3, 1.0), (4.0, 2.0, 3.0)])
# "All noise" is nearly always a local optimum, so each start looks at the whole range first.
_LOG_RATIOS = np.log([1e-7, 1e-5, 1e-3, 3e-2, 1.0])


class Tuned(NamedTuple):
    """What tuning found."""

    settings: list[Setting]  # the most probable, and then the draws
    warp: FeatureWarp
    target_bend: float
    spreads: Array  # for each target, the factor that its standard deviations want; 1 if alone
    evidences: dict[int, float]  # at each depth, on the comparison's rows
    comparison_rows: int
    refinement_rows: int


@blas.single_threaded()
def tune(exact: Evidence, depths: Sequence[int]) -> Tuned:
    """Tune on the data of `exact`, whose `rows` are all the rows, shuffled."""
    depths = sorted(depths, key=lambda depth: (depth != _FIRST_DEPTH, depth))
    exact = replace(exact, space=_straightened(_sample(exact, _GLANCE_ROWS), depths[0]))
    few = _sample(exact, COMPARISON_ROWS)
    longer = len(exact.rows) > COMPARISON_ROWS
    compared = 0.4 if longer else 0.9
    with progress.part(0.0, compared):
        modes = _compare(few, depths)
    # Of depths that the data cannot tell apart, the least wins.
    best = max(modes, key=lambda mode: mode.log_posterior - 0.02 * math.log1p(mode.trial.depth))
    log_prior = best.evidence.space.log_prior(best.trial.point)
    evidences = {mode.trial.depth: float(mode.log_posterior - log_prior) for mode in modes}

    drawn = []
    with progress.part(compared, 1.0):
        if longer:
            with progress.part(0.0, 0.7):
                best = _refine(best, exact)
            if _overlooks_detail(best, exact.rows):
                with progress.part(0.7, 1.0):
                    best = _with_every_feature(best, exact)
        elif exact.space.varies_kernel or len(modes) > 1:
            drawn = draws.draw(modes)
        evidence, trial = replace(best.evidence, family=exact.family), best.trial
        settings = [_setting(evidence, trial, 0.0)]
        settings += [_setting(evidence, each, best.determined) for each in drawn]
    return Tuned(
        settings=settings,
        warp=evidence.feature_warp(trial.point[evidence.space.bends]),
        target_bend=float(trial.point[TARGET_BEND]),
        spreads=np.sqrt(trial.mean_squares / trial.mean_squares.mean()),
        evidences=dict(sorted(evidences.items())),
        comparison_rows=len(few.rows),
        refinement_rows=len(evidence.rows),
    )


def _sample(exact: Evidence, count: int) -> Evidence:
    return replace(exact, family=exact.family.for_searching(), rows=exact.rows[:count], matrices={})


def _straightened(evidence: Evidence, depth: int) -> Space:
    """Centre the prior of each heavy-tailed column on its logarithm, unless it does better plain.

    From a straight line to a logarithm over many powers of ten is too far to climb.
    """
    space, heavy = evidence.space, np.flatnonzero(evidence.space.straightening)
    if not heavy.size:
        return space

    def centred(entries: Indices) -> Space:
        mean = space.mean.copy()
        mean[entries] = space.straightening[entries]
        return replace(space, mean=mean)

    @cache
    def height(*entries: int) -> float:
        tried = replace(evidence, space=centred(np.array(entries, int)), matrices={})
        trial = _best_start(tried, depth, tried.space.mean, _STARTS[1:2], _LOG_RATIOS[1:])
        return tried.log_posterior(trial) if trial else -math.inf

    kept = max(heavy, heavy[:0], key=lambda entries: height(*entries))
    for entry in heavy[:_MOST_SECOND_THOUGHTS]:
        kept = max(kept, np.setxor1d(kept, entry), key=lambda entries: height(*entries))
    return centred(kept)


def _compare(evidence: Evidence, depths: Sequence[int]) -> list[Mode]:
    """Return the mode at each depth that float64 can hold. The first one settles the warps."""
    modes: list[Mode] = []
    for depth in progress.steps(depths, [6, *np.sqrt(depths[1:])]):
        if not modes:
            if trial := _best_start(evidence, depth, evidence.space.mean, _STARTS, _LOG_RATIOS):
                modes.append(_first_climb(evidence, trial))
                space = modes[0].evidence.space
                evidence = replace(evidence, space=space.holding(TARGET_BEND, space.bends))
            continue
        nearest = min(modes, key=lambda mode: abs(math.log(mode.trial.depth / depth)))
        point = nearest.trial.point
        starts = _STARTS[2:] if _mostly_noise(nearest) else _STARTS[:0]
        log_ratios = [point[NOISE_RATIO], point[NOISE_RATIO] + 2, *_LOG_RATIOS[1 : 1 + len(starts)]]
        if trial := _best_start(evidence, depth, point, starts, log_ratios):
            # A depth that is far behind need not be known to a fraction of a nat.
            behind = max(mode.log_posterior for mode in modes) - nearest.log_posterior
            modes.append(climb(evidence, trial, steps=8, tolerance=_COARSE + behind / 4))
    if not modes:
        raise OutOfRangeError("the kernel is 0 or overflows float64; change sigma_w or sigma_b")
    return modes


@progress.aside
def _best_start(
    evidence: Evidence, depth: int, point: Array, starts: Array, log_ratios: Sequence[float] | Array
) -> Trial | None:
    """Try `point`, and then each of `starts` in it, at every noise ratio."""
    space, entries = evidence.space, [SIGMA_W, SIGMA_B, COMMON_SCALE]
    points = np.tile(point, (1 + len(starts), 1))
    starts = np.add(starts, [0, 0, (space.lowest + space.highest)[COMMON_SCALE] / 2])
    points[1:, entries] = np.where(space.free[entries], starts, point[entries])
    log_ratios = np.clip(log_ratios, space.lowest[NOISE_RATIO], space.highest[NOISE_RATIO])
    trials = filter(
        None, (evidence.at(depth, start, log_ratios) for start in np.unique(points, axis=0))
    )
    return max(trials, key=evidence.log_posterior, default=None)


def _first_climb(evidence: Evidence, trial: Trial) -> Mode:
    """Climb, and if many features prove idle, start again as if they had never been there."""
    with progress.part(0.0, 0.7):
        mode = _climb_freely(evidence, trial, steps=30, tolerance=_FINE)
    # A feature that is idle in a thin sample may count in the whole table.
    is_thin = len(evidence.x) > 2 * COMPARISON_ROWS
    fewer = None if is_thin else pruning.without_idle(mode, evidence)
    again = fewer and _best_start(fewer, trial.depth, fewer.space.mean, _STARTS, _LOG_RATIOS)
    if not (fewer and again):
        return mode
    with progress.part(0.7, 1.0):
        return _climb_freely(fewer, again, steps=30, tolerance=_FINE)


def _mostly_noise(mode: Mode) -> bool:
    """Return whether so little is explained that more layers, or more rows, may resolve detail."""
    trial = mode.trial
    return bool(trial.amplitude * math.exp(trial.point[NOISE_RATIO]) > 0.5 * trial.y.var())


def _climb_freely(evidence: Evidence, trial: Trial, *, steps: int, tolerance: float) -> Mode:
    """Climb in everything, and keep a bend in the target only if it is both clear and large."""
    with progress.part(0.0, 0.8):
        mode = climb(evidence, trial, steps=steps, tolerance=tolerance, revise_prior=True)
    point, sd = mode.trial.point.copy(), math.sqrt(mode.covariance[TARGET_BEND, TARGET_BEND])
    if not 0 < abs(point[TARGET_BEND]) < max(_CLEAR_BEND * sd, _LEAST_BEND):
        return mode
    point[TARGET_BEND] = 0.0
    evidence = replace(mode.evidence, space=mode.evidence.space.holding(TARGET_BEND))
    with progress.part(0.8, 1.0):
        straight = progress.aside(evidence.at)(trial.depth, point)
        assert straight  # the matrix is the same
        plain = climb(evidence, straight, steps=steps, tolerance=3 * tolerance)
    # At the end of its range a bend may be few standard errors from 0, and yet gain many nats.
    clear = mode.log_posterior - plain.log_posterior > _CLEAR_BEND**2 / 2
    return mode if clear and abs(mode.trial.point[TARGET_BEND]) >= _LEAST_BEND else plain


def _refine(mode: Mode, exact: Evidence) -> Mode:
    """Climb on from `mode` with more rows, and the warps free again."""
    depth, point = mode.trial.depth, mode.trial.point
    inputs = mode.evidence.inputs(point, slice(None))
    evidence = replace(
        mode.evidence,
        space=replace(mode.evidence.space, free=exact.space.free & ~mode.evidence.space.off),
        rows=rows.with_neighbours(inputs, exact.rows, REFINEMENT_ROWS),
    )
    # The evidence is flat where the noise is too small to see, and no gradient leads out of there.
    log_ratios = [point[NOISE_RATIO] + rise for rise in (0, 3, 7)]
    starts = _STARTS[:0]
    if _mostly_noise(mode):
        starts, log_ratios = _STARTS[2:], [point[NOISE_RATIO], *_LOG_RATIOS[1:3]]
    if trial := _best_start(evidence, depth, point, starts, log_ratios):
        return _climb_freely(evidence, trial, steps=10, tolerance=_REFINED)
    return mode


@progress.aside
def _overlooks_detail(mode: Mode, every_row: Indices) -> bool:
    """Return whether neighbours among the unused rows differ by less than the noise allows.

    The residuals of two rows have E (r − r′)² ≥ σ² + σ′². If they fall short, some of the noise is
    detail along features that the first few rows had switched off.
    """
    evidence, trial, space = mode.evidence, mode.trial, mode.evidence.space
    unused = every_row[~np.isin(every_row, evidence.rows)]
    noise_is_free = evidence.noise_variance is None and not evidence.least_noise_variance
    if len(unused) < COMPARISON_ROWS or not (noise_is_free and space.free[space.scales].any()):
        return False
    pairs = unused[rows.close_pairs(evidence.x[unused], slice(REFINEMENT_ROWS))]
    first, second = (evidence.residuals(trial, side) for side in pairs.T)
    noise = trial.amplitude * math.exp(trial.point[NOISE_RATIO]) / evidence.weights[pairs]
    return bool(np.mean((first - second) ** 2) < _TOO_ALIKE * noise.sum(axis=1).mean())


def _with_every_feature(mode: Mode, exact: Evidence) -> Mode:
    """Climb again from equal scales, and return the higher of the two modes."""
    evidence, point = replace(mode.evidence, space=exact.space), mode.trial.point.copy()
    point[exact.space.scales.start :] = exact.space.mean[exact.space.scales.start :]
    if trial := _best_start(evidence, mode.trial.depth, point, _STARTS[2:], _LOG_RATIOS[1:4]):
        again = _climb_freely(evidence, trial, steps=10, tolerance=_REFINED)
        return max(mode, again, key=lambda each: each.log_posterior)
    return mode


@progress.aside
def _setting(evidence: Evidence, trial: Trial, determined: float) -> Setting:
    """Return the trial's model, allowing for `determined` values fitted to the same rows."""
    amplitude, count = trial.amplitude, trial.y.size
    if evidence.noise_variance is None:
        # With none, this is the variance of Student's t: the mean and the amplitude are unknown.
        amplitude *= (count + _OPTIMISM * determined) / max(count - 3, 1)
    values = evidence.network_values(trial.depth, trial.point)
    diagonal = evidence.family.kernel(*values).diag(evidence.inputs(trial.point, evidence.rows))
    return Setting(
        *values,
        signal_variance=amplitude / float(np.sum(diagonal / len(diagonal))),
        noise_variance=amplitude * math.exp(trial.point[NOISE_RATIO]),
        scales=evidence.space.feature_scales(trial.point),
    )
