"""Paint points on a figure. `static/paint.js` is the browser's half."""

from collections.abc import Mapping
from typing import NamedTuple

from nngp_dashboard.figures.primitives import Figure
from nngp_dashboard.page.controls import Points, Tool
from nngp_dashboard.page.gestures import with_gesture


class Brush(NamedTuple):
    """A click adds to `points`. A stroke sprays them, and half as many that are `held_out`."""

    label: str
    colour: str
    points: Points
    held_out: Points


def painting(
    figure: Figure, tool: Tool, brushes: Mapping[str, Brush], erased: Points, radius: float
) -> Figure:
    """Return the figure such that pointer and keyboard paint on it, with buttons for the `tool`.

    Its options are the `brushes` and "eraser". The eraser removes painted points within `radius`,
    and leaves its dabs in `erased`, for the page to remove its own.
    """

    def described(control: Points) -> dict[str, object]:
        return {"name": control.name, "most": control.most, "label": control.label.lower()}

    kinds = {
        name: brush._asdict()
        | {"points": described(brush.points), "held_out": described(brush.held_out)}
        for name, brush in brushes.items()
    }
    paint = {"tool": tool.name, "brushes": kinds, "erased": described(erased)}
    painted = with_gesture(figure, own=paint | {"radius": radius, "bound": erased.bound})
    painted["layout"].update(dragmode=False, hovermode=False)
    return painted
