"""The pictures of /networks, /gaussian-limit and /moments show what their words claim."""

import numpy as np
import pytest

from nngp_core import ACTIVATIONS, Network, PiecewiseLinear, activation
from nngp_dashboard.scenes import convergence
from pages.gaussian_limit import pairs, width
from pages.moments import mixture, moments, shortcuts
from pages.networks import scene as networks

ZIGZAG = PiecewiseLinear([-1, 0, 0.5, 1], [0, 1, 1, -1], left_slope=0, right_slope=2)
EVERY = pytest.mark.parametrize(
    "phi", [*map(activation, ACTIVATIONS), ZIGZAG], ids=[*ACTIVATIONS, "own"]
)


def trace(figure, name):
    (found,) = [trace for trace in figure["data"] if trace["name"] == name]
    return found


def assert_finite(*figures):
    for figure in figures:
        for drawn in figure["data"]:
            gaps = np.isnan(drawn["x"]) & np.isnan(drawn["y"]) if "z" not in drawn else None
            values = [drawn["z"]] if gaps is None else [drawn["x"][~gaps], drawn["y"][~gaps]]
            assert np.isfinite(values).all(), figure["layout"]["title"]


@EVERY
def test_the_mixture_is_the_distribution_of_sampled_outputs(phi):
    parts, edges = mixture.pieces(phi, 0.4, 1.3, (-4, 7), (-20, 20))
    outputs = phi(np.random.default_rng(0).normal(0.4, 1.3, 100_000))
    spread = np.cumsum(sum(part.spread for part in parts) * np.diff(edges))
    masses = sum(
        part.weight * (part.level <= edges[1:]) for part in parts if part.level is not None
    )
    sampled = np.searchsorted(np.sort(outputs), edges[1:], side="right") / len(outputs)
    assert spread + masses == pytest.approx(sampled, abs=0.006)


@EVERY
@pytest.mark.parametrize(("mu", "sigma"), [(-4, 0.05), (0, 0.05), (4, 3)])
def test_every_activation_has_its_moments_pictured_at_the_extremes(phi, mu, sigma):
    question = moments.Question(phi, mu, sigma, samples=10, seed=0)
    assert_finite(
        *mixture.pictures(phi, mu, sigma, ()),
        *moments.against(question, "sigma", *moments.NAMES),
        moments.with_another(question, -1.0)[0],
        *shortcuts.tangent_maps(phi, mu, sigma)[0],
    )


@EVERY
@pytest.mark.parametrize(("sigma_w", "sigma_b"), [(0, 0), (0.01, 0), (0, 3), (4, 3)])
def test_every_activation_has_its_networks_pictured_at_the_extremes(phi, sigma_w, sigma_b):
    network = Network(3, phi, sigma_w, sigma_b)
    assert_finite(
        *networks.inside(network, 1, seed=0, at=60)[0],
        *map(pairs.scatter, pairs.clouds(network, (0.0, 3.0), 1, 1000, 0)),
    )


def test_the_error_map_is_the_right_way_up():
    (mean, _, _), _ = shortcuts.tangent_maps(activation("relu"), 0.0, 1.0)
    errors = mean["data"][0]
    row, column = np.unravel_index(errors["z"].argmin(), errors["z"].shape)
    assert (errors["x"][column], errors["y"][row]) == pytest.approx((0, 3), abs=0.1)
    assert errors["z"].min() == pytest.approx(-3 / np.sqrt(2 * np.pi), rel=0.05)


def test_the_dots_that_are_marked_lie_on_the_curves():
    cloud = pairs.clouds(Network(2), (1.0, -0.5), 16, 1000, 0)[2]
    left, right = pairs.from_curves(cloud, Network(2), 16, 0)
    curves, marked = trace(left, "20 networks"), right["data"][-1]
    assert marked["x"].tolist() == curves["y"][curves["x"] == 1.0].tolist()
    assert marked["y"].tolist() == curves["y"][curves["x"] == -0.5].tolist()


def test_the_histogram_of_a_wide_network_fills_the_limit_and_a_narrow_one_does_not():
    def distance(units):
        bars, limit = width.histogram(Network(), 1.0, units, 0)["data"]
        gaps = bars["y"] - np.interp(bars["x"], limit["x"], limit["y"])
        return np.abs(gaps).sum() * (bars["x"][1] - bars["x"][0])

    assert distance(64) < 0.08 < 0.2 < distance(1)


def test_the_measured_laws_have_their_slopes():
    def slope(points):
        return np.polyfit(np.log(points["x"]), np.log(points["y"]), 1)[0]

    kurtosis = trace(width.kurtosis(Network(), 1.0, 1, 0), "finite networks")
    assert slope(kurtosis) == pytest.approx(-1, abs=0.06)
    _, kernel, ntk = convergence.error_figure(Network(), 0)["data"]
    (_, errors), _ = shortcuts.root_n(moments.Question(activation("relu"), 0, 1, 10_000, 0))
    assert [*map(slope, (kernel, ntk, errors["data"][1]))] == pytest.approx([-0.5] * 3, abs=0.07)


@pytest.mark.parametrize(
    ("url", "query", "sentence"),
    [
        ("gaussian-limit", {"view": "width", "sigma_b": "0", "x": "0"}, "always 0"),
        ("gaussian-limit", {"view": "kernels", "sigma_w": "0"}, "exactly"),
        ("moments", {"view": "samples", "mu": "-4", "sigma": "0.05"}, "flat"),
    ],
)
def test_nothing_to_measure_gets_a_sentence(open_page, url, query, sentence):
    (said,) = open_page(url, query).sentences
    assert sentence in said
