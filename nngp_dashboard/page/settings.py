"""The controls that mean the same on every page, and the values of all controls for one run."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, TypeVar, cast

from nngp_core import ACTIVATIONS, Activation, Network, PiecewiseLinear, activation
from nngp_dashboard.page.controls import (
    Choice,
    Control,
    PointList,
    Points,
    Seed,
    Slider,
    Text,
    by_ratio,
    evenly,
)

T = TypeVar("T")

_SPELLINGS = {
    name.lower().replace(" ", "_"): name
    for name in ("ReLU", "leaky ReLU", "ReLU6", "GELU", "ELU", "SELU", "SiLU")
}
_SHAPES = {
    "relu": "max(z, 0): flat, then a ramp.",
    "leaky_relu": "ReLU, with a slope of 0.1 below 0.",
    "abs": "|z|: a V, blind to the sign of z.",
    "linear": "z itself: no bend at all.",
    "hard_tanh": "z, cut off at −1 and at 1.",
    "hard_sigmoid": "A ramp from 0 to 1, flat outside ±1.",
    "relu6": "ReLU, cut off at 6.",
    "tanh": "A smooth S from −1 to 1.",
    "sigmoid": "A smooth S from 0 to 1.",
    "erf": "An S like tanh's, a little steeper.",
    "gelu": "z Φ(z): a ReLU with a soft dip.",
    "sin": "A wave that never levels off.",
    "elu": "z above 0; below, it eases to −1.",
    "selu": "ELU, scaled to keep a variance of 1.",
    "silu": "z sigmoid(z): GELU's wider twin.",
    "softplus": "log(1 + e<sup>z</sup>): a rounded ReLU.",
    "step": "Jumps from 0 to 1. It has no NTK.",
    "sign": "Jumps from −1 to 1. It has no NTK.",
    "own": "Drag a point; click to add or remove.",
}

# The graph of the user's own activation runs through these points, and on past the outer two.
KNOTS = Points(
    "knots",
    "Points of your activation",
    ((-2.0, -0.5), (-1.0, -0.5), (0.0, 0.0), (1.0, 1.0), (2.0, 1.25)),
    3,
    8,
    5.0,
)
_CLOSEST_KNOTS = 0.05
ACTIVATION = Choice(
    "activation",
    "Activation φ",
    "relu",
    {name: _SPELLINGS.get(name, name.replace("_", " ")) for name in ACTIVATIONS}
    | {"own": "your own"},
    notes=_SHAPES,
    drawn={"own": KNOTS},
)
SIGMA_W = Slider("sigma_w", "Weight scale σ<sub>ω</sub>", 1.0, evenly(0, 4, 0.01))
SIGMA_B = Slider("sigma_b", "Bias scale σ<sub>β</sub>", 0.5, evenly(0, 3, 0.01))
DEPTH = Slider(
    "depth", "Hidden layers L", 1, (*range(1, 51), *range(60, 101, 10), *range(150, 1001, 50))
)
NOISE = Slider("noise", "Noise σ<sub>n</sub>", 0.1, (0.0, *by_ratio(0.001, 2)))
WIDTH = Slider("width", "Width D", 128, tuple(sorted({round(2 ** (n / 4)) for n in range(49)})))
SEED = Seed("seed", "New draw", 0)
# The query of another link to the same page: see live/pin.py.
PIN = Text("pin", "Pin", "", longest=20_000)
# Homework that is handed in: see live/homework.py.
STUDENT = Text("name", "Name", "", longest=80)
ANSWERS = Text("answers", "Answers", "", longest=8_000)

SHARED: tuple[Control[Any], ...] = (ACTIVATION, KNOTS, SIGMA_W, SIGMA_B, DEPTH, WIDTH, NOISE, SEED)
NETWORK: tuple[Control[Any], ...] = (ACTIVATION, KNOTS, SIGMA_W, SIGMA_B, DEPTH.up_to(50))


@dataclass(frozen=True)
class Settings:
    """The values of a page's controls, `settings[SIGMA_W]`, and the name of its open view."""

    values: Mapping[str, object]
    #: What the page's own form returned, if it has one and a visitor has filled it in.
    form: Any = None

    def __getitem__(self, control: Control[T]) -> T:
        return cast("T", self.values[control.name])

    @property
    def view(self) -> str:
        """The name of the open view."""
        return str(self.values["view"])

    @property
    def activation(self) -> Activation:
        """The chosen activation, which may be the user's own."""
        name, knots = self[ACTIVATION], self[KNOTS]
        return _through(knots or ()) if name == "own" else activation(name)

    @property
    def network(self) -> Network:
        """The network that the controls describe."""
        return Network(
            depth=self[DEPTH],
            activation=self.activation,
            sigma_w=self[SIGMA_W],
            sigma_b=self[SIGMA_B],
        )


def _through(points: PointList) -> PiecewiseLinear:
    given, y = zip(*sorted(points), strict=True)
    # Points that are dragged past each other would make a wall of any steepness.
    x = list(accumulate(given, lambda left, next_: max(next_, round(left + _CLOSEST_KNOTS, 6))))
    return PiecewiseLinear(
        knots=x[1:-1],
        values=y[1:-1],
        left_slope=(y[1] - y[0]) / (x[1] - x[0]),
        right_slope=(y[-1] - y[-2]) / (x[-1] - x[-2]),
    )
