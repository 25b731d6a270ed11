"""How the test error of kernel regression on the circle falls with the number of examples.

The target is f(θ) = Σ aₖ cos kθ. Phases would change nothing, since the examples are uniform.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.optimize import brentq

from nngp_core import _checks, progress
from nngp_core._errors import Refusal
from nngp_core._runtime import blas, memory
from nngp_core.kernels.base import Kernel
from nngp_core.spectrum.eigenvalues import profile
from nngp_core.typing import Array, Seed

# Examples fall on this many evenly spaced angles, so the kernel is computed once and looked up.
_PLACES = 2**14


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """What regression achieves with each number of examples, averaged over training sets."""

    #: The mean of (prediction − f)² over the circle, without the noise: (sizes,).
    test_error: Array
    #: The prediction's amplitude at each of the target's frequencies: (sizes, frequencies).
    amplitudes: Array


@dataclass(frozen=True, eq=False)
class SampledLearningCurve(LearningCurve):
    """A learning curve measured on random training sets."""

    #: The standard error of each estimate.
    standard_error: LearningCurve


def learning_curve(
    eigenvalues: ArrayLike, amplitudes: ArrayLike, sizes: ArrayLike, noise_variance: float = 0.01
) -> LearningCurve:
    """Predict the learning curve of the target Σ amplitudes[k] cos kθ from a `circle_spectrum`.

    With n examples, κ solves n = Σ λ / (λ + κ) + σ_n² / κ. The share L = λ / (λ + κ) of each wave
    is learnt, and with a² the target's mean square in that wave,

        test error = n / (n − Σ L²) · (Σ (1 − L)² a² + σ_n²) − σ_n²

    (Bordelon, Canatar and Pehlevan, 2020; Simon et al., 2021). It is an approximation that holds
    for many examples: with 16 or fewer it can be several times too small or too large.
    """
    spectrum, target = _series("eigenvalues", eigenvalues), _series("amplitudes", amplitudes)
    if spectrum.min() < 0:
        raise Refusal(f"eigenvalues must be at least 0, not {spectrum.min()}")
    if len(target) > len(spectrum):
        raise Refusal(
            f"amplitudes has {len(target)} frequencies but eigenvalues only {len(spectrum)}"
        )
    counts, noise = example_counts(sizes), _noise(noise_variance)
    waves = np.where(np.arange(len(spectrum)) == 0, 1.0, 2.0)  # A cosine and a sine.
    errors, learnt = [], []
    for n in counts:
        kappa = _threshold(spectrum, waves, n, noise)
        share, missed = spectrum / (spectrum + kappa), kappa / (spectrum + kappa)
        bias = np.sum(((missed[: len(target)] * target) ** 2) / waves[: len(target)])
        # n − Σ L², by the equation for κ and without a subtraction.
        room = waves @ (share * missed) + noise / kappa
        errors.append((n * bias + noise * (waves @ share**2)) / room)
        learnt.append(share[: len(target)] * target)
    return LearningCurve(np.array(errors), np.array(learnt))


def sampled_learning_curve(
    kernel: Kernel,
    amplitudes: ArrayLike,
    sizes: ArrayLike,
    noise_variance: float = 0.01,
    trials: int = 20,
    rng: Seed = None,
) -> SampledLearningCurve:
    """Measure what `learning_curve` predicts, by kernel regression on random noisy examples.

    Within a trial a larger training set extends the smaller ones, so only the largest costs time.
    """
    target, counts, noise = (
        _series("amplitudes", amplitudes),
        example_counts(sizes),
        _noise(noise_variance),
    )
    trials, generator = _checks.count("trials", trials, minimum=2), _checks.generator(rng)
    if len(target) > _PLACES // 4:
        raise Refusal(f"amplitudes has {len(target):,} frequencies; the limit is {_PLACES // 4:,}")
    points, most = max(128, 2 ** math.ceil(math.log2(4 * len(target)))), max(counts)
    size = 32 * most * (most + points) + 8 * len(target) * (2 * points + trials * len(counts))
    memory.require(size, f"regression on {most:,} examples", "lower sizes")
    by_distance = progress.aside(profile)(kernel, _PLACES // 2)
    by_distance = np.append(by_distance, by_distance[-2:0:-1])
    truth = np.fft.fft(target, _PLACES).real
    grid = np.arange(0, _PLACES, _PLACES // points)
    waves = np.cos(np.outer(grid * (math.tau / _PLACES), np.arange(len(target))))
    errors, learnt = np.empty((trials, len(counts))), np.empty((trials, len(counts), len(target)))
    with blas.single_threaded():
        for trial in progress.steps(range(trials)):
            x = generator.integers(_PLACES, size=most)
            y = generator.normal(truth[x], math.sqrt(noise))
            gram, cross = (by_distance[x[:, None] - other] for other in (x, grid))
            means = _growing_regression(gram, cross, y, noise)[np.array(counts) - 1]
            errors[trial] = np.mean((means - truth[grid]) ** 2, axis=1)
            learnt[trial] = means @ waves / np.sum(waves**2, axis=0)
    spread = (values.std(axis=0, ddof=1) / math.sqrt(trials) for values in (errors, learnt))
    return SampledLearningCurve(errors.mean(axis=0), learnt.mean(axis=0), LearningCurve(*spread))


def _growing_regression(gram: Array, cross: Array, y: Array, noise: float) -> Array:
    """Return the posterior mean given the first 1, 2, … examples: (examples, points).

    The Cholesky factor of the first n examples is the corner of that of them all.
    """
    gram[np.diag_indices(len(y))] += noise
    try:
        factor = linalg.cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
    except linalg.LinAlgError:
        raise Refusal(
            "the noise is too small beside this kernel for float64; raise it, or lower the kernel"
        ) from None
    whitened = linalg.solve_triangular(factor, np.c_[y, cross], lower=True, check_finite=False)
    return np.cumsum(whitened[:, :1] * whitened[:, 1:], axis=0)


def _threshold(spectrum: Array, waves: Array, n: int, noise: float) -> float:
    """Return κ: a wave with this eigenvalue is half learnt from n examples."""

    def surplus(log_kappa: float) -> float:
        kappa = math.exp(log_kappa)
        return float(waves @ (spectrum / (spectrum + kappa))) + noise / kappa - n

    low, high = math.log(noise / n), math.log((noise + waves @ spectrum) / n)
    return math.exp(brentq(surplus, low - 1, high + 1))


def _series(name: str, value: ArrayLike) -> Array:
    array = _checks.finite_array(name, value)
    if array.ndim != 1 or not array.size:
        raise Refusal(f"{name} must hold one value for each frequency from 0, not {array.shape}")
    return array


def example_counts(value: ArrayLike) -> list[int]:
    """Return the argument `sizes`."""
    sizes = np.asarray(value)
    if sizes.ndim != 1 or not sizes.size:
        raise Refusal(f"sizes must be a list of numbers of examples, not of shape {sizes.shape}")
    return [_checks.count("each of sizes", size) for size in sizes.tolist()]


def _noise(value: float) -> float:
    if (noise := _checks.non_negative("noise_variance", value)) < 1e-300:
        raise Refusal("noise_variance must be above 0; for none to speak of, pass 1e-10")
    return noise
