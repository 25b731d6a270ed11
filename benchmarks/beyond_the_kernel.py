"""Time /feature-learning and /double-descent: `python -m benchmarks.beyond_the_kernel`.

One visitor moves a slider to values that the server has not seen. The clock runs until the theory,
the first real networks and the last picture have arrived; drawing them is left out. On a busy
machine, `--cpu` counts the server's processor time instead.
"""

import json
import math
import statistics
import sys
import time

import psutil

from benchmarks.measure import print_table
from pages.feature_learning.lesson import TIME
from scripts.driver import server
from scripts.socket_visitor import SocketVisitor, visiting

_RICHNESS, _RIDGES = ("0.01", "0.1", "1", "4", "10"), ("1e-06", "1e-05", "0.001", "0.01", "1")
MOVES = (
    ("feature-learning?view=function", "richness", _RICHNESS),
    ("feature-learning?view=function&activation=tanh", "richness", _RICHNESS),
    ("feature-learning?view=function", "time", tuple(map(TIME.format, TIME.stops[5:30:5]))),
    ("feature-learning?view=units&sigma_w=1.4", "richness", _RICHNESS),
    ("feature-learning?view=kernel&sigma_w=1.6", "richness", _RICHNESS),
    ("feature-learning?view=payoff", "sigma_w", ("1.2", "1.4", "1.6")),
    ("feature-learning?view=transfer", "seed", ("1", "2")),
    ("double-descent?view=width", "ridge", _RIDGES),
    ("double-descent?view=why", "examples", ("20", "50", "79", "160", "250")),
    ("double-descent?view=examples", "ridge", _RIDGES),
)


def clock() -> float:
    """Return the time or, with `--cpu`, the seconds that the server has computed for."""
    if "--cpu" not in sys.argv:
        return time.perf_counter()
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def one_move(visitor: SocketVisitor, name: str, value: str) -> tuple[float, float, float]:
    """Return the seconds until the first picture, the first with real networks, and the last."""
    start, first, experiment = clock(), math.inf, math.inf
    visitor.move({name: value})
    for screen in visitor.updates():
        now = clock() - start
        if screen.scene:
            first = min(first, now)
            figures = [json.loads(text) for text in screen.scene["figures"]]
            names = [trace["name"] for figure in figures for trace in figure["data"]]
            numbers = [reading["label"] for line in screen.scene["numbers"] for reading in line]
            if any("real" in name or name.startswith("width") for name in names + numbers):
                experiment = min(experiment, now)
    if visitor.screen.faults:
        raise SystemExit(f"{name}={value}: {visitor.screen.faults}")
    # A sentence says that the server gave up before the last picture.
    return first, experiment, math.inf if visitor.screen.sentence else now


def row(address: str, link: str, name: str, values: tuple[str, ...]) -> list[str]:
    """Return the median and the longest of each time."""
    with visiting(address, link) as visitor:
        visitor.settle()
        times = zip(*(one_move(visitor, name, value) for value in values), strict=True)
    return [f"`/{link}`", name, *(f"{statistics.median(t):.2f} ({max(t):.2f})" for t in times)]


if __name__ == "__main__":
    with server() as served:
        header = ("View", "Slider", "First picture, s", "First experiment, s", "Finished, s")
        print_table(header, (row(served, *move) for move in MOVES))
