"""The lesson of /playground."""

import math
from dataclasses import replace

from nngp_dashboard.page import settings as shared
from nngp_dashboard.page.controls import Slider, Tool, by_ratio, evenly
from nngp_dashboard.page.lesson import NETWORK_NAMES, Lesson, Preset, View
from nngp_dashboard.page.settings import ACTIVATION, DEPTH, KNOTS, SEED
from nngp_dashboard.page.terms import Term
from pages.playground.marks import Marks

#: The maps reach this far from the origin.
EDGE = 2.0
#: So many real networks show how far training's results spread.
CROWD = 8

DOTS = Marks("dots", "Painted dots", None, most=80, bound=EDGE)
TRIANGLES = Marks("triangles", "Painted triangles", None, most=80, bound=EDGE)
HELD_DOTS = Marks("held_dots", "Held-out dots", None, most=40, bound=EDGE)
HELD_TRIANGLES = Marks("held_triangles", "Held-out triangles", None, most=40, bound=EDGE)
# Where the eraser has been. It is kept in place of what it left, so the shape's sliders still work.
ERASED = Marks("erased", "Eraser's dabs", None, most=500, bound=EDGE)
PAINT = (DOTS, TRIANGLES, HELD_DOTS, HELD_TRIANGLES, ERASED)
BRUSH = Tool("brush", "Brush", "dots", {name: name for name in ("dots", "triangles", "eraser")})

_SHAPES = {name: name for name in ("blobs", "moons", "circles", "xor", "spiral", "blank")}
SHAPE = Tool("shape", "Data", "moons", _SHAPES | {"xor": "XOR"}, clears=PAINT)
EXAMPLES = Slider("examples", "Examples", 60, (*range(2, 20, 2), *range(20, 121, 10)))
SCATTER = Slider("scatter", "Scatter", 0.15, evenly(0, 0.6, 0.01))
TIME = Slider(
    "time", "Training time t", 10.0, (0.0, 0.1, 0.2, 0.5, *by_ratio(1, 10_000, 10), math.inf)
)
SIGMA_W = replace(shared.SIGMA_W, default=1.5)
SIGMA_B = replace(shared.SIGMA_B, default=1.0)
# Two examples may be painted on one spot, which no noiseless function fits.
NOISE = replace(shared.NOISE, default=0.32, stops=by_ratio(0.01, 2))
WIDTH = replace(shared.WIDTH, default=64).up_to(1024)

_RESETS = (*NETWORK_NAMES, "examples", "scatter", "time", "width", "noise")

LESSON = Lesson(
    intro="",
    controls=(
        *(SHAPE, EXAMPLES, SCATTER, TIME, BRUSH, *PAINT),
        *(ACTIVATION, KNOTS, SIGMA_W, SIGMA_B, DEPTH.up_to(6), NOISE, WIDTH, SEED),
    ),
    views=(
        View(
            "decisions",
            "Decisions",
            "**Paint on any map, then press Train.** One network learns to give $-1$ for dots and "
            "$+1$ for triangles, in three ways. The first two are infinitely wide: formulas, which "
            "answer at once and know where they are unsure. The third is real.",
        ),
        View(
            "uncertainty",
            "Uncertainty",
            "Colour is now the standard deviation of the output, which learning shrinks among "
            "the examples. One real network has no such thing, so here eight are trained from "
            "different random starts. **The NTK predicts how far wide ones disagree.**",
        ),
        View(
            "curves",
            "Training curves",
            "The NTK's curves are known to the end before the real network takes a step. **Press "
            "Train, or drag across the curves,** and see whether it follows them. Then make it "
            "narrow.",
        ),
    ),
    presets=(
        Preset(
            "Unwind the spiral",
            "Sine units follow both arms at once, and admit that they know nothing of the corners.",
            {
                "shape": "spiral",
                "activation": "sin",
                "sigma_w": 2.5,
                "scatter": 0.08,
                "time": 10.0,
                "width": 256,
            },
            resets=_RESETS,
        ),
        Preset(
            "Three units are not infinity",
            "The formulas draw a circle. Three real ReLU units have three creases to do it with.",
            {"shape": "circles", "width": 3, "time": 100.0},
            resets=_RESETS,
        ),
        Preset(
            "Train for too long",
            "Where classes overlap, the loss keeps falling while the held-out accuracy turns down.",
            {"view": "curves", "shape": "blobs", "scatter": 0.6, "activation": "sin"}
            | {"sigma_w": 4.0, "time": 20.0},
            resets=_RESETS,
        ),
    ),
    notes=r"""
Accuracy is measured on 200 further points of the shape, which no learner sees. A click of the brush
adds one example; a stroke also sprays one held-out point for every two examples; the eraser takes
both kinds. With the keyboard, Tab to a map, move the brush with the arrow keys and press Enter, or
hold Shift to paint as you move. On a touch screen, pick up a brush to paint strokes, and press it
again to scroll.

Real networks take full-batch steps, each at most a quarter of the time so far and short enough to
be stable. The number of steps is limited; the page says if they ran out.
""",
    terms=(
        Term(
            "Scatter",
            "The standard deviation by which each point is moved off its shape. With enough of it "
            "the classes overlap, and no learner can be right every time.",
        ),
        Term(
            "Training time t",
            "The sum of the learning rates of all steps so far. It lets networks of any width, "
            "and the formula, share one clock.",
        ),
        Term("accuracy", "The share of points that are given the right class."),
    ),
)
