"""What /finite-width, /generalisation and the layers of /moments say is what they compute."""

from contextlib import nullcontext

import numpy as np
import pytest

from nngp_core import progress
from nngp_core.solvers import JitterWarning
from nngp_dashboard.live import address, head
from pages import finite_width, generalisation, moments, regression
from pages.generalisation import learning, spectrum

# A first look's runs may disagree, and the page then leaves its numbers out.
pytestmark = pytest.mark.filterwarnings("ignore::nngp_core.bayes.DisagreementWarning")


def following(page, link):
    return address.read(page, link).settings


def card(package, title):
    lesson = package.PAGE.lesson
    return next(lesson.texts(preset) for preset in lesson.presets if preset.title == title)


def numbers(package, link):
    *_, scene = package.PAGE.scenes(following(package.PAGE, link))
    return [reading.value for reading in scene.readings]


def test_observations_edited_on_one_page_are_those_of_the_other():
    here, there = (head._keeping(package.PAGE) for package in (regression, finite_width))
    in_common = {name for name in here if here[name] == there.get(name)}
    assert in_common & {"points", "signal", "length_scale"} == {"points", "signal"}


@pytest.mark.parametrize(
    ("title", "lead"), [("Eight units beat infinity", (5, 20)), ("Two units lose", (-100, -10))]
)
def test_narrow_networks_win_and_lose_as_the_cards_say(title, lead):
    link = card(finite_width, title) | {"view": "posterior"}
    *_, scene = finite_width.PAGE.scenes(following(finite_width.PAGE, link))
    infinite, finite, _ = (reading.value for reading in scene.readings)
    assert not scene.note, "the runs disagree"
    assert lead[0] < finite - infinite < lead[1]


def test_tagis_mean_finds_the_data_while_its_band_ends_too_narrow():
    distance, band, *_ = numbers(finite_width, {"view": "tagi"})
    assert distance < 1.5
    assert band < 0.5


def test_the_process_is_drawn_before_any_sampling_which_can_be_abandoned():
    def stop(fraction, label):
        if label.startswith("Sampling") and fraction > 0:
            raise TimeoutError

    with progress.watch(stop):
        scenes = finite_width.PAGE.scenes(following(finite_width.PAGE, {"width": "431"}))
        assert [reading.label for reading in next(scenes).readings] == [
            "log evidence: infinite width"
        ]
        with pytest.raises(TimeoutError):
            next(scenes)


@pytest.mark.parametrize("preset", generalisation.PAGE.lesson.presets, ids=lambda p: p.title)
def test_a_cards_learning_curve_is_within_15_percent_from_64_examples(preset):
    task = learning.Task.of(following(generalisation.PAGE, card(generalisation, preset.title)))
    ratio = learning.predicted(task).test_error / learning.measured(task).test_error
    assert np.abs(ratio[task.sizes.index(64) :] - 1).max() < 0.15


def test_real_networks_have_the_eigenvalues_as_their_power():
    network = following(generalisation.PAGE, {}).network
    real, theory = spectrum.measured(network, 32, 300, 0), spectrum.eigenvalues(network.kernel)
    assert np.all(np.abs(real.power - theory[: len(real.power)]) < 4 * real.error)


def test_exact_moments_stay_near_monte_carlo_and_linearised_ones_drift():
    exact, linearised, sampled = numbers(moments, {"view": "layers"})
    assert exact == pytest.approx(sampled, rel=0.1)
    assert linearised != pytest.approx(sampled, rel=0.5)


@pytest.mark.parametrize(("sigma_w", "needs_jitter"), [("1", False), ("4", True)])
def test_a_fit_that_needs_jitter_says_so(sigma_w, needs_jitter):
    link = {"view": "modes", "sigma_w": sigma_w, "depth": "12", "noise": "0.01"}
    task = learning.Task.of(following(generalisation.PAGE, link))
    with pytest.warns(JitterWarning) if needs_jitter else nullcontext():
        fit = learning.fit_figure(task, 512)["data"][-1]
    assert ("with jitter" in fit["name"]) == needs_jitter
