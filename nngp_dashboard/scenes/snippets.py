"""The pieces of source text that several snippets have in common."""

import inspect
import re
import textwrap
from collections.abc import Callable

from nngp_dashboard.page.controls import PointList
from nngp_dashboard.page.settings import ACTIVATION, DEPTH, SIGMA_B, SIGMA_W, Settings


def imports(settings: Settings, *names: str) -> str:
    """Return the import of `names` from the core, and of what the chosen activation needs."""
    own = ["PiecewiseLinear"] if settings[ACTIVATION] == "own" else []
    return f"from nngp_core import {', '.join(sorted({*names, *own}))}"


def activation(settings: Settings) -> str:
    """Return the chosen activation: a name, or a PiecewiseLinear."""
    return repr(settings.activation if settings[ACTIVATION] == "own" else settings[ACTIVATION])


def network(settings: Settings) -> str:
    """Return the expression that makes `settings.network`."""
    return (
        f"Network(depth={settings[DEPTH]}, activation={activation(settings)}, "
        f"sigma_w={settings[SIGMA_W]}, sigma_b={settings[SIGMA_B]})"
    )


def columns(points: PointList) -> str:
    """Return the statement that defines x and y."""
    pairs = textwrap.fill(" ".join(f"({x},{y})," for x, y in points), 84)
    return f"x, y = np.array([\n{textwrap.indent(pairs, '    ')}\n]).T"


def measured(label: str, estimate: str, index: str = "") -> str:
    """Return the statement that prints an Estimate, or its entry at `index`, with its error."""
    entry = index and f"[{index}]"
    return f'print("{label}", {estimate}.value{entry}, "±", {estimate}.standard_error{entry})'


def quoted(*functions: Callable[..., object]) -> str:
    """Return the definitions of a page's own functions, without the annotations in their heads."""
    lines = "\n".join(map(inspect.getsource, functions)).split("\n")
    annotation = re.compile(r"(: | -> )\w+(\[[^]]*\])?")
    return "\n".join(annotation.sub("", line) if line[:4] == "def " else line for line in lines)
