"""Time from a slider's move to the repainted figure, in Chromium: `python -m benchmarks.repaint`.

Each move goes to a value that no cache has seen. The bare page runs with the dashboard's server
settings, and its moves alternate with those of each page, so both meet the same machine.
"""

from pathlib import Path
from statistics import median
from typing import Annotated

import typer
from playwright.sync_api import Locator, Page

from benchmarks.measure import print_table
from pages import PAGES
from scripts.driver import Visitor, chromium, server

_WARM_UP = 2

# The clock starts when the change leaves for the server, which leaves out any wait that a slider
# makes before it reports, and is read after each frame that follows a change to a plot.
_STOPWATCH = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
    window.started ??= performance.now();
    send.call(this, message);
};
new MutationObserver((changes) => {
    if (!changes.some(({ target }) => target.closest?.(".js-plotly-plot"))) return;
    requestAnimationFrame(() => setTimeout(() => window.painted?.push(performance.now())));
}).observe(document, { subtree: true, childList: true, attributes: true });
"""
_AT_REST = """() => window.started && document.querySelector("[data-test-script-state=notRunning]")
    && ("settled" in document.documentElement.dataset || !document.querySelector(".nngp"))
    && performance.now() - Math.max(window.started, ...window.painted) > 200"""


def _move(tab: Page, slider: Locator, key: str = "ArrowRight") -> list[float]:
    """Move a slider by one stop, and return the milliseconds to each repaint."""
    tab.evaluate("[window.started, window.painted] = [null, []]")
    slider.press(key)
    tab.wait_for_function(_AT_REST, polling=100)
    elapsed: list[float] = tab.evaluate("window.painted.map((time) => time - window.started)")
    return elapsed


def main_slider(tab: Page) -> Locator | None:
    """Return σ_ω's slider, or else the one with the most stops."""
    sliders = tab.locator("#nngp-sigma_w").all() or tab.locator(".nngp [type=range]").all()
    return max(sliders, key=lambda slider: int(slider.get_attribute("max") or 0), default=None)


def _compare(tab: Page, slider: Locator, bare: Page, moves: int) -> list[float]:
    """Return the medians of the page's first and last repaint, and of the bare page's first."""
    stop, last = int(slider.input_value()), int(slider.get_attribute("max") or 0)
    key, room = ("ArrowRight", last - stop) if 2 * stop <= last else ("ArrowLeft", stop)
    pairs = [
        (_move(tab, slider, key), _move(bare, bare.get_by_role("slider"), f"Arrow{side}"))
        for side in (["Right", "Left"] * moves)[: min(room, _WARM_UP + moves)]
    ]
    timed = [(ours[0], ours[-1], bare[0]) for ours, bare in pairs[_WARM_UP:] if ours and bare]
    return [median(times) for times in zip(*timed, strict=True)]


def main(
    names: Annotated[list[str] | None, typer.Argument(help="Pages; all by default.")] = None,
    moves: int = 15,
    views: Annotated[bool, typer.Option(help="Every view, not only each page's first.")] = False,
) -> None:
    """Print the median time to repaint of each page, beside the bare page's."""
    print_table(["Page", "Slider", "First repaint, ms", "Bare page", "Ratio", "Last repaint"], [])
    script = Path(__file__).with_name("bare_page.py")
    with server() as address, server(script) as bare_address, chromium() as browser:
        visitor, bare = Visitor(browser, address), Visitor(browser, bare_address).tab
        for tab in (visitor.tab, bare):
            tab.add_init_script(_STOPWATCH)
        bare.goto(bare_address)
        bare.wait_for_selector(".js-plotly-plot .trace")
        for page in (page for page in PAGES if not names or page.name in names):
            further = [f"?view={view.name}" for view in page.lesson.views[1:] if views]
            for link in (page.url + query for query in ("", *further)):
                visitor.open(link)
                slider = main_slider(visitor.tab)
                if slider and (times := _compare(visitor.tab, slider, bare, moves)):
                    name = str(slider.get_attribute("id")).removeprefix("nngp-")
                    first, last, least = times
                    figures = f"{first:.0f} | {least:.0f} | {first / least:.2f} | {last:.0f}"
                    print(f"| `/{link}` | `{name}` | {figures} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
