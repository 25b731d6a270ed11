"""Every page's exercises, derivation and terms, whichever pages there are."""

import re

import pytest

from nngp_core import Refusal
from nngp_dashboard.course.glossary import GLOSSARY
from nngp_dashboard.live import address, marking
from nngp_dashboard.page import terms
from pages import PAGES

PAGE = {page.name: page for page in PAGES}
EXERCISES = [
    pytest.param(page, exercise, id=f"{page.name}-{exercise.name}")
    for page in PAGES
    for exercise in page.exercises
]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def following(page, link):
    settings, notices, remarks, _ = address.read(page, link)
    assert notices + remarks == [], link
    return settings


@pytest.mark.parametrize(("page", "exercise"), EXERCISES)
def test_the_right_answer_passes_and_a_wrong_one_fails(page, exercise):
    right, wrong = (marking.mark(page, exercise, a) for a in (exercise.right, exercise.wrong))
    assert right.right, right.remark
    assert not wrong.right, wrong.remark
    assert "must be" not in wrong.remark, "the wrong answer was not even computed"


@pytest.mark.parametrize(("page", "exercise"), EXERCISES)
def test_the_figure_that_an_exercise_opens_is_the_one_it_is_marked_on(page, exercise):
    scene = marking.card(page, exercise, "")["scene"]
    opened = following(page, {name: text for name, text in scene.items() if text is not None})
    assert marking.setting(page, exercise).values.items() <= opened.values.items()


@every_page
def test_a_page_sets_homework_and_cites_its_sources(page):
    assert 2 <= len({exercise.name for exercise in page.exercises}) == len(page.exercises) <= 3
    assert page.references


@every_page
def test_a_derivation_has_its_numbers_at_the_defaults_the_presets_and_the_extremes(page):
    lesson = page.lesson
    ordinary = [{}, *({"view": view.name} for view in lesson.views)]
    ordinary += map(lesson.texts, lesson.presets)
    extreme = [
        {name: c.format(c.examples()[end]) for name, c in lesson.shown(None).items()}
        for end in (0, -1)
    ]
    for link in ordinary + extreme:
        settings = following(page, link)
        try:
            text = " ".join(step.written(settings.values) for step in page.steps(settings))
        except Refusal:
            assert link in extreme
            continue
        assert not re.search(r"\bnan\b", text), link
        assert r"\color" not in re.sub(r"\$\$[^$]*\$\$|\$[^$]*\$", "", text), "outside a formula"


@pytest.mark.parametrize("answer", ["banana", "nan", "inf", "1e999", "<sub>1</sub>", " "])
def test_what_is_no_answer_is_named_as_such(answer):
    for exercise in PAGE["networks"].exercises:
        mark = marking.mark(PAGE["networks"], exercise, answer)
        assert not mark.right
        assert mark.remark.startswith("The answer must be")


def test_a_link_that_is_handed_in_opens_marked_wherever_its_sliders_stand(open_page):
    link = {"answer_variance": "6", "answer_keep": "3", "activation": "tanh", "depth": "4"}
    fold = open_page("networks", link).fold("exercises")
    assert [card["right"] for card in fold["exercises"]] == [None, True, False]
    for card, exercise in zip(fold["exercises"], PAGE["networks"].exercises, strict=True):
        assert (exercise.why in card["remark"]) == bool(card["right"])


def test_a_derivation_follows_the_sliders(open_page):
    screen = open_page("networks", {"sigma_w": "2", "sigma_b": "1", "x": "3"}, ["derivation"])
    steps = screen.fold("derivation")["steps"]
    assert "draws a random line" in steps["html"]
    text = " ".join(steps["formulas"])
    # var z = 1 + 4 · 9, and ReLU keeps half.
    assert "= 1^2 + 2^2 \\cdot 18.5 = 75" in re.sub(r"{\\color{#\w+}(.*?)}", r"\1", text)


def test_a_term_is_marked_once_and_never_inside_a_formula_code_or_a_link():
    text = r"$\text{prior}$ [a prior](prior) `prior` Priors, prior, $\chi_1$, priory, "
    text += "Gaussian processes"
    marked = terms.marked(text, GLOSSARY)
    spans = re.findall(r'<span[^>]* data-meaning="([^:]*): [^"]*">(.*?)</span>', marked)
    assert spans == [
        ("prior", "Priors"),
        ("χ&lt;sub&gt;1&lt;/sub&gt;", r"$\chi_1$"),
        ("Gaussian process", "Gaussian processes"),
    ]
    assert re.sub("</?span[^>]*>", "", marked) == text


def test_a_plus_minus_after_a_number_is_a_standard_error_but_that_of_a_band_is_not():
    labels = ["function ± 2 sd", "0 ± 2 sd", "ρ = ±0.87", "0.7 ± 0.02", "0.9 ± 0.01"]
    explained = dict(terms.meanings(labels, GLOSSARY))
    assert [label for label in explained if "standard error" in explained[label]] == ["0.7 ± 0.02"]


def test_the_shared_controls_come_first_and_in_one_order(open_page):
    names = list(open_page("training", {"view": "bayes"}).controls)
    assert names[:6] == ["activation", "knots", "sigma_w", "sigma_b", "depth", "noise"]


@pytest.mark.parametrize("link", [{}, {"one_scale": "on"}, {"signal": "0.1"}])
def test_prior_and_posterior_share_an_axis_or_show_that_they_do_not(open_page, link):
    prior, posterior = open_page("regression", link).figures
    window = posterior["layout"]["yaxis"]["range"]
    assert ("magnified" in posterior["layout"]["title"]["text"]) == (not link)
    if link:
        assert prior["layout"]["yaxis"]["range"] == window
    else:
        assert window in [[trace["y"].min(), trace["y"].max()] for trace in prior["data"]]
