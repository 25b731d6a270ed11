"""The three stories of /architectures, its links and its refusals."""

import numpy as np
import pytest

from nngp_core import Refusal, progress
from nngp_core.experiments import sample_mean
from nngp_core.layers import Attention, Conv, Dense, GlobalAveragePool, Residual, Sequential
from nngp_dashboard.page.controls import BadValueError
from pages.architectures import scene, signals
from pages.architectures.control import read
from pages.architectures.lesson import STACK
from pages.architectures.stack import Design


def gaps(stack, blocks, probe):
    design = Design(stack, blocks)
    rows = design.rows(of_tokens=probe.between == "positions")
    return scene.gap(signals.exact(design, probe))[[*rows.values()]]


def test_a_plain_network_forgets_exponentially_and_a_residual_one_slowly():
    assert STACK.starts["residual"].without_skips() == STACK.starts["plain"]
    plain, residual = (gaps(STACK.starts[name], 32, signals.PAIR) for name in ("plain", "residual"))
    factors = plain[17:33] / plain[16:32]
    assert factors == pytest.approx(0.7, abs=0.01)
    assert np.ptp(factors) < 1e-3
    assert residual[32] / residual[16] > 0.9


def test_pooling_ignores_a_shift_but_not_another_pattern():
    stack = STACK.starts["convolutional"]
    pooled, flat = (
        scene.likeness(signals.exact(Design(one, 2), signals.PATTERNS))
        for one in (stack, stack.with_other_readout())
    )
    assert pooled[:-1] == pytest.approx(1, abs=1e-12)
    assert max(pooled[-1], *flat[1:]) < 0.85


def test_three_blocks_of_attention_without_skips_make_the_tokens_alike():
    stack = STACK.starts["transformer"]
    assert gaps(stack.without_skips(), 6, signals.TOKENS)[3] < 1e-6
    assert gaps(stack, 6, signals.TOKENS)[6] > 0.1


@pytest.mark.parametrize("family", STACK.starts)
def test_real_networks_have_the_kernel_within_four_standard_errors(family):
    design = Design(STACK.starts[family], 2)
    real = signals.measured(design, signals.PAIR, signals.Draw(width=96, networks=24, seed=0))
    mean = sample_mean(scene.own_kernels(real))
    assert (abs(mean.value - signals.kernel(design, signals.PAIR)) < 4 * mean.standard_error).all()


def test_skip_connections_keep_the_gradient_that_a_plain_network_loses():
    plain, residual = (
        signals.exact_gradient(Design(STACK.starts[name], 32), signals.ONE).squared_norm[:, 0]
        for name in ("plain", "residual")
    )
    assert plain[0] < 1e-4 * plain[32]
    assert residual[0] > residual[32]


def test_a_frozen_layer_leaves_the_tangent_kernel_and_not_the_kernel():
    usual, frozen = (Design(read(f"dense:1:0.5{r}/relu/flatten,dense"), 1) for r in ("", ":0:0"))
    kernel = signals.kernel(usual, signals.FAN)
    assert signals.kernel(frozen, signals.FAN) == pytest.approx(kernel)
    assert signals.kernel(frozen, signals.FAN, True) == pytest.approx(kernel)
    assert signals.kernel(usual, signals.FAN, True)[0, 0] > 1.9 * kernel[0, 0]


def test_a_link_means_these_layers_for_good():
    stack = read("conv:1.5:0.1:5:same/skip-relu-attention:2:0:4/average, Dense")
    block = Residual("relu", Attention(sigma_w=2, sigma_b=0, sharpness=4))
    first = Conv(sigma_w=1.5, sigma_b=0.1, filter_size=5, padding="same")
    last = GlobalAveragePool(), Dense(sigma_w=1, sigma_b=0)
    assert Design(stack, 2).network() == Sequential(first, block, block, *last)


@pytest.mark.parametrize(
    "text",
    [
        "dense",
        "//",
        "lstm//",
        "dense:9//",
        "dense:nan//",
        "relu:1//",
        "skip//",
        "//" + "norm," * 16,
    ],
)
def test_a_mistyped_stack_is_named_as_such(text):
    with pytest.raises(BadValueError):
        read(text)


@pytest.mark.parametrize(
    ("text", "blocks", "reason"),
    [
        ("dense/relu/", 2, r"repeat 2 of “Block”, layer 1 \(relu\).*Dense or Conv between them$"),
        ("dense//flatten,conv", 1, "“Last”, layer 2 .*vectors; put it before any Flatten"),
        ("skip-dense//", 1, "“First”, layer 1 .*before the skip connection$"),
        ("dense/skip-pool-dense/", 1, "“Block”, layer 1 .*move the pooling"),
        ("dense/gate:4/flatten,dense", 32, "explodes past any number"),
        ("dense/pool:4,conv/", 1, "pad with zeros$"),
        ("dense/" + ",".join(["dense"] * 8) + "/", 32, "257 layers"),
        ("dense/" + ",".join(["tanh,dense"] * 3) + "/", 32, "96 activations"),
    ],
)
def test_a_refusal_points_into_the_drawing_and_offers_what_the_editor_can_do(text, blocks, reason):
    with pytest.raises(Refusal, match=reason):
        signals.exact(Design(read(text), blocks), signals.PAIR)


def test_theory_that_outlasts_its_ration_is_refused_and_can_be_stopped_before(monkeypatch):
    design = Design(STACK.starts["plain"], 5)
    with pytest.raises(ZeroDivisionError), progress.watch(lambda *_: 1 / 0):
        signals.exact(design, signals.FAN)
    monkeypatch.setattr(signals, "THEORY_SECONDS", 0)
    with pytest.raises(Refusal, match="takes too long"):
        signals.exact(design, signals.FAN)
