"""The library alone asks for what it imports, in the versions that the project is tested on."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
# Modules of extras that need not be installed, or whose distribution has another name.
PROVIDERS = {"torch": ["torch"], "distributed": ["dask"], "dask": ["dask"]}


def requirements(folder):
    project = tomllib.loads((ROOT / folder / "pyproject.toml").read_text("utf-8"))["project"]
    return {*project["dependencies"]}.union(*project["optional-dependencies"].values())


def imported(sources):
    for path in (path for source in sources for path in ROOT.glob(source)):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if hasattr(node, "module") else [a.name for a in node.names]
                yield from (name.partition(".")[0] for name in names)


def test_the_library_alone_has_the_projects_bounds():
    assert requirements("packaging/core") <= requirements(".")


@pytest.mark.parametrize(
    ("folder", "sources"),
    [
        ("packaging/core", ["nngp_core/**/*.py"]),
        (".", ["nngp_*/**/*.py", "pages/**/*.py", "app.py"]),
    ],
)
def test_whatever_the_source_imports_is_declared(folder, sources):
    declared = {canonicalize_name(Requirement(line).name) for line in requirements(folder)}
    providers, own = {**packages_distributions(), **PROVIDERS}, ("nngp_", "pages")
    modules = {m for m in imported(sources) if not m.startswith(own)} - sys.stdlib_module_names
    assert len(modules) > 5
    assert {m for m in modules if not declared & {*map(canonicalize_name, providers[m])}} == set()
