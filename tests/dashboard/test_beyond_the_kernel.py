"""/feature-learning and /double-descent show what their words say."""

import numpy as np
import pytest

from nngp_dashboard.page.settings import SHARED, Settings
from pages import PAGES
from pages.double_descent import curves
from pages.feature_learning import line, payoff, transfer

PAGE = {page.url: page for page in PAGES}


def scenes(url, card=None, **values):
    lesson = PAGE[url].lesson
    if card:
        values |= next(preset.values for preset in lesson.presets if preset.title == card)
    controls = {c.name: c for c in SHARED} | lesson.all_controls | lesson.shown(values.get("view"))
    defaults = {name: control.default for name, control in controls.items()}
    return list(PAGE[url].scenes(Settings(defaults | values)))


def trace(figure, name):
    found = next(trace for trace in figure["data"] if trace["name"].startswith(name))
    return found["x"], found["y"]


def values(scene):
    return [reading.value for reading in scene.readings]


@pytest.fixture(autouse=True)
def smaller_experiments(monkeypatch):
    monkeypatch.setattr(line, "PARTICLES", (512, 2048))
    monkeypatch.setattr(payoff, "TRIALS", 2)
    monkeypatch.setattr(payoff, "SIZES", (50, 200))
    monkeypatch.setattr(transfer, "RUNS", 2)
    monkeypatch.setattr(curves, "TRIALS", (2, 12))


def gaps(scene):
    """Return how far the real networks' mean and the NTK are from the mean-field limit."""
    limit, lazy, real = (trace(scene.figures[0], name)[1] for name in ("mean field", "NTK", "real"))
    mean = real[~np.isnan(real)].reshape(-1, len(limit)).mean(axis=0)
    return np.abs(mean - limit).mean(), np.abs(lazy - limit).mean()


def test_real_networks_follow_the_limit_which_meets_the_ntk_only_when_lazy():
    first, *_, last = scenes("feature-learning")
    assert [trace["name"] for trace in first.figures[0]["data"]] == ["mean field", "NTK", "data"]
    real, lazy = gaps(last)
    assert 5 * real < lazy
    assert gaps(scenes("feature-learning", "Lazy again")[-1])[1] < 0.02


def test_units_stand_still_when_lazy_and_gather_at_the_data_when_rich():
    lazy = scenes("feature-learning", view="units", richness=0.001)[-1]
    start, now, _ = values(lazy)
    assert now == pytest.approx(start, abs=0.02)
    start, now, real = values(scenes("feature-learning", "Kinks at the data")[-1])
    assert start < 0.2 < 0.9 < min(now, real)


def test_the_kernel_changes_only_when_rich_and_alike_in_real_networks():
    assert values(scenes("feature-learning", view="kernel", richness=0.001)[-1])[0] < 0.01
    limit, real = values(scenes("feature-learning", view="kernel")[-1])
    assert limit > 1
    assert real == pytest.approx(limit, rel=0.2)


def test_rich_networks_win_severalfold_on_one_input_and_lose_on_all():
    *kernels, real, share = values(scenes("feature-learning", "One input in twenty")[-1])
    assert 3 * real < min(kernels)
    assert share > 0.5
    *kernels, real, share = values(scenes("feature-learning", "Nothing to find")[-1])
    assert real > 2 * max(kernels)


def test_the_best_rate_drifts_only_in_the_standard_parametrisation_and_divergence_is_named():
    last = scenes("feature-learning", view="transfer", rate=-1)[-1]
    standard, mup = (
        [trace["x"][0] for trace in figure["data"] if trace["name"] == "best"]
        for figure in last.figures
    )
    assert standard[-1] <= standard[0] - 2
    assert np.ptp(mup) <= 1
    assert str(last.under_each[0][1]).startswith("diverged in")


def test_real_networks_that_run_out_of_steps_say_so(monkeypatch):
    monkeypatch.setattr(line, "MOST_STEPS", 20)
    assert "as far as 20 stable steps" in scenes("feature-learning", width=8)[-1].note


@pytest.mark.parametrize("examples", [32, 100])
def test_the_peak_is_at_the_examples_and_the_curve_ends_on_the_nngp(examples):
    last = scenes("double-descent", examples=examples)[-1]
    limit = trace(last.figures[0], "NNGP")[1][0]
    for name in ("predicted", "real networks"):
        x, y = trace(last.figures[0], name)
        assert x[y.argmax()] == pytest.approx(examples - 1, abs=1)
        assert y[-1] == pytest.approx(limit, rel=0.25)
    assert not last.note


def test_the_eigenvalue_dips_and_the_weights_peak_there():
    eigenvalue, weights = scenes("double-descent", view="why")[-1].figures
    (x, smallest), (_, squares) = (trace(f, "real networks") for f in (eigenvalue, weights))
    assert x[smallest.argmin()] == x[squares.argmax()] == 99


@pytest.mark.parametrize("card", ["Ridge removes the peak", "Linear units have no peak"])
def test_a_missing_peak_is_explained(card):
    first = scenes("double-descent", card)[0]
    assert np.all(np.diff(trace(first.figures[0], "predicted")[1]) < 1e-4)
    assert "does not rise" in first.note


def test_more_data_hurt_and_no_noise_is_needed():
    x, y = trace(scenes("double-descent", "More data can hurt")[-1].figures[0], "real networks")
    assert y[x == 80] > 3 * y[x == 44]
    assert not scenes("double-descent", "A peak without noise")[0].note
