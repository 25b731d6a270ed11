"""A move with every fold open, beside one with none: `python -m benchmarks.folds [PAGE ...]`.

Two tabs of one Chromium take turns to move a slider to its next stop, which no cache has seen. The
clock runs from the move to the frame after the first change to a plot, and on to the frame after
the whole page is drawn, with its experiment and its folds.
"""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import typer

from benchmarks.measure import print_table
from benchmarks.repaint import main_slider
from pages import PAGES
from scripts.driver import PROJECTOR, Visitor, chromium, server

_WARM_UP = 2
_MOVE = """async (slider, stop) => {
    const start = performance.now();
    const after = (part, options, holds) => new Promise((done) => {
        const watch = new MutationObserver(() => {
            if (!holds()) return;
            watch.disconnect();
            requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
        });
        watch.observe(part, options);
    });
    const root = document.documentElement;
    const plots = [...document.querySelectorAll(".nngp .plot")];
    const first = plots.map((plot) => after(plot, { subtree: true, attributes: true }, () => true));
    const whole = after(root, { attributeFilter: ["data-settled"] }, () => root.dataset.settled);
    slider.value = stop;
    slider.dispatchEvent(new Event("input"));
    return [await Promise.race([...first, whole]), await whole];
}"""


def _times(shut: Visitor, unfolded: Visitor, moves: int) -> Iterator[list[list[float]]]:
    """Yield the milliseconds of a move in each tab. They take turns to go first."""
    sliders = [main_slider(visitor.tab) for visitor in (shut, unfolded)]
    stop, last = int(sliders[0].input_value()), int(sliders[0].get_attribute("max"))
    stops = range(stop + 1, last + 1) if 2 * stop <= last else range(stop - 1, -1, -1)
    for turn in range(min(_WARM_UP + moves, len(stops) // 2)):
        order = (0, 1) if turn % 2 else (1, 0)
        pair = {
            tab: sliders[tab].evaluate(_MOVE, stops[2 * turn + place])
            for place, tab in enumerate(order)
        }
        if turn >= _WARM_UP:
            yield [pair[0], pair[1]]


def _rows(shut: Visitor, unfolded: Visitor, names: list[str], moves: int) -> Iterator[list[str]]:
    for page in (page for page in PAGES if not page.has_form and page.name in names):
        shut.open(page.url)
        unfolded.open(page.url)
        unfolded.unfold()
        none, every = np.median([*_times(shut, unfolded, moves)], axis=0)
        cells = [(f"{a:.0f}", f"{b:.0f}", f"{b / a:.2f}") for a, b in zip(none, every, strict=True)]
        yield [f"`/{page.url}`", *cells[0], *cells[1]]


def main(
    names: Annotated[list[str] | None, typer.Argument(help="Pages; all by default.")] = None,
    moves: int = 15,
    height: Annotated[int, typer.Option(help="Of the window; 6000 shows every fold.")] = 768,
) -> None:
    """Print the median time of a move on each page."""
    with server() as address, chromium() as browser:
        tabs = (Visitor(browser, address, (PROJECTOR[0], height)) for _ in range(2))
        print_table(
            ["Page", "First repaint, ms", "Unfolded", "Ratio", "Whole page", "Unfolded", "Ratio"],
            _rows(*tabs, names or [page.name for page in PAGES], moves),
        )


if __name__ == "__main__":
    typer.run(main)
