"""A live posterior to play with, and the way through the lesson."""

from collections.abc import Iterator

from nngp_core import GaussianProcess
from nngp_dashboard.page.gestures import editing
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import NOISE, SEED, Settings
from nngp_dashboard.scenes import regression as scene
from nngp_dashboard.scenes.regression import snippet
from pages.start.lesson import POINTS, SKETCH


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the posterior."""
    points = SKETCH.points if (edited := settings[POINTS]) is None else edited
    prior = GaussianProcess(settings.network.kernel, noise_variance=settings[NOISE] ** 2)
    fit = scene.fit(prior, SKETCH, points, settings[SEED])
    yield Scene(
        [editing(scene.posterior_figure(fit, "What the network believes"), POINTS, points)],
        scene.readings(fit),
        height=340,
        snippet=snippet(settings, SKETCH, points, 1.0, fit),
    )
