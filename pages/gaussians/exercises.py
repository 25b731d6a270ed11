"""The exercises of /gaussians."""

import math

from nngp_dashboard.course.exercises import Choose, Find, Predict
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import Settings
from pages.gaussians import model, scene
from pages.gaussians.lesson import OBSERVED, POINTS, READ_AT, RHO, RULE


def _doubling(settings: Settings) -> tuple[str, list[Reading]]:
    doubled = Settings({**settings.values, POINTS.name: tuple((x, 2 * y) for x, y in OBSERVED)})
    k, at = model.covariance(settings[RULE], settings[RHO]), scene.index(settings[READ_AT])
    before, after = (math.sqrt(scene.conditioned(k, s)[1][at, at]) for s in (settings, doubled))
    outcome = "same" if math.isclose(after, before) else "wider" if after > before else "narrower"
    return outcome, [Reading("sd at x = 4 before", before), Reading("after", after)]


EXERCISES = (
    Predict(
        name="expect",
        question="Two values have the correlation −0.8, and you see that f₁ = 1.5. What do you "
        "expect f₂ to be, on average?",
        given={"view": "slice", "rho": -0.8, "f1": 1.5},
        quantity="mean of f₂",
        measure=lambda settings: scene.sliced(settings)[0],
        within=0.05,
        hint="At a correlation of −1 it would be the exact opposite, and at 0 it would stay at 0.",
        why="The mean is ρ times what was seen: less extreme than f₁, since f₂ has chance of its "
        "own.",
        right="-1.2",
        wrong="-1.5",
    ),
    Find(
        name="halve",
        question="Find a correlation at which seeing f₁ halves the standard deviation of f₂.",
        given={"view": "slice"},
        slider=RHO,
        measure=lambda settings: Reading("the sd of f₂ given f₁", scene.sliced(settings)[1]),
        between=(0.47, 0.53),
        hint="It takes much more than 0.5. Seeing f₁ removes the share ρ² of the variance.",
        why="Half the sd is a quarter of the variance, so ρ² = 3/4 and ρ = ±0.87.",
        right="0.87",
        wrong="0.5",
    ),
    Choose(
        name="surprise",
        question="All three observations turn out twice as far from 0, at the same places. What "
        "happens to the band around the mean?",
        given={"view": "observe"},
        options={"wider": "it widens", "same": "it keeps its width", "narrower": "it narrows"},
        outcome=_doubling,
        hint="In “Observe one”, is a slice through the edge of the cloud wider than one through "
        "its middle?",
        why="A Gaussian's uncertainty depends on where you looked, never on what you saw.",
        right="same",
        wrong="wider",
    ),
)
