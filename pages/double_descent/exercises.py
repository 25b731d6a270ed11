"""The exercises of /double-descent."""

from dataclasses import replace

import numpy as np

from nngp_dashboard.course.exercises import Choose, Find, Predict
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import Settings
from pages.double_descent.curves import Task, predicted
from pages.double_descent.lesson import RIDGE


def _worst_width(settings: Settings) -> float:
    widths = range(20, 200)
    errors = predicted(replace(Task.of(settings), widths=tuple(widths))).test_error
    return widths[int(np.argmax(errors))]


def _best_size(settings: Settings) -> tuple[str, list[Reading]]:
    sizes = (10, 50, 100)
    errors = predicted(replace(Task.of(settings), sizes=sizes)).test_error[0]
    evidence = [Reading(f"the test error with {n}", e) for n, e in zip(sizes, errors, strict=True)]
    return str(sizes[int(errors.argmin())]), evidence


def _excess(settings: Settings) -> Reading:
    task = Task.of(settings)
    least = min(predicted(replace(task, ridge=ridge)).test_error.item() for ridge in RIDGE.stops)
    ratio = predicted(task).test_error.item() / least
    return Reading("the test error over the least that any ridge gives", ratio)


EXERCISES = (
    Predict(
        name="worst",
        question="There are 63 examples in 15 dimensions, and almost no ridge. At which width is "
        "the test error worst?",
        given={"examples": 63, "ridge": 1e-6},
        quantity="Width D",
        measure=_worst_width,
        within=2,
        hint="Count the weights that are fitted. Do the hidden layer's count?",
        why="62 weights and a bias can fit 63 examples in just one way, however wild.",
        right="62",
        wrong="4",
    ),
    Choose(
        name="enough",
        question="A network has 100 units and little ridge. With how many examples does it predict "
        "best?",
        given={"view": "examples", "width": 100},
        options={"10": "10", "50": "50", "100": "100"},
        outcome=_best_size,
        hint="Ten examples cannot fix a line in 15 dimensions. What happens at 100?",
        why="Throwing half the data away beats sitting on the peak. More ridge is better still.",
        right="50",
        wrong="100",
    ),
    Find(
        name="ridge",
        question="Stay on the peak, with 100 units and 100 examples. Find a ridge whose test error "
        "is within 10% of the best.",
        given={},
        slider=RIDGE,
        measure=_excess,
        between=(0.0, 1.1),
        hint="It must cover the smallest eigenvalues, but not those that carry the target.",
        why="With the best ridge the peak is gone. Double descent is a sign of too little.",
        right="0.18",
        wrong="0.001",
    ),
)
