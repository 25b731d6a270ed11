"""The snippets of /playground."""

import math
import textwrap
from collections.abc import Sequence

from nngp_core.typing import Array
from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from pages.playground import descent, shapes, theory
from pages.playground.examples import ERASER_RADIUS, HELD_OUT, Examples, painted
from pages.playground.lesson import EDGE, ERASED, EXAMPLES, NOISE, SCATTER, SHAPE, TIME

_SOURCES = {
    name: snippets.quoted(function)
    for name, function in (shapes.SHAPES | {"sample": shapes.sample}).items()
}


_POINTS = {"dots": "*x[y < 0].T", "triangles": "*x[y > 0].T"}


def snippet(settings: Settings, examples: Examples, task: descent.Task) -> Snippet:
    """Return Python that lets the three learners learn the same examples."""
    side, view = theory.SIDE, settings.view
    names = ["nngp", "ntk", *["real"] * (not task.excuse)]
    learners = ", ".join(f'("{name}", {name})' for name in names)
    code = f'''
{_examples(settings)}
x, y = train[:, :2], train[:, 2]
side = np.linspace(-{EDGE}, {EDGE}, {side})
at = np.vstack([np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2), held[:, :2]])


def right(outputs):
    return (outputs > 0) == (held[:, 2] > 0)


def surface(mean, variance):
    """Part what was computed `at` those points into the map and the held-out examples."""
    mean, held_out = mean[:{side**2}].reshape({side}, {side}), mean[{side**2}:]
    sd = np.sqrt(variance[:{side**2}]).reshape({side}, {side})
    return SimpleNamespace(mean=mean, sd=sd, right=right(held_out))


net = {snippets.network(settings)}
time = {"np.inf" if settings[TIME] == math.inf else settings[TIME]}
{snippets.listed("stops", TIME.stops[1:-1])}
posterior = GaussianProcess(net.kernel, noise_variance={settings[NOISE]}**2).condition(x, y)
nngp = surface(posterior.mean(at), posterior.variance(at))
ntk = surface(*gradient_flow_marginals(net, x, y, at, time))
{"" if task.excuse else _training(task)}
'''
    if view == "uncertainty":
        code += _spreads(learners, side, task)
    elif len(examples.held):
        code += f"""\
for name, learner in [{learners}]:
    share, error = scores.accuracy(learner.right)
    print(name, "accuracy", 100 * share, "±", 100 * error)
"""
    maps = [_map(name) for name in ("nngp", "ntk", "real")]
    if view != "curves":
        return Snippet(code, maps)
    code += f"""
mean, variance = gradient_flow_marginals(net, x, y, np.vstack([x, held[:, :2]]), [*stops, time])
n = len(x)
loss = np.mean((mean[:, :n] - y) ** 2 + variance[:, :n], axis=1) / 2
print("NTK loss", loss[-1])
{"" if task.excuse else 'print("real loss", trainer.loss[0])'}
"""
    losses = {"NTK*": "stops, loss[:-1]", "real": "course[:, 0], course[:, 1]"}
    accuracies = {
        "NNGP": "[stops[0], stops[-1]], [100 * nngp.right.mean()] * 2",
        "NTK*": "stops, 100 * right(mean[:-1, n:]).mean(axis=1)",
        "real": "course[:, 0], 100 * course[:, 2] / len(held)",
    }
    return Snippet(code, [maps[-1], losses, accuracies])


def _map(name: str) -> dict[str, str]:
    return _POINTS | {
        "output": f"side, side, {name}.mean",
        "boundary": f"side, side, {name}.mean",
        "sd": f"side, side, {name}.sd",
        "unsure*": f"side, side, {name}.mean / {name}.sd.clip(1e-6)",
        "held-out mistakes": f"*held[~{name}.right, :2].T",
    }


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


def _training(task: descent.Task) -> str:
    score = "right(trainer.outputs(held[:, :2])[0]).sum()" if task.held else 0
    following = f"""\
course = [(now, trainer.loss[0], {score}) for now in steps]
course = np.reshape([row for row in course if 0 < row[0] < np.inf], (-1, 3))"""
    return f"""
trainer = Trainer(
    net, x, y, {task.width}, networks={task.networks}, rng={task.seed}, \
relative_step={descent.RELATIVE_STEP}
)
steps = trainer.through([*(stop for stop in stops if stop < time), time], \
max_steps={task.most_steps})
{following if task.scored else "*_, reached = steps"}
outputs = trainer.outputs(at)
real = surface(outputs.mean(axis=0), outputs.var(axis=0, ddof={min(1, task.networks - 1)}))
"""


def _spreads(learners: str, side: int, task: descent.Task) -> str:
    return f"""\
for name, learner in [{learners}]:
    for place, index in [((0, 0), {side // 2}), ((2, 2), -1)]:
        sd = learner.sd[index, index]
        error = ["±", sd / np.sqrt(2 * ({task.networks} - 1))] if name == "real" else []
        print(name, "sd at", place, sd, *error)
"""
