"""Double descent: the test error of a network of finite width whose last layer alone is trained.

Inputs are uniform on a sphere. The target is Σ amplitudes[ℓ] Qℓ, where Qℓ is the polynomial of
degree ℓ in the first feature that has mean square 1 and is orthogonal to the others.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks, progress
from nngp_core._errors import OutOfRangeError, Refusal
from nngp_core._runtime import blas, memory
from nngp_core.layers.base_network import BaseNetwork
from nngp_core.layers.sequential import Sequential
from nngp_core.spectrum.harmonics import MOST_DEGREES, Harmonics, harmonics, on_sphere, zonal
from nngp_core.spectrum.learning import example_counts
from nngp_core.training.shallow import Shallow, require_shallow
from nngp_core.typing import Array, Seed

_TEST_POINTS = 400
# Beside the kernel's variance, a smaller ridge is lost in the rounding of the kernel matrix.
_LEAST_RIDGE = 1e-11
_BISECTIONS = 44


@dataclass(frozen=True, eq=False)
class FeatureCurve:
    """What a trained last layer achieves, averaged over networks and data: (widths, sizes)."""

    #: The mean of (prediction − target)² on the sphere, without the noise.
    test_error: Array
    #: The mean of (prediction − y)² on the examples.
    training_error: Array
    #: ‖θ‖² of the last layer, whose parameters θ have the prior N(0, 1).
    squared_weights: Array


@dataclass(frozen=True, eq=False)
class SampledFeatureCurve(FeatureCurve):
    """The same, measured on real networks."""

    #: The geometric mean of the smallest eigenvalue of Φ Φᵀ that is not 0, where Φ holds the
    #: features of the examples. The fit divides by it, plus the ridge.
    smallest_eigenvalue: Array
    #: The standard error of each mean.
    standard_error: FeatureCurve


class _Problem(NamedTuple):
    layers: Shallow
    dimensions: int
    amplitudes: Array
    widths: list[float]
    sizes: list[int]
    ridge: float
    noise: float


def random_feature_curve(
    network: BaseNetwork,
    dimensions: int,
    amplitudes: ArrayLike,
    widths: ArrayLike,
    sizes: ArrayLike,
    ridge: float = 1e-3,
    noise_variance: float = 0.01,
) -> FeatureCurve:
    """Predict the errors of one random hidden layer, under a last layer fitted by ridge regression.

    The fit minimises Σ (f − y)² + ridge ‖θ‖². A width may be `math.inf`: that is the mean of the
    Gaussian process whose noise variance is the ridge. With the kernel's eigenvalues λ, k units and
    n examples, the share L = s λ / (s λ + κ) of each harmonic is learnt, where s and κ solve

        k (1 − s) = Σ L        n = Σ L + ridge / κ

    With v² the target's mean square in each harmonic and ′ for d/dκ at fixed k,

        test error = n · (Σ (1 − L + κ L′) v² + σ_n²) / (ridge / κ − κ Σ L′) − σ_n²

    This is the result of Simon, Karkada, Ghosh and Belkin (2023), and `learning_curve`'s as k → ∞.
    The output's bias adds σ_β² to the constant's s λ. The theory treats harmonics as independent
    Gaussians. Test errors are mostly within 15% of experiment; close to the peak, or in few
    dimensions with a tiny ridge, they can be half the truth.

    >>> from nngp_core import Network
    >>> curve = random_feature_curve(Network(), 20, [0, 1], [30, 59, 600], [60], ridge=1e-5)
    >>> curve.test_error.ravel().argsort()  # The widest is the best, and 59 the worst.
    array([2, 0, 1])
    """
    problem = _checked(network, dimensions, amplitudes, widths, sizes, ridge, noise_variance)
    hidden, activation, output = problem.layers
    random_part = Sequential(hidden, activation, replace(output, sigma_b=0.0)).kernel
    spectrum = progress.aside(harmonics)(random_part, problem.dimensions)
    degree = np.minimum(np.arange(len(problem.amplitudes)), len(spectrum.counts) - 1)
    cells = len(problem.widths) * len(problem.sizes)
    memory.require(80 * cells * len(spectrum.counts), f"{cells:,} errors", "ask for fewer")
    with np.errstate(over="ignore", invalid="ignore"):
        power = np.bincount(degree, problem.amplitudes**2, len(spectrum.counts)).astype(float)
        return FeatureCurve(*_finite(np.array(_predict(problem, spectrum, power))))


def _predict(problem: _Problem, spectrum: Harmonics, power: Array) -> tuple[Array, Array, Array]:
    (eigenvalues, counts), ridge, noise = spectrum, problem.ridge, problem.noise
    # The axes are widths, sizes and degrees. To twelve digits, 10³⁰ units are infinitely many.
    k, n = np.minimum(problem.widths, 1e30)[:, None, None], np.array(problem.sizes)[:, None]
    bias = problem.layers.output.sigma_b**2 * (np.arange(len(counts)) == 0)
    variance = counts @ (eigenvalues + bias)

    def total(values: Array) -> Array:
        result: Array = (values @ counts)[..., None]
        return result

    def unknowns(t: Array) -> tuple[Array, Array]:
        """Return s λ and κ, if the units' share of Σ L is k (1 − s) = min(k, n) − t.

        The examples that are left go to the ridge and the bias: ridge / κ + σ_β² / (s λ₀ + σ_β²
        + κ) = spare, which is a quadratic in κ. In this t, neither s nor `spare` loses digits.
        """
        shrunk, excess = (t + np.maximum(k - n, 0)) / k * eigenvalues, np.maximum(n - k, 0)
        spare, held = t + excess, shrunk[..., :1] + bias[0]
        linear = spare * shrunk[..., :1] + (t + (excess - 1)) * bias[0] - ridge
        far = np.abs(linear) + np.hypot(linear, 2 * np.sqrt(spare * ridge * held))
        return shrunk, np.where(linear > 0, 2 * ridge * held / far, far / (2 * spare))

    def surplus(t: Array) -> Array:
        shrunk, kappa = unknowns(t)
        result: Array = total(shrunk / (shrunk + bias + kappa)) - (np.minimum(k, n) - t)
        return result

    shrunk, kappa = unknowns(_root(surplus, ridge / (ridge + n * variance), np.minimum(k, n)))
    whole = shrunk + bias + kappa
    # The two parts of 1 − κ s′/s, and all that follows, are sums of positive terms: at the peak a
    # difference would lose every digit.
    still, moving = k + total(eigenvalues * bias / whole**2), total(eigenvalues * kappa / whole**2)
    fall = kappa * (shrunk * still / (still + moving) + bias) / whole**2  # −κ L′
    left = kappa * (kappa + shrunk * moving / (still + moving)) / whole**2  # 1 − L + κ L′
    learnt = (shrunk + bias) ** 2 / whole**2 + kappa * shrunk * moving / (still + moving) / whole**2
    kappa, n, room = kappa[..., 0], n[:, 0], fall @ counts + ridge / kappa[..., 0]
    test = (n * (left @ power) + noise * (learnt @ counts)) / room
    missed = (left + fall) @ power + noise
    weights = (missed * (fall @ counts) + ridge / kappa * (fall @ power)) / (kappa * room)
    return test, (ridge / (n * kappa)) ** 2 * (test + noise), weights


def _root(rising: Callable[[Array], Array], low: Array, high: Array) -> Array:
    """Return where a function passes 0, for a whole array of positive brackets at once."""
    # SciPy's solver for arrays takes longer over one iteration than this takes over forty.
    for _ in range(_BISECTIONS):
        middle = np.sqrt(low) * np.sqrt(high)
        above = rising(middle) > 0
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    return middle


def sampled_random_feature_curve(
    network: BaseNetwork,
    dimensions: int,
    amplitudes: ArrayLike,
    widths: ArrayLike,
    sizes: ArrayLike,
    ridge: float = 1e-3,
    noise_variance: float = 0.01,
    trials: int = 20,
    rng: Seed = None,
) -> SampledFeatureCurve:
    """Measure what `random_feature_curve` predicts, on random networks and random noisy examples.

    Within a trial a wider network extends the narrower ones, and a larger data set the smaller.
    With one seed, more trials extend fewer.
    """
    problem = _checked(network, dimensions, amplitudes, widths, sizes, ridge, noise_variance)
    trials = _checks.count("trials", trials, minimum=2)
    widest = int(max((k for k in problem.widths if k < math.inf), default=1))
    rows, cells = max(problem.sizes) + _TEST_POINTS, len(problem.widths) * len(problem.sizes)
    values = (4 * rows + dimensions) * widest + rows * (5 * rows + dimensions) + 8 * trials * cells
    what = f"fitting {widest:,} units to {max(problem.sizes):,} examples"
    memory.require(8 * values, what, "lower widths or sizes")
    streams = _checks.generator(rng).spawn(trials)
    with blas.single_threaded(), np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        found = np.array([_trial(network, problem, widest, one) for one in progress.steps(streams)])
        *measures, smallest = np.moveaxis(_finite(found), -1, 0)
        errors = _finite(np.std(measures, axis=1, ddof=1) / math.sqrt(trials))
        test, training, weights = np.mean(measures, axis=1)
        typical = np.exp(np.log(smallest).mean(axis=0))
    return SampledFeatureCurve(test, training, weights, typical, FeatureCurve(*errors))


def _trial(
    network: BaseNetwork, problem: _Problem, widest: int, stream: np.random.Generator
) -> Array:
    """Return (widths, sizes, 4): what `_fit` finds for one network and one data set."""
    (hidden, activation, output), d = problem.layers, problem.dimensions
    inputs, noises, units = stream.spawn(3)
    x = on_sphere(_TEST_POINTS + max(problem.sizes), d, inputs)
    y = problem.amplitudes @ zonal(len(problem.amplitudes), d, x[:, 0] / math.sqrt(d))
    y[_TEST_POINTS:] += math.sqrt(problem.noise) * noises.standard_normal(max(problem.sizes))
    drawn = units.standard_normal((widest, d + 1))
    h = hidden.sigma_w / math.sqrt(d) * x @ drawn[:, 1:].T
    h += hidden.sigma_b * drawn[:, 0]
    values = activation._value(_finite(h))
    found = np.empty((len(problem.widths), len(problem.sizes), 4))
    for row, width in enumerate(progress.steps(problem.widths)):
        hidden_units = values[:, : int(min(width, widest))]
        weight_sd, biases = output.sigma_w / math.sqrt(width), int(output.sigma_b > 0)
        # Every data set that has no more examples than there are weights takes a corner of this.
        tall = [n for n in problem.sizes if n <= width + biases]
        seen = hidden_units[: _TEST_POINTS + max(tall, default=0)]
        if width == math.inf:
            kernel = network.kernel(x, x[_TEST_POINTS:])
        else:
            kernel = weight_sd**2 * (seen @ seen[_TEST_POINTS:].T) + output.sigma_b**2
        for column, n in enumerate(problem.sizes):
            end = _TEST_POINTS + n
            if n in tall:
                design = kernel[:end, :n]
            else:
                constant = np.full((end, biases), output.sigma_b)
                design = np.hstack([weight_sd * hidden_units[:end], constant])
            found[row, column] = _fit(_finite(design), y[:end], problem.ridge, dual=n in tall)
    return found


def _fit(design: Array, y: Array, ridge: float, *, dual: bool) -> tuple[float, ...]:
    """Return the test and training errors, ‖θ‖² and the smallest eigenvalue.

    The rows are the test points and then the examples. The columns are the features or, if `dual`,
    the kernel with each example.
    """
    seen, targets = design[_TEST_POINTS:], y[_TEST_POINTS:]
    values, modes = np.linalg.eigh(seen if dual else _finite(seen.T @ seen))
    # What is 0 but for rounding has no part in any prediction.
    values[values < len(values) * np.finfo(float).eps * values[-1]] = 0.0
    along = (targets if dual else targets @ seen) @ modes / (values + ridge) * (values > 0)
    squares = (design @ (modes @ along) - y) ** 2
    weights = along**2 @ values if dual else along @ along
    smallest = values[np.argmax(values > 0)]
    return squares[:_TEST_POINTS].mean(), squares[_TEST_POINTS:].mean(), weights, smallest


def _checked(
    network: BaseNetwork,
    dimensions: int,
    amplitudes: ArrayLike,
    widths: ArrayLike,
    sizes: ArrayLike,
    ridge: float,
    noise_variance: float,
) -> _Problem:
    layers = require_shallow(
        network, "in a deeper one of finite width, the last hidden layer's kernel is itself random"
    )
    if (dimensions := _checks.count("dimensions", dimensions)) < 3:
        raise Refusal("dimensions must be at least 3; on a circle, learning_curve is the theory")
    target = _checks.finite_array("amplitudes", amplitudes)
    if target.ndim != 1 or not 0 < len(target) <= MOST_DEGREES + 1:
        raise Refusal(
            f"amplitudes must hold one value for each degree from 0 to at most {MOST_DEGREES}, "
            f"not {target.shape}"
        )
    listed = np.asarray(widths)
    if listed.ndim != 1 or not listed.size or listed.dtype.kind not in "iuf":
        raise Refusal(f"widths must be a list of numbers of units, not {widths!r}")
    if wrong := listed[~(listed >= 1) | (listed != np.floor(listed))].tolist():
        raise Refusal(f"each of widths must be a whole number from 1, or math.inf, not {wrong[0]}")
    least = max(_LEAST_RIDGE * progress.aside(network.kernel.diag)([1.0])[0], 1e-100)
    if (ridge := _checks.non_negative("ridge", ridge)) < least:
        raise Refusal(
            "without a ridge the mean error at the peak is infinite; for none to speak of, "
            f"pass ridge={10 ** math.ceil(math.log10(least)):g}"
        )
    noise = _checks.non_negative("noise_variance", noise_variance)
    counts = example_counts(sizes)
    return _Problem(layers, dimensions, target, listed.astype(float).tolist(), counts, ridge, noise)


def _finite(values: Array) -> Array:
    if not np.isfinite(values).all():
        raise OutOfRangeError("the errors overflow float64; lower amplitudes or sigma_w")
    return values
