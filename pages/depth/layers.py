"""Follow a few inputs through the layers, at infinite width and in real networks."""

import math
from dataclasses import replace

import numpy as np

from nngp_core import Network, Refusal, stability
from nngp_core.experiments import sample_mean
from nngp_core.typing import Array
from nngp_dashboard.page.scene import Picture, Reading
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached
from pages.depth import figures as draw
from pages.depth import phases

# An input, its near twin, and one at right angles to it, all with mean square 1.
INPUTS = [[1.0, 1.0], [1.127, 0.854], [1.0, -1.0]]
NETWORKS = 6
_DEGREES = np.linspace(0, 180, 46)
# Real networks are followed no further than this, nor past a variance of e to this power.
_MOST_LAYERS, _LARGEST_LOG_VARIANCE = 200, 600.0

_exact = cached(32)(lambda network: stability.propagate(network, INPUTS))


@cached(32)
def by_layer(network: Network, width: int, seed: int) -> Picture:
    """Picture variance and correlation, and read off the last layer that real networks reach."""
    exact, shortened = _exact(network), followed(network)
    if np.isneginf(exact.log_variance).all():
        raise Refusal("with both scales at 0 there is no signal in any layer; raise one")
    real = stability.propagate_finite(shortened, INPUTS, width, NETWORKS, seed)
    limit = phases.fixed_point(network.activation, network.sigma_w, network.sigma_b)
    name = f"width {width:,}"
    pairs = real.correlation[:, :, 0, 1:]
    figures = [
        draw.variance_by_layer(
            exact.log_variance[:, 0], real.log_variance[:, :, 0], name, limit.variance
        ),
        draw.correlation_by_layer(
            exact.correlation[:, 0, 1:].T, np.concatenate(pairs.mT), limit.correlation
        ),
    ]
    observed = sample_mean(pairs[:, -1, 1])
    return figures, [
        Reading(
            f"c in layer {shortened.depth}: predicted",
            exact.correlation[shortened.depth, 0, 2],
        ),
        Reading("observed", float(observed.value), float(observed.standard_error)),
    ]


@cached(32)
def gradients(network: Network, width: int, seed: int) -> Picture:
    """Picture the gradient's size, and read off what a layer multiplies it by on average."""
    if network.sigma_w == 0:
        raise Refusal("with no weights no gradient passes back; raise the weight scale")
    exact = stability.backpropagate(network, INPUTS[:1]).log_squared_norm[:, 0]
    readings, real = (
        [Reading("mean factor per layer: predicted", math.exp(exact[0] / network.depth))],
        None,
    )
    if followed(network) == network:
        with heavy.job("Backpropagating", NETWORKS * network.depth * (4e-4 + 2e-7 * width)):
            drawn = stability.backpropagate_finite(network, INPUTS[:1], width, NETWORKS, seed)
        real = drawn.log_squared_norm[..., 0]
        factor = sample_mean(np.exp(real[:, 0] / network.depth))
        readings.append(Reading("observed", float(factor.value), float(factor.standard_error)))
    else:
        readings.append(Reading("observed", "too deep for real networks here"))
    return [draw.gradient_by_layer(exact, real, f"width {width:,}")], readings


@cached(32)
def flattening(network: Network) -> Picture:
    """Picture the normalised kernel of inputs of one length, against their angle."""
    correlations = 1 - stability.propagate(network, on_circle(np.radians(_DEGREES))).gap[:, 0]
    depths = sorted({max(1, round(network.depth / share)) for share in (25, 5, 1)})
    layers = np.unique(np.linspace(0, network.depth, 101).round().astype(int))
    figures = [
        draw.correlation_by_angle(_DEGREES, depths, correlations[depths]),
        draw.correlation_map(_DEGREES, layers.astype(float), correlations[layers]),
    ]
    return figures, [Reading("correlation of opposite inputs", correlations[-1, -1])]


def on_circle(angles: Array) -> Array:
    """Return inputs of mean square 1 at these angles, in radians."""
    inputs: Array = math.sqrt(2) * np.column_stack([np.cos(angles), np.sin(angles)])
    return inputs


def followed(network: Network) -> Network:
    """Return the network, cut short where real ones would cost too much or overflow."""
    fitting = np.count_nonzero(_exact(network).log_variance[1:, 0] < _LARGEST_LOG_VARIANCE)
    return replace(network, depth=max(1, min(int(fitting), _MOST_LAYERS)))
