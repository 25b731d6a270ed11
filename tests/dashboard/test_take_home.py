"""`nngp export`. Every view's notebook runs in test_pages.py, and its figure in a browser."""

import json
import re
from dataclasses import replace

import matplotlib.pyplot as plt
import nbformat
import pytest
from typer.testing import CliRunner

from nngp_core import Network
from nngp_dashboard.command.cli import app
from nngp_dashboard.figures import matplotlib_code
from nngp_dashboard.figures.primitives import figure, line
from nngp_dashboard.figures.theme import THEORY
from nngp_dashboard.live.take_home import View
from nngp_dashboard.page import escape
from pages import PAGES
from pages.start import view as start

HOSTILE = "</script><img src=x> ``` $a$ @content@ @link@ \"'\\\nimport os"


def export(*arguments):
    return CliRunner().invoke(app, ["export", *map(str, arguments)])


def content(path):
    return json.loads(re.search(r'id="content">(.*?)</script>', path.read_text("utf-8"))[1])


@pytest.mark.parametrize(
    ("given", "name", "link"),
    [
        ("/kernel?depth=3", "kernel", "/kernel?depth=3"),
        (" kernel/ ", "kernel", "/kernel"),
        ("/", "start", "/"),
        ("localhost:8501/finite-width", "finite_width", "http://localhost:8501/finite-width"),
        ("https://example.org/nngp/?points=", "start", "https://example.org/nngp/?points="),
        (
            "https://ada:secret@example.org/nngp/networks?name=Ada&answer_keep=2&depth=2#top",
            "networks",
            "https://example.org/nngp/networks?depth=2",
        ),
    ],
)
def test_a_link_is_read_whole_or_in_part_and_keeps_nothing_personal(given, name, link):
    view = View.of(given, PAGES)
    assert (view.page.name, view.link) == (name, link)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Missing argument"),
        ([""], "a link starts with"),
        (["javascript:alert(1)//kernel"], "a link starts with"),
        (["http://[/kernel"], "Invalid"),
        (["/kernal"], "there is no page '/kernal'; the pages are /, "),
        (["/kernel?depth=deep"], "depth must be"),
        (["/kernel?de%0Apth=3"], "no setting called “de pth”"),
        (["/kernel", "--sweep", "noise"], "no slider 'noise'; it has depth, sigma_w"),
        (["/kernel", "--sweep", "depth", "--frames", "1"], "--frames"),
        (["/kernel", "--swep", "depth"], "No such option"),
        (["/moments?view=samples&mu=-3&sigma=0.1"], "Nothing to draw here"),
        (["/kernel", "--output", "view.png"], "must end in .html or .ipynb"),
        (["/kernel", "--output", "view.ipynb", "--sweep", "depth"], "--sweep is for .html"),
        (["/kernel", "--output", "nowhere/view.html"], "there is no folder nowhere"),
    ],
)
def test_bad_arguments_end_in_one_line_and_spare_the_file(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (old := tmp_path / "view.html").write_text("as it was")
    result = export("--output", old, *arguments)
    (said,) = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (1, "")
    assert said.startswith("Error: ")
    assert cause in said
    assert [*tmp_path.iterdir()] == [old]
    assert old.read_text() == "as it was"


def test_a_sweep_holds_the_links_own_value_among_frames_that_are_each_computed(tmp_path):
    output = tmp_path / "view.html"
    link = "/kernel?view=factors&sigma_w=1.234"
    assert export(link, "-o", output, "--sweep", "sigma_w", "--frames", 5).exit_code == 0
    found = content(output)
    assert [float(frame["value"]) for frame in found["frames"]] == [0, 1.234, 2, 3, 4]
    assert found["frames"][found["start"]]["link"] == link
    for frame in found["frames"]:
        kernel = Network(sigma_w=float(frame["value"])).kernel([2], [-2]).item()
        assert float(frame["scene"]["numbers"][0][0]["exact"].split()[0]) == pytest.approx(kernel)


def test_a_notebook_has_its_link_the_words_the_derivation_and_the_exercises(tmp_path):
    link = "https://example.org/kernel?depth=3&sigma_w=1.37"
    output = tmp_path / "view.ipynb"
    assert export(link, "--output", output).exit_code == 0
    nbformat.validate(notebook := nbformat.read(output, nbformat.NO_CONVERT))
    assert f"\n    {link}\n" in notebook.cells[0].source
    page = View.of(link, PAGES).page
    assert notebook.cells[1].source == page.lesson.opening("slices")
    text = "\n".join(cell.source for cell in notebook.cells)
    assert "{1.37}" in text.partition("## The derivation")[2]
    assert text.count("### Exercise ") == len(page.exercises)


@pytest.mark.parametrize(
    "link",
    [
        "/?points=",
        "/regression?view=rbf&data=nile&noise=0",
        "/networks?width=1&depth=3&activation=own",
        "/moments?activation=step",
        "/generalisation?activation=step&width=4",
        "/depth?depth=500&sigma_w=4",
        "/data?table=iris",
    ],
)
def test_the_notebook_of_an_odd_picture_agrees_with_it(open_page, link):
    view = View.of(link, PAGES)
    open_page(view.page.url, view.parameters, ["snippet", "home"]).assert_snippet_agrees()


def test_with_a_pin_the_python_computes_and_draws_both_pictures(open_page, capsys, monkeypatch):
    screen = open_page("kernel", {"depth": 3, "pin": "depth=2"}, unfolded=["snippet"])
    monkeypatch.setattr(plt, "show", lambda: None)
    plt.close("all")
    exec(screen.fold("snippet")["code"], {})
    at = [float(screen.controls["slice"])]
    printed = [*map(float, capsys.readouterr().out.split())]
    assert printed[::3] == pytest.approx([Network(depth).kernel(at).item() for depth in (2, 3)])
    assert len(plt.get_fignums()) == 2


def test_a_users_text_stays_text_in_both_files(tmp_path, monkeypatch):
    scenes = start.scenes
    monkeypatch.setattr(
        start, "scenes", lambda given: [replace(*scenes(given), note=escape.label(HOSTILE))]
    )
    link = f"https://example.org/<b>`$/?axes={HOSTILE}"
    html, notebook = tmp_path / "view.html", tmp_path / "view.ipynb"
    assert export(link, "-o", html).exit_code == 0
    assert "<img src=x>" not in html.read_text("utf-8")
    (frame,) = content(html)["frames"]
    assert frame["scene"]["note"] == escape.label(HOSTILE)
    assert not re.search(r"[<>`$\s\"'\\]", frame["link"])
    assert export(link, "-o", notebook).exit_code == 0
    assert f"\n    {frame['link']}\n" in nbformat.read(notebook, 4).cells[0].source


def test_a_users_text_stays_text_in_matplotlib(monkeypatch):
    name = escape.label(HOSTILE)
    picture = figure(line([0, 1], [0, 1], THEORY, name), title=name, x="σ<sub>ω</sub>", y="y")
    monkeypatch.setattr(plt, "show", lambda: None)
    exec(matplotlib_code.rows([picture], [], [{"*": "[0, 1]"}]), variables := {"plt": plt})
    assert variables["ax"].get_title() == HOSTILE.replace("$", r"\$")
    assert variables["ax"].get_xlabel() == "σ$_{ω}$"


@pytest.mark.parametrize("wrong", ["grid, 1.01 * fit.mean", None])
def test_a_snippet_that_draws_something_else_is_caught(open_page, monkeypatch, wrong):
    def spoilt(*given):
        right = snippet(*given)
        return replace(right, plots=[{**right.plots[0], "mean": wrong or ()}])

    snippet = start.snippet
    monkeypatch.setattr(start, "snippet", spoilt)
    with pytest.raises(AssertionError, match="'mean'"):
        open_page("", unfolded=["snippet"]).assert_snippet_agrees()
