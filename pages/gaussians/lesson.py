"""The lesson of /gaussians."""

from dataclasses import replace

from nngp_dashboard.page import settings as shared
from nngp_dashboard.page.controls import Choice, Points, Slider, by_ratio, evenly
from nngp_dashboard.page.lesson import Lesson, Preset, View
from nngp_dashboard.page.settings import SEED
from nngp_dashboard.page.terms import Term

OBSERVED = ((1.0, 1.5), (2.5, -0.5), (3.0, -1.0))

RHO = Slider("rho", "Correlation ρ", 0.7, evenly(-0.99, 0.99, 0.01))
RULE = Choice(
    "kernel", "Kernel", "smooth", {name: name for name in ("smooth", "rough", "repeating")}
)
MANY = (
    Slider("first", "One value, at x", 1.0, evenly(1, 5, 0.1)),
    Slider("second", "Another, at x′", 3.0, evenly(1, 5, 0.1)),
)
FEW = tuple(replace(slider, stops=evenly(1, 5, 1)) for slider in MANY)
SEEN = Slider("f1", "Observed f<sub>1</sub>", 1.5, evenly(-2.5, 2.5, 0.05))
POINTS = Points("points", "Observations", None, most=20, bound=5.5)
# Two observations may land on one value, and then they need room to disagree.
NOISE = replace(shared.NOISE, stops=by_ratio(0.01, 2))
READ_AT = Slider("at", "Read off at x", 4.0, evenly(0.5, 5.4, 0.1))

LESSON = Lesson(
    intro="",
    controls=(RHO, SEED),
    views=(
        View(
            "two",
            "2 values",
            "Draw two numbers, $f_1$ and $f_2$, each from the normal (or Gaussian) distribution "
            "with mean 0 and standard deviation (sd) 1. Their correlation $\\rho$ says how far one "
            "goes along with the other. **Drag the ring up and down.** Both plots show the "
            "same draws: the square in the cloud is the thick line.",
        ),
        View(
            "five",
            "5 values",
            "Five numbers will not fit in a plane, but they still make a line. One correlation "
            "has become a table of them, the covariance matrix: neighbours have $\\rho$, and the "
            "kernel sets the rest. **Press any cell:** its two values make an ellipse again.",
            controls=(RULE, *FEW),
        ),
        View(
            "many",
            "200 values",
            "Fill in the gaps, and each draw becomes a function $f(x)$. The rule that gives the "
            "covariance of any two values is called the kernel, and a random function whose "
            "values are all Gaussian together is a **Gaussian process**. **Drag across the "
            "matrix, and change the kernel.**",
            controls=(RULE, *MANY),
        ),
        View(
            "slice",
            "Observe one",
            "Back to two values. Suppose that you have seen $f_1$. Throw away every draw that "
            "disagrees, and a thin slice of the cloud is left: another normal distribution, "
            "whose probability density is shifted and narrower. This is called conditioning. "
            "**Drag the slice.**",
            controls=(SEEN,),
        ),
        View(
            "observe",
            "Observe several",
            "The same slice, through all 200 values. What you believed before the observations is "
            "the prior, and what is left is the posterior: this is all that learning means here. "
            "**Click to add an observation, drag one to move it, click one to remove it.**",
            controls=(RULE, POINTS, NOISE, READ_AT),
        ),
    ),
    presets=(
        Preset(
            "No correlation, no function",
            "When no value cares about its neighbours, 200 of them are only noise.",
            {"view": "many", "rho": 0.0},
        ),
        Preset(
            "One value gives the other away",
            "At ρ = −0.95, seeing f₁ leaves f₂ less than a third of its sd, wherever you slice.",
            {"view": "slice", "rho": -0.95},
        ),
        Preset(
            "Learn where you never looked",
            "If the kernel says that f repeats, observations on the left settle the right as well.",
            {"view": "observe", "kernel": "repeating", "rho": 0.3},
        ),
    ),
    notes=r"""
For a negative $\rho$ the kernels take its size, and are multiplied by $\cos \pi d$. Figures show
a few of the draws, and the numbers count 1,000; the slice keeps those of 200,000 that lie within
0.02 of the observed value. An observation belongs to the nearest of the 200 values, and the large
matrices are drawn by every fourth row and column.
""",
    terms=(
        Term(
            "draw",
            "One outcome of chance: here a whole set of values, picked together at random.",
        ),
        Term(
            "covariance matrix",
            "A table with a row and a column for each value. A cell holds the covariance of two "
            "values, which is their correlation as long as both have sd 1.",
        ),
        Term(
            "ellipse",
            "The bell curve of two numbers is a hill, and this is one of its contour lines. At 2 "
            "sd it holds 86% of the draws.",
        ),
    ),
)
