"""/gaussians shows the same draws throughout, and they bear out its formulas."""

import numpy as np
import pytest

from nngp_core import GaussianProcess
from nngp_core.kernels import RBF
from nngp_dashboard.live import address
from pages.gaussians import PAGE, model, scene
from pages.gaussians.lesson import OBSERVED, RULE


def settings_of(**link):
    read = address.read(PAGE, link)
    assert not read.notices
    return read.settings


def last_scene(**link):
    return next(iter(PAGE.scenes(settings_of(**link))))


@pytest.mark.parametrize("rule", RULE.options)
@pytest.mark.parametrize("rho", [-0.99, -0.4, 0.0, 0.99])
def test_a_kernel_is_a_covariance_with_rho_between_neighbours(rule, rho):
    k = model.covariance(rule, rho)
    assert k.diagonal() == pytest.approx(1)
    assert k.diagonal(40) == pytest.approx(rho)
    assert np.linalg.eigvalsh(k)[0] > -1e-8


def test_two_five_and_two_hundred_values_are_the_same_draws():
    def followed(view, figure):
        traces = last_scene(view=view, rho="-0.6").figures[figure]["data"]
        return next(trace["y"] for trace in traces if trace["name"] == "one of them")

    many = followed("many", 0)
    assert len(many) == 200
    assert followed("five", 0) == pytest.approx(many[20::40])
    assert followed("two", 1) == pytest.approx(many[[20, 60]])


def test_the_posterior_is_the_librarys():
    settings = settings_of(view="observe")
    mean, left = scene.conditioned(model.covariance("smooth", 0.7), settings)
    process = GaussianProcess(RBF((-2 * np.log(0.7)) ** -0.5), noise_variance=0.01)
    posterior = process.condition(*np.array(OBSERVED).T)
    assert mean == pytest.approx(posterior.mean(model.X), abs=1e-9)
    assert left == pytest.approx(posterior.covariance(model.X), abs=1e-9)


@pytest.mark.parametrize("rho", ["-0.99", "0", "0.7"])
@pytest.mark.parametrize(
    "link",
    [
        {"view": "two"},
        {"view": "many", "kernel": "rough", "first": "3.1", "second": "4.6"},
        {"view": "slice", "f1": "-2.5"},
        {"view": "observe", "kernel": "repeating", "noise": "0.5", "at": "4.3"},
    ],
    ids=lambda link: link["view"],
)
def test_what_is_measured_is_within_four_standard_errors_of_the_formula(link, rho):
    readings = last_scene(**link, rho=rho).readings
    exact = [reading for reading in readings if reading.error is None]
    measured = [reading for reading in readings if reading.error is not None]
    for formula, draws in zip(exact, measured, strict=True):
        assert abs(draws.value - formula.value) < 4 * draws.error, formula.label
