"""Choose a kernel, its parameters, the noise and the signal variance by log evidence.

The work is bounded whatever the size of the data: families of kernels are compared on at most
`COMPARISON_ROWS` rows, and the winner is refined on at most `REFINEMENT_ROWS`. The same data
always give the same answer.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import lsq_linear

from nngp_core import progress
from nngp_core._evidence import Evidence, Trial
from nngp_core._kernel import Kernel
from nngp_core._types import Array, Indices

COMPARISON_ROWS = 500
REFINEMENT_ROWS = 2000

_RATIO_RANGE = (1e-10, 1e4)
# "All noise" is nearly always a local optimum, so each start looks at the whole range first.
_LOG_RATIOS = np.log([1e-9, 1e-7, 1e-5, 1e-3, 3e-2, 1.0])
_MOST_STEPS = 30
_NEGLIGIBLE_GAIN = 0.02  # nats
_FEWEST_DISTINCT_ROWS = 30


@dataclass(frozen=True)
class Family:
    """The kernels `make(*parameters)`, with where to start and the range of each parameter."""

    make: Callable[..., Kernel]
    starts: Sequence[tuple[float, ...]]
    ranges: Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Tuned:
    """The best model found: y ~ N(0, signal_variance · K + noise_variance · I)."""

    family: int
    parameters: list[float]
    signal_variance: float
    noise_variance: float
    spreads: Array  # for each target, the factor that its standard deviations want; 1 if alone
    evidences: dict[int, float]  # the best log evidence of each family, on the comparison's rows
    comparison_rows: int
    refinement_rows: int


def tune(families: Mapping[int, Family], x: Array, y: Array) -> Tuned:
    """Maximise the evidence of `y`, (n, targets), at `x`, (n, d); both are standardised.

    Of families that the data cannot tell apart, the first is chosen.
    """
    # A change of units leaves rounding in the last digits, which must not steer the search.
    x, y = x.round(8), y.round(8)
    rows = _rows(x, y)
    few = rows[:COMPARISON_ROWS]
    share = 1.0 if len(rows) == len(few) else 0.4

    trials = {}
    for index, (key, family) in enumerate(families.items()):
        with progress.part(share * index / len(families), share * (index + 1) / len(families)):
            if trial := _search(family, Evidence(family.make, x[few], y[few])):
                trials[key] = trial
    evidences = {key: trial.log_evidence for key, trial in trials.items()}
    enough = max(evidences.values()) - _NEGLIGIBLE_GAIN
    winner = next(key for key, value in evidences.items() if value >= enough)
    family, best = families[winner], trials[winner]

    if len(rows) > len(few):
        evidence = Evidence(family.make, x[rows], y[rows])
        with progress.part(share, share):
            start = evidence.best_of(best.point[:-1], best.point[-1:])
        with progress.part(share, 1.0):
            best = _climb(family, evidence, start) if start else best

    *parameters, ratio = np.exp(best.point).tolist()
    amplitude = float(best.amplitudes.mean())
    with progress.part(1.0, 1.0):
        size = float(family.make(*parameters).diag(x[rows]).mean())
    return Tuned(
        family=winner,
        parameters=parameters,
        signal_variance=amplitude / size,
        noise_variance=amplitude * ratio,
        spreads=np.sqrt(best.amplitudes / amplitude),
        evidences=evidences,
        comparison_rows=len(few),
        refinement_rows=len(rows),
    )


def _rows(x: Array, y: Array) -> Indices:
    """Return the rows to tune on, shuffled, so that the first few are a fair sample too.

    A row entered twice claims that the noise is 0, and the evidence believes it without bound.
    So an input whose repeats all agree counts once, unless the table is little but repeats.
    """
    _, first, group = np.unique(x, axis=0, return_index=True, return_inverse=True)
    disputed = np.isin(group, group[(y != y[first[group]]).any(axis=1)])
    kept = np.union1d(first, np.flatnonzero(disputed))
    rows = np.random.default_rng(0).permutation(
        kept if len(kept) >= _FEWEST_DISTINCT_ROWS else len(x)
    )
    # A target that is rarely anything but one value must be seen to vary.
    unseen = np.ptp(y[rows[:COMPARISON_ROWS]], axis=0) == 0
    rare = np.isin(rows, rows[np.abs(y[rows][:, unseen]).argmax(axis=0)])
    return np.concatenate([rows[rare], rows[~rare]])[:REFINEMENT_ROWS]


def _search(family: Family, evidence: Evidence) -> Trial | None:
    """Try every start at every level of noise, and climb from the best."""
    starts = np.log(np.clip(family.starts, *np.transpose(family.ranges)))
    with progress.part(0.0, 0.0):
        trials = [evidence.best_of(start, _LOG_RATIOS) for start in starts]
    best = max(filter(None, trials), key=lambda trial: trial.log_evidence, default=None)
    return best and _climb(family, evidence, best)


def _climb(family: Family, evidence: Evidence, trial: Trial) -> Trial:
    """Take Newton steps within a trust region until they promise nothing more."""
    lowest, highest = np.log([*family.ranges, _RATIO_RANGE]).T
    radius, derivatives = 1.0, None
    for count in range(_MOST_STEPS):
        done = 1 - 0.75**count  # most climbs end within ten steps
        with progress.part(done, done):
            gradient, curvature = derivatives = derivatives or evidence.derivatives(trial)
            box = (
                np.maximum(lowest - trial.point, -radius),
                np.minimum(highest - trial.point, radius),
            )
            step = _newton_step(gradient, curvature, box)
            promised = gradient @ step - step @ curvature @ step / 2
            if promised < _NEGLIGIBLE_GAIN:
                break
            point = trial.point + step
            candidate = evidence.best_of(point[:-1], point[-1:])
        gain = candidate.log_evidence - trial.log_evidence if candidate else -math.inf
        if candidate and gain > 0:
            trial, derivatives = candidate, None
        if gain < promised / 4:
            radius = np.abs(step).max() / 3
        elif gain > promised / 2:
            radius = min(2 * radius, 4.0)
    return trial


def _newton_step(gradient: Array, curvature: Array, box: tuple[Array, Array]) -> Array:
    """Return the step within the box that maximises gᵀs − ½ sᵀHs."""
    values, vectors = np.linalg.eigh(curvature)
    roots = np.sqrt(np.maximum(values, 1e-3))
    solution = lsq_linear(roots[:, None] * vectors.T, gradient @ vectors / roots, box, "bvls")
    return np.asarray(solution.x)
