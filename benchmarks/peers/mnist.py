"""Neural Tangents' fit of one ReLU row of the MNIST table: FILE DEPTH σ_ω² σ_β² NOISE_VARIANCE.

FILE holds the arrays of the task. The kernel is compiled before the clock starts.
"""

import json
import math
import sys
import time

import jax
import numpy as np

from benchmarks import measure

jax.config.update("jax_enable_x64", True)

from neural_tangents import predict, stax  # noqa: E402  (it reads the setting above)


def main() -> None:
    task, depth = np.load(sys.argv[1]), int(sys.argv[2])
    weight_variance, bias_variance, noise_variance = map(float, sys.argv[3:6])
    x, y, x_test = task["x"], task["y"], task["x_test"]
    scales = {"W_std": math.sqrt(weight_variance), "b_std": math.sqrt(bias_variance)}
    hidden = [stax.Dense(1, **scales), stax.Relu()] * depth
    kernel = stax.serial(*hidden, stax.Dense(1, **scales))[2]
    square = jax.jit(lambda x: kernel(x, None, "nngp")).lower(x).compile()
    cross = jax.jit(lambda x, x2: kernel(x, x2, "nngp")).lower(x_test, x).compile()
    start = time.perf_counter()
    posterior = predict.gp_inference(
        square(x), y, diag_reg=noise_variance, diag_reg_absolute_scale=True
    )
    posterior("nngp", np.zeros((1, len(x)))).block_until_ready()  # It solves at first use.
    fitted = time.perf_counter()
    mean = np.asarray(posterior("nngp", cross(x_test, x)))
    result = {
        "fit": fitted - start,
        "predict": time.perf_counter() - fitted,
        "accuracy": float(np.mean(mean.argmax(axis=1) == task["test_labels"])),
        "peak": measure.peak_memory(),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
