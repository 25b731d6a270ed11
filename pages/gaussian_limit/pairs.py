"""Each stage of random networks at two inputs: what is predicted, and what is observed."""

from dataclasses import dataclass

import numpy as np

from nngp_core import Network
from nngp_core.experiments import Estimate, ellipse, hidden_unit, sample_covariance, sample_mean
from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import Figure, curves, figure, points, rule
from nngp_dashboard.figures.theme import DATA, EXPERIMENT
from nngp_dashboard.page.scene import Reading, Scene
from nngp_dashboard.scenes import ensemble
from nngp_dashboard.scenes.stages import CURVES, GRID, STAGES, nearest
from nngp_dashboard.work.cache import cached
from pages.gaussian_limit import figures as draw

OTHER_PAIRS = ((2.0, 2.5), (-1.0, 0.5), (-2.0, 0.5), (-2.0, 2.0), (0.0, 0.5))
DOTS, MANY_DOTS = 100, 150
#: So many networks give a first look, and none is drawn from fewer.
FEWEST = 200


@dataclass(frozen=True)
class Cloud:
    """One stage's values in many networks, (networks, n), with the moments of both sides."""

    stage: int
    x: Array
    values: Array
    mean: Array
    covariance: Array
    observed_mean: Estimate
    observed_covariance: Estimate


def networks(network: Network, width: int) -> int:
    """Return how many networks the observed ellipses come from."""
    return ensemble.affordable(network.depth * width, budget=1_000_000, fewest=FEWEST, most=1000)


@cached(32)
def _predicted(network: Network, inputs: tuple[float, ...]) -> list[tuple[Array, Array]]:
    """Return the mean and covariance of each stage at infinite width."""
    unit, zero = hidden_unit(network, inputs), np.zeros(len(inputs))
    return [
        (zero, unit.preactivation_covariance),
        (unit.mean, unit.covariance),
        (zero, network.kernel(inputs)),
    ]


def theory(network: Network, pair: tuple[float, float]) -> Scene:
    """Return each stage's predicted ellipse and covariance."""
    figures, lines = [], []
    for stage, (mean, covariance) in zip(STAGES, _predicted(network, pair), strict=True):
        labels = f"{stage.symbol}(x)", f"{stage.symbol}(x′)"
        figures.append(draw.prediction(ellipse(mean, covariance), stage.title, labels))
        lines.append([_covariance(stage.symbol, covariance)])
    return Scene(figures, under_each=lines)


@cached(32)
def clouds(
    network: Network, inputs: tuple[float, ...], width: int, count: int, seed: int
) -> list[Cloud]:
    """Return the preactivations, activations and outputs of `count` networks at these inputs."""
    x = np.array(inputs)
    drawn = ensemble.stages(network, x, width, count, seed)
    predicted = _predicted(network, inputs)
    return [
        Cloud(stage, x, values, *moments, sample_mean(values), sample_covariance(values))
        for stage, (values, moments) in enumerate(zip(drawn, predicted, strict=True))
    ]


def scatter(cloud: Cloud) -> Figure:
    """Picture the values at the two inputs."""
    return _scatter(cloud, [0, 1], STAGES[cloud.stage].title, MANY_DOTS)


def from_curves(cloud: Cloud, network: Network, width: int, seed: int) -> tuple[Figure, Figure]:
    """Picture twenty networks cut at the cloud's two inputs, which are on `GRID`, and its dots."""
    pair, stage = cloud.x, STAGES[cloud.stage]
    rows = ensemble.stages(network, GRID, width, CURVES, seed)[cloud.stage]
    cuts = rows[:, [nearest(x) for x in pair]]
    left = figure(
        curves(GRID, rows, EXPERIMENT, f"{CURVES} networks", opacity=0.6),
        points(np.tile(pair, CURVES), cuts.ravel(), DATA, "their values at x and x′", size=8),
        title=stage.title,
        x="input",
        y=stage.symbol,
        shapes=[rule(x=x) for x in pair],
        grow=2.2,
    )
    return left, _scatter(cloud, [0, 1], _where(*pair), DOTS - CURVES, cuts)


def others(network: Network, stage: int, width: int, seed: int) -> list[Figure]:
    """Picture one stage at each of the source's other pairs of inputs."""
    inputs = tuple(sorted({x for pair in OTHER_PAIRS for x in pair}))
    cloud = clouds(network, inputs, width, networks(network, width), seed)[stage]
    return [
        draw.thumbnail(_scatter(cloud, [inputs.index(x) for x in pair], _where(*pair), DOTS))
        for pair in OTHER_PAIRS
    ]


def covariances(cloud: Cloud) -> list[Reading]:
    """Return the covariance between the two inputs, predicted and observed."""
    return [
        _covariance(STAGES[cloud.stage].symbol, cloud.covariance),
        ensemble.reading("observed", cloud.observed_covariance, 0, 1),
    ]


def means(cloud: Cloud) -> list[Reading]:
    """Return the mean at the first input, predicted and observed."""
    label = f"mean of {STAGES[cloud.stage].symbol}(x): predicted"
    return [
        Reading(label, cloud.mean[0], scale=cloud.covariance[0, 0] ** 0.5),
        ensemble.reading("observed", cloud.observed_mean, 0),
    ]


def _covariance(symbol: str, predicted: Array) -> Reading:
    return Reading(f"cov({symbol}, {symbol}′): predicted", predicted[0, 1])


def _scatter(
    cloud: Cloud, columns: list[int], title: str, dots: int, marked: Array | None = None
) -> Figure:
    block, symbol = np.ix_(columns, columns), STAGES[cloud.stage].symbol
    return draw.scatter(
        cloud.values[:dots, columns],
        ellipse(cloud.mean[columns], cloud.covariance[block]),
        ellipse(cloud.observed_mean.value[columns], cloud.observed_covariance.value[block]),
        title,
        (f"{symbol}(x)", f"{symbol}(x′)"),
        marked,
    )


def _where(x: float, x2: float) -> str:
    return f"x = {x:g}, x′ = {x2:g}".replace("-", "−").replace(" = ", "\u00a0=\u00a0")
