"""The lesson of the start page."""

from nngp_dashboard.page.controls import Points
from nngp_dashboard.page.lesson import Lesson, Preset
from nngp_dashboard.page.settings import NETWORK, NOISE, SEED
from nngp_dashboard.scenes.observations import Observations, Scale

SKETCH = Observations(
    ((-1.6, -0.3), (-0.7, 0.45), (0.4, -0.3), (1.4, 0.1)),
    Scale("input x", (-3, 3)),
    Scale("output y", (-2, 2)),
)
POINTS = Points("points", "Observations", None)

LESSON = Lesson(
    intro="""
Give a neural network random weights and infinitely many units, and what it would learn from data
can be computed exactly, with no training. That is the NNGP. The line is its best guess and the band
its doubt. **Click to add an observation, drag one to move it, click one to remove it.**
""",
    controls=(POINTS, *NETWORK, NOISE, SEED),
    presets=(
        Preset(
            "Take the data away",
            "What is left is the prior: the functions that this network computes at random.",
            {"points": ()},
            resets=(),
        ),
        Preset(
            "Change the activation",
            "With sines for units, the network expects waves, and is unsure as soon as data end.",
            {"activation": "sin", "sigma_w": 2.0},
        ),
        Preset(
            "Go deep",
            "Eight layers of steep, S-shaped units run wild: one point says little about the next.",
            {"activation": "tanh", "sigma_w": 2.2, "sigma_b": 0.5, "depth": 8},
        ),
    ),
    notes=r"""
Every $\sigma$ on these pages is a standard deviation; papers often quote its square. The address in
the browser always holds the whole view, seed and observations included: copy it to share what you
see.
""",
)
