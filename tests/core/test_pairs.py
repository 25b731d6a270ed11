"""The fast pair expectations where they are hardest: huge and tiny variances, near pairs."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from nngp_core import ACTIVATIONS, Network, PiecewiseLinear, activation, stability
from tests.core import oracles

DEAD_ZONE = PiecewiseLinear([-1, 1], [0, 0], 1, 1, name="dead zone")
STEP = PiecewiseLinear([0.3, 0.300001], [0, 1], name="step")


def assert_one_layer_matches_quadrature(phi, sd, sd2, c, tolerance):
    x = np.sqrt(2) * np.array([[sd, 0], [sd2 * c, sd2 * np.sqrt(1 - c * c)]])
    net = Network(1, phi, 1.0, 0.0)
    kernel, ntk = oracles.textbook(net, x)
    assert oracles.scaled_error(net.kernel(x), kernel) < tolerance
    assert oracles.scaled_error(net.ntk(x), ntk) < tolerance


@pytest.mark.parametrize("name", ["tanh", "sigmoid", "erf", "gelu", "hard_tanh", "relu6"])
@pytest.mark.parametrize(
    ("q", "q2"), [(1e-6, 2e-6), (1e-6, 1e4), (0.1, 15), (15, 17), (60, 63), (9e3, 1e4)]
)
def test_variances_from_a_millionth_to_ten_thousand(name, q, q2):
    for c in (-0.4, 0.999):
        assert_one_layer_matches_quadrature(activation(name), q**0.5, q2**0.5, c, 1e-9)


@pytest.mark.parametrize("name", ["selu", "silu", "softplus"])
@pytest.mark.parametrize(
    ("sd", "sd2"), [(1e-9, 3e-9), (1e-3, 100), (0.04, 0.06), (7, 7.5), (9, 40)]
)
def test_smooth_relus_on_both_sides_of_each_change_of_method(name, sd, sd2):
    for c in (-0.9999, 0.9):
        assert_one_layer_matches_quadrature(activation(name), sd, sd2, c, 1e-9)


@pytest.mark.parametrize("c", [-0.99, 0.5, 0.85, 0.9999])
@pytest.mark.parametrize(
    ("phi", "sd", "sd2"),
    [
        (activation("hard_tanh"), 1e7, 3e7),
        (activation("relu6"), 2.0, 1e9),
        (STEP, 1.0, 1.2),
        (DEAD_ZONE, 0.23, 0.24),
        (DEAD_ZONE, 0.13, 0.135),
    ],
    ids=["saturated", "lopsided", "steep", "tail", "far tail"],
)
def test_piecewise_linear_pairs_whose_terms_cancel(phi, sd, sd2, c):
    assert_one_layer_matches_quadrature(phi, sd, sd2, c, 1e-9)


def deep_correlation(pair, depth, sigma_w, sigma_b, x, x2):
    """The textbook recursion in 60 digits, for scalar inputs."""
    with mp.workdps(60):
        w, b = mp.mpf(sigma_w) ** 2, mp.mpf(sigma_b) ** 2
        q, q2, k = (b + w * mp.mpf(u) * mp.mpf(v) for u, v in [(x, x), (x2, x2), (x, x2)])
        for _ in range(depth):
            q, q2, k = (b + w * pair(*p) for p in [(q, q, q), (q2, q2, q2), (q, q2, k)])
        return float(k / mp.sqrt(q * q2))


def relu_pair(q, q2, k):
    angle = mp.acos(min(1, k / mp.sqrt(q * q2)))
    return (mp.sqrt(q * q2) * mp.sin(angle) + (mp.pi - angle) * k) / (2 * mp.pi)


def erf_pair(q, q2, k):
    return 2 / mp.pi * mp.asin(2 * k / mp.sqrt((1 + 2 * q) * (1 + 2 * q2)))


@pytest.mark.parametrize(("sigma_w", "sigma_b"), [(2**0.5, 0.1), (3.0, 0.5), (0.5, 0.0)])
def test_relu_correlation_is_right_at_depth_1000(sigma_w, sigma_b):
    expected = deep_correlation(relu_pair, 1000, sigma_w, sigma_b, 0.7, -1.3)
    found = Network(1000, "relu", sigma_w, sigma_b).correlation([0.7], [-1.3])
    assert found == pytest.approx(expected, abs=1e-13)


def test_chaos_amplifies_a_tiny_difference_and_not_rounding():
    x, x2 = 0.7, 0.7 + 1e-9
    expected = 1 - deep_correlation(erf_pair, 85, 2.0, 0.2, x, x2)
    assert 1e-6 < expected < 0.1
    found = 1 - Network(85, "erf", 2.0, 0.2).correlation([x], [x2])
    assert found == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("name", ["tanh", "erf", "sin", "hard_tanh"])
def test_a_variance_that_underflows_leaves_a_linear_network(name):
    x = [[1.0, 0.2], [-0.3, 0.9]]
    settled = Network(40, name, 0.3, 0.0).correlation(x)
    assert_allclose(Network(1000, name, 0.3, 0.0).correlation(x), settled, atol=1e-12)


def test_gelu_of_a_variance_that_overflows_is_relu():
    x = 1e200 * np.array([[1.0, 0.2], [-0.3, 0.9]])
    gelu, relu = (Network(300, name, 3.0, 0.5).correlation(x) for name in ("gelu", "relu"))
    assert_allclose(gelu, relu, atol=1e-12)
    x *= 1e-150
    assert_allclose(Network(3, "gelu").kernel(x), Network(3, "relu").kernel(x), rtol=1e-11)


@pytest.mark.parametrize("name", ["elu", "silu", "softplus"])
@pytest.mark.parametrize("scale", [1e10, 1e14, 1e120])
def test_smooth_relus_of_a_huge_variance_are_relu(name, scale):
    x = scale * np.array([[1.0, 0.2], [-0.3, 0.9], [1.0, 0.21]])
    assert_allclose(Network(2, name).ntk(x), Network(2, "relu").ntk(x), rtol=1e-8)


def test_sine_resolves_near_points_far_out_until_it_refuses():
    expected = 0.25 + np.exp(-0.5) / 2
    assert Network(1, "sin").kernel([1e8], [1e8 + 1]) == pytest.approx(expected, abs=1e-6)
    with pytest.raises(OverflowError, match="cannot tell near inputs apart"):
        Network(1, "sin").kernel([1e15], [1e15 + 1])
    assert_allclose(Network(1, "sin").kernel([1e15, 2e15]), 0.25 + np.eye(2) / 2)


@pytest.mark.parametrize("name", ["erf", "tanh", "sigmoid", "hard_tanh", "relu6"])
def test_a_saturating_tangent_kernel_grows_with_the_input_until_it_is_refused(name):
    z = np.linspace(-40, 40, 800_001) + 3e-5
    per_unit = np.trapezoid(activation(name).slope(z) ** 2, z) / np.sqrt(2 * np.pi)
    net, x = Network(1, name), np.array([1e20, 1e40, 1e99])
    assert_allclose(net.ntk.diag(x), per_unit * x, rtol=1e-6)
    assert np.isfinite(net.kernel([1e200])).all()
    with pytest.raises(OverflowError, match="scale the inputs"):
        net.ntk([1e200])


def test_step_and_sign_are_the_arc_cosine_kernel_of_order_zero():
    x = np.array([[3.0, 0.0], [1.0, 1.0], [0.0, 0.0]])
    step, sign = (Network(1, name, 1.0, 0.0).kernel(x)[0] for name in ("step", "sign"))
    assert_allclose([step, sign], [[1 / 2, 3 / 8, 1 / 4], [1, 1 / 2, 0]], atol=1e-15)
    line = np.linspace(-3, 3, 40)
    deep = Network(30, "sign", 1.3, 0.0).correlation(line)
    assert_allclose(deep, np.sign(np.outer(line, line)), atol=1e-15)


def test_selu_keeps_a_standard_normals_mean_and_variance():
    moments = activation("selu").moments(0, 1)
    assert_allclose([moments.mean, moments.variance], [0, 1], atol=1e-14)
    # So narrow a Gaussian sees only the kink.
    kink = PiecewiseLinear([0], [0], *activation("selu").slope([-1e-20, 1]))
    found, expected = (phi.moments(3e-11, 1e-10).variance for phi in (activation("selu"), kink))
    assert found == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.filterwarnings("ignore:sin cannot tell")
@pytest.mark.parametrize("name", ACTIVATIONS)
def test_inputs_of_any_size_give_a_valid_correlation(name):
    x = np.array([[1e-300, 0], [1e-20, 3e-20], [1, 1], [1e20, 1.1e20], [-1e300, 1e299]])
    correlation = Network(3, name, 1.5, 0.0).correlation(x)
    assert np.array_equal(np.diag(correlation), np.ones(5))
    assert np.linalg.eigvalsh(correlation)[0] > -1e-9


def test_a_constant_activation_gives_a_constant_kernel():
    for level in (0.0, 2.0):
        net = Network(2, PiecewiseLinear([0], [level]), 1.5, 0.5)
        assert_allclose([net.kernel([-1, 3]), net.ntk([-1, 3])], 0.25 + 2.25 * level**2)


@pytest.mark.parametrize("name", ["tanh", "relu6", "hard_tanh"])
def test_a_pair_gets_the_same_in_a_large_tile_as_in_a_single_column(name):
    # Rows of which all, some and none are nearly aligned, and that end within a run of lanes.
    rng = np.random.default_rng(0)
    x = np.vstack([rng.normal(size=(40, 3)), 2 + 0.3 * rng.normal(size=(110, 3))])
    net = Network(3, name, 1.5, 0.1)
    for view in (net.kernel, net.ntk):
        whole = view(-x, np.vstack([x, -x[:5]])), view(x, x)
        columns = view(-x, x[[149]]), view(x, x[[70]])
        assert_allclose([whole[0][:, [149]], whole[1][:, [70]]], columns, rtol=0, atol=1e-11)


@pytest.mark.parametrize("depth", [1, 16, 37])
def test_fused_layers_give_what_they_give_one_by_one(depth):
    x = np.vstack([np.random.default_rng(0).normal(size=(20, 3)), np.zeros(3)])
    net = Network(depth, "leaky_relu", 1.4, 0.2)
    one_by_one = stability.propagate(net, x)
    last_bit = np.finfo(float).eps  # Of a gap near 1, where the compiler may fuse differently.
    assert_allclose(net.correlation(x), one_by_one.correlation[-1], rtol=1e-13, atol=last_bit)
    assert_allclose(net.kernel.diag(x), one_by_one.variance[-1], rtol=1e-13)


@pytest.mark.parametrize("shape", [(1,), (9,), (43, 3)])
def test_a_small_kernel_is_the_drivers(shape):
    x, net = np.random.default_rng(0).normal(size=shape), Network(20, "leaky_relu", 1.4, 0.0)
    x[-1] = 0
    assert_allclose(net.kernel(x), net.layers.kernel(x), rtol=1e-14)
