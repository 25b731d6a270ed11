"""One MNIST row in a process of its own, so that the peak memory is that row's alone.

Arguments: library, folder, size, activation. The result is a line of JSON.
"""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import measure
from benchmarks.mnist_protocol import NOISE_VARIANCE, PAPER, Row, Task, load


def with_nngp_core(task: Task, row: Row, activation: str) -> dict[str, Any]:
    """Fit and predict with the solver that is chosen automatically."""
    from nngp_core import GaussianProcess, Network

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


def with_neural_tangents(task: Task, row: Row) -> dict[str, Any]:
    """Fit and predict a ReLU row in float64, with the kernel compiled before the clock starts."""
    import jax

    jax.config.update("jax_enable_x64", True)
    from neural_tangents import predict, stax

    scales = {"W_std": math.sqrt(row.weight_variance), "b_std": math.sqrt(row.bias_variance)}
    hidden = [stax.Dense(1, **scales), stax.Relu()] * row.depth
    kernel = stax.serial(*hidden, stax.Dense(1, **scales))[2]
    square = jax.jit(lambda x: kernel(x, None, "nngp")).lower(task.x).compile()
    cross = jax.jit(lambda x, x2: kernel(x, x2, "nngp")).lower(task.x_test, task.x).compile()
    start = time.perf_counter()
    posterior = predict.gp_inference(
        square(task.x), task.y, diag_reg=NOISE_VARIANCE, diag_reg_absolute_scale=True
    )
    posterior("nngp", np.zeros((1, len(task.x)))).block_until_ready()  # It solves at first use.
    fitted = time.perf_counter()
    mean = np.asarray(posterior("nngp", cross(task.x_test, task.x)))
    return {
        "fit": fitted - start,
        "predict": time.perf_counter() - fitted,
        "accuracy": task.accuracy(mean),
    }


def main(library: str, folder: str, size: str, activation: str) -> None:
    """Print the measurements."""
    task, row = load(Path(folder), int(size)), PAPER[int(size), activation]
    if library == "neural_tangents":
        result = with_neural_tangents(task, row)
    else:
        result = with_nngp_core(task, row, activation)
    print(json.dumps(result | {"peak": measure.peak_memory()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
