"""TAGI learning the observations one at a time, against the exact posterior of its width."""

from dataclasses import dataclass, replace

import numpy as np

from nngp_core import PiecewiseLinear, Refusal, progress
from nngp_core.tagi import GaussianNetwork
from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import Figure, axis, figure, line, points, unlisted
from nngp_dashboard.figures.regression import observed
from nngp_dashboard.figures.theme import APPROXIMATION, EXPERIMENT, GUIDE
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.scenes.regression import Fit
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached
from pages.finite_width import sampling
from pages.finite_width.figures import belief
from pages.finite_width.sampling import Problem, Real, in_sds

_ROLES = {"exact": replace(APPROXIMATION, dash="solid"), "linearised": APPROXIMATION}
#: A band within this factor of the true one passes for right.
FAIR = 1.5


@dataclass(frozen=True)
class Guess:
    """TAGI's posterior on a grid, in the data's units."""

    moments: str
    mean: Array
    sd: Array


def order(problem: Problem, updates: int) -> list[int]:
    """Return the rows that so many updates reach, in the order in which TAGI meets them."""
    return [*map(int, np.random.default_rng(problem.seed).permutation(len(problem.points)))][
        :updates
    ]


@cached(64)
def guesses(problem: Problem, width: int, updates: int, grid: Array) -> list[Guess]:
    """Return what TAGI believes with exact moments, and with linearised ones."""
    (x, y), network, scale = problem.columns, problem.network, problem.data.y
    unit = 1e-7 if isinstance(network.activation, PiecewiseLinear) else 1e-5
    step = 4e-4 + unit * width * network.depth + 3e-8 * width**2 * (network.depth - 1)
    if updates * step > sampling.LONGEST_SECONDS:
        raise Refusal("so many updates of so large a network take too long; lower one or the other")
    results = []
    with heavy.job("Running TAGI", updates * step):
        for moments in progress.steps(_ROLES):
            tagi = GaussianNetwork.from_prior(network, 1, width, rng=problem.seed, moments=moments)
            for index in progress.steps(range(updates)):
                row = [index % len(x)]
                tagi = tagi.update(
                    x[row], y[row] / problem.signal, (problem.noise / problem.signal) ** 2
                )
            at = tagi.predict(problem.data.x.to_model(grid))
            mean, sd = problem.signal * at.mean[:, 0], problem.signal * np.sqrt(at.variance[:, 0])
            results.append(Guess(moments, scale.from_model(mean), scale.unit * sd))
    return results


def pictures(process: Fit, seen: Problem, found: list[Guess], real: Real | None) -> list[Figure]:
    """Picture each guess over the real network, and then the ratio of their bands."""
    grid, (x, y), table = process.x, process.axes, np.array(seen.points)
    truth = belief(grid, real.mean, real.sd, EXPERIMENT, f"true{real.caveat}") if real else []
    means = {g.moments: belief(grid, g.mean, g.sd, _ROLES[g.moments], "TAGI") for g in found}
    figures = [
        figure(
            *means.get(moments, []),
            *truth,
            unlisted(points(process.points[:, 0], process.points[:, 1], GUIDE, "data", size=7)),
            observed(*table.T) | {"name": f"{len(table)} seen"},
            title=f"With {moments} moments",
            x=x,
            y=y,
            grow=1.2,
        )
        for moments in _ROLES
    ]
    ratios = [line(grid, _ratio(g, real), _ROLES[g.moments], g.moments) for g in found if real]
    right = line(grid[[0, -1]], [1, 1], EXPERIMENT, "true", width=2)
    ratio_axis = axis("TAGI's sd / true sd", log=True)
    return [*figures, figure(right, *ratios, title="How wide the band is", x=x, y=ratio_axis)]


def readings(found: list[Guess], real: Real) -> list[Reading]:
    """Return how far each guess's mean is from the truth, and how much wider its band is."""
    return [
        reading
        for guess in found
        for distance in [in_sds(guess.mean - real.mean, real.sd)]
        for reading in (
            Reading(f"{guess.moments}: distance", distance, unit=" sd"),
            Reading("median band", median_ratio(guess, real), unit=" × true"),
        )
    ]


def median_ratio(guess: Guess, real: Real) -> float:
    """Return how many times as wide as the true band the guess's typically is."""
    return float(np.median(_ratio(guess, real)))


def verdict(process: Fit, guess: Guess, real: Real) -> str:
    """Say where this guess's band is most wrong."""
    ratio, faults = _ratio(guess, real), []
    for factor, fault in ((ratio, "wide"), (1 / ratio, "narrow")):
        if factor.max() > FAIR:
            where = f"{round(process.x[factor.argmax()], 1):z.4g}"
            times = f"{factor.max():.1f}" if factor.max() < 10 else f"{factor.max():,.0f}"
            faults.append(f"{times} times too {fault} near x = {where.replace('-', '−')}")
    found = ", and ".join(faults) or f"within a factor of {FAIR} of the true one everywhere"
    return f"With {guess.moments} moments, TAGI's band is {found}."


def _ratio(guess: Guess, real: Real) -> Array:
    # Two bands of no width are equally wide.
    least = 1e-6 * max(float(real.sd.max()), 1e-6)
    ratio: Array = np.maximum(guess.sd, least) / np.maximum(real.sd, least)
    return ratio
