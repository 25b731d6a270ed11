"""The snippets of /playground."""

import math
import textwrap
from collections.abc import Sequence

from nngp_core.typing import Array
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from pages.playground import descent, shapes
from pages.playground.examples import ERASER_RADIUS, HELD_OUT, Examples, painted
from pages.playground.lesson import ERASED, EXAMPLES, NOISE, SCATTER, SHAPE, TIME

_SOURCES = {
    name: snippets.quoted(function)
    for name, function in (shapes.SHAPES | {"sample": shapes.sample}).items()
}


def snippet(settings: Settings, examples: Examples, task: descent.Task) -> str:
    """Return Python that prints the page's numbers."""
    time = "np.inf" if settings[TIME] == math.inf else settings[TIME]
    if settings.view == "uncertainty":
        at, prints = "[[0, 0], [2, 2]]", _spreads(task)
    elif len(examples.held):
        at, prints = "held[:, :2]", _accuracies(task)
    else:
        at, prints = "x", ""
    return f"""
import numpy as np
{snippets.imports(settings, "GaussianProcess", "Network")}
from nngp_core.scores import accuracy
from nngp_core.training import Trainer, gradient_flow_marginals

{_examples(settings)}
x, y, at = train[:, :2], train[:, 2], {at}

net = {snippets.network(settings)}
posterior = GaussianProcess(net.kernel, noise_variance={settings[NOISE]}**2).condition(x, y)
mean, variance = gradient_flow_marginals(net, x, y, at, time={time})
{"" if task.excuse else _training(task, settings[TIME])}
{prints}
{_losses(task, time) if settings.view == "curves" else ""}
"""


def _examples(settings: Settings) -> str:
    shape, lines = settings[SHAPE], ["held = train = np.empty((0, 3))"]
    if shape in shapes.SHAPES:
        count = HELD_OUT + settings[EXAMPLES]
        lines = [
            _SOURCES[shape],
            _SOURCES["sample"],
            f"rows = sample({shape}, {count}, scatter={settings[SCATTER]}, seed={settings[SEED]})",
            f"held, train = rows[:{HELD_OUT}], rows[{HELD_OUT}:]",
        ]
    if dabs := settings[ERASED]:
        distance = "np.linalg.norm(r[:, :2] - erased[:, None], axis=2).min(axis=0)"
        lines += [
            f"erased = {_array(dabs)}",
            f"held, train = (\n    r[{distance} > {ERASER_RADIUS}]\n    for r in (held, train)\n)",
        ]
    own: dict[str, Array] = painted(settings)._asdict()
    lines += [
        f"{name} = np.vstack([{name}, {_array(rows.tolist())}])"
        for name, rows in own.items()
        if len(rows)
    ]
    return "\n".join(lines)


def _array(rows: Sequence[Sequence[float]]) -> str:
    cells = " ".join(f"({','.join(map(str, row))})," for row in rows)
    return f"np.array([\n{textwrap.indent(textwrap.fill(cells, 84), '    ')}\n])"


def _training(task: descent.Task, time: float) -> str:
    times = ", ".join(map(str, descent.times_up_to(time))).replace("inf", "np.inf")
    pauses = textwrap.fill(f"times = [{times}]", 88, subsequent_indent="    ")
    return f"""
real = Trainer(
    net, x, y, {task.width}, networks={task.networks}, rng={task.seed}, \
relative_step={descent.RELATIVE_STEP}
)
{pauses}
for time in real.through(times, max_steps={task.most_steps}):
    pass  # Look at real.loss or real.outputs(...) here, to follow the training.
"""


def _accuracies(task: descent.Task) -> str:
    real = "" if task.excuse else ', "real": real.outputs(at)[0]'
    return f"""\
for name, output in {{"NNGP": posterior.mean(at), "NTK": mean{real}}}.items():
    share, error = accuracy((output > 0) == (held[:, 2] > 0))
    print(name, "accuracy", 100 * share, "±", 100 * error)"""


def _spreads(task: descent.Task) -> str:
    real = f"""
for place, sd in zip(at, real.outputs(at).std(axis=0, ddof=1)):
    print("real sd at", place, sd, "±", sd / np.sqrt(2 * ({task.networks} - 1)))"""
    return f"""\
for name, variances in {{"NNGP": posterior.variance(at), "NTK": variance}}.items():
    for place, sd in zip(at, np.sqrt(variances)):
        print(name, "sd at", place, sd){"" if task.excuse else real}"""


def _losses(task: descent.Task, time: object) -> str:
    return f"""
mean, variance = gradient_flow_marginals(net, x, y, x, time={time})
print("NTK loss", np.mean((mean - y) ** 2 + variance) / 2)
{"" if task.excuse else 'print("real loss", real.loss[0])'}"""
