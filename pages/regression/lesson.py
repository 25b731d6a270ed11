"""The lesson of /regression."""

from nngp_dashboard.page.controls import Slider, Toggle, by_ratio
from nngp_dashboard.page.lesson import NETWORK_NAMES, Lesson, Preset, View
from nngp_dashboard.page.settings import NETWORK, NOISE, SEED
from nngp_dashboard.scenes.data_sets import DATA, POINTS, SIGNAL

LENGTH = Slider("length_scale", "RBF length scale ℓ", 0.4, by_ratio(0.03, 10))
ONE_SCALE = Toggle("one_scale", "One scale for prior and posterior", False)

_GESTURES = "**Click to add an observation, drag one to move it, click one to remove it.**"

LESSON = Lesson(
    intro="",
    controls=(DATA, POINTS, *NETWORK, NOISE, SIGNAL, SEED),
    views=(
        View(
            "posterior",
            "Before and after",
            "Before any data, the network could be any function of the prior. Bayes' rule keeps "
            "those that pass near the observations, and at infinite width it does so exactly. "
            "The posterior is a close-up of the frame on the prior. " + _GESTURES,
            controls=(ONE_SCALE,),
        ),
        View(
            "steps",
            "Step by step",
            "Functions drawn from the prior, functions drawn from the posterior, and the summary "
            "of all such draws. They agree where there are data and part company elsewhere. "
            + _GESTURES,
            controls=(ONE_SCALE,),
        ),
        View(
            "rbf",
            "Against RBF",
            "The same observations under the usual smooth kernel. Far from the data it returns to "
            "its prior mean, while a ReLU network carries straight on. The higher log evidence "
            "marks the kernel that expected these data more. " + _GESTURES,
            controls=(LENGTH,),
        ),
    ),
    presets=(
        Preset(
            "Fifteen noisy points",
            "Prior, posterior and band, with variances of 0.002 for noise and 0.8 for signal.",
            {"view": "steps", "noise": 0.04472, "signal": 0.8944},
            resets=(*NETWORK_NAMES, "data", "points"),
            source="Figure 8",
        ),
        Preset(
            "Two answers to one question",
            "Two observations disagree at x = 0. The function's band is narrow there; only the "
            "band for observations has room for both.",
            {"points": ((-1.0, -0.2), (0.0, -0.25), (0.0, 0.45), (1.0, 0.1)), "noise": 0.2},
            resets=(*NETWORK_NAMES, "data"),
        ),
        Preset(
            "Beyond the data",
            "Four points on a slope. The network extends the trend; the RBF kernel forgets it.",
            {
                "view": "rbf",
                "points": ((-0.6, -0.3), (-0.2, -0.1), (0.2, 0.1), (0.6, 0.25)),
                "signal": 0.4,
                "noise": 0.05,
            },
            resets=(*NETWORK_NAMES, "data", "length_scale"),
        ),
        Preset(
            "The year the Nile fell",
            "Real data with a step near 1898. S-shaped tanh units join two levels; the RBF "
            "kernel draws waves.",
            {
                "view": "rbf",
                "data": "nile",
                "activation": "tanh",
                "sigma_w": 4.0,
                "sigma_b": 3.0,
                "noise": 0.75,
                "signal": 0.3,
            },
            resets=(*NETWORK_NAMES, "points", "length_scale"),
        ),
    ),
    notes=r"""
The RBF kernel is $\exp(-(x - x')^2 / 2\ell^2)$, with the same $\sigma_p$ and $\sigma_n$. Where $A$
cannot be factorised, a little is added to its diagonal, and the line of numbers reports it as
jitter.

**In the tutorial,** the mean in equation 22 begins with $K[X, X]$ where it should have
$K[X_*, X]$, and the covariance printed there is that of observations, noise included. Its data
follow $y = 0.5 \cos(4.5x)\, e^{-x-1}$ with noise of 0.1; the fifteen points here are another draw.
""",
)
