"""Double descent in a network whose last layer alone is trained."""

from collections.abc import Iterator
from dataclasses import replace

from nngp_core.spectrum import SampledFeatureCurve
from nngp_dashboard.figures.primitives import Figure
from nngp_dashboard.page.gestures import picking
from nngp_dashboard.page.scene import Reading, Scene
from nngp_dashboard.page.settings import SEED, Settings
from pages.double_descent import curves, figures
from pages.double_descent.curves import Task, estimate, measured, predicted
from pages.double_descent.figures import Sweep
from pages.double_descent.lesson import EXAMPLES, FIXED_WIDTH, WIDTH
from pages.double_descent.snippet import snippet


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the theory, then with a few real networks, and then with many."""
    task, view, seed = Task.of(settings), settings.view, settings[SEED]
    drawn, marked, sparse = task.by_examples() if view == "examples" else task.by_width()
    sweep, (fewest, *more) = Sweep(task, drawn, marked), curves.TRIALS

    def picture(sweep: Sweep, here: SampledFeatureCurve | None) -> Scene:
        readings, code = _readings(view, task, here), snippet(settings, sweep)
        return Scene(_figures(view, sweep), readings, note=_no_peak(sweep), snippet=code)

    yield picture(sweep, None)
    yield picture(Sweep(task, drawn, sparse, measured(sparse, fewest, seed)), None)
    for trials in more:
        real = measured(marked, trials, seed)
        yield picture(replace(sweep, real=real), measured(task, trials, seed))


def _figures(view: str, sweep: Sweep) -> list[Figure]:
    if view == "examples":
        return [
            picking(figures.test_errors(sweep), x=EXAMPLES),
            picking(figures.error_map(sweep.chosen), x=EXAMPLES, y=FIXED_WIDTH),
        ]
    errors, why = (
        (figures.test_errors, figures.training_errors),
        (figures.eigenvalues, figures.weights),
    )
    return [picking(draw(sweep), x=WIDTH) for draw in (why if view == "why" else errors)]


def _readings(view: str, task: Task, real: SampledFeatureCurve | None) -> list[Reading]:
    name, quantity = (
        ("size of the weights", "size") if view == "why" else ("test error", "test_error")
    )
    where = f"{name} at D = {task.widths[0]:,}, n = {task.sizes[0]}: predicted"
    found = [Reading(where, estimate(predicted(task), quantity)[0].item())]
    if real:
        mean, error = (values.item() for values in estimate(real, quantity))
        found.append(Reading("measured", mean, error))
    if view != "why":
        found.append(Reading("NNGP", predicted(task.infinite).test_error.item()))
    elif real:
        found.append(Reading("smallest eigenvalue", real.smallest_eigenvalue.item()))
    return found


def _no_peak(sweep: Sweep) -> str:
    """Say why there is no peak where weights meet examples, if there is none."""
    x, errors = sweep.places(sweep.drawn), predicted(sweep.drawn).test_error.ravel()
    before = errors[x <= max(sweep.peak, x[0])]
    if before[-1] > 1.02 * before.min():
        return ""
    if sweep.chosen.network.sigma_w == 0:
        return "There is no peak: with σ<sub>ω</sub> = 0 the network is a constant."
    return (
        "The error does not rise towards weights = examples: the ridge damps the fit there, or "
        "there is too little noise, or the units are too alike to fit every example."
    )
