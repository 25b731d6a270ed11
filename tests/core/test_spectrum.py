import math

import numpy as np
import pytest

from nngp_core import ACTIVATIONS, Network, Refusal
from nngp_core.spectrum import circle, circle_spectrum, learning_curve, sampled_learning_curve

TARGET = [0.3, 1.0, 0.0, 0.5, 0.0, 0.0, 0.25]


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_eigenvalues_are_those_of_the_dense_matrix(name):
    kernel = Network(2, name, 1.4, 0.3).kernel
    spectrum = circle_spectrum(kernel, frequencies=32)
    dense = np.linalg.eigvalsh(kernel(circle(np.arange(64) * math.tau / 64)) / 64)
    np.testing.assert_allclose(np.sort([*spectrum, *spectrum[1:-1]]), dense, atol=1e-10)


def test_one_relu_layer_has_its_closed_form():
    even = np.arange(2, 41, 2)
    expected = np.zeros(41)
    expected[:2], expected[even] = (2 / math.pi**2, 1 / 8), 2 / (math.pi * (even**2 - 1)) ** 2
    network = Network(sigma_w=1.5, sigma_b=0.0)
    np.testing.assert_allclose(circle_spectrum(network.kernel)[:41], 1.5**4 * expected, rtol=1e-6)
    assert not circle_spectrum(network.ntk)[3::2].any()


@pytest.mark.parametrize("kernel", [Network().kernel, Network(2, "erf", 2.0).ntk], ids=repr)
def test_the_predicted_curve_is_the_measured_one(kernel):
    predicted = learning_curve(circle_spectrum(kernel), TARGET, [64, 128], 0.05)
    measured = sampled_learning_curve(kernel, TARGET, [64, 128], 0.05, trials=60, rng=0)
    np.testing.assert_allclose(predicted.test_error, measured.test_error, rtol=0.15)
    assert np.all(measured.standard_error.test_error < 0.06 * measured.test_error)
    np.testing.assert_allclose(predicted.amplitudes, measured.amplitudes, atol=0.02)


def test_a_frequency_without_an_eigenvalue_is_never_learnt():
    spectrum = circle_spectrum(Network(sigma_b=0.0).kernel)
    curve = learning_curve(spectrum, [0, 0, 1, 1], [10**9], noise_variance=1e-10)
    np.testing.assert_allclose(curve.amplitudes, [[0, 0, 1, 0]], atol=1e-9)
    assert curve.test_error == pytest.approx([0.5], rel=1e-4)


@pytest.mark.parametrize("name", ["tanh", "erf", "sin", "sign"])
def test_a_deep_odd_network_without_biases_has_no_even_waves(name):
    spectrum = circle_spectrum(Network(10, name, 3.0, 0.0).kernel, 64)
    assert spectrum[::2].max() < 1e-9 * spectrum.max()


def test_a_kernel_that_is_constant_learns_the_constant_alone():
    kernel = Network(sigma_w=0.0).kernel
    predicted = learning_curve(circle_spectrum(kernel), [1, 2], [200]).test_error
    measured = sampled_learning_curve(kernel, [1, 2], [200], rng=0).test_error
    assert predicted == pytest.approx(measured, rel=0.01)


def test_a_kernel_that_is_zero_leaves_the_whole_target():
    spectrum = circle_spectrum(Network(sigma_w=0.0, sigma_b=0.0).kernel)
    assert learning_curve(spectrum, [1, 2], [5]).test_error == pytest.approx([3.0])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: circle_spectrum(lambda a, b: np.outer(a[:, 0], b[:, 0])), "circle is turned"),
        (lambda: circle([[0.0]]), r"shape \(n,\)"),
        (lambda: learning_curve([1, -1], [1], [4]), "at least 0"),
        (lambda: learning_curve([1], [1, 1], [4]), "2 frequencies but eigenvalues only 1"),
        (lambda: learning_curve([1], [1], 4), "list of numbers of examples"),
        (lambda: learning_curve([1], [1], [0]), "each of sizes must be at least 1"),
        (lambda: learning_curve([1], [1], [4], 0.0), "above 0"),
    ],
)
def test_refusals_name_the_cause(mistake, message):
    with pytest.raises(Refusal, match=message):
        mistake()
