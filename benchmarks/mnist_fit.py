"""One MNIST row in a process of its own, so that the peak memory is that row's alone.

Arguments: folder, size, activation. The result is a line of JSON.
"""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks import measure
from benchmarks.mnist_protocol import NOISE_VARIANCE, PAPER, Row, Task, load
from nngp_core import GaussianProcess, Network


def with_nngp_core(task: Task, row: Row, activation: str) -> dict[str, Any]:
    """Fit and predict with the solver that is chosen automatically."""
    sigma_w, sigma_b = math.sqrt(row.weight_variance), math.sqrt(row.bias_variance)
    gp = GaussianProcess(Network(row.depth, activation, sigma_w, sigma_b).kernel, NOISE_VARIANCE)
    gp.condition(task.x[:300], task.y[:300]).mean(task.x_test[:300])  # Loads the compiled code.
    start = time.perf_counter()
    posterior = gp.condition(task.x, task.y)
    fitted = time.perf_counter()
    mean = posterior.mean(task.x_test)
    return {
        "fit": fitted - start,
        "predict": time.perf_counter() - fitted,
        "accuracy": task.accuracy(mean),
        "solver": type(posterior.solver).__name__,
        "jitter": posterior.jitter,
    }


def main(folder: str, size: str, activation: str) -> None:
    """Print the measurements."""
    result = with_nngp_core(load(Path(folder), int(size)), PAPER[int(size), activation], activation)
    print(json.dumps(result | {"peak": measure.peak_memory()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
