"""From lazy to rich training, in the infinite-width limit and in real networks."""

from collections.abc import Iterator
from dataclasses import replace

from nngp_core.experiments import sample_mean
from nngp_core.typing import Array
from nngp_dashboard.page.gestures import editing, picking, playing
from nngp_dashboard.page.scene import Picture, Reading, Scene
from nngp_dashboard.page.settings import SEED, Settings
from pages.feature_learning import figures, line, payoff, transfer
from pages.feature_learning.figures import Moment
from pages.feature_learning.lesson import POINTS, TIME, WIDTH
from pages.feature_learning.line import GRID, READ_AT, Task, limit_units
from pages.feature_learning.measures import change, own_kernel, share_at_data
from pages.feature_learning.snippet import snippet


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield a sketch of the limit, then with real networks, and then with the limit refined."""
    if settings.view not in _PICTURES:
        yield from (payoff if settings.view == "payoff" else transfer).scenes(settings)
        return

    def scene(now: Moment, note: str = "") -> Scene:
        (first, *others), readings = _PICTURES[settings.view](now)
        shown = [playing(first, TIME, "Train"), *others]
        code = snippet(settings, task, now.row)
        return Scene(shown, readings, height=340, note=note, snippet=code)

    task, (rough, fine) = Task.of(settings), line.PARTICLES
    sketch = line.limit(task, rough, sketch=True)
    now = Moment(task, task.times.index(settings[TIME]), settings[WIDTH], sketch, sketched=True)
    yield scene(now)
    now = replace(now, real=line.real(task, now.width, settings[SEED], line.FIRST_STEPS))
    yield scene(now)
    if now.real and now.real.reached[-1] < task.times[-1]:
        now = replace(now, real=line.real(task, now.width, settings[SEED], line.MOST_STEPS))
        yield scene(now, _stopped(now))
    yield scene(replace(now, limit=line.limit(task, fine), sketched=False), _stopped(now))


def _function(now: Moment) -> Picture:
    limit, at = now.limit, (now.row, READ_AT)
    where = f"at x = {GRID[READ_AT]:g}: mean field".replace("-", "−")
    readings = [_of_limit(now, _reading(where, limit.outputs[at], limit.standard_error[at]))]
    if now.real:
        readings.append(_measured(now, now.real.outputs[now.row, :, READ_AT]))
    readings.append(Reading("NTK", line.lazy(now.task)[0][at], scale=1))
    return [
        editing(figures.functions(now), POINTS, now.task.points),
        picking(figures.losses(now), x=TIME, position=figures.place_on_axis),
    ], readings


def _units(now: Moment) -> Picture:
    x = now.task.x
    start, limit = (float(share_at_data(*limit_units(now.limit, row), x)) for row in (0, now.row))
    readings = [
        Reading("strength within 0.1 of an example: at first", start),
        _of_limit(now, Reading("mean field", limit)),
    ]
    if now.real:
        readings.append(_measured(now, share_at_data(*now.real_units(now.row), x)))
    return [figures.particles(now), figures.kink_shares(now)], readings


def _kernel(now: Moment) -> Picture:
    net, rows = now.task.network, (0, now.row)
    limit = (own_kernel(net, *limit_units(now.limit, row)[:2], GRID) for row in rows)
    label = "change of the kernel, over its first size: mean field"
    readings = [_of_limit(now, Reading(label, float(change(*limit))))]
    if now.real:
        real = (own_kernel(net, *now.real_units(row)[:2], GRID) for row in rows)
        readings.append(_measured(now, change(*real)))
    return figures.kernels(now), readings


def _of_limit(now: Moment, reading: Reading) -> Reading:
    """Return a number of the limit; of a sketch, only its first decimal."""
    about = f"about {reading.value:z.1f}".replace("-", "−")
    return Reading(reading.label, about) if now.sketched else reading


def _measured(now: Moment, each: Array) -> Reading:
    mean, label = sample_mean(each), f"{len(each)} real networks{now.lag}"
    return _reading(label, float(mean.value), float(mean.standard_error))


def _reading(label: str, value: float, error: float) -> Reading:
    """Return a number with its error, unless that is only rounding."""
    return Reading(label, value, error if error > 1e-8 else None, scale=1e4)


def _stopped(now: Moment) -> str:
    if now.reached == now.time:
        return ""
    return (
        f"The real networks are shown at t = {now.reached:.3g}, "
        f"which is as far as {line.MOST_STEPS:,} stable steps take them."
    )


_PICTURES = {"function": _function, "units": _units, "kernel": _kernel}
