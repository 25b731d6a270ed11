"""Let the reader act on a figure itself. A gesture sets controls, as a slider does."""

from collections.abc import Callable

from nngp_dashboard.figures import theme
from nngp_dashboard.figures.primitives import Figure, drawing, points
from nngp_dashboard.page.controls import PointList, Points, Slider, Toggle, Tool


def picking(
    figure: Figure,
    *,
    x: Slider[float] | Slider[int] | None = None,
    y: Slider[float] | Slider[int] | None = None,
    position: Callable[[float], float] = float,
    holding: Toggle | None = None,
) -> Figure:
    """Return the figure such that pressing or dragging on it moves sliders to that place.

    `position` gives the place on the axis of a slider's value, where the two differ. If the
    sliders decide the figure's own extent, the gesture also turns on the toggle `holding` it.
    """
    pick = {
        side: {
            "name": slider.name,
            "stops": [*map(str, slider.stops)],  # As text, because JSON has no infinity.
            "at": [*map(position, slider.stops)],
        }
        for side, slider in (("x", x), ("y", y))
        if slider is not None
    }
    return with_gesture(figure, pick=pick, also={holding.name: "on"} if holding else {})


def editing(figure: Figure, control: Points, shown: PointList) -> Figure:
    """Return the figure such that a click adds or removes a point and a drag moves one."""
    return with_gesture(figure, edit=control.for_editing(shown))


def playing(figure: Figure, slider: Slider[float], verb: str) -> Figure:
    """Return the figure with a button above it that runs the slider through its finite stops."""
    stops = [slider.format(stop) for stop in slider.stops if stop < float("inf")]
    return with_gesture(figure, play={"name": slider.name, "stops": stops, "verb": verb})


def switching(figure: Figure, tool: Tool) -> Figure:
    """Return the figure with a button above it for each of the tool's options."""
    options = list(tool.options.items())
    return with_gesture(
        figure, options={"name": tool.name, "label": tool.label, "options": options}
    )


def gripping(figure: Figure, x: float, y: float) -> Figure:
    """Return a `picking` figure with a ring at (x, y), by which a finger too can drag."""
    ring = {"size": 20, "color": theme.BACKGROUND, "line": {"color": theme.DATA.colour, "width": 3}}
    data = [*figure["data"], drawing(points([x], [y], theme.DATA, marker=ring))]
    return with_gesture({"data": data, "layout": figure["layout"]}, grip=[x, y])


def with_gesture(figure: Figure, **gesture: object) -> Figure:
    """Return the figure with these entries in its `meta`, which the browser acts on."""
    layout = figure["layout"]
    return {"data": figure["data"], "layout": layout | {"meta": layout["meta"] | gesture}}
