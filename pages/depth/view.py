"""Vanishing, exploding, and the critical line between them."""

from collections.abc import Iterator

from nngp_core import Refusal
from nngp_dashboard.figures.primitives import Figure
from nngp_dashboard.images.sets import digits
from nngp_dashboard.page.gestures import picking
from nngp_dashboard.page.scene import Picture, Scene
from nngp_dashboard.page.settings import NOISE, SEED, SIGMA_B, SIGMA_W, WIDTH, Settings
from pages.depth import accuracy_map, layers, phases
from pages.depth import figures as draw
from pages.depth.lesson import WHOLE
from pages.depth.snippet import digits_snippet, layers_snippet


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the phase diagram beside the layers, or the accuracy map as it fills."""
    network = settings.network
    plane, here = phases.plane(network, whole=settings[WHOLE]), phases.place(network)
    if settings.view == "digits":
        yield from _digits(settings, plane)
        return
    diagram, verdict = _clickable(plane, draw.phase_diagram(plane, here)), phases.readings(network)
    if settings.view == "gradients":
        verdict = verdict[:2]  # The phase and χ₁.
    # First, so that it stays under the hand that drags on it if the layers are refused.
    yield Scene([diagram, *draw.places_beside(settings.view)], verdict, height=350)
    try:
        figures, readings = _beside(settings)
    except Refusal:
        yield Scene([diagram], verdict, height=350)  # Without the empty axes.
        raise
    snippet = layers_snippet(settings)
    yield Scene([diagram, *figures], verdict + readings, height=350, snippet=snippet)


def _beside(settings: Settings) -> Picture:
    if settings.view == "flattening":
        return layers.flattening(settings.network)
    follow = layers.gradients if settings.view == "gradients" else layers.by_layer
    return follow(settings.network, settings[WIDTH], settings[SEED])


def _digits(settings: Settings, plane: draw.Plane) -> Iterator[Scene]:
    network, noise, seed = settings.network, settings[NOISE], settings[SEED]
    here, accuracy = phases.place(network), accuracy_map.accuracy(network, noise, seed)
    readings = [*phases.readings(network), accuracy_map.reading(accuracy)]
    critical = phases.critical_variance(network.activation, network.sigma_b)
    # The line bends, so the map's nearest row may have this network on its other side.
    across = accuracy_map.across(network, noise, seed, plane.corner)
    cut = draw.accuracy_slice(plane, across, here[1], critical, (here[0], accuracy))
    snippet = digits_snippet(settings)
    for rows in accuracy_map.filling(network, noise, seed, plane.corner):
        figures = [_clickable(plane, draw.accuracy_map(plane, rows, accuracy_map.ROWS, here)), cut]
        yield Scene(figures, readings, height=360, credit=digits().credit, snippet=snippet)


def _clickable(plane: draw.Plane, figure: Figure) -> Figure:
    holding = WHOLE if phases.is_whole(plane) else None
    return picking(figure, x=SIGMA_W, y=SIGMA_B, position=lambda s: round(s**2, 4), holding=holding)
