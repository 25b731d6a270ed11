"""Search for the slowest setting of every view: `python -m benchmarks.slowest [PAGE ...]`.

From the defaults, each control in turn is tried at its extremes, and the slowest value is kept.
Times are processor seconds on one core. Each trial has a forked process, and so an empty cache.
Silence is the longest stretch without a report of progress, in which work cannot pause or end.
Set NNGP_IMAGES, or `/images` is searched on the digits alone.
"""

import multiprocessing
import os
import resource
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from runpy import run_path
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlencode

import typer
from threadpoolctl import threadpool_limits

from benchmarks.measure import ROOT, print_table
from nngp_core import Refusal, progress
from nngp_dashboard.course.pages import Page
from nngp_dashboard.live import address
from nngp_dashboard.page.controls import Choice, Control, Points, Seed, Slider
from pages import PAGES


class Cost(NamedTuple):
    seconds: float
    first_picture: float
    silence: float
    query: str


def _play(page: Page, link: Mapping[str, str], clock: Any) -> None:
    """Keep in `clock` the time so far, that of the first picture, and the longest silence."""

    def tick(*_: object) -> None:
        now = time.process_time()
        clock[0], clock[2] = now, max(clock[2], now - clock[0])

    with suppress(Refusal), progress.watch(tick):
        for _ in page.scenes(address.read(page, link).settings):
            tick()
            clock[1] = clock[1] or clock[0]
    tick()


def _cost(page: Page, link: Mapping[str, str], limit: int) -> Cost:
    def trial() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))
        _play(page, link, clock)

    forking = multiprocessing.get_context("fork")
    clock = forking.Array("d", 3, lock=False)
    (child := forking.Process(target=trial)).start()
    child.join()
    if child.exitcode == 1:
        raise SystemExit(f"/{page.url}?{urlencode(link)} failed")
    seconds = limit if child.exitcode else clock[0]
    silence = max(clock[2], seconds - clock[0])
    return Cost(seconds, clock[1] or seconds, silence, urlencode(link, safe=":,"))


def _extremes(control: Control[Any]) -> list[str]:
    values = control.examples()
    if isinstance(control, Slider):
        # Of a count, less is never slower.
        values = values[-1:] if isinstance(control.default, int) else (values[0], values[-1])
    elif isinstance(control, Points):
        values = values[-1:]
    return [control.format(value) for value in values if value != control.default]


def _search(page: Page, view: str, limit: int) -> Iterator[Cost]:
    """Yield every trial. Sliders come last, since they make all later trials dear."""
    controls = [c for c in page.lesson.shown(view).values() if not isinstance(c, Seed)]
    # Points cost nothing until a choice uses them, so they start at their worst.
    link = {"view": view} if view else {}
    link |= {c.name: _extremes(c)[0] for c in controls if isinstance(c, Points)}
    yield (worst := _cost(page, link, limit))
    scales = [c for c in controls if c.name in ("sigma_w", "sigma")]
    link |= {scale.name: _extremes(scale)[-1] for scale in scales}
    choices = [c for c in controls if isinstance(c, Choice)]
    others = [c for c in controls if not isinstance(c, Choice | Points)]
    for control in choices + others:
        for text in _extremes(control):
            if worst.seconds >= limit:
                return
            yield (cost := _cost(page, tried := link | {control.name: text}, limit))
            if cost.seconds > 1.1 * worst.seconds:
                worst, link = cost, tried


def _brief(query: str) -> str:
    pairs = [pair.split("=") for pair in query.split("&")]
    pairs = [pair for pair in pairs if pair[0] != "knots" or "activation=own" in query]
    return ", ".join(f"{name}={'largest' if ':' in text else text}" for name, text in pairs)


def _rows(names: list[str] | None, limit: int) -> Iterator[list[str]]:
    for page in PAGES:
        if not page.has_form and (not names or page.name in names):
            for view in [view.name for view in page.lesson.views] or [""]:
                # Imports what the view needs, at settings that no trial has.
                link = {"view": view, "sigma_b": "0.123", "seed": "1"}
                next(page.scenes(address.read(page, link).settings))
                costs = list(_search(page, view, limit))
                worst, silent = max(costs), max(costs, key=lambda cost: cost.silence)
                times = worst.seconds, worst.first_picture, silent.silence
                cells = [f"{'over ' * (seconds >= limit)}{seconds:.2g}" for seconds in times]
                yield [f"`/{page.url}`", _brief(worst.query), *cells]


def main(
    names: Annotated[list[str] | None, typer.Argument(help="Pages; all by default.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="Seconds at which a search ends.")] = 30,
) -> None:
    """Print the slowest setting found for each view, and the longest silence of any trial."""
    os.environ["OMP_NUM_THREADS"] = "1"
    run_path(str(ROOT / "deploy" / "precompile.py"))
    header = ["Page", "Slowest setting", "Seconds", "First picture", "Longest silence"]
    with threadpool_limits(1, "blas"):
        print_table(header, _rows(names, limit))


if __name__ == "__main__":
    typer.run(main)
