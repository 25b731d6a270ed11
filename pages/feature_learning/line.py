"""Train on points in a plane: in the mean-field limit, by the NTK, and for real."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from nngp_core import Network
from nngp_core.training import MeanField, Trainer, gradient_flow, mean_field
from nngp_core.typing import Array
from nngp_dashboard.page.controls import PointList
from nngp_dashboard.page.settings import Settings
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached
from pages.feature_learning.lesson import EXAMPLES, POINTS, RICHNESS, SIGMA_B, SIGMA_W, TIME

GRID = np.linspace(-3, 3, 61)
#: Numbers are read off at this place of the grid, which is x = −2.
READ_AT = 10
#: A sketch of the limit, and the one that stays.
PARTICLES = (128, 4096)
NETWORKS = 4
RELATIVE_STEP, TOLERANCE = 0.06, 1e-7
#: Real networks are first shown after so many steps, and never take more than so many.
FIRST_STEPS, MOST_STEPS = 150, 4000


def network(settings: Settings) -> Network:
    """Return the network with one hidden layer that the controls describe."""
    return Network(1, settings.activation, settings[SIGMA_W], settings[SIGMA_B])


@dataclass(frozen=True)
class Task:
    """A network, its examples and its richness, and the times at which it is looked at."""

    network: Network
    points: PointList
    richness: float
    times: tuple[float, ...]

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Return the task that the controls describe. All stops of the time share one."""
        # A link may name a time between the slider's stops.
        times = tuple(sorted({*TIME.stops, settings[TIME]}))
        points = settings[POINTS]
        return cls(network(settings), points or EXAMPLES, settings[RICHNESS], times)

    @property
    def x(self) -> Array:
        """The examples' inputs."""
        return np.array(self.points)[:, 0]

    @property
    def y(self) -> Array:
        """Their targets."""
        return np.array(self.points)[:, 1]


class Units(NamedTuple):
    """Hidden units a φ(w x + β), along the last axis. At the start a has the size σ_ω."""

    w: Array
    beta: Array
    a: Array


class Real(NamedTuple):
    """Real networks: the first axis is the time asked for, and the second the network."""

    reached: Array
    loss: Array
    outputs: Array
    units: Units


@cached(16)
def limit(task: Task, particles: int, *, sketch: bool = False) -> MeanField:
    """Return the mean-field limit on `GRID`. A `sketch` does not know all of its error."""
    with heavy.job("Moving the particles", 0.05 + particles * len(task.points) * 3e-5):
        problem = task.network, task.x, task.y, GRID, task.times
        return mean_field(*problem, task.richness, particles=particles, check_steps=not sketch)


def limit_units(found: MeanField, row: int) -> Units:
    """Return the limit's particles at one time."""
    return Units(found.weights[row, :, 0], found.biases[row], found.output_weights[row])


@cached()
def lazy(task: Task) -> tuple[Array, Array]:
    """Return the NTK's outputs on `GRID` and its loss, at each time."""
    both = gradient_flow(task.network, task.x, task.y, np.append(GRID, task.x), task.times).mean
    return both[:, : len(GRID)], np.mean((both[:, len(GRID) :] - task.y) ** 2, axis=1) / 2


@cached(16)
def real(task: Task, width: int, seed: int, steps: int) -> Real:
    """Return real networks at each time, or as they were left when the `steps` ran out."""
    problem = task.network, task.x, task.y, width, NETWORKS, seed
    trainer = Trainer(
        *problem, relative_step=RELATIVE_STEP, tolerance=TOLERANCE, richness=task.richness
    )
    rows, taken = [], -1
    seconds = min(steps, 1000) * (1e-4 + 1e-7 * width * len(task.points))
    with heavy.job("Training real networks", seconds):
        for reached in trainer.through(task.times, steps):
            if trainer.steps > taken:
                (w, beta), (a, _) = trainer.parameters()
                units = w[:, 0], beta, math.sqrt(width) * a[..., 0]
                state, taken = (trainer.loss, trainer.outputs(GRID), *units), trainer.steps
            rows.append((reached, *state))
    times, loss, outputs, *columns = map(np.array, zip(*rows, strict=True))
    return Real(times, loss, outputs, Units(*columns))
