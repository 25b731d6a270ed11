"""Double descent, against the published formula, closed forms and real networks."""

import math

import numpy as np
import pytest
from scipy.optimize import fsolve

from nngp_core import ACTIVATIONS, GaussianProcess, Network, Refusal
from nngp_core.layers import Dense, Sequential
from nngp_core.spectrum import random_feature_curve, sampled_random_feature_curve
from nngp_core.spectrum.harmonics import harmonics, on_sphere, zonal

TARGET = [0.3, 1.0, 0.4]


@pytest.mark.parametrize("d", [3, 4, 20, 784, 10**5])
def test_a_polynomial_kernel_has_its_closed_form_spectrum(d):
    spectrum = harmonics(lambda a, b: (1 + a @ b.T / 2) ** 2, d)
    shares = spectrum.eigenvalues * spectrum.counts
    assert shares[:3] == pytest.approx([1 + 1 / d, 2, 1 - 1 / d])
    assert not shares[3:].any()
    assert spectrum.counts[:2].tolist() == [1, pytest.approx(d)]


def test_the_harmonics_are_orthonormal_on_the_sphere():
    x = on_sphere(200_000, 6, np.random.default_rng(0))
    values = zonal(4, 6, x[:, 0] / math.sqrt(6))
    assert values @ values.T / len(x) == pytest.approx(np.eye(4), abs=0.03)


@pytest.mark.parametrize("k", [10, 55, 60, 70, 500])
def test_without_an_output_bias_it_is_the_formula_of_simon_et_al(k):
    net, n, ridge, noise = Sequential(Dense(), "relu", Dense(1.0, 0.0)), 60, 1e-3, 0.04
    eigenvalues, counts = harmonics(net.kernel, 20)

    def equations(logs):
        kappa, gamma = np.exp(logs)
        z = counts @ (eigenvalues / (eigenvalues + gamma))
        return z + ridge / kappa - n, z + k * kappa / gamma - k

    kappa, gamma = np.exp(fsolve(equations, [-9.0, -6.0]))
    share = eigenvalues / (eigenvalues + gamma)
    z, q = counts @ share, counts @ share**2
    left = (1 - share - kappa * share / (eigenvalues + gamma) * k / (k - q))[:3]
    published = (left @ np.square(TARGET) + noise) / (1 - (q * (k - 2 * z) + z**2) / (n * (k - q)))
    curve = random_feature_curve(net, 20, TARGET, [k], [n], ridge, noise)
    assert curve.test_error[0, 0] == pytest.approx(published - noise, rel=1e-6)


@pytest.mark.parametrize("net", [Network(), Network(1, "tanh", 1.5, 1.0)], ids=repr)
def test_the_predicted_curve_is_the_measured_one(net):
    problem = net, 20, TARGET, [15, 30, 59, 150, 600, math.inf], [25, 60], 1e-2, 0.04
    predicted = random_feature_curve(*problem)
    measured = sampled_random_feature_curve(*problem, trials=60, rng=0)
    for name, tolerance in ("test_error", 0.1), ("squared_weights", 0.25), ("training_error", 0.25):
        theory, mean, error = (
            getattr(c, name) for c in (predicted, measured, measured.standard_error)
        )
        assert np.all(np.abs(theory - mean) < tolerance * mean + 3 * error)
    assert measured.smallest_eigenvalue[:, 1].argmin() == 2


def test_the_curve_ends_on_the_gaussian_process():
    rng, net, errors = np.random.default_rng(0), Network(1, "erf", 1.5, 0.8), []
    for _ in range(40):
        x = on_sphere(340, 12, rng)
        y = 1.0 + x[:, 0]
        fitted = GaussianProcess(net.kernel, 0.05).condition(x[:40], rng.normal(y[:40], 0.3))
        errors.append(np.mean((fitted.mean(x[40:]) - y[40:]) ** 2))
    wide, limit = random_feature_curve(
        net, 12, [1, 1], [1e9, math.inf], [40], 0.05, 0.09
    ).test_error
    assert wide == pytest.approx(limit, rel=1e-5)
    assert limit[0] == pytest.approx(np.mean(errors), rel=0.12)


def test_the_peak_is_where_weights_meet_examples_and_ridge_removes_it():
    widths = np.arange(30, 120)
    sharp, damped = (
        random_feature_curve(Network(), 20, TARGET, widths, [60], ridge).test_error[:, 0]
        for ridge in (1e-9, 0.5)
    )
    assert widths[sharp.argmax()] + 1 == 60
    assert np.all(np.diff(damped) < 0)


@pytest.mark.parametrize("name", ACTIVATIONS)
@pytest.mark.parametrize(("sigma_w", "sigma_b"), [(1.5, 0.0), (0.0, 0.5), (0.0, 0.0)])
def test_theory_and_experiment_agree_at_the_corners(name, sigma_w, sigma_b):
    problem = Network(1, name, sigma_w, sigma_b), 10, TARGET, [8, 100, math.inf], [1, 30], 0.1, 0.0
    measured = sampled_random_feature_curve(*problem, trials=8, rng=0)
    apart = np.abs(random_feature_curve(*problem).test_error - measured.test_error)
    assert np.all(apart < 0.2 * measured.test_error + 4 * measured.standard_error.test_error)


@pytest.mark.parametrize("curve", [random_feature_curve, sampled_random_feature_curve])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"network": Network(2)}, "one hidden layer"),
        ({"dimensions": 2}, "learning_curve"),
        ({"amplitudes": []}, "each degree"),
        ({"amplitudes": [1e200]}, "overflow"),
        ({"widths": 5}, "list of numbers of units"),
        ({"widths": [2.5]}, "whole number from 1"),
        ({"widths": [math.nan]}, "whole number from 1"),
        ({"sizes": [0]}, "at least 1"),
        ({"ridge": 0.0}, "pass ridge=1e-11"),
    ],
)
def test_refusals_name_the_cause(curve, change, cause):
    given = {"network": Network(), "dimensions": 5, "amplitudes": [1], "widths": [3], "sizes": [4]}
    with pytest.raises(Refusal, match=cause):
        curve(**given | change)
