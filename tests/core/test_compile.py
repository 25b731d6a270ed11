"""Compiled code is cached, also where the install folder cannot be written to."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import nngp_core

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's cache folder")

PROGRAM = """
from numba.core import event
import nngp_core

with event.install_recorder("numba:compile") as compilations:
    print(nngp_core.activation("hard_tanh")([0.5, 3.0]), bool(compilations.buffer))
"""


@pytest.fixture
def install(tmp_path):
    """A copy of the package in which no cache folder can be made, not even by root."""
    package = tmp_path / "site" / "nngp_core"
    source = Path(nngp_core.__file__).parent
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__"))
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    return package


def compiles(install, user_cache):
    variables = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    printed = subprocess.check_output(
        [sys.executable, "-c", PROGRAM],
        cwd=install.parent,
        env=variables | {"XDG_CACHE_HOME": str(user_cache)},
        text=True,
    )
    return {"[0.5 1. ] True\n": True, "[0.5 1. ] False\n": False}[printed]


def test_a_read_only_install_compiles_once_and_again_after_an_upgrade(install, tmp_path):
    assert compiles(install, tmp_path / "cache")
    assert not compiles(install, tmp_path / "cache")
    with (install / "activations" / "truncated.py").open("a") as imported:
        imported.write("UPGRADED = True\n")
    assert compiles(install, tmp_path / "cache")


def test_a_loop_is_compiled_again_when_a_file_that_it_draws_on_changes(install):
    program = "from nngp_core.activations import hinges; print(hinges._add_kinks.__qualname__)"
    name = partial(subprocess.check_output, [sys.executable, "-c", program], cwd=install.parent)
    before = name()
    assert name() == before
    with (install / "activations" / "near_aligned.py").open("a") as file:
        file.write("FAR = 39.0\n")
    assert name() != before


def test_it_works_where_nothing_is_writable(install):
    assert compiles(install, install / "__pycache__")
