"""What Python tells the browser so that no work is lost. See also browser/test_work.py."""

import pytest

from nngp_core import Refusal
from nngp_dashboard.live import marking
from nngp_dashboard.live.play import play
from pages import PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_is_made_by_hand_is_known_as_work_on_every_page(page):
    head = next(play(page, {}))
    keeping, hidden = head["panel"]["keeping"], page.lesson.all_controls.items()
    work = {name: one["work"] for name, one in keeping.items() if one["work"]}
    by_hand = {name for name, one in hidden if not isinstance(one.default, str | int | float)}
    assert by_hand <= {*work}
    assert {one["needs"] for one in work.values()} <= {"", *keeping}
    assert not {"name", "answers"} & {*keeping}
    for exercise in page.exercises:
        assert "knots" not in marking.card(page, exercise, "")["scene"]


def test_a_refused_edit_leaves_the_python_fold_and_the_table_in_place(open_page, monkeypatch):
    def refuse(*_):
        raise Refusal("two points contradict each other")

    monkeypatch.setattr("nngp_dashboard.scenes.regression.fit", refuse)
    screen = open_page("regression", unfolded=["snippet", "table-points"])
    assert "no picture" in screen.fold("snippet")["sentence"]
    assert "tables" not in screen.pieces
