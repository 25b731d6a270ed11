"""The five steps of /gaussians, each a formula beside the draws that bear it out."""

import math

import numpy as np

from nngp_core.experiments import sample_mean
from nngp_core.typing import Array
from nngp_dashboard.page.gestures import editing, gripping, picking
from nngp_dashboard.page.scene import Picture, Reading
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.work.cache import cached
from pages.gaussians import figures as draw
from pages.gaussians import lesson, model
from pages.gaussians.lesson import NOISE, POINTS, RHO, RULE, SEEN
from pages.gaussians.model import X

DRAWS = 1000
#: A slice keeps, of so many draws, those within this distance of the observed value.
SLICED, SLICE = 200_000, 0.02
#: The share of a Gaussian's draws that its ellipse of 2 sd holds.
_INSIDE = 1 - math.exp(-(draw.SDS**2) / 2)
# A matrix of 200 is drawn by every fourth row and column.
_COARSE = slice(None, None, 4)


def index(x: float) -> int:
    """Return which of the 200 values stands nearest to x."""
    return int(np.abs(X - x).argmin())


def two(settings: Settings) -> Picture:
    """Show two values: as points in a plane, and joined."""
    rho = settings[RHO]
    draws = model.pairs(rho, DRAWS, settings[SEED])
    cloud = draw.cloud(draws, rho, ("f₁", "f₂"), "Each draw is a point")
    f1, f2 = draws.T
    inside = sample_mean(100.0 * (f1**2 + (f2 - rho * f1) ** 2 / (1 - rho**2) < draw.SDS**2))
    return [
        picking(gripping(cloud, draw.SDS, draw.SDS * rho), y=RHO, position=lambda r: draw.SDS * r),
        draw.joined(np.array([1.0, 2.0]), draws, "The same draws, each as a line"),
    ], [
        *_correlation("correlation ρ", rho, draws),
        Reading("inside the ellipse", 100 * _INSIDE, unit="%"),
        Reading("counted", float(inside.value), float(inside.standard_error), "%"),
    ]


def several(settings: Settings) -> Picture:
    """Show five values or all 200, with their covariance and the ellipse of any two."""
    few = settings.view == "five"
    sliders = lesson.FEW if few else lesson.MANY
    k, draws = prior(settings)
    shown = [index(x) for x in range(1, 6)] if few else list(range(len(X)))
    cells = shown if few else shown[_COARSE]
    i, j = chosen_pair(settings)
    names = draw.value_name(X[i], few=few), draw.value_name(X[j], few=few)
    matrix = draw.matrix(X[cells], k[np.ix_(cells, cells)], "Covariance", (X[i], X[j]))
    title = f"The same draws, with {len(shown)} values"
    pair = draws[:, [i, j]]
    return [
        draw.joined(X[shown], draws[:, shown], title, (X[i], X[j])),
        picking(matrix, x=sliders[0], y=sliders[1]),
        draw.cloud(pair, k[i, j], names, "Any two of them"),
    ], _correlation(f"correlation of {names[0]} and {names[1]}", k[i, j], pair)


def chosen_pair(settings: Settings) -> tuple[int, int]:
    """Return which two of the 200 values are compared."""
    first, second = (settings[slider] for slider in lesson.MANY)
    if settings.view == "five":
        first, second = round(first), round(second)
    return index(first), index(second)


def observe_one(settings: Settings) -> Picture:
    """Show conditioning as a slice through the cloud."""
    rho, seen = settings[RHO], settings[SEEN]
    draws = _many_pairs(rho, settings[SEED])
    kept = draws[np.abs(draws[:, 0] - seen) < SLICE]
    mean, sd = sliced(settings)
    return [
        picking(gripping(draw.slice_through(draws, kept, rho, seen), seen, -3.0), x=SEEN),
        draw.conditional(kept[:, 1], mean, sd),
    ], _mean_and_sd("f₂ given f₁", mean, sd, kept[:, 1], f"{len(kept):,} in the slice")


def sliced(settings: Settings) -> tuple[float, float]:
    """Return the mean and the sd of the second value, given the first."""
    return settings[RHO] * settings[SEEN], math.sqrt(1 - settings[RHO] ** 2)


def observe_several(settings: Settings) -> Picture:
    """Show all 200 values, given some of them."""
    k, draws = prior(settings)
    seen, y = observations(settings)
    noise, at = settings[NOISE], index(settings[lesson.READ_AT])
    mean, left = conditioned(k, settings)
    sd = np.sqrt(left.diagonal().clip(0))
    errors = noise * np.random.default_rng([settings[SEED], 2]).standard_normal((len(y), DRAWS)).T
    draws = model.pulled(draws, k, seen, y + errors, noise)
    placed = np.column_stack([X[seen], y])
    functions = draw.posterior(mean, sd, draws, placed, X[at])
    return [
        editing(functions, POINTS, tuple(map(tuple, placed.round(3).tolist()))),
        draw.matrix(X[_COARSE], left[_COARSE, _COARSE], "The covariance that is left"),
    ], _mean_and_sd(f"f({X[at]:g})", mean[at], sd[at], draws[:, at], f"{DRAWS:,} draws")


def conditioned(k: Array, settings: Settings) -> tuple[Array, Array]:
    """Return the mean and the covariance of the 200 values, given the observations."""
    seen, y = observations(settings)
    among = k[np.ix_(seen, seen)] + settings[NOISE] ** 2 * np.eye(len(seen))
    gain = np.linalg.solve(among, k[seen])
    return y @ gain, k - k[:, seen] @ gain


def observations(settings: Settings) -> tuple[list[int], Array]:
    """Return which of the 200 values were observed, and as what."""
    edited = settings[POINTS]
    points = lesson.OBSERVED if edited is None else edited
    return [index(x) for x, _ in points], np.array([y for _, y in points])


def prior(settings: Settings) -> tuple[Array, Array]:
    """Return the covariance of the 200 values, and draws of them."""
    return _prior(settings[RULE], settings[RHO], settings[SEED])


@cached(16)
def _prior(rule: str, rho: float, seed: int) -> tuple[Array, Array]:
    k = model.covariance(rule, rho)
    return k, model.functions(k, DRAWS, seed)


@cached(4)
def _many_pairs(rho: float, seed: int) -> Array:
    return model.pairs(rho, SLICED, seed)


def _correlation(label: str, exact: float, pairs: Array) -> list[Reading]:
    r = round(float(np.asarray(np.corrcoef(pairs.T))[0, 1]), 12)
    measured = r, (1 - r**2) / math.sqrt(DRAWS)
    return [Reading(f"{label}: exact", exact, scale=1), Reading(f"in {DRAWS:,} draws", *measured)]


def _mean_and_sd(name: str, mean: float, sd: float, values: Array, source: str) -> list[Reading]:
    count, spread = len(values), float(values.std(ddof=1))
    return [
        Reading(f"{name}: mean", mean, scale=1),
        Reading("sd", sd),
        Reading(f"{source}: mean", float(values.mean()), spread / math.sqrt(count)),
        Reading("sd", spread, spread / math.sqrt(2 * (count - 1))),
    ]
