"""The one function that plays a page, with no server around it."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from nngp_core import Refusal
from nngp_dashboard.live import markup
from nngp_dashboard.live.play import play
from nngp_dashboard.page.scene import Aside, Reading
from pages import PAGES
from pages.start import view

ROOT = Path(__file__).parents[2]
PAGE = {page.name: page for page in PAGES}


def test_pages_are_played_without_streamlit():
    code = """
import sys
from nngp_dashboard.live.play import play
from pages import PAGES
for page in PAGES:
    if page.name in ("start", "data"):
        link = {"table": "iris"} if page.has_form else {}
        assert any("scene" in pieces for pieces in play(page, link, ["derivation", "snippet"]))
assert not {"streamlit", "starlette"} & {*sys.modules}
"""
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_the_controls_come_first_and_only_open_folds_are_filled():
    head, scene, ending, folds = play(PAGE["start"], {"depth": "2"}, ["table-points", "terms"])
    assert (head["panel"]["query"], [*scene], [*ending]) == ("depth=2", ["scene"], ["ending"])
    filled = [fold["name"] for fold in folds["tables"] + folds["folds"] if fold["content"]]
    assert filled == ["table-points", "terms"]


@pytest.mark.parametrize(
    "spoilt",
    [
        {"figures": [{"data": [], "layout": {"title": {"text": ""}, "meta": {"x": np.nan}}}]},
        {"figures": [{"data": []}]},
        {"readings": [Reading("a", None)]},
        {"aside": Aside({"a": [object()]})},
    ],
    ids=["no JSON", "no layout", "no number", "no text"],
)
def test_a_scene_that_cannot_be_sent_is_one_sentence_under_the_last_good_one(
    open_page, monkeypatch, spoilt
):
    good, scenes = open_page("").scene, view.scenes
    monkeypatch.setattr(
        view, "scenes", lambda settings: [*(one := [*scenes(settings)]), replace(*one, **spoilt)]
    )
    screen = open_page("", unfolded=["snippet"], faulty=True)
    (sentence,) = screen.sentences
    assert sentence.startswith("Something went wrong on our side")
    assert screen.scene == good
    screen.assert_snippet_agrees()


def test_a_fault_in_a_fold_stays_in_it(open_page, monkeypatch, caplog):
    monkeypatch.setattr("pages.start.derivation.steps", lambda _: int("a secret"))
    screen = open_page("", unfolded=["derivation", "terms"], faulty=True)
    assert screen.fold("derivation")["sentence"].startswith("Something went wrong")
    assert (screen.sentences, "a secret" in caplog.text) == ([], True)
    assert screen.fold("terms")["entries"]


def test_a_derivation_that_is_refused_keeps_its_steps_and_says_why(open_page, monkeypatch):
    from pages.start.derivation import steps

    def cut_short(settings):
        yield next(steps(settings))
        raise Refusal("<b> overflows")

    monkeypatch.setattr("pages.start.derivation.steps", cut_short)
    fold = open_page("", unfolded=["derivation"]).fold("derivation")
    assert re.findall(r"<h3>(\S+)", fold["steps"]["html"]) == ["1.", "Small"]
    assert fold["refused"].endswith(": &lt;b&gt; overflows")


def test_a_picture_that_takes_too_long_leaves_its_derivation(open_page, monkeypatch):
    monkeypatch.setattr("nngp_dashboard.work.turns.ALLOWANCES", (*[0.0] * 5, 0.02))
    screen = open_page("kernel", {"view": "finite", "seed": "78", "depth": "9"}, ["derivation"])
    assert "one picture may take" in screen.sentences[0]
    assert screen.fold("derivation")["steps"]["formulas"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_formula_has_its_gap(page, monkeypatch):
    monkeypatch.setattr(type(page), "scenes", lambda *_: ())
    for link in [{"view": tab.name} for tab in page.lesson.views] or [{}]:
        head, _, last = play(page, link, ["derivation"])
        derivation = last["folds"][1]["content"]
        for prose in (head["intro"], head["sources"], derivation["steps"], derivation["sources"]):
            assert prose["html"].count('class="formula"') == len(prose["formulas"])
            assert not re.search(r"\$|\*\*|&lt;span|<pre>", prose["html"])
            assert "@" not in "".join(prose["formulas"])


def test_coloured_python_is_the_same_text_and_no_markup():
    code = 'a = "<img src=x>"\n\n\ndef f():\n    """One.\n\n    Two."""\n\nb = 1 < 2\n'
    text = re.sub("</?span[^>]*>", "", "".join(markup.python(code)))
    assert text.replace("&quot;", '"') == code.replace("<", "&lt;").replace(">", "&gt;")


def test_a_stack_as_the_browser_writes_it_comes_back_as_the_text_of_a_link():
    def head(stack):
        return next(play(PAGE["architectures"], {"stack": stack}))

    text = "conv:2:0:5/skip-relu-dense:1:0.3,norm/flatten,dense"
    assert head(json.dumps(head(text)["editor"]["edited"]))["panel"]["query"] == (
        "stack=" + text.replace("/", "%2F")
    )
    for bad in ("[", "[1]", '[[{"kind": 1}], [], []]', "[" * 5000):
        (notice,) = head(bad)["heading"]["notices"]
        assert "three lists of layers" in notice


def test_every_script_is_type_checked_but_the_older_ones_that_the_linter_leaves_out():
    older = json.loads((ROOT / "biome.json").read_text())["files"]["includes"]
    scripts = [*ROOT.glob("nngp_dashboard/static/**/*.js"), *ROOT.glob("pages/*/static/*.js")]
    unchecked = [path for path in scripts if not path.read_text("utf-8").startswith("// @ts-check")]
    names = {f"!{path.relative_to(ROOT).as_posix()}" for path in unchecked}
    assert names == {name for name in older if name.startswith("!")}
