"""Random finite networks as functions of their input: inside one, and across twenty."""

from dataclasses import replace

import numpy as np

from nngp_core import Network
from nngp_core.experiments import (
    Units,
    hidden_unit,
    sample_covariance,
    sample_mean,
    sample_units,
)
from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import band, curves, figure, line, points, rule, unlisted
from nngp_dashboard.figures.theme import DATA, EXPERIMENT, THEORY
from nngp_dashboard.page.scene import Picture, Reading
from nngp_dashboard.scenes import ensemble
from nngp_dashboard.scenes.stages import CURVES, GRID, STAGES
from nngp_dashboard.work.cache import cached
from pages.networks.diagram import DRAWN, diagram


def inside(network: Network, width: int, seed: int, at: int) -> Picture:
    """Picture one network: its drawing at input `at`, its last hidden layer, and its output."""
    units = _units(network, width, seed)
    fed = network.activation(units.preactivations[..., at])
    drawn = network.activation(units.preactivations[-1, :DRAWN])
    x, marked = GRID[at], [rule(x=GRID[at])]
    layer = "Hidden units" if network.depth == 1 else "Last hidden layer"
    figures = [
        diagram(fed, f"The network at x = {x:.3g}".replace("-", "−")),
        figure(
            unlisted(curves(GRID, drawn, EXPERIMENT, "unit", opacity=0.9)),
            unlisted(points(np.full(len(drawn), x), drawn[:, at], DATA, "at the input", size=8)),
            title=layer if width <= DRAWN else f"{layer}: the first {DRAWN}",
            x="input x",
            y="activation h(x)",
            shapes=marked,
        ),
        figure(
            unlisted(
                line(GRID, units.output, replace(EXPERIMENT, dash="solid"), "output", width=3.5)
            ),
            unlisted(points([x], [units.output[at]], DATA, "at the input", size=11)),
            title="Output: their weighted sum",
            x="input x",
            y="output f(x)",
            shapes=marked,
        ),
    ]
    limit, squares = hidden_unit(network, [x]), fed[-1] ** 2
    label = "mean of h² in this layer"
    return figures, [
        Reading("output f(x)", units.output[at]),
        ensemble.reading(label, sample_mean(squares)) if width > 1 else Reading(label, squares[0]),
        Reading("at infinite width", limit.covariance[0, 0] + limit.mean[0] ** 2),
    ]


def across(network: Network, width: int, seed: int, at: int) -> Picture:
    """Picture each stage of twenty networks, and the spread of the outputs at infinite width."""
    values = ensemble.stages(network, GRID, width, CURVES, seed)
    figures = [
        figure(
            curves(GRID, rows, EXPERIMENT, name, opacity=0.7),
            title=stage.title,
            x="input x",
            y=f"{stage.symbol}(x)",
            shapes=[rule(x=GRID[at])],
        )
        for stage, rows, name in zip(
            STAGES, values, ["one unit of each network"] * 2 + ["networks"], strict=True
        )
    ]
    variance = network.kernel.diag(GRID)
    reach = 2 * np.sqrt(variance)
    figures[-1]["data"].insert(0, band(GRID, -reach, reach, THEORY, "limit ± 2 sd", opacity=0.15))
    outputs: Array = values[-1][:, [at]]
    return figures, [
        Reading(f"variance of f({GRID[at]:.3g}): predicted".replace("-", "−"), variance[at]),
        ensemble.reading(f"in these {CURVES} networks", sample_covariance(outputs), 0, 0),
        ensemble.reading("their mean (predicted 0)", sample_mean(outputs), 0),
    ]


@cached(8)  # The largest takes 5 MB.
def _units(network: Network, width: int, seed: int) -> Units:
    return sample_units(network, GRID, width, seed)
