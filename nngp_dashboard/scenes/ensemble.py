"""Draw many finite networks for a page, within bounds on the work."""

from contextlib import AbstractContextManager

import numpy as np

from nngp_core import Network
from nngp_core.experiments import Estimate
from nngp_core.typing import Array
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached

# About so many hidden units, counted once for each input, are drawn in a second.
_UNITS_A_SECOND = 15_000_000


def affordable(units: int, budget: int, fewest: int, most: int) -> int:
    """Return how many networks of so many hidden `units` to draw, to spend about `budget` units."""
    return min(max(budget // units, fewest), most)


def drawing(units: int) -> AbstractContextManager[None]:
    """Return the job of drawing so many hidden units, counted once for each input."""
    return heavy.job("Drawing networks", units / _UNITS_A_SECOND)


@cached(64)
def stages(network: Network, x: Array, width: int, networks: int, seed: int) -> Array:
    """Return a last-layer unit's preactivation and activation, and the output: (3, networks, n)."""
    with drawing(networks * network.depth * width * (len(x) + 1)):
        layers = network.sample_layers(x, width, networks, seed)
    return np.array([layers[:, -2], network.activation(layers[:, -2]), layers[:, -1]])


def reading(label: str, estimate: Estimate, *index: int) -> Reading:
    """Return one entry of an estimate, with its standard error."""
    return Reading(label, float(estimate.value[index]), float(estimate.standard_error[index]))
