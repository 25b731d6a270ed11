"""What an activation does to a Gaussian: exact, against Monte Carlo, against linearised."""

from collections.abc import Iterator
from dataclasses import replace

from nngp_dashboard.page.gestures import editing, picking
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import ACTIVATION, KNOTS, SEED, Settings
from pages.moments import layers, mixture, moments, shortcuts
from pages.moments.lesson import MU, RHO, SAMPLES, SIGMA, SMOOTH, UNCERTAINTY
from pages.moments.snippet import snippet


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the open view."""
    for scene in _layers(settings) if settings.view == "layers" else [_scene(settings)]:
        yield replace(scene, snippet=snippet(settings))


def _layers(settings: Settings) -> Iterator[Scene]:
    gaussian, known = (settings[MU], settings[SIGMA]), 1 - settings[UNCERTAINTY] / 100
    journey = layers.Journey(settings.network, known, *gaussian, settings[SEED])
    ways = layers.carried(journey)
    yield Scene(layers.pictures(ways, None), layers.readings(ways, None))
    real = layers.sampled(journey, settings[SAMPLES])
    yield Scene(layers.pictures(ways, real), layers.readings(ways, real))


def _scene(settings: Settings) -> Scene:
    phi, mu, sigma = settings.activation, settings[MU], settings[SIGMA]
    question = moments.Question(phi, mu, sigma, settings[SAMPLES], settings[SEED])
    match settings.view:
        case "mixture":
            knots = settings[KNOTS]
            handles = knots if knots and settings[ACTIVATION] == "own" else ()
            before, graph, after = mixture.pictures(phi, mu, sigma, handles)
            graph = editing(graph, KNOTS, handles) if handles else picking(graph, x=MU)
            return Scene([picking(before, x=MU), graph, after], mixture.readings(phi, mu, sigma))
        case "mu" | "sigma" as along:
            fields, slider = ("mean", "variance", "covariance"), MU if along == "mu" else SIGMA
            figures = [picking(f, x=slider) for f in moments.against(question, along, *fields)]
            return Scene(figures, under_each=moments.readings(question, *fields), height=360)
        case "gain":
            (gain,) = moments.against(question, "mu", "gain")
            covariance, readings = moments.with_another(question, settings[RHO])
            figures = [picking(gain, x=MU), picking(covariance, x=RHO)]
            lines = [*moments.readings(question, "gain"), readings]
            return Scene(figures, under_each=lines, height=360)
        case "map":
            figures, readings = shortcuts.tangent_maps(phi, mu, sigma)
            figures = [picking(figure, x=MU, y=SIGMA) for figure in figures]
            return Scene(figures, under_each=[[reading] for reading in readings])
        case "samples":
            figures, readings = shortcuts.root_n(question)
            return Scene([picking(figure, x=SAMPLES) for figure in figures], readings)
        case _:
            figures, lines = shortcuts.hard_and_smooth(settings[SMOOTH], mu, sigma)
            return Scene([picking(figure, x=MU) for figure in figures], under_each=lines)
