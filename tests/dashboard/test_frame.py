"""Links, notices, refusals and escaping: what the frame does for every page."""

import pytest
from markdown_it import MarkdownIt

from nngp_core import Network, PiecewiseLinear, Refusal
from nngp_dashboard.live import address
from nngp_dashboard.live.session import Edit, Session
from nngp_dashboard.page import escape
from nngp_dashboard.page.scene import Reading
from pages import PAGES

PAGE = {page.name: page for page in PAGES}


@pytest.mark.parametrize(
    ("name", "text", "shown"),
    [
        ("sigma_w", "banana", "1"),
        ("sigma_w", "nan", "1"),
        ("sigma_w", "", "1"),
        ("sigma_w", "inf", "4"),
        ("sigma_b", "-2", "0"),
        ("depth", "1000000000", "50"),
        ("depth", "2.5", "1"),
        ("activation", "ReLU", "relu"),
        ("seed", "-1", "0"),
        ("points", "1:2,3", ""),
        ("points", "1:nan", ""),
        ("points", "1:1e300", ""),
    ],
)
def test_a_wrong_value_in_a_link_is_named_and_replaced(open_page, name, text, shown):
    screen = open_page("regression", {name: text})
    (notice,) = screen.notices
    assert name in notice
    assert f"“{text}”" in notice
    assert screen.controls[name] == shown
    assert screen.figures


def test_an_unknown_name_and_a_wrong_value_that_the_page_does_not_use_are_named(open_page):
    unknown, unused = open_page("", {"sigmaw": "2", "width": "wide"}).notices
    assert "sigmaw" in unknown
    assert "width" in unused


def test_a_link_cannot_bring_more_points_than_the_page_takes(open_page):
    (notice,) = open_page("regression", {"points": ",".join(["0:0"] * 5000)}).notices
    assert "0 to 120 pairs" in notice
    assert len(notice) < 200


def test_a_run_plays_the_newest_link_although_streamlit_repeats_old_ones():
    session, page, opened = Session(), PAGE["regression"], {"points": "0:1"}
    edit = Edit(1, "regression", "depth=3", ["terms"])
    assert session.begin(page, None, opened).link == opened
    assert session.begin(page, edit).link == {"depth": "3"}
    session.amend({"data": "nile"})
    run = session.begin(page, edit, opened)
    assert (run.link, run.source) == ({"depth": "3", "data": "nile"}, "form")


def test_an_edit_of_a_page_that_was_left_does_not_reach_the_next():
    run = Session().begin(PAGE["training"], Edit(4, "regression", "points=0:1", ["terms"]), {})
    assert (run.link, run.unfolded, run.edit) == ({}, [], 4)


def test_a_value_that_suits_other_pages_is_cut_short_without_a_scolding(open_page):
    screen = open_page("networks", {"depth": "26"})
    (remark,) = screen.pieces["panel"]["remarks"]
    assert (screen.notices, screen.controls["depth"]) == ([], "5")
    assert "26 is kept" in remark


def test_a_users_own_activation_runs_through_their_points_in_any_order():
    read = address.read(PAGE["start"], {"activation": "own", "knots": "2:4,-1:0,0:0"})
    own = PiecewiseLinear(knots=[0], values=[0], left_slope=0, right_slope=2)
    assert read.settings.network == Network(activation=own)


def test_a_refusal_by_the_core_becomes_a_sentence(open_page, monkeypatch):
    def refuse(*_):
        raise Refusal("the kernel overflows float64 at depth 1023")

    monkeypatch.setattr("nngp_dashboard.scenes.regression.fit", refuse)
    screen = open_page("regression")
    (sentence,) = screen.sentences
    assert "the kernel overflows float64 at depth 1023" in sentence
    assert screen.pieces["presets"]


def test_a_picture_that_takes_too_long_is_dropped_with_a_sentence(open_page, monkeypatch):
    monkeypatch.setattr("nngp_dashboard.work.turns.ALLOWANCES", (0.0,) * 6)
    screen = open_page("kernel", {"view": "finite", "seed": "77"})
    assert "more than the 0 seconds that one picture may take" in screen.sentences[0]


def test_any_other_error_is_logged_and_not_shown(open_page, monkeypatch, caplog):
    monkeypatch.setattr("nngp_dashboard.scenes.regression.fit", lambda *_: int("a secret"))
    screen = open_page("regression", {"depth": "2"}, faulty=True)
    (sentence,) = screen.sentences
    assert "secret" not in sentence
    assert all(words in caplog.text for words in ("/regression?depth=2", "Traceback", "a secret"))
    assert screen.pieces["presets"]


@pytest.mark.parametrize(
    "text", ["<b>x</b>", "$a$", "[a](b)", "=1+1", "*a* _b_ `c`", "# a \\ &lt;"]
)
def test_a_users_text_stays_text_in_markdown(text):
    _, inline, _ = MarkdownIt().parse(escape.markdown(text))
    assert [(token.type, token.content) for token in inline.children] == [("text", text)]


@pytest.mark.parametrize(
    ("reading", "text"),
    [
        (Reading("", 0.86912, 0.01234), "0.869 ± 0.012"),
        (Reading("", -0.0001, 0.2), "0.00 ± 0.20"),
        (Reading("", 0.5, 0.0), "0.5 ± 0"),
        (Reading("", -1.65981e181), "−1.66 × 10<sup>181</sup>"),
        (Reading("", 50000), "50,000"),
        (Reading("", 92.42, unit="%"), "92.42%"),
        (Reading("", float("inf")), "∞"),
    ],
)
def test_numbers_are_written_as_people_write_them(reading, text):
    assert str(reading) == text
