"""Gradient descent at infinite width, beside real networks and the Bayesian posterior."""

from collections.abc import Iterator

import numpy as np

from nngp_dashboard.page.gestures import editing, picking
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import SEED, WIDTH, Settings
from pages.training import descent, drift, scene
from pages.training import figures as draw
from pages.training.lesson import EXAMPLES, NOISE, POINTS, TIME
from pages.training.snippet import snippet


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the theory, then with narrow real networks, and then with those that were asked for."""
    if settings.view == "drift":
        yield from drift.scenes(settings)
        return
    network, time, points = settings.network, settings[TIME], settings[POINTS] or EXAMPLES
    trained = scene.trained(network, points, time)
    posterior = scene.posterior(network, points, settings[NOISE])
    at = scene.read_at(settings)
    width, excuse = descent.affordable(network, settings[WIDTH])
    notes = scene.misfit(network, points), excuse if settings.view == "descent" else ""

    def picture(history: scene.History | None, width: int, remark: str = "") -> Scene:
        real = scene.real_traces(history, time, width)
        title, data = scene.title(time), np.array(points)
        functions = draw.functions(trained, posterior, data, real, title, scene.GRID[at])
        if settings.view == "descent":
            loss = scene.loss_figure(network, points, history, time)
            beside = picking(loss, x=TIME, position=scene.place_on_axis)
        else:
            beside = draw.spreads(trained, posterior)
        return Scene(
            [editing(functions, POINTS, points), beside],
            scene.readings(trained, posterior, history, at, remark),
            note=" ".join(notes).strip(),
            snippet=snippet(settings, points, width if history else None),
        )

    yield picture(None, width)
    if settings.view == "descent":
        narrow, seed = descent.first_width(network, width), settings[SEED]
        first = descent.until(network, points, time, narrow, seed, descent.FIRST_SECONDS)
        yield picture(first, narrow, " (rough)")
        yield picture(descent.until(network, points, time, width, seed), width)
