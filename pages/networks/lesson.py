"""The lesson of /networks."""

from dataclasses import replace

from nngp_dashboard.page.lesson import Lesson, Preset, View
from nngp_dashboard.page.settings import ACTIVATION, DEPTH, KNOTS, SEED, SIGMA_B, SIGMA_W, WIDTH
from nngp_dashboard.scenes.stages import X

LESSON = Lesson(
    intro="",
    controls=(
        ACTIVATION,
        KNOTS,
        SIGMA_W,
        SIGMA_B,
        DEPTH.up_to(5),
        replace(WIDTH.up_to(1024), default=8),
        X,
        SEED,
    ),
    views=(
        View(
            "one",
            "One network",
            "Nothing here is trained: every weight and bias is drawn from a Gaussian. Each hidden "
            "unit bends a straight line into its activation $h$, and the output $f$ adds these up "
            "with random weights. **Drag across a plot to feed the network another input.**",
        ),
        View(
            "many",
            "Twenty networks",
            "Draw the weights and biases again and you get another function, so they make a "
            "prior over functions. Follow one hidden unit of each network through the activation, "
            "then watch the outputs as the width grows: their detail changes, their size far less.",
        ),
    ),
    presets=(
        Preset(
            "Lines, hinges, functions",
            "Twenty ReLU networks of 1,000 units. They bend near the origin and run straight far "
            "from it.",
            {"view": "many", "width": 1000},
            source="Figure 1",
        ),
        Preset(
            "Take the biases away",
            "Every bend moves to x = 0. Even 1,000 units then make nothing but two straight rays.",
            {"view": "many", "width": 1000, "sigma_b": 0.0},
        ),
        Preset(
            "Deep and steep",
            "Five layers of tanh with large weights: a small step in x can change everything.",
            {"activation": "tanh", "depth": 5, "sigma_w": 3.0, "sigma_b": 1.0, "width": 128},
        ),
    ),
    notes="""
With more than one hidden layer the plots show the last, and the predicted variance is that of
infinite width. A number after ± is one standard error.
""",
)
