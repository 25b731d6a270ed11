"""The lesson of /kernel."""

from nngp_dashboard.page.controls import Choice, Slider, evenly
from nngp_dashboard.page.lesson import NETWORK_NAMES, Lesson, Preset, View
from nngp_dashboard.page.settings import ACTIVATION, DEPTH, KNOTS, SEED, SIGMA_B, SIGMA_W, WIDTH
from nngp_dashboard.page.terms import Term

KIND = Choice("kernel", "Kernel", "nngp", {"nngp": "NNGP, k", "ntk": "tangent (NTK), Θ"})
SLICE = Slider("slice", "Slice at x′", 0.0, evenly(-3, 3, 0.05))
OTHER_SLICE = Slider("other_slice", "Compare with x′", 1.5, evenly(-3, 3, 0.05))
NETWORKS = Slider("networks", "Networks", 500, (10, 20, 50, 100, 200, 500, 1000))

# (σ_β, σ_ω) of the source's figure 5.
SCALES = ((0.5, 1.0), (0.5, 0.5), (0.5, 2.0), (1.0, 1.0), (0.25, 1.0))

_SIGMAS = (SIGMA_W, SIGMA_B)
_SHALLOW = DEPTH.up_to(10)

LESSON = Lesson(
    intro="",
    controls=(ACTIVATION, KNOTS, DEPTH.up_to(50)),
    views=(
        View(
            "slices",
            "Slices",
            "The kernel $k(x, x')$ is the covariance of the network's outputs at two inputs, and "
            "it describes the NNGP completely. **Click or drag on the map** to cut it: the "
            "slice changes shape as it moves, which the slices of a stationary kernel never do.",
            controls=(*_SIGMAS, KIND, SLICE, OTHER_SLICE),
        ),
        View(
            "factors",
            "Factors",
            "The kernel is a product. One factor is how much the outputs vary at all; the other is "
            "their correlation, which is 1 on the diagonal. With ReLU, the first grows away from "
            "zero and the second falls with distance, so the kernel is largest in two corners.",
            controls=_SIGMAS,
        ),
        View(
            "scales",
            "Scales",
            "Five settings on one colour scale, stretched near zero. The weights' scale "
            "$\\sigma_\\omega$ raises the corners, where inputs are large; the biases' scale "
            "$\\sigma_\\beta$ lifts the whole map, because a bias moves all outputs together.",
            controls=(KIND,),
        ),
        View(
            "finite",
            "Finite networks",
            "The covariance of real random networks, beside the exact kernel. Differences within "
            "about 2 standard errors are chance. They come in patches, because neighbouring "
            "inputs share their luck: **New draw** moves them.",
            controls=(*_SIGMAS, _SHALLOW, WIDTH.up_to(256), NETWORKS, SEED),
        ),
        View(
            "width",
            "Error by width",
            "Each finite network has a kernel and a tangent kernel (NTK) of its own. Their "
            "distance from the limit falls as $1/\\sqrt{D}$, a straight line on these axes. "
            "Add layers and raise $\\sigma_\\omega$ to see when more width is needed.",
            controls=(*_SIGMAS, _SHALLOW, SEED),
        ),
    ),
    presets=(
        Preset(
            "Five settings",
            "Each scale halved and doubled in turn.",
            {"view": "scales"},
            resets=(*NETWORK_NAMES, "kernel"),
            source="Figure 5",
        ),
        Preset(
            "Two slices",
            "At x′ = 0 and −0.25: one is not a shifted copy of the other.",
            {"other_slice": -0.25},
            resets=(*NETWORK_NAMES, "kernel", "slice"),
            source="Figure 6",
        ),
        Preset(
            "Magnitude times correlation",
            "The kernel taken apart, for inputs from −2 to 2.",
            {"view": "factors"},
            source="Figure 7",
        ),
        Preset(
            "Depth forgets the input",
            "After 30 ReLU layers all outputs are almost perfectly correlated: a random network "
            "is nearly a constant.",
            {"view": "factors", "depth": 30, "sigma_w": 1.41},
        ),
        Preset(
            "A stationary network",
            "With sine units and wide biases, the slices become shifted copies of one bump: the "
            "RBF kernel plus a constant.",
            {"activation": "sin", "sigma_w": 2.0, "sigma_b": 1.5},
            resets=(*NETWORK_NAMES, "kernel"),
        ),
        Preset(
            "One unit is enough",
            "With one hidden layer the covariance is exact at any width, even 1. Width is needed "
            "only to make the outputs Gaussian.",
            {"view": "finite", "width": 1, "networks": 1000},
        ),
    ),
    notes=r"""
An input with no variance counts as uncorrelated with those that have some. The error of a finite
network's kernel $\hat K$ is $\lVert \hat K - K \rVert / \lVert K \rVert$ on three inputs, as a root
mean square over networks.

**In the tutorial,** equations 13 and 15 are called covariances. They are second moments, which is
what the recursion needs. The kernel matrix of $I$ inputs is $I \times I$ whatever their dimension,
not $ID \times ID$.
""",
    terms=(
        Term(
            "slice",
            "One row of the map: x′ is held still while x varies. It is also the shape that one "
            "observation at x′ gives to a prediction.",
        ),
        Term(
            "magnitude",
            "The product of the outputs' standard deviations at the two inputs.",
        ),
        Term(
            "normalised kernel",
            "The kernel divided by the magnitude: the correlation of the two outputs.",
        ),
    ),
)
