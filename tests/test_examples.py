"""The example scripts, at a small size."""

import runpy
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


def run(name, folder, **size):
    result = runpy.run_path(EXAMPLES / f"{name}.py")["main"](path=folder / "figure.html", **size)
    assert "Plotly.newPlot" in (folder / "figure.html").read_text("utf-8")
    return result


def test_bayesian_optimisation_closes_in_on_branins_minimum(tmp_path):
    regret = run("branin", tmp_path, steps=8)
    assert 0 < regret[-1] < regret[7] / 4


def test_layers_converge_at_the_predicted_depth_scales(tmp_path):
    np.testing.assert_allclose(run("depth_scales", tmp_path, points=2, depth=120), 1, rtol=0.02)


def test_training_moves_wider_networks_less_by_the_predicted_powers(tmp_path):
    slopes = run("linearisation", tmp_path, widths=(32, 64, 128, 256), networks=8, time=5.0)
    np.testing.assert_allclose(slopes[:3], [-0.5, -1, -0.5], atol=0.15)
    assert slopes[3:].max() < -0.5


def test_pytorch_modules_are_within_their_standard_errors_of_their_twins(tmp_path):
    pytest.importorskip("torch")
    assert run("pytorch_twin", tmp_path, width=64, networks=24).max() < 4
