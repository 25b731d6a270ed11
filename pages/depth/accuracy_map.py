"""Measure, cell by cell over the plane of (σ_ω², σ_β²), how well a network classifies digits."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import CubicSpline

from nngp_core import GaussianProcess, Network, progress, scores
from nngp_core.kernels import Kernel
from nngp_core.solvers import Cholesky, JitterWarning
from nngp_core.typing import Array
from nngp_dashboard.images.inputs import standardised
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached
from pages.depth.figures import Point, centres
from pages.depth.layers import on_circle

COLUMNS, ROWS = 16, 8
TRAINING, TESTING = 150, 300
ANGLES = 64
_SECONDS_A_CELL = 0.008

# Far from the critical line the kernel is singular in float64. The map is there to show that.
warnings.filterwarnings("ignore", category=JitterWarning, module=__name__)


class _Split(NamedTuple):
    """Images, training ones first, and the angle of each to every training image."""

    images: Array
    labels: NDArray[np.intp]
    angles: Array


def filling(network: Network, noise: float, seed: int, corner: Point) -> Iterator[Array]:
    """Yield the accuracies in percent, with one more row each time.

    Only the network's depth and activation matter. Each row is remembered, so a run that is
    abandoned is taken up where it stopped.
    """
    shape, rows = Network(network.depth, network.activation), []
    for bias in progress.steps(centres(corner[1], ROWS).tolist()):
        rows.append(_row(shape, math.sqrt(bias), noise, seed, corner[0], COLUMNS))
        yield np.array(rows)


def across(network: Network, noise: float, seed: int, corner: Point) -> Array:
    """Return a row like the map's, at exactly the network's own σ_β."""
    shape = Network(network.depth, network.activation)
    return _row(shape, network.sigma_b, noise, seed, corner[0], COLUMNS)


@cached(64)
def accuracy(network: Network, noise: float, seed: int) -> float:
    """Return one network's accuracy in percent, from its exact kernel."""
    split = _split(seed)
    return percent_right(network.kernel, noise, split.images, split.labels)


def reading(percent: float) -> Reading:
    """Return an accuracy with the standard error that the size of the test set gives it."""
    error = 100 * scores.accuracy(np.arange(TESTING) < round(percent * TESTING / 100))[1]
    return Reading(
        f"accuracy on {TESTING} digits, given {TRAINING}", round(percent, 1), error, " %"
    )


@cached(32 * ROWS)
def _row(
    shape: Network, sigma_b: float, noise: float, seed: int, widest: float, columns: int
) -> Array:
    split, percent = _split(seed), []
    numbers = np.arange(len(split.images), dtype=np.float64)
    with heavy.job("Classifying digits", columns * _SECONDS_A_CELL):
        for weight in progress.steps(centres(widest, columns).tolist()):
            cell = replace(shape, sigma_w=math.sqrt(weight), sigma_b=sigma_b)
            percent.append(percent_right(ByAngle(cell, split.angles), noise, numbers, split.labels))
    return np.array(percent)


def percent_right(kernel: Kernel, noise: float, x: Array, labels: NDArray[np.intp]) -> float:
    prior = GaussianProcess(kernel, noise_variance=noise**2)
    targets = np.eye(10)[labels[:TRAINING]] - 0.1
    posterior = prior.condition(x[:TRAINING], targets, solver=Cholesky(loose=True))
    guesses = posterior.mean(x[TRAINING:]).argmax(axis=1)
    return 100 * float(np.mean(guesses == labels[TRAINING:]))


class ByAngle:
    """A network's kernel between numbered images, one of each pair being a training image.

    Inputs of one length have a kernel that depends on their angle alone. So the layers carry
    only a few angles, not every pair of images.
    """

    def __init__(self, network: Network, angles: Array) -> None:
        nodes = np.append(0.0, np.linspace(angles[angles > 0].min(), angles.max(), ANGLES))
        circle = on_circle(nodes)
        values = network.kernel(circle[:1], circle)[0]
        # Angle 0 stays out of the spline: a chaotic kernel has a spike there.
        between = CubicSpline(nodes[1:], values[1:])(angles)
        self._variance, self._table = values[0], np.where(angles > 0, between, values[0])

    def __call__(self, x: ArrayLike, x2: ArrayLike | None = None) -> Array:
        first, second = (np.ravel(v).astype(np.intp) for v in (x, x if x2 is None else x2))
        if second.max() >= TRAINING:
            return self(second, first).T
        block: Array = self._table[first][:, second]
        return block

    def diag(self, x: ArrayLike) -> Array:
        return np.full(np.shape(x)[0], self._variance)


@cached(8)
def _split(seed: int) -> _Split:
    from sklearn.datasets import load_digits  # Slow to import, and only this view needs it.

    images, labels = load_digits(return_X_y=True)
    images = standardised(images)
    chosen = np.random.default_rng(seed).permutation(len(images))[: TRAINING + TESTING]
    cosines = images[chosen] @ images[chosen[:TRAINING]].T / images.shape[1]
    angles = np.arccos(np.where(cosines > 1 - 1e-12, 1.0, cosines))
    return _Split(images[chosen], labels[chosen], angles)
