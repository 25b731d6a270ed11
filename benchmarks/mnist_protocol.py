"""The MNIST task of Lee et al. (2018): the data, the settings and the published results."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nngp_dashboard.images.idx import IdxError, read_split

CLASSES = 10
NOISE_VARIANCE = 1e-10


class Row(NamedTuple):
    """The settings and test accuracy of one Gaussian process in the paper's table 1."""

    depth: int
    weight_variance: float
    bias_variance: float
    accuracy: float


PAPER = {
    (1_000, "relu"): Row(20, 1.45, 0.28, 0.9279),
    (1_000, "tanh"): Row(20, 1.96, 0.62, 0.9266),
    (10_000, "relu"): Row(7, 0.61, 0.07, 0.9765),
    (10_000, "tanh"): Row(2, 1.62, 0.28, 0.9773),
    (50_000, "relu"): Row(1, 0.10, 0.48, 0.9875),
    (50_000, "tanh"): Row(1, 1.28, 0.00, 0.9879),
}


class Task(NamedTuple):
    """Standardised images, one-hot targets of 0.9 and −0.1, and the whole test set."""

    x: NDArray[np.float64]
    y: NDArray[np.float64]
    x_test: NDArray[np.float64]
    test_labels: NDArray[np.uint8]

    def accuracy(self, mean: NDArray[np.float64]) -> float:
        """Return the share of test images whose own class has the largest predicted `mean`."""
        return float(np.mean(mean.argmax(axis=1) == self.test_labels))


def load(folder: Path, size: int) -> Task:
    """Return the task whose training set is the first size/10 images of each class."""
    (images, labels), test = read_split(folder, "train"), read_split(folder, "test")
    each = size // CLASSES
    chosen = np.concatenate([np.flatnonzero(labels == c)[:each] for c in range(CLASSES)])
    if len(chosen) < size:
        raise IdxError(f"{folder} does not hold {each:,} training images of each of 10 classes")
    chosen.sort()
    y = np.eye(CLASSES)[labels[chosen]] - 0.1
    return Task(_standardised(images[chosen]), y, _standardised(test.images), test.labels)


def _standardised(images: NDArray[np.uint8]) -> NDArray[np.float64]:
    x = images.reshape(len(images), -1).astype(np.float64)
    x -= x.mean(axis=1, keepdims=True)
    x /= x.std(axis=1, keepdims=True)
    return x
