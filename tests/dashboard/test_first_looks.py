"""The rough experiment that follows the theory: it is one, says what it is, and leaves no trace."""

from itertools import islice

import numpy as np
import pytest

from nngp_dashboard.figures.primitives import curves
from nngp_dashboard.figures.theme import EXPERIMENT
from nngp_dashboard.live import address
from nngp_dashboard.live.play import play
from pages import PAGES
from pages.finite_width.sampling import Problem, sampled

PAGE = {page.name: page for page in PAGES}


def first_scenes(name, count=2, **link):
    return [*islice(PAGE[name].scenes(address.read(PAGE[name], link).settings), count)]


def measured(scene):
    """Return the names of the experiment's traces that have any values."""
    traces = (trace for figure in scene.figures for trace in figure["data"])
    colours = EXPERIMENT.colour, curves([0], [0], EXPERIMENT)["line"]["color"].rpartition(",")[0]
    drawn = (trace for trace in traces if np.size(trace.get("y", ())))
    return [trace["name"] for trace in drawn if any(colour in str(trace) for colour in colours)]


@pytest.mark.parametrize("name", [page.name for page in PAGES if not page.has_form])
def test_the_second_scene_has_an_experiment_as_the_queue_supposes(name):
    theory, *later = first_scenes(name)
    for scene in later:
        if name == "playground":  # Its real network is a map.
            assert [s.under_each[-1][0].error is None for s in (theory, scene)] == [True, False]
        else:
            assert measured(scene)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("images", "trained for 36 steps"),
        ("finite_width", "width 8, rough"),
        ("training", "real, width 256"),
        ("feature_learning", "real, width 128, at t = "),
    ],
)
def test_a_first_look_that_is_not_the_experiment_asked_for_says_so(name, words):
    _, rough, better = first_scenes(name, 3)
    assert any(words in trace for trace in measured(rough))
    assert not any(words in trace for trace in measured(better))


@pytest.mark.filterwarnings("ignore::nngp_core.bayes.DisagreementWarning")
def test_the_errors_of_a_rough_posterior_cover_the_fine_one():
    def posterior(seed, rough):
        problem = Problem.of(address.read(PAGE["finite_width"], {"seed": str(seed)}).settings)
        return sampled(problem, 8, problem.process.x, rough)

    fine, roughs = posterior(0, False), [posterior(seed, True) for seed in range(1, 21)]
    shown = [rough for rough in roughs if rough.runs_agree]
    means = [(one.mean - fine.mean) / np.hypot(one.mean_error, fine.mean_error) for one in shown]
    evidences = [(one.evidence.value - fine.evidence.value) / one.evidence.error for one in shown]
    assert len(shown) >= 15
    # With twelve runs, two standard errors would cover 93% if all were Gaussian.
    assert np.mean(np.abs(means) < 2) > 0.85
    assert np.mean(np.abs(evidences) < 2) > 0.8


def test_an_answer_is_marked_before_the_experiment_is_refined():
    exercise = PAGE["generalisation"].exercises[0]
    played = [*play(PAGE["generalisation"], {exercise.control.name: exercise.right})]
    order = [name for pieces in played[1:] for name in pieces if name != "tables"]
    assert order == ["scene", "scene", "early_folds", "scene", "ending", "folds"]
    exercises, _ = early = played[3]["early_folds"]
    assert exercises["content"]["exercises"][0]["right"]
    assert played[-1]["folds"][:2] == early
