"""Stacks of layers: against the textbook rules and high precision, and what is refused."""

import gc
import pickle
import weakref

import mpmath
import numpy as np
import pytest

from nngp_core import ConvNetwork, GaussianProcess, Network, Refusal, progress
from nngp_core.layers import (
    Attention,
    AveragePool,
    Concat,
    Conv,
    Dense,
    Dropout,
    Flatten,
    GlobalAveragePool,
    LayerNorm,
    Product,
    Residual,
    Sequential,
    StackRefusal,
)
from nngp_core.layers.infinite import gaps, recursion, tiling
from nngp_core.solvers import Cholesky, ConjugateGradients
from nngp_core.stability import fixed_point, propagate, propagate_finite
from tests.core import layer_oracle
from tests.core.layer_oracle import random_network
from tests.core.oracles import scaled_error

RNG = np.random.default_rng(0)
VECTORS, SEQUENCES, IMAGES = (RNG.normal(size=s) for s in [(4, 3), (4, 6, 3), (4, 5, 4, 2)])
TRANSFORMER = Sequential(
    Dense(),
    Residual(LayerNorm(), Attention(sharpness=2.0)),
    Residual(LayerNorm(), Dense(1.4, 0.1), "gelu", Dense(0.7, 0.1)),
    GlobalAveragePool(),
    Dense(),
)


@pytest.mark.parametrize("seed", range(120))
def test_random_stacks_follow_the_textbook_rules(seed):
    network, x = random_network(seed)
    kernel, ntk = layer_oracle.kernels(network, x)
    sd = np.sqrt(np.diag(kernel))
    # The textbook's arccos loses half its digits at correlation 1, which its NTK feels.
    assert scaled_error(network.kernel(x), kernel) < 1e-11, network
    assert scaled_error(network.ntk(x), ntk) < 1e-7, network
    assert scaled_error(network.correlation(x), kernel / np.outer(sd, sd)) < 1e-11, network


@pytest.mark.parametrize("x", [VECTORS, SEQUENCES])
def test_relu_blocks_which_are_one_step_follow_the_textbook_rules(x):
    blocks = [Residual("relu", Dense(1.3, 0.4)), Residual("relu", Dense(0.7, 0.0))] * 2
    network = Sequential(Dense(), *blocks, "relu", Flatten(), Dense())
    kernel, ntk = layer_oracle.kernels(network, x)
    assert scaled_error(network.kernel(x), kernel) < 1e-11
    assert scaled_error(network.ntk(x), ntk) < 1e-7


@pytest.mark.parametrize("network", [TRANSFORMER, random_network(6)[0], random_network(7)[0]])
def test_blocks_tiles_and_bands_do_not_show(monkeypatch, network):
    x = np.random.default_rng(1).normal(size=(9, 7, 7, 2))
    whole = network.ntk(x)
    monkeypatch.setattr(tiling, "plan", lambda *_, **__: tiling.Tiling(4, 2, 3))
    monkeypatch.setattr(gaps, "_BAND_ENTRIES", 500)
    monkeypatch.setattr(recursion, "TILE_ENTRIES", 5000)
    np.testing.assert_allclose(network.ntk(x), whole, rtol=1e-12)
    np.testing.assert_allclose(network.ntk(x[3:], x[:7]), whole[3:, :7], rtol=1e-12)


@pytest.mark.parametrize(
    "layers",
    [
        [Conv(), "relu"] * 7,
        [Conv(filter_size=5), "erf", Conv(filter_size=2), "relu", Conv(filter_size=4)],
        [Conv(), "relu", Conv(padding="circular"), "relu", Conv(padding=1)],
        [Conv(), Residual("relu", Conv(), "relu", Conv()), Residual(Attention()), Conv()],
        [Conv(), Concat([], ["relu", Conv()]), Conv(), Concat([Conv()], []), Conv()],
    ],
    ids=["more than the margin", "other sizes", "paddings", "residual", "empty paths"],
)
@pytest.mark.parametrize("readout", [Flatten(), GlobalAveragePool()], ids=repr)
def test_pairs_that_are_overwritten_line_by_line_follow_the_textbook_rules(
    monkeypatch, layers, readout
):
    monkeypatch.setattr(gaps, "_BAND_ENTRIES", 1)
    network = Sequential(*layers, readout, Dense())
    kernel, ntk = layer_oracle.kernels(network, IMAGES)
    assert scaled_error(network.kernel(IMAGES), kernel) < 1e-11
    assert scaled_error(network.ntk(IMAGES), ntk) < 1e-7


@pytest.mark.parametrize("seed", range(12))
def test_a_kernels_tables_are_freed_without_the_garbage_collector(monkeypatch, seed):
    (network, x), made, prepare = random_network(seed), [], tiling.prepare

    def watched(*arguments):
        made.append(weakref.ref(prepared := prepare(*arguments)))
        return prepared

    monkeypatch.setattr(tiling, "prepare", watched)
    gc.disable()
    try:
        network.ntk(x)
        assert {reference() for reference in made} == {None}, network
    finally:
        gc.enable()


def test_a_thousand_residual_blocks_match_high_precision():
    x = np.array([[1.0, 0.2], [-0.7, 0.9], [1.0, 0.2001], [30.0, -4.0]])
    network = Sequential(Dense(1.0, 0.3), *[Residual("relu", Dense(1.5, 0.2))] * 1000)
    with pytest.raises(Refusal, match=r"overflows float64 at depth 9\d\d; use correlation"):
        network.kernel(x)
    correlation = network.correlation(x)
    np.testing.assert_array_equal(np.diag(correlation), 1.0)
    with mpmath.workdps(50):
        mp = mpmath.mpf
        for j in (1, 2, 3):
            a, b = ([mp(value) for value in row] for row in x[[0, j]])
            q, k, q2 = (mp(0.3) ** 2 + mpmath.fdot(*two) / 2 for two in ((a, a), (a, b), (b, b)))
            for _ in range(1000):
                scale = mpmath.sqrt(q * q2)
                t = mpmath.acos(k / scale)
                product = (
                    scale * (mpmath.sin(t) + (mpmath.pi - t) * mpmath.cos(t)) / (2 * mpmath.pi)
                )
                pairs = ((q, q / 2), (k, product), (q2, q2 / 2))
                q, k, q2 = (old + mp(0.2) ** 2 + mp(1.5) ** 2 * new for old, new in pairs)
            assert correlation[0, j] == pytest.approx(float(k / mpmath.sqrt(q * q2)), abs=1e-10)


@pytest.mark.parametrize("start", [(Attention(), Dense()), (Conv(), AveragePool(2))])
def test_chaos_after_averaging_does_not_part_identical_inputs(start):
    network = Sequential(*start, *["erf", Dense(3.0, 0.2)] * 150, Flatten(), Dense())
    correlation = network.correlation(SEQUENCES, SEQUENCES.copy())
    np.testing.assert_array_equal(np.diag(correlation), 1.0)
    assert correlation[0, 1] < 0.9


@pytest.mark.parametrize(
    ("recipe", "x"), [(Network(3, "tanh"), VECTORS), (ConvNetwork(readout="average"), IMAGES)]
)
def test_a_recipe_and_its_layers_are_the_same_network(recipe, x):
    np.testing.assert_array_equal(recipe.layers.ntk(x), recipe.ntk(x))
    drawn = [network.sample_finite(x, 20, 3, rng=1) for network in (recipe, recipe.layers)]
    np.testing.assert_array_equal(*drawn)


def test_blocks_that_meet_equal_variances_are_not_taken_for_each_other():
    blocks = [(LayerNorm(), Residual("relu", Dense(0.5 + k, 0.1 * k))) for k in range(8)]
    network = Sequential(Dense(), *blocks, Dense())
    assert scaled_error(network.kernel(VECTORS), layer_oracle.kernels(network, VECTORS)[0]) < 1e-11


@pytest.mark.parametrize("x", [VECTORS, SEQUENCES])
def test_parameters_that_start_at_zero_learn_at_their_rates(x):
    layer = Dense if x.ndim == 2 else Conv
    hidden, zero = layer(1.4, 0.0, bias_rate=1), layer(0.0, 0.0, weight_rate=3, bias_rate=2)
    for last in (Dense(), Dense(0.0, 0.0, 5, 1)):
        network = Sequential(hidden, Residual("erf", zero), "erf", hidden, "erf", Flatten(), last)
        both = np.concatenate([x, -x[:1], 0 * x[:1]])
        kernel, ntk = layer_oracle.kernels(network, both)
        np.testing.assert_allclose(network.kernel(both), kernel, rtol=1e-12, atol=1e-15)
        np.testing.assert_allclose(network.ntk(both), ntk, rtol=1e-12)


def test_a_refused_stack_says_where_and_why_in_fields():
    with pytest.raises(StackRefusal) as caught:
        Sequential(Dense(), Residual("relu", "erf", Dense()))
    refusal = pickle.loads(pickle.dumps(caught.value))
    assert [place[1:] for place in refusal.places] == [(2, "Residual"), (2, "erf")]
    assert refusal.cure == "put a Dense or Conv between them"


def test_networks_print_as_typed():
    assert (
        repr(Network(3, "relu")) == "Network(depth=3, activation='relu', sigma_w=1.0, sigma_b=0.5)"
    )
    dense = "Dense(sigma_w=1.0, sigma_b=0.5)"
    assert repr(Network(1, "tanh").layers) == f"Sequential({dense}, 'tanh', {dense})"


def test_a_stack_may_hold_stacks_and_a_users_own_function():
    block = Sequential(np.tanh, Dense())
    nested, named = Sequential(Dense(), block, [block]), Network(2, "tanh")
    assert len(nested) == 5
    np.testing.assert_allclose(nested.kernel(VECTORS), named.kernel(VECTORS), rtol=1e-7)


def test_flattening_first_gives_the_dense_network():
    network = Sequential(Flatten(), *Network(2).layers)
    expected = Network(2).ntk(IMAGES.reshape(4, -1))
    np.testing.assert_allclose(network.ntk(IMAGES), expected, rtol=1e-13)
    np.testing.assert_allclose(network.ntk.diag(IMAGES), np.diag(expected), rtol=1e-13)


@pytest.mark.parametrize("solver", [Cholesky(), ConjugateGradients()])
def test_a_process_takes_a_transformer(solver):
    y, kernel = np.arange(4.0), TRANSFORMER.kernel(SEQUENCES)
    posterior = GaussianProcess(TRANSFORMER.kernel, 0.1).condition(SEQUENCES, y, solver=solver)
    expected = kernel @ np.linalg.solve(kernel + 0.1 * np.eye(4), y)
    np.testing.assert_allclose(posterior.mean(SEQUENCES), expected, atol=1e-5)


def test_only_equal_layers_have_a_fixed_point():
    assert fixed_point(Network(2, "tanh").layers) == fixed_point(Network(2, "tanh"))
    with pytest.raises(
        Refusal,
        match=r"layer 3 of this Sequential is Dense\(sigma_w=2.0.* propagate\(\) follows any stack",
    ):
        fixed_point(Sequential(Dense(), "tanh", Dense(2.0)))


def test_attention_alone_makes_tokens_alike_and_a_shortcut_prevents_it():
    def gap_between_tokens(block):
        network, sequence = Sequential(Dense(1.0, 0.0), *[block] * 6), SEQUENCES[:1]
        theory = propagate(network, sequence, between="positions")
        real = propagate_finite(network, sequence, 400, 16, rng=0, between="positions").gap
        assert theory.gap.shape == (7, 6, 6)
        assert (np.abs(real.mean(0) - theory.gap) < 5 * real.std(0) / 4 + 1e-6).all()
        return theory.gap[-1].max()

    assert gap_between_tokens(Attention()) < 1e-6
    assert gap_between_tokens(Residual(Attention(0.5))) > 0.3


def test_positions_are_followed_until_a_layer_changes_them():
    assert propagate(TRANSFORMER, SEQUENCES[:1], between="positions").gap.shape == (3, 6, 6)
    assert propagate(TRANSFORMER, SEQUENCES).gap.shape == (4, 4, 4)


def test_a_watcher_can_stop_a_deep_kernel_within_a_tile():
    reports = []

    with progress.watch(lambda fraction, _: reports.append(fraction)):
        Network(2000, "erf").kernel(VECTORS)
    # There is one tile. Beyond a report for each of the points' layers, the pairs give their own.
    assert reports.count(0.0) > 4001 + 50


@pytest.mark.parametrize(
    ("stack", "x", "message"),
    [
        ([Dense(), "relu", "tanh"], VECTORS, r"^layer 3 \(tanh\): .* put a Dense or Conv between"),
        (["relu", Dense()], VECTORS, r"^layer 1 \(relu\): .* gets the data; put a Dense"),
        ([Dense(), "relu", LayerNorm()], VECTORS, r"^layer 3 \(LayerNorm\): .* Gaussian"),
        ([Conv(), "relu", AveragePool(), "erf"], IMAGES, r"^layer 4 \(erf\): .* Gaussian"),
        ([Conv(), Flatten(), "relu", Dense()], IMAGES, r"^layer 3 .* before the Flatten"),
        (
            [Dense(), Residual(Dense(), "relu")],
            VECTORS,
            r"^layer 2 .* ends in relu.* end the branch",
        ),
        ([Dense(), Residual()], VECTORS, r"^layer 2 \(Residual\): its branch is empty"),
        ([Dense(), Residual(Residual(Dense()))], VECTORS, "ends in Residual, so it is not indep"),
        ([Dense(), Residual("relu", "erf", Dense())], VECTORS, r"^layer 2 .* branch layer 2 \(erf"),
        ([Dense(), "relu", Residual(Dense()), "relu"], VECTORS, r"^layer 4 .* \(pre-activation\)"),
        ([Dense(), Dropout(), "relu"], VECTORS, r"^layer 3 .* put the Dropout after it"),
        ([Dropout(), Dense()], VECTORS, r"^layer 1 \(Dropout\): it gets the data"),
        ([Concat([Dense()], [Dense()]), "relu"], VECTORS, "at the end of each branch"),
        ([Concat([Dense()], [])], VECTORS, "its branch 2 carries the data"),
        ([Concat([Conv()], [Conv(stride=2)])], IMAGES, "5 × 4 positions but its branch 2 3 × 2"),
        ([Dense(), Product(["erf"], [])], VECTORS, "branches 1 and 2 are not independent"),
        ([Product([Dense()], [Dense()]), "erf"], VECTORS, "after the Product"),
        ([Product([Dense()], ["erf"])], VECTORS, r"^layer 1 \(Product\): branch 2, layer 1 \(erf"),
        ([Residual(Dense())], VECTORS, r"^layer 1 .* put a Dense or Conv before the block"),
        (
            [Conv(), Residual(Conv(stride=2))],
            IMAGES,
            "gives 3 × 2 positions but its shortcut 5 × 4",
        ),
        (
            [Conv(), Flatten(), Residual(Dense())],
            IMAGES,
            "a vector but its shortcut a vector 20 times",
        ),
        ([Conv(filter_size=5, padding="valid")], IMAGES, r"^layer 1 .* larger .* 5 × 4; lower"),
        ([Conv(), *[AveragePool()] * 3], IMAGES, r"^layer 4 .* larger than its input.* 1 × 1"),
        ([Conv(), Dense()], VECTORS, r"^layer 1 \(Conv\): it needs sequences or images"),
        ([Conv(), Flatten(), Attention()], IMAGES, r"^layer 3 \(Attention\): it needs sequences"),
        ([Conv(), "relu", Dense()], IMAGES, r"^layer 3 .* 5 × 4 positions .* end with Flatten"),
        ([Dense()], np.ones((1, 1, 1, 1, 1)), r"must have shape \(n,\), \(n, d\), \(n, length"),
        ([Attention(), Flatten()], 1e200 * SEQUENCES, "scores overflow float64; put a LayerNorm"),
        ([], VECTORS, "at least one layer"),
    ],
)
def test_a_stack_outside_the_theory_is_refused_with_its_place_and_the_cure(stack, x, message):
    with pytest.raises(Refusal, match=message):
        Sequential(*stack).kernel(x)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Sequential(Dense, "relu"), r"Dense is a class; write Dense\(\)"),
        (lambda: Sequential(Network()), r"neither a layer nor an activation; use its \.layers"),
        (lambda: Dense(-1.0), "sigma_w must be at least 0"),
        (lambda: Dense(weight_rate=-1), "weight_rate must be at least 0"),
        (lambda: Dropout(1.0), "must be below 1"),
        (lambda: Concat([Dense()]), "two or more branches"),
        (lambda: Conv(stride=0), "stride must be at least 1"),
        (lambda: Conv(padding="full"), "padding must be 'same', 'valid' or 'circular'"),
        (lambda: AveragePool(1.5), "size must be a whole number"),
        (lambda: Attention(sharpness=np.nan), "sharpness must be finite"),
        (lambda: Sequential(Conv(), Flatten()).sample_finite(IMAGES), "add a Dense at the end"),
        (lambda: TRANSFORMER.kernel(SEQUENCES, SEQUENCES[:, :2]), "x are 6 × 3 but .* are 2 × 3"),
        (lambda: Network().kernel(VECTORS, VECTORS[0]), r"for one input pass \[x2\]"),
        (lambda: propagate(TRANSFORMER, SEQUENCES, between="positions"), "needs one sequence"),
    ],
)
def test_a_bad_argument_names_its_cause(call, message):
    with pytest.raises((Refusal, TypeError), match=message):
        call()
