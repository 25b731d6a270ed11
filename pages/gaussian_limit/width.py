"""The output at one input becomes Gaussian as the width grows."""

import math

import numpy as np

from nngp_core import Network, Refusal
from nngp_core.experiments import (
    Estimate,
    measured_kurtosis,
    predicted_kurtosis,
    sample_covariance,
    sample_kurtosis,
)
from nngp_core.typing import Array
from nngp_dashboard.figures import convergence as draw
from nngp_dashboard.figures.primitives import Figure, Trace, bars, figure, line
from nngp_dashboard.figures.theme import EXPERIMENT, THEORY
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.scenes import ensemble
from nngp_dashboard.scenes.convergence import climb
from nngp_dashboard.work.cache import cached

LADDER = {1: 4096, 4: 2048, 16: 512, 64: 256, 256: 128, 1024: 64, 4096: 40}
# In standard deviations of the limit.
_REACH = 4.5
# Below this, what was computed is rounding error.
_NEGLIGIBLE = 1e-20


def networks(network: Network, width: int) -> int:
    """Return how many networks the histogram counts."""
    units = network.depth * width
    # A thousand are worth a wait; more are drawn only while they cost next to nothing.
    enough = ensemble.affordable(units, budget=2**23, fewest=200, most=1024)
    return ensemble.affordable(units, budget=2**19, fewest=enough, most=8192)


def theory(network: Network, x: float, width: int) -> tuple[Figure, Figure]:
    """Picture the Gaussian and the law of the kurtosis, before any network is drawn."""
    return _density(_sd(network, x), x, width), _kurtosis(network, x, width, {})


def histogram(network: Network, x: float, width: int, seed: int) -> Figure:
    """Picture the outputs of many networks under the Gaussian that they tend to."""
    sd, outputs = _sd(network, x), _outputs(network, x, width, seed)
    # Fewer bins for fewer networks, and an odd number, so that one is centred on 0.
    edges = sd * np.linspace(-_REACH, _REACH, 2 * round(1.3 * len(outputs) ** (1 / 3)) + 2)
    density = np.histogram(outputs, edges)[0] / (len(outputs) * np.diff(edges))
    centres, name = (edges[1:] + edges[:-1]) / 2, f"{len(outputs):,} networks"
    return _density(sd, x, width, bars(centres, density, EXPERIMENT, name))


def _sd(network: Network, x: float) -> float:
    if (variance := network.kernel.diag([x])[0]) == 0:
        raise Refusal("the output is always 0 at this input; raise the bias scale, or move x")
    return math.sqrt(variance)


def _density(sd: float, x: float, width: int, *measured: Trace) -> Figure:
    t = np.linspace(-_REACH, _REACH, 121)
    return figure(
        *measured,
        line(sd * t, np.exp(-t * t / 2) / (sd * math.sqrt(2 * math.pi)), THEORY, "infinite width"),
        title=f"Outputs at width {width:,}",
        x=f"f({x:g})".replace("-", "−"),
        y="density",
        bargap=0.08,
        grow=1.15,
    )


def kurtosis(network: Network, x: float, width: int, seed: int) -> Figure:
    """Picture the excess kurtosis against width, with the chosen width marked."""
    return _kurtosis(network, x, width, _ladder(network, x, seed))


def _kurtosis(network: Network, x: float, width: int, found: dict[int, Estimate]) -> Figure:
    return draw.kurtosis(list(LADDER), _predicted(network, x), network.depth == 1, found, width)


def readings(network: Network, x: float, width: int, seed: int) -> list[Reading]:
    """Return the histogram's variance and excess kurtosis, each beside its prediction."""
    outputs = _outputs(network, x, width, seed)
    how = "predicted" if network.depth == 1 else "to leading order"
    varies = np.ptp(outputs) > 0
    return [
        Reading(f"excess kurtosis {how}", _predicted(network, x) / width),
        ensemble.reading("in the histogram", sample_kurtosis(outputs), 0)
        if varies
        else Reading("in the histogram", "none: all outputs are 0"),
        Reading("variance of the limit", network.kernel.diag([x])[0]),
        ensemble.reading("observed", sample_covariance(outputs), 0, 0),
    ]


def _outputs(network: Network, x: float, width: int, seed: int) -> Array:
    count = networks(network, width)
    outputs: Array = ensemble.stages(network, np.array([x]), width, count, seed)[-1]
    return outputs


@cached(64)
def _predicted(network: Network, x: float) -> float:
    at_width_one = float(predicted_kurtosis(network, [x], 1)[0])
    return at_width_one if at_width_one > _NEGLIGIBLE else 0.0


@cached(64)
def _ladder(network: Network, x: float, seed: int) -> dict[int, Estimate]:
    def measure(width: int, networks: int) -> Estimate | None:
        try:
            return measured_kurtosis(network, [x], width, networks, seed)
        except Refusal:  # Deep, narrow and without biases, every network may have died.
            return None

    found = climb(network.depth, LADDER, 2, measure)
    return {width: estimate for width, estimate in found.items() if estimate is not None}
