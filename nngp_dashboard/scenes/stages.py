"""The inputs on which finite networks are drawn as curves, and the three stages of a network."""

from dataclasses import dataclass

import numpy as np

from nngp_dashboard.page.controls import Slider, evenly

X = Slider("x", "Input x", 1.0, evenly(-3, 3, 0.05))
GRID = np.arange(-60, 61) / 20
CURVES = 20


@dataclass(frozen=True)
class Stage:
    """What to call the values at one stage of a network."""

    title: str
    symbol: str


STAGES = (Stage("Preactivations", "z"), Stage("Activations", "h"), Stage("Outputs", "f"))


def nearest(x: float) -> int:
    """Return the index of the input on `GRID` that is nearest to `x`."""
    return int(np.abs(GRID - x).argmin())
