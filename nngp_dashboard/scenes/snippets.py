"""The pieces of source text that several snippets have in common."""

import inspect
import math
import re
import textwrap
from collections.abc import Callable, Iterable
from functools import cache

from nngp_dashboard.page.controls import PointList
from nngp_dashboard.page.settings import ACTIVATION, DEPTH, SIGMA_B, SIGMA_W, Settings

#: Defines `measured(values)`, which gives the last two arguments of a plot with error bars.
MEAN_AND_ERROR = """\
def measured(values):
    mean = sample_mean(values)
    return mean.value, mean.standard_error
"""

_TYPE = r"\w+(\[[^]]*\])?( \| None)?"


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


def listed(name: str, values: Iterable[object]) -> str:
    """Return the statement that defines a list, which may take several lines."""
    items = ", ".join("np.inf" if value == math.inf else repr(value) for value in values)
    return textwrap.fill(f"{name} = [{items}]", 88, subsequent_indent="    ")


def band(x: str, mean: str, sd: str) -> str:
    """Return the numbers of a band of two standard deviations."""
    return f"{x}, {mean} - 2 * {sd}, {mean} + 2 * {sd}"


@cache
def quoted(*definitions: Callable[..., object]) -> str:
    """Return a page's own functions and classes, without their annotations."""
    source = "\n\n".join(map(inspect.getsource, definitions))
    source = re.sub(rf"(?m)^( +\w+): {_TYPE} =", r"\1 =", source)
    return re.sub(r"(?m)^ *def .*", lambda head: re.sub(f"(: | -> ){_TYPE}", "", head[0]), source)
