"""A rival is timed in an environment of its own, where this project is not installed."""

import ast
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PEERS = sorted((ROOT / "benchmarks/peers").glob("*.py"))


def imported_on_loading(script):
    for statement in ast.parse(script.read_text(encoding="utf-8")).body:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            yield from (f"{statement.module}.{alias.name}" for alias in statement.names)


@pytest.mark.parametrize("script", PEERS, ids=lambda script: script.stem)
def test_a_peer_needs_nothing_of_ours_but_the_clock(script):
    ours = {name for name in imported_on_loading(script) if (ROOT / name.split(".")[0]).is_dir()}
    assert ours <= {"benchmarks.measure"}


def test_the_clock_needs_only_the_standard_library():
    packages = {name.split(".")[0] for name in imported_on_loading(ROOT / "benchmarks/measure.py")}
    assert packages <= sys.stdlib_module_names
