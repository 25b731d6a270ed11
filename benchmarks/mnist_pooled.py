"""Myrtle-5 beside a dense kernel on MNIST: `python -m benchmarks.mnist_pooled FOLDER IMAGES`.

Both are fitted to the same images by Cholesky's method, and scored on the first test images. No
setting is tuned: the dense network is Lee et al.'s for 1,000 images; Myrtle-5 has He's weights.
"""

import argparse
import math
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import measure
from benchmarks.mnist_protocol import NOISE_VARIANCE, PAPER, Task, load
from benchmarks.scaling import cluster
from nngp_core import GaussianProcess, Network
from nngp_core.layers import AveragePool, Conv, Dense, GlobalAveragePool, Sequential
from nngp_core.solvers import Cholesky
from nngp_core.typing import Array

conv, pool, paper = Conv(2**0.5, 0.1), AveragePool(2), PAPER[1000, "relu"]
MYRTLE = Sequential(
    conv, "relu", *[conv, "relu", pool] * 2, conv, "relu", GlobalAveragePool(), Dense(2**0.5, 0.1)
)
DENSE = Network(paper.depth, "relu", *map(math.sqrt, (paper.weight_variance, paper.bias_variance)))


def shrunk(images: Array, side: int) -> Array:
    """Return (n, side, side, 1) images, each pixel the mean of those that it covers."""
    small: Array = images.reshape(-1, side, 28 // side, side, 28 // side, 1).mean(axis=(2, 4))
    return small


def score(network: Network | Sequential, task: Task, solver: Cholesky) -> list[str]:
    """Return the accuracy with its standard error, and the times of the fit and the predictions."""
    process = GaussianProcess(network.kernel, NOISE_VARIANCE)
    process.condition(task.x[:4], task.y[:4], solver=solver).mean(task.x_test[:4])  # Compiles.
    start = time.perf_counter()
    posterior = process.condition(task.x, task.y, solver=solver)
    fitted = time.perf_counter()
    accuracy = task.accuracy(posterior.mean(task.x_test))
    error = math.sqrt(accuracy * (1 - accuracy) / len(task.x_test))
    seconds = f"{fitted - start:.1f} s", f"{time.perf_counter() - fitted:.1f} s"
    return [f"{accuracy:.4f} ± {error:.4f}", *seconds]


def main() -> None:
    """Print the dense kernel's row, and Myrtle-5's for each number of workers."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("images", type=int, help="training images, a tenth from each class")
    parser.add_argument("--test", type=int, default=1000, help="test images")
    parser.add_argument("--side", type=int, default=28, choices=[28, 14], help="14 costs 1/16")
    parser.add_argument("--workers", type=int, nargs="+", default=[0, 2], help="0 is without Dask")
    asked = parser.parse_args()

    x, y, x_test, labels = load(asked.folder, asked.images)
    x, x_test = shrunk(x, asked.side), shrunk(x_test[: asked.test], asked.side)
    images = Task(x, y, x_test, labels[: asked.test])
    vectors = images._replace(x=x.reshape(len(x), -1), x_test=x_test.reshape(len(x_test), -1))

    def rows() -> Iterator[list[str]]:
        yield ["dense, 20 layers", "one process", *score(DENSE, vectors, Cholesky())]
        for workers in asked.workers:
            with cluster(workers) as client:
                where = f"{workers} Dask workers" if workers else "one process"
                yield ["Myrtle-5", where, *score(MYRTLE, images, Cholesky(client=client))]

    print(f"{len(x):,} training and {len(x_test):,} test images of {asked.side} × {asked.side}\n")
    measure.print_table(["Kernel", "Computed by", "Accuracy", "Fit", "Predict"], rows())


if __name__ == "__main__":
    main()
