"""Send inputs through a design, at infinite width and in as many real networks as time allows."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from nngp_core import Refusal, progress
from nngp_core.stability import (
    Backpropagation,
    Propagation,
    backpropagate,
    backpropagate_finite,
    propagate,
    propagate_finite,
)
from nngp_core.training import finite_kernels
from nngp_core.typing import Array
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached
from pages.architectures import inputs
from pages.architectures.kinds import WEIGHTED
from pages.architectures.stack import Design

#: Real networks: so many if they take no longer than this, and none if too few would.
NETWORKS, LONGEST_SECONDS, FEWEST = 8, 1.2, 3
#: Of the processor, for one stack's theory. A longer step than `_COMPILING` counts as only that.
THEORY_SECONDS, _COMPILING = 1.5, 0.2
_LARGEST_LOG = 650.0


@dataclass(frozen=True)
class Probe:
    """The inputs that `make` returns for these `arguments`, and what is compared."""

    make: Callable[..., Array]
    arguments: tuple[object, ...] = ()
    between: Literal["inputs", "positions"] = "inputs"

    @cached_property
    def x(self) -> Array:
        """The inputs."""
        return self.make(*self.arguments)


PAIR = Probe(inputs.sequences, (inputs.UNRELATED,))
ONE = Probe(inputs.sequences, ((0,),))
FAN = Probe(inputs.sequences, (inputs.ANGLES,))
TOKENS = Probe(inputs.sequences, ((0,),), "positions")
PATTERNS = Probe(inputs.patterns)


class Draw(NamedTuple):
    """So many real networks of one width."""

    width: int
    networks: int
    seed: int


@cached(64)
def exact(design: Design, probe: Probe) -> Propagation:
    """Return the variances and correlations at infinite width."""
    with design.places_as_drawn(), _rationed():
        signal = propagate(design.network(), probe.x, between=probe.between)
    _require_in_range(signal.log_variance, "variance")
    return signal


@cached(64)
def exact_gradient(design: Design, probe: Probe) -> Backpropagation:
    """Return the size of the gradient at infinite width."""
    with design.places_as_drawn(), _rationed():
        gradient = backpropagate(design.network(), probe.x)
    _require_in_range(gradient.log_squared_norm, "gradient")
    return gradient


@cached()
def kernel(design: Design, probe: Probe, ntk: bool = False) -> Array:
    """Return the kernel, or the tangent kernel, at infinite width."""
    exact(design, ONE)  # It refuses what would overflow, in the page's words.
    with design.places_as_drawn(), _rationed():
        network = design.network()
        return (network.ntk if ntk else network.kernel)(probe.x)


@cached()
def measured(design: Design, probe: Probe, draw: Draw) -> Propagation:
    """Return the variances and correlations of real networks."""
    with heavy.job("Drawing real networks", draw.networks * _seconds(design, probe.x, draw.width)):
        return propagate_finite(design.network(), probe.x, *draw, between=probe.between)


@cached()
def measured_gradient(design: Design, probe: Probe, draw: Draw) -> Backpropagation:
    """Return the size of the gradient in real networks."""
    with heavy.job("Backpropagating", draw.networks * _seconds(design, probe.x, draw.width, True)):
        return backpropagate_finite(design.network(), probe.x, *draw)


@cached()
def measured_ntk(design: Design, probe: Probe, draw: Draw) -> Array:
    """Return the tangent kernel of each real network."""
    with heavy.job("Backpropagating", draw.networks * _seconds(design, probe.x, draw.width, True)):
        return finite_kernels(design.network(), probe.x, *draw).ntk


def affordable(designs: list[Design], probe: Probe, width: int, backward: bool = False) -> int:
    """Return how many networks of each design are drawn. No clock decides, so links repeat."""
    each = sum(_seconds(design, probe.x, width, backward) for design in designs)
    count = min(int(LONGEST_SECONDS / each), NETWORKS)
    return count if count >= FEWEST else 0


def _require_in_range(logs: Array, what: str) -> None:
    if logs.max() > _LARGEST_LOG:
        raise Refusal(
            f"the {what} explodes past any number here; put a LayerNorm in the block, or use "
            "fewer blocks"
        )


@contextmanager
def _rationed() -> Iterator[None]:
    """Refuse theory that runs long, as it does where the core must integrate pair by pair."""
    page, spent, last = copy_context(), 0.0, time.thread_time()

    def count(fraction: float, _: str) -> None:
        nonlocal spent, last
        spent += min(time.thread_time() - last, _COMPILING)
        if spent > THEORY_SECONDS:
            raise Refusal(
                "this network's kernel takes too long to compute here; use fewer blocks, or "
                "scales nearer to 1"
            )
        page.run(progress.report, fraction)
        last = time.thread_time()

    with progress.watch(count):
        yield


def _seconds(design: Design, x: Array, width: int, backward: bool = False) -> float:
    """Return about how long one real network takes, forward or also `backward`."""
    rows = x.shape[0] * x.shape[1]
    per_weight = 2e-8 + 1.5e-10 * rows
    total, channels = 0.0, width
    for layer in design.layers:
        # On few rows, the core draws only the part of a dense matrix that they can see.
        few = (6 if backward else 3) * rows < channels
        dense = 1e-4 + per_weight * width * (2 * rows if few else channels)
        matrices = {"dense": 1, "concat": 1, "gate": 2, "attention": 3}.get(layer.kind, 0)
        total += 3e-5 + 2e-8 * rows * channels + matrices * dense
        if layer.kind == "conv":
            total += layer.built().filter_size * per_weight * width * channels
        if layer.kind in WEIGHTED:
            channels = width + channels * (layer.kind == "concat")
    return total * (2.5 if backward else 1)
