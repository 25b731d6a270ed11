"""What every layer must do. One that `nngp_core.layers` exports is tested here without an edit."""

import inspect
import pickle
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import get_args, get_type_hints

import numpy as np
import pytest

from nngp_core import Refusal, layers
from nngp_core.experiments import check_layer
from nngp_core.layers import CustomLayer, Dense, Flatten, Sequential
from nngp_core.layers.layer import Layer
from nngp_core.stability import backpropagate, backpropagate_finite, propagate, propagate_finite
from tests.core import corners

INPUTS = [np.random.default_rng(0).normal(size=s) for s in [(3, 2), (3, 5, 2), (2, 3, 4, 2)]]
FIRST, LAST = Dense(1.2, 0.3), Dense(1.3, 0.2)


@dataclass(frozen=True)
class Cube(CustomLayer):
    """z + z³ / 10."""

    def infinite(self, k, ntk, q, q2):
        linear = (1 + 0.3 * q) * (1 + 0.3 * q2)
        return linear * k + 0.06 * k**3, (linear + 0.18 * k**2) * ntk

    def forward(self, z):
        return z + z**3 / 10

    def backward(self, z, gradient):
        return (1 + 0.3 * z**2) * gradient


def variants(kind):
    """Yield a layer at its defaults, or holding other layers, and with each setting changed."""
    gate, plain = [Dense(0.9, 0.4), "tanh"], [Dense(0.7, 0.1)]
    for arguments, keywords in [
        (("tanh",), {}),
        (("tanh", *plain), {}),
        (("tanh", *plain), {"shortcut": plain}),
        ((gate, plain), {}),
        ((gate, [], plain), {}),
    ]:
        with suppress(TypeError, Refusal):
            yield kind(*arguments, **keywords)
    with suppress(TypeError, Refusal):
        yield kind()
        for field in fields(kind):
            hint = get_type_hints(kind)[field.name]
            for option in get_args(hint) or [hint]:
                for value in {int: [2], float: [0.35, 1.7]}.get(option, get_args(option))[::-1]:
                    with suppress(TypeError, Refusal):
                        if value != getattr(kind(), field.name):
                            yield replace(kind(), **{field.name: value})
                            if option is float:
                                break


def cases(kind):
    """Yield networks round the layer: its first form on all inputs that suit it, others on one."""
    for number, layer in enumerate(variants(kind)):
        for x in INPUTS:
            with suppress(Refusal):
                network = Sequential(FIRST, layer, Dense(1.1, 0.1), "erf", Flatten(), LAST)
                network._stack(x)
                yield pytest.param(network, x, id=f"{layer}-{x.ndim}d")
                if number:
                    break


EXPORTED = map(vars(layers).get, layers.__all__)
KINDS = [k for k in (*EXPORTED, Cube) if issubclass(k, Layer) and not inspect.isabstract(k)]
CASES = [case for kind in KINDS for case in cases(kind)]
every_case = pytest.mark.parametrize(("network", "x"), CASES)


def noisy(network, x):
    return network._stack(x).signal.noisy


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_layer_has_a_case(kind):
    assert list(cases(kind))


@every_case
def test_real_networks_have_the_kernel_and_the_ntk_within_five_standard_errors(network, x):
    assert check_layer(network.layers[1], x, width=160, networks=32).resolution < 0.05


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"infinite": lambda _, k, ntk, q, q2: (k, ntk)}, "the kernel of real networks is"),
        ({"infinite": lambda _, k, ntk, *q: (Cube().infinite(k, ntk, *q)[0], ntk)}, "the NTK of"),
        ({"infinite": lambda _, k, ntk, q, q2: (q - 3 * (q - k), ntk)}, "correlation beyond ±1"),
        ({"infinite": lambda _, k, ntk, q, q2: (k / (q - k), ntk)}, "is not finite at k ="),
        ({"infinite": lambda _, k, ntk, q, q2: k}, "must return two arrays"),
        ({"backward": lambda _, z, gradient: gradient}, "check backward against forward"),
        ({"forward": lambda _, z: z[..., :1]}, "forward must return the shape that it is given"),
    ],
)
def test_the_check_finds_a_mistake_in_a_layer_of_ones_own(mistake, message):
    with pytest.raises((Refusal, TypeError), match=message):
        check_layer(type("Wrong", (Cube,), mistake)())


@every_case
def test_sampled_networks_follow_the_theory_layer_by_layer_within_five_standard_errors(network, x):
    count = 24
    theory, real = propagate(network, x), propagate_finite(network, x, 128, count, rng=0)
    for name in ("variance", "correlation"):
        drawn = getattr(real, name)
        error = drawn.std(axis=0, ddof=1) / np.sqrt(count) + 1e-12
        assert (np.abs(drawn.mean(axis=0) - getattr(theory, name)) < 5 * error).all()


@every_case
def test_real_gradients_have_the_predicted_size_within_five_standard_errors(network, x):
    count, theory = 48, backpropagate(network, x).squared_norm
    drawn = backpropagate_finite(network, x, 160, count, rng=0).squared_norm
    error = drawn.std(axis=0, ddof=1) / np.sqrt(count) + 1e-12
    assert theory.shape == propagate(network, x).variance.shape
    assert (np.abs(drawn.mean(axis=0) - theory) < 5 * error).all()
    assert (error < 0.1 * theory).all()


@every_case
def test_the_matrix_its_parts_and_its_diagonal_agree(network, x):
    apart = ~np.eye(len(x), dtype=bool)[1:] | (not noisy(network, x))
    for kernel in (network.kernel, network.ntk):
        whole = kernel(x)
        np.testing.assert_array_equal(whole, whole.T)
        np.testing.assert_allclose(kernel(x[1:], x)[apart], whole[1:][apart], rtol=1e-12)
        np.testing.assert_allclose(kernel.diag(x), np.diag(whole), rtol=1e-12)
    twins = np.diag(network.correlation(x, x.copy()))
    assert (twins < 1).all() if noisy(network, x) else (twins == 1).all()


@every_case
@corners.every_scale
def test_corners_are_the_limit_of_inputs_in_general_position(network, x, weights, biases):
    network, x = network._rescaled(weights, biases), corners.around(x[0])
    nudged = x + 1e-7 * np.random.default_rng(1).normal(size=x.shape) * x.any(axis=-1)[..., None]
    for kernel in (network.kernel, network.ntk):
        np.testing.assert_allclose(kernel(x), kernel(nudged), atol=1e-5 * kernel(x).max())


@pytest.mark.parametrize(("network", "x"), [case for case in CASES if case.values[1].ndim == 2])
@corners.every_scale
def test_the_derivatives_are_the_slopes_of_the_kernel(network, x, weights, biases):
    for ntk in (False, True):
        corners.check_derivatives(network._rescaled(weights, biases), corners.around(x[0]), ntk)


@every_case
def test_blank_inputs_without_biases_give_zeros_and_no_nan(network, x):
    network, x = network._rescaled(weights=1.0, biases=0.0), np.concatenate([0 * x[:1], x])
    # A bias that starts at 0 and is trained moves a blank input too.
    ntk = [] if getattr(network.layers[1], "bias_rate", None) else [network.ntk(x)]
    for matrix in (network.kernel(x), *ntk, network.correlation(x) - np.eye(len(x))):
        assert np.isfinite(matrix).all()
        assert not matrix[0].any()
    assert not network.sample_finite(x, width=4, networks=2, rng=0)[:, 0].any()


@every_case
def test_a_network_pickles_and_prints_as_python(network, x):
    printed = eval(repr(network), {**vars(layers), "Cube": Cube})
    assert {pickle.loads(pickle.dumps(network)), printed} == {network}
