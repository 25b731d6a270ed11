"""/playground says what its cards say, and a link gives one picture however it was reached."""

from dataclasses import replace

import numpy as np
import pytest

from nngp_dashboard.live import address
from pages.playground import PAGE, descent, shapes, theory
from pages.playground.examples import examples
from pages.playground.lesson import LESSON, NOISE, TIME

CARDS = {preset.title: LESSON.texts(preset) for preset in LESSON.presets}
PAINTED = {"dots": "1.9:1.9", "held_triangles": "0:1,0:-1", "erased": "-1.3:-0.2,0.5:-0.7"}


def settings_of(link):
    read = address.read(PAGE, link)
    assert not read.notices
    return read.settings


def task_of(settings, width, networks=1):
    rows = (tuple(map(tuple, part.tolist())) for part in examples(settings))
    return descent.Task(settings.network, width, networks, 0, *rows)


@pytest.mark.parametrize("shape", shapes.SHAPES)
def test_every_shape_can_be_learnt_from_points_that_are_not_held_out(shape):
    settings = settings_of({"shape": shape, "scatter": "0.05", "depth": "2"})
    train, held = examples(settings)
    assert not {*map(tuple, train)} & {*map(tuple, held)}
    assert theory.accuracy(theory.posterior(settings.network, train, held, 0.1).held, held) > 95


def test_more_examples_keep_the_earlier_ones_and_the_held_out_points():
    few, many = (examples(settings_of({"examples": count})) for count in ("10", "40"))
    assert (few.train == many.train[:10]).all()
    assert (few.held == many.held).all()


def test_paint_is_added_and_the_eraser_takes_only_what_is_near():
    before, after = (examples(settings_of(link)) for link in ({}, PAINTED))
    assert after.train[-1].tolist() == [1.9, 1.9, -1]
    assert after.held[-2:].tolist() == [[0, 1, 1], [0, -1, 1]]
    for old, new in ((before.train, after.train[:-1]), (before.held, after.held[:-2])):
        far = [
            min(abs(complex(*row[:2]) - z) for z in (-1.3 - 0.2j, 0.5 - 0.7j)) > 0.3 for row in old
        ]
        assert 0 < len(new) < len(old)
        assert (old[far] == new).all()


@pytest.mark.parametrize("shape", ["moons", "blank"])
def test_the_snippet_knows_the_paint(open_page, shape):
    link = PAINTED | {"shape": shape, "view": "curves", "time": "0.7"}
    open_page("playground", link, unfolded=["snippet"]).assert_snippet_agrees()


def test_training_that_is_resumed_ends_where_training_in_one_go_does():
    task, train_to = task_of(settings_of({"examples": "10"}), 16), descent.until.__wrapped__
    direct = train_to(task, 5.0)
    for detour in (0.5, 0.7, 2.0, 2.0):
        train_to(task, detour)
    resumed = train_to(task, 5.0)
    assert (resumed.surface.mean == direct.surface.mean).all()
    assert (resumed.course.loss == direct.course.loss).all()


def test_real_networks_have_the_mean_and_the_spread_of_the_ntk(monkeypatch):
    monkeypatch.setattr(theory, "SIDE", 3)
    settings, count = settings_of({"examples": "6"}), 60
    task = replace(task_of(settings, 256, count), held=())
    real = descent.until(task, 3.2).surface
    exact = theory.trained(settings.network, examples(settings).train, np.empty((0, 3)), 3.2)
    assert (abs(real.mean - exact.mean) < 4 * exact.sd / np.sqrt(count)).all()
    assert real.sd == pytest.approx(exact.sd, rel=4 / np.sqrt(2 * count))


def test_the_spiral_is_unwound_and_its_corners_are_in_doubt():
    settings = settings_of(CARDS["Unwind the spiral"])
    train, held = examples(settings)
    bayes = theory.posterior(settings.network, train, held, settings[NOISE])
    assert theory.accuracy(bayes.held, held) > 97
    corners = np.ix_([0, -1], [0, -1])
    assert (abs(bayes.mean[corners]) < 2 * bayes.sd[corners]).all()


def test_training_for_too_long_lowers_both_loss_and_accuracy():
    settings = settings_of(CARDS["Train for too long"])
    course = theory.course(settings.network, *examples(settings))
    assert (np.diff(course.loss) < 0).all()
    assert (
        course.accuracy[-1] + 5
        < course.accuracy[course.time == settings[TIME]]
        < course.accuracy[0] - 2
    )
