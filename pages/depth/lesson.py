"""The lesson of /depth."""

from dataclasses import replace

from nngp_dashboard.page import settings as shared
from nngp_dashboard.page.controls import Toggle
from nngp_dashboard.page.lesson import Lesson, Preset, View
from nngp_dashboard.page.settings import ACTIVATION, KNOTS, NOISE, SEED, SIGMA_B
from nngp_dashboard.page.terms import Term

DEPTH = replace(shared.DEPTH, default=30)
SIGMA_W = replace(shared.SIGMA_W, default=1.3)
WIDTH = replace(shared.WIDTH, default=256)
WHOLE = Toggle("whole", "Show the whole plane", False)

_GESTURE = "**Click or drag on the map to set both scales.**"

LESSON = Lesson(
    intro="",
    controls=(ACTIVATION, KNOTS, SIGMA_W, SIGMA_B, DEPTH, WHOLE),
    views=(
        View(
            "layers",
            "Layer by layer",
            "Each layer multiplies small squared differences by $\\chi_1$. Left of the critical "
            "line they die out and all inputs end up alike; right of it they blow up. Only near "
            "the line does a deep network remember its input. " + _GESTURE,
            controls=(WIDTH, SEED),
        ),
        View(
            "gradients",
            "Gradients",
            "Read this from right to left. On its way back from the output, the squared gradient "
            "is multiplied by about $\\chi_1$ in each layer. Off the line it vanishes or explodes, "
            "and the first layers cannot be trained with the last. " + _GESTURE,
            controls=(WIDTH, SEED),
        ),
        View(
            "flattening",
            "The kernel flattens",
            "A kernel is useful if it tells similar inputs from different ones. Depth wears that "
            "away. ReLU ends at a constant on both sides of the line. Choose tanh, which has a "
            "chaotic side: there it ends at a spike, and it wears most slowly on the line. "
            + _GESTURE,
        ),
        View(
            "digits",
            "Accuracy on digits",
            "Each cell is an infinitely wide network, fitted to digits and tested. The critical "
            "line knows nothing of digits, yet deep networks fail far to its left. To its right "
            "ReLU only grows, which does no harm, but tanh fails in chaos. " + _GESTURE,
            controls=(DEPTH.up_to(100), NOISE, SEED),
        ),
    ),
    presets=(
        Preset(
            "Theory over measurement",
            "Fifty tanh layers classify digits only in a band around the line.",
            {
                "view": "digits",
                "activation": "tanh",
                "depth": 50,
                "sigma_w": 1.5,
                "noise": 0.00001,
            },
            source="Figure 10",
        ),
        Preset(
            "He's initialisation",
            "With twice the variance, ReLU keeps a signal's size for ever. Finite networks wander.",
            {"sigma_w": 2**0.5, "sigma_b": 0.0, "depth": 100},
        ),
        Preset(
            "Chaos",
            "Steep tanh layers pull near twins apart until they are as unlike as any other pair.",
            {"activation": "tanh", "sigma_w": 2.4, "sigma_b": 0.6, "width": 1024},
        ),
        Preset(
            "A cliff, not an edge",
            "GELU with small biases has no critical point. Nudge the weight scale up: it explodes.",
            {"activation": "gelu", "sigma_w": 1.46, "sigma_b": 0.1, "depth": 60, "width": 1024},
        ),
    ),
    notes=r"""
Layer 0 comes before the first activation, and layer $L$ is the output. The inputs have mean
square 1. Where the variance vanishes or grows without bound, $\chi_1$ is the limit as it does so.
The critical line is left out where $\chi_1$ jumps past 1, as it does for GELU with small biases.

**The gradient** is $\sum (\partial f / \partial z)^2$ over a layer's units $z$, for one input. Its
factor for a layer differs from $\chi_1$ while the variance is still settling. Real networks scatter
more with each layer, and most fall a little below their mean, which is the line.

**The digits** are scikit-learn's 8 × 8 images, each scaled to mean 0 and mean square 1. A Gaussian
process regresses on one-hot labels and picks the largest output. The map interpolates the kernel
between 64 angles; the number for your own setting does not. Far from the line, the kernel's
differences sink below the noise, or below the rounding error of float64.

**In the tutorial,** figure 10 ties a stable ReLU network to He's initialisation. Here its accuracy
survives on the exploding side too, because the variance is carried exactly however large it grows,
and a common factor does not change a prediction.
""",
    terms=(
        Term(
            "phase",
            "What a very deep network does to its inputs: merges them (ordered), scatters them "
            "(chaotic), or lets their size vanish or explode.",
        ),
        Term(
            "depth scale",
            "The number ξ<sub>c</sub> of layers in which the correlation gets 2.7 times nearer to "
            "its limit: how deep the input is remembered.",
        ),
        Term(
            "fixed point",
            "A value that a layer hands on unchanged.",
        ),
        Term(
            "He's initialisation",
            "Weights with σ<sub>ω</sub><sup>2</sup> = 2, which makes up for the half that ReLU "
            "removes.",
        ),
    ),
)
