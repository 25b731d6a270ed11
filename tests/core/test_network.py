import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nngp_core import Network, progress


def relu_textbook(net, x):
    kernel = net.sigma_b**2 + net.sigma_w**2 * x @ x.T / x.shape[1]
    for _ in range(net.depth):
        scale = np.sqrt(np.outer(np.diag(kernel), np.diag(kernel)))
        angle = np.arccos(np.clip(kernel / scale, -1, 1))
        pairs = (scale * np.sin(angle) + (np.pi - angle) * kernel) / (2 * np.pi)
        kernel = net.sigma_b**2 + net.sigma_w**2 * pairs
    return kernel


@pytest.mark.parametrize(
    ("x", "x2", "expected"),
    [
        (0, 0, 0.375),
        (1, 1, 0.875),
        (0.3, 0.3, 0.42),
        (1, 1.5, 1.12526740488),
        (2, -2, 0.275888147269),
        (-1, 0.5, 0.319668255113),
    ],
)
def test_known_values_of_the_default_network(x, x2, expected):
    assert Network().kernel([x], [x2]) == pytest.approx(expected, abs=1e-11)
    assert Network().kernel([x, x2])[1, 0] == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("n", [1, 63, 65, 513, 700])
def test_every_tile_and_its_mirror_is_filled(n):
    x, net = np.random.default_rng(n).normal(size=(n, 3)), Network(2, "relu", 1.3, 0.2)
    expected = relu_textbook(net, x)
    assert_allclose(net.kernel(x), expected, rtol=1e-11)
    assert_array_equal(net.kernel(x), net.kernel(x).T)
    assert_allclose(net.kernel(x[::3], x), expected[::3], rtol=1e-11)


def test_any_array_like_is_accepted_and_left_alone():
    x = np.arange(12.0).reshape(4, 3)
    expected = Network().kernel(x)
    frozen = x.copy()
    frozen.flags.writeable = False
    for form in (x.tolist(), x.astype(np.uint8), x.astype(np.float32), x.T.copy().T, frozen):
        assert_array_equal(Network().kernel(form), expected)
    assert_array_equal(x, frozen)


def test_a_point_with_no_variance():
    net, x = Network(sigma_b=0), [-1, 0, 1]
    assert_allclose(net.kernel(x), np.diag([0.5, 0, 0.5]), atol=1e-16)
    assert_allclose(net.correlation(x), np.eye(3), atol=1e-16)


def test_opposite_inputs_share_no_gradient():
    x = np.random.default_rng(0).normal(size=(20, 7))
    assert_allclose(np.diag(Network(sigma_b=0).ntk(x, -3 * x)), 0, atol=1e-15)


def test_the_kernel_is_right_until_it_overflows_and_the_correlation_beyond():
    net = Network(600, "relu", 2.0, 0.0)
    assert net.kernel([1]) == pytest.approx(1.65981e181, rel=1e-5)
    assert net.correlation([1], [-1]) == pytest.approx(0.999881811812, abs=1e-12)
    net = Network(1100, "relu", 2.0, 0.0)
    assert net.correlation([1], [-1]) == pytest.approx(0.999964205876, abs=1e-12)
    for call in (net.kernel, net.kernel.diag, net.ntk):
        with pytest.raises(ValueError, match=r"overflows float64 at depth 102\d; use correlation"):
            call([1])


def test_other_overflows_are_refused_too():
    with pytest.raises(OverflowError, match="neural tangent kernel overflows"):
        Network(1000, "sin", 9.0).ntk([1])
    with pytest.raises(OverflowError, match="networks overflow float64 in layer"):
        Network(400, "linear", 100.0).sample_finite([1], width=8, networks=2, rng=0)


def test_a_million_points_are_refused_before_anything_large_is_allocated():
    x = np.zeros(1_000_000)
    tracemalloc.start()
    with pytest.raises(ValueError, match="1,000,000 × 1,000,000 matrix needs 8 TB"):
        Network().kernel(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes
    assert_allclose(Network().kernel.diag(x), 0.375)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Network(depth=0), ValueError, "depth must be at least 1"),
        (lambda: Network(depth=1.5), TypeError, "depth must be a whole number"),
        (lambda: Network(sigma_w=-1), ValueError, "sigma_w must be at least 0"),
        (lambda: Network(sigma_b=np.nan), ValueError, "sigma_b must be finite"),
        (lambda: Network(sigma_b="1"), TypeError, "sigma_b must be a number"),
        (lambda: Network(activation="rleu"), ValueError, "unknown activation 'rleu'; use relu"),
        (lambda: Network(activation=3), TypeError, "activation must be a name"),
        (lambda: Network().kernel([0, np.nan]), ValueError, r"x\[1\] is NaN"),
        (lambda: Network().kernel([0], [np.inf]), ValueError, r"x2\[0\] is infinite"),
        (lambda: Network().kernel([]), ValueError, "x is empty"),
        (lambda: Network().kernel(1.0), ValueError, r"shape \(n,\) or \(n, d\)"),
        (lambda: Network().kernel([[1], [1, 2]]), ValueError, "rectangular"),
        (lambda: Network().kernel(["1"]), TypeError, "not text"),
        (lambda: Network().kernel([1j]), TypeError, "not complex"),
        (lambda: Network().kernel(np.ma.masked_equal([1, 2], 2)), ValueError, "masked"),
        (lambda: Network().kernel([[1, 2]], [1]), ValueError, "x has 2 columns but x2 has 1"),
        (lambda: Network().sample_finite([1], width=0), ValueError, "width must be at least 1"),
        (lambda: Network().sample_finite([1], rng=-1), ValueError, "rng must be"),
        (lambda: Network().sample_finite([1], width=10**13), MemoryError, "lower width"),
        (lambda: Network(10**12).kernel([1]), MemoryError, "1,000,000,000,000 layers"),
    ],
)
def test_bad_arguments_name_their_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_callers_on_many_threads_get_their_own_answers():
    x = np.random.default_rng(0).normal(size=(300, 2))
    networks = [Network(depth) for depth in range(1, 9)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda net: net.kernel(x), networks))
    for net, result in zip(networks, results, strict=True):
        assert_array_equal(result, net.kernel(x))


def test_progress_rises_to_one_and_can_stop_the_work():
    x, seen = np.linspace(-1, 1, 900), []
    with progress.watch(lambda fraction, label: seen.append(fraction)):
        Network(3).kernel(x)
    assert np.all(np.diff(seen) > -1e-12)
    assert seen[-1] == pytest.approx(1)

    def stop(fraction, label):
        if fraction > 0.5:
            raise KeyboardInterrupt

    with progress.watch(stop), pytest.raises(KeyboardInterrupt):
        Network(3).kernel(x)


def test_importing_the_core_loads_nothing_heavy():
    heavy = {"dask", "distributed", "pandas", "plotly", "sklearn", "streamlit"}
    code = f"import sys, nngp_core; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
