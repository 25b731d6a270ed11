"""The kernel's spectrum says what is learnt first, and predicts the learning curve."""

from collections.abc import Iterator
from dataclasses import replace

from nngp_core.spectrum import SampledLearningCurve
from nngp_dashboard.page.gestures import picking
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import SEED, Settings
from pages.generalisation import learning, spectrum
from pages.generalisation.lesson import EXAMPLES, FREQUENCY, WIDTH
from pages.generalisation.snippet import snippet


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the theory, then a rough experiment beside it, and then the whole one."""
    for scene in _spectrum(settings) if settings.view == "spectrum" else _learning(settings):
        yield replace(scene, snippet=snippet(settings))


def _spectrum(settings: Settings) -> Iterator[Scene]:
    network, frequency = settings.network, settings[FREQUENCY]

    def picture(real: spectrum.Measured | None) -> Scene:
        functions, eigenvalues = spectrum.pictures(network, real, frequency)
        readings = spectrum.readings(network, real, frequency)
        return Scene([functions, picking(eigenvalues, x=FREQUENCY)], readings)

    yield picture(None)
    width = settings[WIDTH]
    for count in dict.fromkeys((spectrum.FEWEST, spectrum.networks(network, width))):
        yield picture(spectrum.measured(network, width, count, settings[SEED]))


def _learning(settings: Settings) -> Iterator[Scene]:
    task, n = learning.Task.of(settings), settings[EXAMPLES]
    fit = learning.fit_figure(task, n) if settings.view == "modes" else None

    def picture(real: SampledLearningCurve | None) -> Scene:
        if fit:
            shares = picking(learning.shares_figure(task, real, n), x=EXAMPLES)
            return Scene([fit, shares], learning.share_readings(task, real, n))
        figures = [picking(f, x=EXAMPLES) for f in learning.curve_figures(task, real, n)]
        return Scene(figures, learning.curve_readings(task, real, n))

    yield picture(None)
    yield picture(learning.measured(replace(task, trials=learning.FIRST_TRIALS)))
    yield picture(learning.measured(task))
