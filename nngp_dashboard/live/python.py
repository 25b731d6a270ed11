"""A scene as a program: its snippet, the Matplotlib that draws it, and the imports of both."""

import re
import symtable
from collections import defaultdict
from functools import cache
from importlib import import_module

from nngp_dashboard.figures import matplotlib_code
from nngp_dashboard.page.scene import Scene

_MODULES = {
    "gzip": "gzip",
    "math": "math",
    "os": "os",
    "np": "numpy as np",
    "plt": "matplotlib.pyplot as plt",
}
_HOMES = {
    "replace": "dataclasses",
    "pairwise": "itertools",
    "Path": "pathlib",
    "SimpleNamespace": "types",
    "LinearSegmentedColormap": "matplotlib.colors",
    "CubicSpline": "scipy.interpolate",
    "ndtr": "scipy.special",
    "load_digits": "sklearn.datasets",
    "scores": "nngp_core",
    "stability": "nngp_core",
}
_CORE = "bayes experiments kernels layers solvers spectrum stability tagi training"


def cells(scene: Scene) -> list[str]:
    """Return the imports, the computation and the drawing; with a pin, the last two for each."""
    headings = ("# With the pinned settings.\n", "# With the present settings.\n")
    body = []
    for heading, one in zip(
        headings if scene.compares else [""], scene.compares or [scene], strict=True
    ):
        if one.snippet:
            code = re.sub(r"\n{4,}", "\n\n\n", one.snippet.code.strip())
            drawing = matplotlib_code.rows(one.figures, one.thumbnails, one.snippet.plots)
            body += [heading + code, drawing]
    return [_imports("\n".join(body)), *body] if body else []


def _imports(code: str) -> str:
    """Return the import of each name that the code uses, and does not define."""
    program = symtable.symtable(code, "snippet", "exec")
    defined = {symbol.get_name() for symbol in program.get_symbols() if symbol.is_local()}
    names, taken = sorted(_globals(program) - defined), defaultdict(list)
    for name in names:
        if home := _homes().get(name):
            taken[home].append(name)
    lines = sorted(f"import {_MODULES[name]}" for name in names if name in _MODULES)
    lines += [f"from {home} import {', '.join(taken[home])}" for home in sorted(taken)]
    return "\n".join(lines)


def _globals(scope: symtable.SymbolTable) -> set[str]:
    own = {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
    return own.union(*map(_globals, scope.get_children()))


@cache
def _homes() -> dict[str, str]:
    modules = [*(f"nngp_core.{name}" for name in _CORE.split()), "nngp_core"]
    return {name: home for home in modules for name in import_module(home).__all__} | _HOMES
