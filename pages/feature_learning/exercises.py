"""The exercises of /feature-learning."""

import math
from dataclasses import replace

from nngp_core.training import gradient_descent
from nngp_dashboard.course.exercises import Choose, Find, Predict
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import Settings
from pages.feature_learning import line
from pages.feature_learning.lesson import RICHNESS, TIME
from pages.feature_learning.line import GRID, Task
from pages.feature_learning.measures import change, own_kernel, share_at_data


def _units(settings: Settings, task: Task) -> tuple[line.Units, line.Units]:
    limit = line.limit(task, line.PARTICLES[-1])
    return line.limit_units(limit, 0), line.limit_units(limit, task.times.index(settings[TIME]))


def _growth(settings: Settings) -> float:
    def moved(task: Task) -> float:
        kernels = (own_kernel(task.network, w, beta, GRID) for w, beta, _ in _units(settings, task))
        return float(change(*kernels))

    task = Task.of(settings)
    return moved(replace(task, richness=2 * task.richness)) / moved(task)


def _gathered(settings: Settings) -> Reading:
    task = Task.of(settings)
    share = share_at_data(*_units(settings, task)[1], task.x)
    return Reading("the share at the examples", float(share))


def _wider(settings: Settings) -> tuple[str, list[Reading]]:
    task, moves = Task.of(settings), []
    for width in (128, 2048):
        problem = task.network, task.x, task.y, task.x, settings[TIME], width
        twin = gradient_descent(
            *problem, rng=0, linearise=True, richness=task.richness
        ).linearisation
        assert twin is not None
        moves.append(Reading(f"the weights' change at width {width:,}", twin.weight_change.mean()))
    ratio = float(moves[1].value) / float(moves[0].value)
    options = {"sixteenth": 1 / 16, "quarter": 1 / 4, "same": 1.0}
    return min(options, key=lambda key: abs(math.log(ratio / options[key]))), moves


EXERCISES = (
    Choose(
        name="wider",
        question="A network is made 16 times as wide, at the same richness. How far does each of "
        "its weights now move in training?",
        given={"view": "units", "richness": 2.0, "time": 10.0},
        options={
            "sixteenth": "a sixteenth as far",
            "quarter": "a quarter as far",
            "same": "as far",
        },
        outcome=_wider,
        hint="In a lazy network it is a quarter. Look for the width in step 3 of the derivation.",
        why="The output is divided by √D just so that width no longer makes the network lazy.",
        right="same",
        wrong="quarter",
    ),
    Predict(
        name="double",
        question="A lazy tanh network's richness is doubled, from 0.001 to 0.002. By what factor "
        "does the change of its kernel grow?",
        given={"view": "kernel", "activation": "tanh", "richness": 0.001},
        quantity="Factor",
        measure=_growth,
        within=0.4,
        hint="Each unit moves twice as far. But for every unit there is one with the opposite "
        "output weight, which moves the other way.",
        why="The first order cancels between such twins, so the kernel changes with γ₀².",
        right="4",
        wrong="2",
    ),
    Find(
        name="half",
        question="Find a richness at which about half of the units' strength ends within 0.1 of an "
        "example.",
        given={"view": "units"},
        slider=RICHNESS,
        measure=_gathered,
        between=(0.42, 0.58),
        hint="Units must move by about their own size. Watch the numbers under the figure.",
        why="Units move by γ₀ times the work that the data ask of them. These sharp bends ask "
        "so much that a γ₀ well below 1 is rich already.",
        right="0.25",
        wrong="5",
    ),
)
