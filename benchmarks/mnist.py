"""Reproduce the Gaussian-process columns of table 1 in Lee et al. (2018).

Each 50,000-image row needs 12 GB of memory and about ten minutes on two cores. If NT_PYTHON
names an interpreter with Neural Tangents, it runs the smaller ReLU rows too.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import measure
from benchmarks.mnist_fit import with_nngp_core
from benchmarks.mnist_protocol import NOISE_VARIANCE, PAPER, load
from nngp_dashboard.images.idx import IdxError, read_split

# Neural Tangents holds several whole matrices, and one is 20 GB at 50,000 images.
LARGEST_FOR_PEER = 10_000
HEADER = ["Images", "Activation", "Method", "Accuracy", "Paper", "Fit", "Predict", "Peak memory"]


def product_rate() -> float:
    """Return the operations a second of a bare matrix product, over ten seconds."""
    a, b = np.random.default_rng(0).normal(size=(2, 4096, 4096))
    return 2 * 4096**3 / measure.in_turn([lambda: a @ b], 1, at_least=10)[0]


def print_rate(folder: Path, size: int) -> None:
    """Print a fit's operations a second, beside a matrix product's just before and after."""
    task, before = load(folder, size), product_rate()
    seconds = with_nngp_core(task, PAPER[50_000, "relu"], "relu")["fit"]
    after, fit = product_rate(), (size**3 / 3 + task.x.shape[1] * size**2) / seconds
    print(f"fit: {seconds:.1f} s, {fit / 1e9:.1f} GFLOP/s, {2 * fit / (before + after):.0%}")
    print(f"matrix product: {before / 1e9:.1f} GFLOP/s before, {after / 1e9:.1f} after")


def with_neural_tangents(folder: Path, size: int) -> Any:
    """Return its measurements of a ReLU row, or None without NT_PYTHON."""
    row = PAPER[size, "relu"]
    settings = row.depth, row.weight_variance, row.bias_variance, NOISE_VARIANCE
    with tempfile.TemporaryDirectory() as scratch:
        arrays = Path(scratch, "task.npz")
        np.savez(arrays, **load(folder, size)._asdict())
        return measure.neural_tangents("benchmarks.peers.mnist", arrays, *settings)


def rows(folder: Path, size: int, activation: str) -> Iterator[list[str]]:
    """Yield this library's measurements, then those of Neural Tangents where it can run."""

    def cells(method: str, result: dict[str, Any]) -> list[str]:
        return [
            f"{size:,}",
            activation,
            method + (f", jitter {result['jitter']:.1g}" if result.get("jitter") else ""),
            f"{result['accuracy']:.4f}",
            f"{PAPER[size, activation].accuracy:.4f}",
            f"{result['fit']:.1f} s",
            f"{result['predict']:.1f} s",
            f"{result['peak'] / 1e9:.2f} GB",
        ]

    ours = measure.isolated("benchmarks.mnist_fit", folder, size, activation)
    yield cells(ours["solver"], ours)
    comparable = activation == "relu" and size <= LARGEST_FOR_PEER
    if comparable and (peer := with_neural_tangents(folder, size)):
        yield cells("Neural Tangents", peer)


def main() -> None:
    """Print the table, or the rows asked for."""
    parser = argparse.ArgumentParser("python -m benchmarks.mnist", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds MNIST's four IDX files, packed or not")
    parser.add_argument("--size", type=int, choices=sorted({size for size, _ in PAPER}))
    parser.add_argument("--activation", choices=sorted({name for _, name in PAPER}))
    parser.add_argument("--rate", type=int, metavar="IMAGES", help=print_rate.__doc__)
    asked = parser.parse_args()
    try:
        read_split(asked.folder, "train"), read_split(asked.folder, "test")
    except IdxError as error:
        parser.error(str(error))
    if asked.rate:
        print_rate(asked.folder, asked.rate)
        return
    wanted = [
        (asked.folder.resolve(), size, activation)
        for size, activation in PAPER
        if asked.size in (None, size) and asked.activation in (None, activation)
    ]
    measure.print_table(HEADER, (row for task in wanted for row in rows(*task)))


if __name__ == "__main__":
    main()
