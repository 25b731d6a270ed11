"""Fit one model and test it. Each trial is one job in the queue, and is remembered."""

import math
import warnings
from typing import NamedTuple

from nngp_core import ConvNetwork, GaussianProcess, Network, Posterior, progress
from nngp_core.solvers import Cholesky, JitterWarning
from nngp_core.training import train_adam
from nngp_core.typing import Array
from nngp_dashboard.images import inputs
from nngp_dashboard.images.inputs import NOISE_VARIANCE, SHIFTED_TESTS
from nngp_dashboard.images.sets import ImageSet
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached
from pages.images.answers import Answers

# For one pair of inputs in one layer, with ReLU. It varies a hundredfold with the
# activation and its scale, and the queue corrects for that.
_SECONDS_A_PAIR = 2e-8
#: Of Adam: for a first look, and the library's own number.
FIRST_STEPS, STEPS = 36, 600

# The jitter is among the readings.
warnings.filterwarnings("ignore", category=JitterWarning, module=__name__)


class Verdict(NamedTuple):
    """A process's answers on the test images, and the jitter that its fit needed."""

    answers: Answers
    jitter: float


class Training(NamedTuple):
    """A trained network's answers on the test images and on its own training images."""

    test: Answers
    train: Answers


@cached(48)
def process(network: Network, images: ImageSet, size: int) -> Verdict:
    """Condition the network's process on the first `size` training images, and test it."""
    with heavy.job(
        f"The NNGP of depth {network.depth} on {size:,} images", _seconds(network, images, size)
    ):
        x_test, y_test = _tests(images)
        posterior = _posterior(network, images, size)
        with progress.part(0.3, 1.0):
            return Verdict(Answers(posterior.mean(x_test), y_test), posterior.jitter)


@cached(16)
def variances(network: Network, images: ImageSet, size: int) -> Array:
    """Return that process's predicted variance at each test image."""
    with heavy.job("Predicting variances", _seconds(network, images, size)):
        posterior = _posterior(network, images, size)
        with progress.part(0.3, 1.0):
            return posterior.variance(_tests(images)[0])


@cached(48)
def training(
    network: Network, images: ImageSet, size: int, width: int, seed: int, steps: int
) -> Training:
    """Train a real network on the same images, and test it."""
    weights = width * (images.train.images[0].size + (network.depth - 1) * width)
    seconds = steps * (2.5e-4 + 2e-8 * weights)
    with heavy.job(f"Training a network of width {width} on {size:,} images", seconds):
        (x, y), (x_test, y_test) = _examples(images, size), _tests(images)
        model = train_adam(network, x, y, width, seed, steps)
        return Training(Answers(model(x_test), y_test), Answers(model(x), y))


@cached(24)
def under_shifts(network: Network | ConvNetwork, images: ImageSet, size: int) -> list[Answers]:
    """Condition on images that are not shifted, and test on the same images at every shift."""
    shape = (
        (-1,) if isinstance(network, Network) else inputs.framed(images.test.images[:1]).shape[1:]
    )
    kind = "dense" if isinstance(network, Network) else network.readout
    y, y_test = images.targets(images.train.labels[:size]), _tests(images)[1][:SHIFTED_TESTS]
    answers = []
    pixels = math.prod(shape) ** (1 + (kind == "average")) if kind != "dense" else 1
    pairs = size * len(inputs.SHIFTS) * SHIFTED_TESTS * pixels
    with heavy.job(f"The {kind} kernel", pairs * network.depth * _SECONDS_A_PAIR):
        with progress.part(0.0, 0.1):
            x = inputs.framed(images.train.images[:size]).reshape(size, *shape)
            posterior = _conditioned(network, x, y)
        with progress.part(0.1, 1.0):
            for shift in progress.steps(inputs.SHIFTS):
                x_test = inputs.framed(images.test.images[:SHIFTED_TESTS], shift)
                answers.append(Answers(posterior.mean(x_test.reshape(len(x_test), *shape)), y_test))
    return answers


def _seconds(network: Network, images: ImageSet, size: int) -> float:
    return size * (size + len(images.test.labels)) * network.depth * _SECONDS_A_PAIR


def _posterior(network: Network, images: ImageSet, size: int) -> Posterior:
    with progress.part(0.0, 0.3):
        return _conditioned(network, *_examples(images, size))


def _conditioned(network: Network | ConvNetwork, x: Array, y: Array) -> Posterior:
    prior = GaussianProcess(network.kernel, NOISE_VARIANCE)
    return prior.condition(x, y, solver=Cholesky(loose=True))


def _examples(images: ImageSet, size: int) -> tuple[Array, Array]:
    pictures, labels = images.train
    return inputs.standardised(pictures[:size]), images.targets(labels[:size])


@cached(2)
def _tests(images: ImageSet) -> tuple[Array, Array]:
    return inputs.standardised(images.test.images), images.targets(images.test.labels)
