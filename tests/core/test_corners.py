"""Networks without biases, on inputs that are equal, opposite, parallel, orthogonal or blank."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nngp_core import ConvNetwork, GaussianProcess, Network, PiecewiseLinear, SmoothActivation
from nngp_core.layers import (
    Attention,
    AveragePool,
    Conv,
    Dense,
    Flatten,
    GlobalAveragePool,
    LayerNorm,
    Residual,
    Sequential,
)
from nngp_core.stability import propagate
from tests.core import corners, layer_oracle
from tests.core.oracles import EVERY_ACTIVATION

RNG = np.random.default_rng(0)
ODD = [
    "tanh",
    "erf",
    "sin",
    "sign",
    "hard_tanh",
    "linear",
    PiecewiseLinear([-2, -1, 1, 2], [0, -1, 1, 0]),
    SmoothActivation(np.tanh),
]


def test_opposite_tokens_give_no_nan():
    dense = Dense(1, 0)
    network = Sequential(dense, "relu", dense, Flatten(), dense)
    assert_allclose(network.kernel([[[7, 2, 3]], [[-7, -2, -3]]]), np.eye(2) * 31 / 3, atol=1e-14)


@pytest.mark.parametrize("phi", EVERY_ACTIVATION, ids=lambda phi: phi.name)
@pytest.mark.parametrize("filter_size", [1, 3])
@pytest.mark.parametrize("readout", ["flatten", "average"])
def test_images_at_the_corners_give_a_covariance(phi, filter_size, readout):
    x = corners.around(np.random.default_rng(1).normal(size=(3, 3, 3)))
    x[2, 0, 0] *= -1  # Opposite in all its pixels but one.
    network = ConvNetwork(2, phi, 1.2, 0.0, filter_size, readout)
    for kernel in (network.kernel, network.ntk)[: 1 + phi._has_ntk]:
        matrix = kernel(x)
        assert np.linalg.eigvalsh(matrix)[0] > -1e-7 * matrix.max()


@corners.every_scale
@pytest.mark.parametrize("seed", range(40))
def test_random_stacks_follow_the_textbook_rules_at_the_corners(seed, weights, biases):
    network, x = layer_oracle.random_network(seed)
    network, x = network._rescaled(weights, biases), corners.around(x[0])
    kernel, ntk = layer_oracle.kernels(network, x)
    assert_allclose(network.kernel(x), kernel, rtol=0, atol=1e-11 * kernel.max())
    if biases or "_rate" not in repr(network):  # Else a slope is taken where there is none.
        assert_allclose(network.ntk(x), ntk, rtol=0, atol=1e-7 * ntk.max())


@pytest.mark.parametrize("biases", [1, 0])
@pytest.mark.parametrize("seed", range(0, 120, 4))
def test_random_stacks_of_vectors_have_the_slopes_of_their_kernels(seed, biases):
    network, x = layer_oracle.random_network(seed)
    x = np.vstack([corners.around(x[0])[:5], x[1:]])
    for ntk in (False, True):
        corners.check_derivatives(Sequential(Dense(), network)._rescaled(1, biases), x, ntk)


@pytest.mark.parametrize("phi", ODD, ids=str)
@pytest.mark.parametrize("x", [[[1.0, 2.0, 3.0]], [[0.7]]])
def test_opposite_inputs_stay_opposite_in_chaos(phi, x):
    network = Network(100, phi, 3.0, 0.0)
    assert network.correlation(x, np.negative(x)) == -1
    assert_array_equal(propagate(network, np.vstack([x, np.negative(x)])).gap[:, 0, 1], 2)
    if network.activation._has_ntk:
        assert_array_equal(network.ntk(x, np.negative(x)), -network.ntk(x, x))


@pytest.mark.parametrize(
    "block",
    [
        (Conv(3.0, 0.0), "erf"),
        (Conv(3.0, 0.0, padding="circular"), AveragePool(1), LayerNorm(), Dense(3.0, 0.0), "erf"),
        (Dense(3.0, 0.0), Residual(LayerNorm(), Attention()), "erf"),
    ],
)
def test_opposite_and_nearly_opposite_sequences_mirror_equal_and_nearly_equal_ones(block):
    network = Sequential(*block * 60, GlobalAveragePool(), Dense(1.0, 0.0))
    x = np.random.default_rng(2).normal(size=(1, 4, 3))
    near = x + np.array([0, 1e-11, 1e-7])[:, None, None] * RNG.normal(size=x.shape)
    assert network.correlation(x, -x) == -1
    for kernel in (network.kernel, network.ntk):
        assert_allclose(kernel(x, -near), -kernel(x, near), rtol=1e-12)


def test_single_opposite_tokens_stay_opposite_in_chaos():
    network = Sequential(*(Dense(3.0, 0.0), "tanh") * 100, Flatten(), Dense(1.0, 0.0))
    x, x2 = np.array([[1, 1, 1, 1], [1, 1, 1, -1.0]])[:, None, :, None]
    assert network.correlation(x, x2) == pytest.approx(0.5, abs=1e-12)


@pytest.mark.parametrize("angle", [1e-12, 1e-9, 1e-6])
def test_nearly_opposite_inputs_keep_their_digits_in_chaos(angle):
    found = Network(60, "erf", 3.0, 0.0).correlation([[1.0, 0.0]], [[-1.0, angle]])
    with mpmath.workdps(60):
        q, k, q2 = mpmath.mpf(4.5), mpmath.mpf(-4.5), 4.5 * (1 + mpmath.mpf(angle) ** 2)
        for _ in range(60):
            q, k, q2 = (
                18 / mpmath.pi * mpmath.asin(2 * b / mpmath.sqrt((1 + 2 * a) * (1 + 2 * c)))
                for a, b, c in ((q, q, q), (q, k, q2), (q2, q2, q2))
            )
        expected = float(1 + k / mpmath.sqrt(q * q2))
    assert 1 + found == pytest.approx(expected, rel=1e-4, abs=3e-16)


@pytest.mark.parametrize("angle", [0, 1e-12, 1e-8, 1e-3])
def test_a_kink_or_a_jump_sees_the_angle_from_opposite(angle):
    x, x2, share = [[1.0, 1.0]], [[-1.0 - angle, -1.0 + angle]], np.arctan(angle) / (2 * np.pi)
    relu, step = (Network(1, phi, 1.0, 0.0) for phi in ("relu", "step"))
    assert relu.ntk(x, x2) - relu.kernel(x, x2) == pytest.approx(-share, abs=3e-16)
    assert step.kernel(x, x2) == pytest.approx(share, abs=3e-16)


@pytest.mark.parametrize("even", ["abs", SmoothActivation(np.cos)], ids=str)
def test_an_even_activation_makes_opposite_inputs_equal(even):
    network = Sequential(Conv(1.0, 0.0), even, *(Conv(3.0, 0.1), "erf") * 100, Flatten(), Dense())
    x = RNG.normal(size=(1, 4, 3))
    assert network.correlation(x, -x) == 1
    assert_array_equal(network.ntk(x, -x), network.ntk(x, x))


def test_the_posteriors_gradients_are_right_with_one_feature_and_no_biases():
    process = GaussianProcess(Network(2, "tanh", 1.5, 0).kernel, 0.05)
    posterior = process.condition([-1, 0.5, 1], [1, 0, 2])
    assert posterior.mean_gradient([2]) == pytest.approx(0.05757, abs=1e-5)
    expected = corners.slope(lambda h: posterior.variance([2 + h, h]))
    assert_allclose(posterior.variance_gradient([2, 0]).ravel(), expected, atol=1e-7)
