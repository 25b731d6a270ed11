"""Every example in the manual and in the docstrings runs, and every link leads somewhere."""

import doctest
import importlib
import pkgutil
import re
from importlib.util import find_spec
from pathlib import Path

import pytest

import nngp_core

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [*filter(python_blocks, MANUAL)], ids=lambda page: page.name)
def test_examples_run_and_print_what_they_say(page, tmp_path, monkeypatch, capsys):
    """The blocks of a page share their variables. A comment after `print(…)` is its output."""
    if any(re.search(r"\btorch\b", block) for block in python_blocks(page)):
        pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    variables = {"__name__": "__main__"}
    for block in python_blocks(page):
        exec(compile(block, page.name, "exec"), variables)
        printed = capsys.readouterr().out.splitlines()
        promised = re.findall(r"^print\(.*\)  # (.*)$", block, re.MULTILINE)
        assert [line for line in promised if line not in printed] == [], printed


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_between_pages_resolve(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_docstring_examples():
    names = [module.name for module in pkgutil.walk_packages(nngp_core.__path__, "nngp_core.")]
    names = [name for name in names if find_spec("torch") or "nngp_core.torch." not in name]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
