"""A Gaussian carried through several layers: by exact moments, linearised ones, and Monte Carlo."""

import math
from dataclasses import dataclass

import numpy as np

from nngp_core import Network
from nngp_core.tagi import GaussianNetwork, Gaussians
from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import Figure, Trace, axis, bars, figure, line, points
from nngp_dashboard.figures.theme import APPROXIMATION, EXPERIMENT, THEORY
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached

WIDTH = 64
_ROLES = {"exact": THEORY, "linearised": APPROXIMATION}


@dataclass(frozen=True)
class Journey:
    """A random network whose weights are partly known, and the Gaussian at each of its inputs."""

    network: Network
    mean_share: float
    mu: float
    sigma: float
    seed: int

    def belief(self, moments: str = "exact") -> GaussianNetwork:
        """Return the network, with this rule for its activations."""
        return GaussianNetwork.from_prior(
            self.network,
            WIDTH,
            WIDTH,
            WIDTH,
            self.seed,
            mean_share=self.mean_share,
            moments=moments,
        )


@dataclass(frozen=True)
class Sampled:
    """Monte Carlo: each layer's first unit, (layers, samples), and the variance of its units."""

    first: Array
    variance: Array
    variance_error: Array


@cached()
def carried(journey: Journey) -> dict[str, list[Gaussians]]:
    """Return every layer's moments, by each rule."""
    x, variance = np.full((1, WIDTH), journey.mu), journey.sigma**2
    return {way: journey.belief(way).predict_layers(x, variance) for way in _ROLES}


@cached()
def sampled(journey: Journey, samples: int) -> Sampled:
    """Draw inputs and weights, and push them through."""
    x, belief = np.full((1, WIDTH), journey.mu), journey.belief()
    with heavy.job("Drawing networks", 1e-5 * samples * journey.network.depth):
        layers = belief.sample_layers(x, journey.sigma**2, samples, journey.seed + 1)
    squares = np.array([np.mean((z - z.mean(axis=0)) ** 2, axis=(1, 2)) for z in layers])
    error = squares.std(axis=1, ddof=1) / math.sqrt(samples)
    first = np.array([z[:, 0, 0] for z in layers])
    return Sampled(first, squares.sum(axis=1) / (samples - 1), error)


def pictures(ways: dict[str, list[Gaussians]], real: Sampled | None) -> list[Figure]:
    """Picture a mean and the variance from layer to layer, and a unit of the last layer."""
    index = np.arange(len(ways["exact"]))
    means, variances = [], []
    for way, layers in ways.items():
        means.append(line(index, [z.mean[0, 0] for z in layers], _ROLES[way], way))
        variances.append(line(index, [z.variance.mean() for z in layers], _ROLES[way], way))
    if real:
        error = real.first.std(axis=1, ddof=1) / math.sqrt(real.first.shape[1])
        means.append(points(index, real.first.mean(axis=1), EXPERIMENT, "sampled", error=error))
        error = real.variance_error
        variances.append(points(index, real.variance, EXPERIMENT, "sampled", error=error))
    x = axis("activations passed", (-0.3, index[-1] + 0.3), dtick=1)
    last = _distributions({way: layers[-1] for way, layers in ways.items()}, real)
    return [
        figure(*means, title="Mean of the first unit", x=x, y="mean"),
        figure(*variances, title="Variance, averaged over units", x=x, y="variance"),
        figure(*last, title="First unit of the last layer", x="its value", y="density", bargap=0),
    ]


def readings(ways: dict[str, list[Gaussians]], real: Sampled | None) -> list[Reading]:
    """Return the average variance in the last layer."""
    exact, linearised = (layers[-1].variance.mean() for layers in ways.values())
    found = [Reading("variance in the last layer: exact", exact), Reading("linearised", linearised)]
    if real:
        found.append(Reading("Monte Carlo", real.variance[-1], real.variance_error[-1]))
    return found


def _distributions(ways: dict[str, Gaussians], real: Sampled | None) -> list[Trace]:
    moments = {way: (z.mean[0, 0], math.sqrt(z.variance[0, 0])) for way, z in ways.items()}
    centre, sd = moments["exact"]
    # A unit that is nearly certain is drawn as a spike of a visible width.
    reach = 4 * max(sd, 1e-6 * max(abs(centre), 1.0))
    traces = []
    if real:
        counts, edges = np.histogram(real.first[-1], 30, (centre - reach, centre + reach))
        density = counts / np.diff(edges) / real.first.shape[1]
        traces.append(bars((edges[1:] + edges[:-1]) / 2, density, EXPERIMENT, "sampled"))
    for way, (mean, sd) in moments.items():
        spread, u = max(sd, reach / 100), np.linspace(-4, 4, 81)
        bell = np.exp(-u * u / 2) / (spread * math.sqrt(math.tau))
        traces.append(line(mean + spread * u, bell, _ROLES[way], way))
    return traces
