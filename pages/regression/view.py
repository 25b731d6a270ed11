"""Samples, mean and bands of the prior and the posterior, as data and noise change."""

from collections.abc import Iterator
from dataclasses import replace

from nngp_core.kernels import RBF
from nngp_dashboard.figures.theme import APPROXIMATION
from nngp_dashboard.page.gestures import editing
from nngp_dashboard.page.scene import Reading, Scene
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import regression as scene
from nngp_dashboard.scenes.data_sets import POINTS, SIGNAL, chosen
from nngp_dashboard.scenes.regression import snippet
from pages.regression import model
from pages.regression.figures import to_scale
from pages.regression.lesson import LENGTH, ONE_SCALE


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the posterior, beside the prior or beside a rival's."""
    (data, points), seed = chosen(settings), settings[SEED]
    prior = model.prior(settings)
    fit = scene.fit(prior, data, points, seed)
    readings = scene.readings(fit)

    length = settings[LENGTH] if settings.view == "rbf" else None
    if length:
        rival = scene.fit(replace(prior, kernel=RBF(length)), data, points, seed)
        readings.insert(1, Reading("with RBF", rival.log_evidence))
        before = []
        after = [
            scene.posterior_figure(fit, "The network's kernel", samples=False),
            scene.posterior_figure(rival, "RBF kernel", APPROXIMATION, samples=False),
        ]
    else:
        after = [scene.posterior_figure(fit, "Posterior", grow=2)]
        if settings.view == "steps":
            after = [
                scene.posterior_figure(fit, "Posterior samples", bands=False),
                scene.posterior_figure(fit, "Posterior mean and bands", samples=False),
            ]
        first, *after = to_scale(scene.fit(prior, data, (), seed), fit, after, settings[ONE_SCALE])
        before = [first]

    yield Scene(
        [*before, *(editing(figure, POINTS, points) for figure in after)],
        readings,
        credit=data.credit,
        snippet=snippet(settings, data, points, settings[SIGNAL], fit, length),
    )
