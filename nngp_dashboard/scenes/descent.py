"""Train real networks for /training, each only as far as somebody has asked."""

import math
import threading
from contextlib import nullcontext

import numpy as np

from nngp_core import Network
from nngp_core._training.descent import Descent, Recording
from nngp_core._training.trainer import Trainer
from nngp_dashboard.controls import Pairs
from nngp_dashboard.lessons.training import TIME
from nngp_dashboard.scenes.training import GRID, columns
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached

NETWORKS = 5
_MOST_WEIGHTS = 300_000
# The work allowed, the work above which it queues, and the most steps; work is in microseconds.
_BUDGET, _SLOW, _MOST_STEPS = 2e6, 0.15e6, 2000


class RealNetworks:
    """Networks that all visitors share. They keep their weights, so a later time trains on."""

    def __init__(
        self, network: Network, points: Pairs, times: frozenset[float], width: int, seed: int
    ) -> None:
        units, weights = network.depth * width * len(points), (network.depth - 1) * width**2
        self._step = 40 * (network.depth + 1) + NETWORKS * (0.01 * units + 0.0025 * weights)
        x, y = columns(points)
        trainer = Trainer(network, x[:, None], y, (NETWORKS, width), np.random.default_rng(seed))
        steps = min(_MOST_STEPS, round(_BUDGET / self._step))
        self._recording = Recording(trainer, GRID[:, None], np.sort([*times]), steps)
        self._lock = threading.Lock()

    def are_slow(self, time: float) -> bool:
        """Return whether reaching this time takes long enough to show something else first."""
        return self._step * self._recording.steps_left(time) > _SLOW

    def until(self, time: float) -> Descent:
        """Return their history up to this time, or until the work allowed ran out."""
        turn = heavy.job("Training real networks") if self.are_slow(time) else nullcontext()
        with turn, self._lock:
            return self._recording.until(time)


def real_networks(
    network: Network, points: Pairs, time: float, width: int, seed: int
) -> RealNetworks | None:
    """Return networks that can be asked for this time; None if they are too large."""
    if (network.depth - 1) * width**2 > _MOST_WEIGHTS:
        return None
    # A link may name a time between the slider's stops.
    return _shared(network, points, frozenset([time, *TIME.stops]), width, seed)


def too_large(network: Network) -> str:
    """Say why no real networks are shown."""
    widest = math.isqrt(_MOST_WEIGHTS // (network.depth - 1))
    return (
        f"Real networks this large would take too long to train here. With {network.depth} hidden "
        f"layers, choose a width of at most {widest}."
    )


_shared = cached(24)(RealNetworks)  # The largest hold 15 MB.
