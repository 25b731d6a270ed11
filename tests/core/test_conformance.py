"""What holds for every activation. One added to the catalogue is tested here without an edit."""

import pickle

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from nngp_core import Network, Refusal
from nngp_core.training import finite_kernels
from tests.core import corners, oracles

pytestmark = pytest.mark.parametrize("phi", oracles.EVERY_ACTIVATION, ids=lambda phi: phi.name)

X = np.array([[0.3, -1.2], [1.6, 0.4], [-0.9, 0.8]])


def kernels(net):
    """The kernel, and the NTK if there is one."""
    return [net.kernel, net.ntk] if net.activation._has_ntk else [net.kernel]


def test_slope_is_the_derivative(phi):
    z = np.linspace(-7.03, 7.01, 40)
    assert_allclose(phi.slope(z), (phi(z + 1e-6) - phi(z - 1e-6)) / 2e-6, atol=1e-8)


@pytest.mark.parametrize(("mu", "sigma"), [(0, 1), (0.7, 0.05), (-2, 1.5), (5, 3), (-1, 25)])
def test_moments_match_quadrature(phi, mu, sigma):
    m = phi.moments(mu, sigma)
    expected = oracles.moments(phi, mu, sigma)
    assert_allclose([m.mean, m.variance, m.covariance], expected, rtol=1e-9, atol=1e-13)
    assert m.gain == pytest.approx(expected[2] / sigma**2, rel=1e-9, abs=1e-13)


def test_sampled_moments_are_within_four_standard_errors(phi):
    mu, sigma = np.array([[-0.5], [0.8]]), np.array([0.7, 2.0])
    exact, sampled = phi.moments(mu, sigma), phi.sampled_moments(mu, sigma, 20_000, rng=1)
    for name in ("mean", "variance", "covariance", "gain"):
        error = np.abs(getattr(sampled, name) - getattr(exact, name))
        assert error.shape == (2, 2)
        assert np.all(error < 4 * getattr(sampled.standard_error, name))


def test_no_spread_leaves_the_value_and_a_finite_gain(phi):
    mu = np.array([*getattr(phi, "knots", [0.0]), 0.37, -4.0])
    for m in (phi.moments(mu, 0), phi.linearised_moments(mu, 0), phi.sampled_moments(mu, 0, 9, 0)):
        assert_allclose(m.mean, phi(mu), atol=1e-15)
        assert_array_equal([m.variance, m.covariance], 0)
        assert_allclose(m.gain, phi.slope(mu), atol=1e-12)


def test_the_taylor_rule_is_the_limit_of_a_tiny_spread(phi):
    exact, tangent = phi.moments(0.37, 1e-11), phi.linearised_moments(0.37, 1e-11)
    assert exact.variance == pytest.approx(tangent.variance, rel=1e-9, abs=0)
    assert exact.covariance == pytest.approx(tangent.covariance, rel=1e-9, abs=0)


def test_kernel_and_ntk_match_the_textbook_recursion(phi):
    net = Network(2, phi, 1.4, 0.3)
    kernel, _ = textbook = oracles.textbook(net, X)
    for found, expected in zip(kernels(net), textbook, strict=False):
        assert oracles.scaled_error(found(X), expected) < 1e-11
    sd = np.sqrt(np.diag(kernel))
    assert_allclose(net.correlation(X), kernel / sd / sd[:, None], atol=1e-11)


@corners.every_scale
def test_the_corners_match_the_textbook_recursion(phi, weights, biases):
    net, x = Network(2, phi, 1.4 * weights, 0.3 * biases), corners.around(X[0])
    if not (phi._has_ntk or biases):  # A jump has a value at 0 that no Gaussian input gives.
        x = x[x.any(axis=1)]
    # The textbook's correlation loses half its digits at ±1, and each jump halves them again.
    tolerance = 1e-7 if phi._has_ntk else 1e-3
    for found, expected in zip(kernels(net), oracles.textbook(net, x), strict=False):
        assert_allclose(found(x), expected, rtol=0, atol=tolerance * expected.max() + 1e-100)


@corners.every_scale
@pytest.mark.parametrize("features", [1, 2])
def test_derivatives_at_the_corners_are_the_slopes_of_the_kernel(phi, features, weights, biases):
    # After two jumps the kernel's cusp is like √|h|, and differences converge too slowly.
    net = Network(1 + phi._has_ntk, phi, 1.4 * weights, 0.3 * biases)
    for ntk in (False, True)[: 1 + phi._has_ntk]:
        corners.check_derivatives(net.layers, corners.around(X[0, :features]), ntk)


def test_an_activation_knows_whether_it_is_odd_or_even(phi):
    z = np.linspace(0, 9, 50)
    assert phi._parity == sum(s for s in (-1, 1) if np.allclose(phi(-z), s * phi(z), atol=1e-12))


@pytest.mark.parametrize("c", [-0.9999, -0.81, 0.79, 0.95, 1 - 1e-7])
def test_one_layer_is_right_at_every_angle(phi, c):
    x = np.sqrt(2) * np.array([[1.9, 0], [2.0 * c, 2.0 * np.sqrt(1 - c * c)]])
    value, slope = oracles.pair(phi, 1.9, 2.0, c)
    net = Network(1, phi, 1.0, 0.0)
    assert net.kernel(x)[0, 1] == pytest.approx(value, abs=1e-11)
    if phi._has_ntk:
        assert net.ntk(x)[0, 1] == pytest.approx(value + slope * 1.9 * 2.0 * c, abs=1e-10)


def test_wide_networks_have_the_predicted_covariance(phi):
    net = Network(2, phi, 1.3, 0.4)
    outputs = net.sample_finite(X, width=128, networks=4000, rng=2)
    products = outputs[:, :, None] * outputs[:, None]
    standard_error = products.std(axis=0) / np.sqrt(len(outputs))
    assert np.all(np.abs(products.mean(axis=0) - net.kernel(X)) < 4 * standard_error)


def test_wide_networks_have_the_predicted_tangent_kernel(phi):
    net = Network(2, phi, 1.3, 0.4)
    if not phi._has_ntk:
        with pytest.raises(Refusal, match=f"{phi.name} has no neural tangent kernel"):
            net.ntk(X)
        return
    ntks = finite_kernels(net, X, width=1024, networks=60, rng=2).ntk
    standard_error = ntks.std(axis=0) / np.sqrt(len(ntks))
    assert np.all(np.abs(ntks.mean(axis=0) - net.ntk(X)) < 4 * standard_error)


@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(
    x=arrays(float, (7, 2), elements=st.floats(-3, 3)),
    depth=st.integers(1, 3),
    sigma_w=st.just(0) | st.floats(0, 1.5),
    sigma_b=st.just(0) | st.floats(0, 1),
)
@example(x=np.vstack([X, -X]), depth=3, sigma_w=1.5, sigma_b=0)
def test_kernels_are_symmetric_positive_and_consistent(phi, x, depth, sigma_w, sigma_b):
    net = Network(depth, phi, sigma_w, sigma_b)
    for kernel in kernels(net):
        assert_consistent(kernel, x, 1e-11)
        # Parallel inputs can have a gap of rounding size, of which a kink's NTK takes the root.
        assert_consistent(kernel, corners.around(x[0]), 1e-11 if kernel == net.kernel else 1e-8)


def assert_consistent(kernel, x, relative_error):
    matrix = kernel(x)
    tolerance = relative_error * matrix.max() + 1e-300
    assert_array_equal(matrix, matrix.T)
    assert np.linalg.eigvalsh(matrix)[0] >= -tolerance
    assert_allclose(kernel.diag(x), np.diag(matrix), rtol=0, atol=tolerance)
    assert_allclose(kernel(x, x.copy()), matrix, rtol=0, atol=tolerance)
    assert_allclose(kernel(x[:2], x[3:]), matrix[:2, 3:], rtol=0, atol=tolerance)


def test_equal_rows_stay_perfectly_correlated_in_a_chaotic_network(phi):
    x = np.random.default_rng(3).normal(size=(9, 3))
    sigma_w = 1.2 if phi.name == "own" else 2.0  # Its variance would outgrow its series.
    correlation = Network(100, phi, sigma_w, 0.05**0.5).correlation(x, x[::-1].copy())
    assert_array_equal(np.diag(correlation[:, ::-1]), 1)


def test_a_point_without_variance_gives_no_nan(phi):
    net, x = Network(3, phi, 1.0, 0.0), [-1, 0, 1]
    results = [net.kernel(x), kernels(net)[-1](x), net.sample_finite(x, 20, 3, rng=0)]
    assert np.isfinite([*results, net.correlation(x)]).all()
    assert_array_equal(np.diag(net.correlation(x)), 1)
    if phi(0) == 0:
        assert_array_equal(np.array(results)[:2, 1], 0)
    else:
        assert Network(1, phi, 1.0, 0.0).kernel([0]) == pytest.approx(phi(0) ** 2, rel=1e-14)


def test_networks_pickle_compare_and_hash(phi):
    kernel = kernels(Network(2, phi))[-1]
    copy = pickle.loads(pickle.dumps(kernel))
    assert {kernel: "found"}[copy] == "found"
    assert_array_equal(copy(X), kernel(X))
