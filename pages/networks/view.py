"""Preactivations, activations and outputs of random finite networks."""

from collections.abc import Iterator

from nngp_dashboard.page.gestures import picking
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import SEED, WIDTH, Settings
from nngp_dashboard.scenes.stages import X, nearest
from pages.networks import scene
from pages.networks.snippet import snippet


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield one network from the inside, or many side by side."""
    at = nearest(settings[X])
    picture = scene.inside if settings.view == "one" else scene.across
    figures, readings = picture(settings.network, settings[WIDTH], settings[SEED], at)
    drawings = 1 if settings.view == "one" else 0
    figures[drawings:] = [picking(plot, x=X) for plot in figures[drawings:]]
    yield Scene(figures, readings, snippet=snippet(settings, at))
