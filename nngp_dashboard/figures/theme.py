"""One colour and one line style for each meaning, on every page.

Figures name the light theme's colours; in the dark, the browser swaps them by `DARK`.
"""

from dataclasses import dataclass

DARK: dict[str, str] = {}


def _colour(light: str, dark: str) -> str:
    DARK[light] = dark
    return light


@dataclass(frozen=True)
class Role:
    """How one meaning is drawn. Dash and symbol say what the colour says, for those who miss it."""

    colour: str
    dash: str
    symbol: str


# Exact, at infinite width.
THEORY = Role(_colour("#1763c6", "#6cb0ff"), "solid", "circle")
# Measured: finite networks, Monte Carlo.
EXPERIMENT = Role(_colour("#d96a00", "#ffa245"), "dash", "diamond")
# A shortcut or a baseline: the linearised rule, the RBF kernel.
APPROXIMATION = Role(_colour("#b23a8e", "#f08fd0"), "dot", "square")
# Exact, by the neural tangent kernel: gradient descent at infinite width.
TANGENT = Role(_colour("#00866b", "#3fd4ae"), "dashdot", "triangle-up")
# Observations.
DATA = Role(_colour("#1b2330", "#e9edf3"), "solid", "circle")
# Reference lines and context.
GUIDE = Role(_colour("#737d8c", "#97a1b0"), "dot", "x")

BACKGROUND = _colour("#ffffff", "#11151c")

# Both arms run from the background's lightness to its opposite, so size reads without hue.
_ZERO = _colour("#f7f6f2", "#1a1e26")
POSITIVE = (
    _ZERO,
    _colour("#fbd58b", "#63264f"),
    _colour("#ef8a47", "#bd4348"),
    _colour("#bb3550", "#f29441"),
    _colour("#521452", "#fdeeb0"),
)
NEGATIVE = (
    _ZERO,
    _colour("#b3dde4", "#1c3f70"),
    _colour("#5aaad4", "#2a73b8"),
    _colour("#2667b0", "#5cb3e0"),
    _colour("#14275e", "#cdf1f7"),
)
