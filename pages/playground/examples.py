"""The points on the page: a shape's, less those erased, and those painted."""

from typing import NamedTuple

import numpy as np

from nngp_core.typing import Array
from nngp_dashboard.page.controls import Points
from nngp_dashboard.page.settings import SEED, Settings
from pages.playground import shapes
from pages.playground.lesson import (
    DOTS,
    ERASED,
    EXAMPLES,
    HELD_DOTS,
    HELD_TRIANGLES,
    SCATTER,
    SHAPE,
    TRIANGLES,
)

HELD_OUT = 200
ERASER_RADIUS = 0.3


class Examples(NamedTuple):
    """Rows of (x₁, x₂, class), where the class is −1 for a dot and +1 for a triangle."""

    train: Array
    held: Array


def examples(settings: Settings) -> Examples:
    """Return all the points."""
    return Examples(*map(np.vstack, zip(of_shape(settings), painted(settings), strict=True)))


def of_shape(settings: Settings) -> Examples:
    """Return the shape's points that the eraser has spared."""
    if settings[SHAPE] not in shapes.SHAPES:
        return Examples(np.empty((0, 3)), np.empty((0, 3)))
    count = HELD_OUT + settings[EXAMPLES]
    rows = shapes.sample(shapes.SHAPES[settings[SHAPE]], count, settings[SCATTER], settings[SEED])
    dabs = np.reshape(settings[ERASED] or (), (-1, 1, 2))
    spared = (np.linalg.norm(rows[:, :2] - dabs, axis=2) > ERASER_RADIUS).all(axis=0)
    held = np.arange(count) < HELD_OUT
    return Examples(rows[spared & ~held], rows[spared & held])


def painted(settings: Settings) -> Examples:
    """Return the visitor's own points."""

    def rows(dots: Points, triangles: Points) -> Array:
        classes = ((dots, -1.0), (triangles, 1.0))
        found = [(*place, y) for control, y in classes for place in settings[control] or ()]
        return np.reshape(found, (-1, 3))

    return Examples(rows(DOTS, TRIANGLES), rows(HELD_DOTS, HELD_TRIANGLES))
