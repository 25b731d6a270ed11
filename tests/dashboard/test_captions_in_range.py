"""A caption stands beside every setting of its page, so it must hold at the ends of each slider."""

from typing import NamedTuple

import numpy as np
import pytest

from nngp_core import ACTIVATIONS, Refusal
from nngp_dashboard.course.exercises import Find
from nngp_dashboard.live import address
from nngp_dashboard.page.controls import Choice, Slider
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import ACTIVATION, KNOTS
from pages import PAGES
from pages.finite_width import tagi
from pages.finite_width.sampling import Problem, sampled
from pages.generalisation import learning
from pages.playground.examples import examples

PAGE = {page.name: page for page in PAGES}


def settings(name, **link):
    read = address.read(PAGE[name], {key: str(value) for key, value in link.items()})
    assert not read.notices
    return read.settings


def values(scene):
    return [r.value for line in scene.under_each or [scene.readings] for r in line]


def drawn(scene, figure, name):
    return next(t for t in scene.figures[figure]["data"] if t["name"].startswith(name))


def relu_factors(scene):
    kernel, magnitude, correlation = (figure["data"][0]["z"] for figure in scene.figures)
    return (
        np.diff(np.diag(magnitude)[25:]).min() > -1e-12 * magnitude.max()
        and np.diff(correlation[0]).max() < 1e-9
        and kernel[0, 0] == pytest.approx(kernel.max())
    )


def fits(scene):
    data, names = scene.figures[0]["data"][-1], ("Bayes", "infinite width, trained")
    means = [t for t in scene.figures[0]["data"] if t["name"] in names]
    misses = [np.abs(np.interp(data["x"], t["x"], t["y"]) - data["y"]).max() for t in means]
    return max(misses) < 0.06 or "cannot fit" in scene.note


def shrinks(scene, chosen):
    if not len(seen := examples(chosen).train):
        return "this is the prior" in scene.note
    sd = drawn(scene, 0, "sd")
    cells = np.abs(seen[:, :2, None] - sd["x"]).argmin(axis=2)
    prior = np.sqrt(chosen.network.kernel.diag(sd["x"][cells]))
    return (sd["z"][cells[:, 1], cells[:, 0]] < 0.9 * prior).all()


class Claim(NamedTuple):
    """The `words` are in a view's caption, and `holds` of its theory. They name what is `fixed`."""

    page: str
    view: str
    words: str
    holds: object
    fixed: tuple[tuple[str, str], ...] = ()


CLAIMS = [
    Claim(
        "gaussians",
        "five",
        r"neighbours have $\rho$",
        lambda scene, s: values(scene)[0] == pytest.approx(s.values["rho"]),
        (("first", "2"), ("second", "3")),
    ),
    Claim("gaussians", "slice", "narrower", lambda scene, _: values(scene)[1] < 1),
    Claim(
        "kernel",
        "factors",
        "The kernel is a product",
        lambda scene, _: values(scene)[0] == pytest.approx(np.prod(values(scene)[1:]), abs=1e-12),
    ),
    Claim(
        "kernel",
        "factors",
        "With ReLU, the first grows away from zero and the second falls with distance",
        lambda scene, _: relu_factors(scene),
        (("activation", "relu"),),
    ),
    Claim(
        "kernel",
        "scales",
        "lifts the whole map",
        lambda scene, _: (
            scene.figures[3]["data"][0]["z"] > scene.figures[4]["data"][0]["z"]
        ).all(),
    ),
    Claim(
        "moments",
        "sigma",
        "the linearised mean never moves at all",
        lambda scene, _: np.ptp(drawn(scene, 0, "linearised")["y"]) == 0,
        (("samples", "100"),),
    ),
    Claim(
        "training",
        "bayes",
        "without noise, both fit the data",
        lambda scene, _: fits(scene),
        (("time", "inf"), ("noise", "0")),
    ),
    Claim(
        "playground",
        "uncertainty",
        "which learning shrinks among the examples",
        shrinks,
    ),
]


def changes(claim):
    """Yield each end of each slider, and each option of each menu, one at a time."""
    for name, control in PAGE[claim.page].lesson.shown(claim.view).items():
        if name not in dict(claim.fixed) and isinstance(control, Slider | Choice):
            tried = control.examples()
            for value in (tried[0], tried[-1]) if isinstance(control, Slider) else tried:
                yield {name: control.format(value)}


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: f"{claim.page}: {claim.words[:24]}")
def test_a_caption_holds_across_its_controls(claim):
    page, verdicts = PAGE[claim.page], {}
    assert claim.words in page.lesson.opening(claim.view)
    for change in changes(claim):
        chosen = settings(claim.page, view=claim.view, **dict(claim.fixed), **change)
        try:
            scene = next(page.scenes(chosen))
        except Refusal:
            continue
        verdicts[str(change)] = claim.holds(scene, chosen)
    assert len(verdicts) > 3
    assert [change for change, holds in verdicts.items() if not holds] == []


@pytest.mark.parametrize("width", [1, 8, 128, 512])
def test_tagis_band_shrinks_from_too_wide_and_with_few_units_ends_too_narrow(width):
    caption = PAGE["finite_width"].lesson.opening("tagi")
    assert "it starts too wide, and with few units it ends too narrow" in caption
    problem = Problem.of(settings("finite_width"))
    grid, seen = problem.process.x, problem.only(tagi.order(problem, 15))
    real = sampled(problem, width, grid)
    first, *_, last = ratios = [
        tagi.median_ratio(tagi.guesses(seen, width, updates, grid)[0], real)
        for updates in (15, 30, 1000)
    ]
    assert ratios == sorted(ratios, reverse=True)
    assert first > tagi.FAIR
    assert (last < 1 / tagi.FAIR) == (width <= 8)


@pytest.mark.parametrize("exercise", PAGE["training"].exercises, ids=lambda one: one.name)
def test_the_numbers_that_mark_an_exercise_of_training_are_under_its_figure(exercise):
    controls = PAGE["training"].lesson.all_controls
    link = {name: controls[name].format(value) for name, value in exercise.given.items()}
    found = isinstance(exercise, Find)
    chosen = settings("training", **link, **({"time": exercise.right} if found else {}))
    shown = values(next(PAGE["training"].scenes(chosen)))
    for reading in [exercise.measure(chosen)] if found else exercise.outcome(chosen)[1]:
        assert pytest.approx(reading.value, rel=1e-6) in shown


@pytest.mark.parametrize(("activation", "height"), [("step", 1), ("sign", 4)])
def test_a_jump_has_the_spectrum_of_a_triangle_wave_and_no_ntk(open_page, activation, height):
    link = {"activation": activation, "sigma_w": 1, "sigma_b": 0, "frequency": 3, "width": 4}
    screen = open_page("generalisation", link, unfolded=["snippet", "derivation"])
    nngp, real, ntk = (reading["exact"].split() for reading in screen.readings)
    assert float(nngp[0]) == pytest.approx(height / (3 * np.pi) ** 2, rel=1e-4)
    assert abs(float(real[0]) - float(nngp[0])) < 4 * float(real[1])
    assert (ntk[0], screen.sentences) == ("none,", [])
    screen.assert_snippet_agrees()


@pytest.mark.parametrize(
    ("url", "link", "label"),
    [
        ("regression", {"noise": 0, "sigma_b": 0.3, "points": "0:1,1:0.3,-0.5:0.2"}, "sd of the"),
        ("generalisation", {"view": "modes", "activation": "tanh", "sigma_b": 0}, "measured"),
        ("finite-width", {"sigma_w": 0, "width": 4}, "distance"),
    ],
)
def test_rounding_error_reads_zero(open_page, monkeypatch, url, link, label):
    monkeypatch.setattr(learning, "FIRST_TRIALS", 2)
    monkeypatch.setattr(learning, "TRIALS", 2)
    *_, text = (r["text"] for r in open_page(url, link).readings if r["label"].startswith(label))
    assert text.removesuffix(" sd") == "0"


def test_rounding_error_is_no_error_bar():
    assert str(Reading("", 0.01796, 9e-18)) == "0.01796"
    assert str(Reading("", 2e-20, 1e-21)) == "2 × 10<sup>−20</sup> ± 1 × 10<sup>−21</sup>"


def test_every_activation_is_explained_and_your_own_can_be_drawn_wherever_it_is_offered():
    assert {*ACTIVATION.notes} == {*ACTIVATIONS, "own"}
    for page in PAGES:
        menu = page.lesson.all_controls.get("activation")
        if menu and "own" in menu.options:
            assert menu.widget()["drawn"]["own"]["name"] == KNOTS.name
