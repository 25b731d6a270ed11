"""Time to a first kernel and to a first figure: `python -m benchmarks.start [FOLDER]`.

Every figure is the wall time of a new process, from before it is started; with `--slow-line`, of a
visit with an empty cache.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Annotated

import typer
from playwright.sync_api import Browser

from benchmarks import measure
from scripts.driver import Visitor, chromium, server

_KERNEL = "import nngp_core; nngp_core.Network(depth=3).kernel(range(100))"
_REPEATS = 5
_LINE = {
    "offline": False,
    "latency": 20,
    "downloadThroughput": 10e6 / 8,
    "uploadThroughput": 10e6 / 8,
}
_BYTES = "performance.getEntries().reduce((sum, { transferSize = 0 }) => sum + transferSize, 0)"


def _program(python: str, code: str, environment: Mapping[str, str] | None = None) -> float:
    variables = {**os.environ, **(environment or {})}
    start = time.perf_counter()
    subprocess.run([python, "-c", code], env=variables, capture_output=True, check=True)
    return time.perf_counter() - start


def _first_figure(
    browser: Browser, environment: Mapping[str, str] | None = None, checkout: Path = measure.ROOT
) -> float:
    """Return the seconds until the start page is drawn, in a running browser with no cache."""
    start = time.perf_counter()
    with server(
        checkout / "app.py", "", {"PYTHONPATH": str(checkout), **(environment or {})}
    ) as address:
        visitor = Visitor(browser, address)
        visitor.open("")
        elapsed = time.perf_counter() - start
        visitor.tab.close()
    return elapsed


def _bare_figure(browser: Browser) -> float:
    """Return the same for a page that has one `st.plotly_chart`, and none of our code."""
    start = time.perf_counter()
    with server(Path(__file__).with_name("bare_page.py")) as address:
        tab = Visitor(browser, address).tab
        tab.goto(address)
        tab.wait_for_function("document.querySelector('.js-plotly-plot .trace')", polling=20)
        elapsed = time.perf_counter() - start
        tab.close()
    return elapsed


def _over_a_slow_line(browser: Browser, address: str) -> tuple[float, float]:
    """Return the seconds and the megabytes until a new browser has drawn the start page."""
    visitor = Visitor(browser, address)
    visitor.tab.add_init_script("performance.setResourceTimingBufferSize(2000)")
    network = visitor.tab.context.new_cdp_session(visitor.tab)
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", _LINE)
    start = time.perf_counter()
    visitor.open("")
    found = time.perf_counter() - start, visitor.tab.evaluate(_BYTES) / 1e6
    visitor.tab.close()
    return found


def _slow_rows(other: Path | None) -> Iterator[list[str]]:
    checkouts = {"This checkout": measure.ROOT} | ({"The other": other.resolve()} if other else {})
    with chromium() as browser, ExitStack() as servers:
        addresses = [
            servers.enter_context(server(root / "app.py", "", {"PYTHONPATH": str(root)}))
            for root in checkouts.values()
        ]
        rounds = [[_over_a_slow_line(browser, at) for at in addresses] for _ in range(1 + _REPEATS)]
    for name, visits in zip(checkouts, zip(*rounds[1:], strict=True), strict=True):
        yield [name, *(f"{median(column):.2f}" for column in zip(*visits, strict=True))]


def _rows(empty: str, other: Path | None) -> Iterator[list[str]]:
    cold = _program(sys.executable, _KERNEL, {"NUMBA_CACHE_DIR": f"{empty}/kernel"})
    warm = measure.seconds(lambda: _program(sys.executable, _KERNEL), _REPEATS)
    yield ["`import nngp_core` and a 100 × 100 kernel", f"{warm:.2f}", f"{cold:.1f}"]
    if python := os.environ.get("NT_PYTHON"):
        peer = measure.seconds(lambda: _program(python, "import neural_tangents"), _REPEATS)
        yield ["`import neural_tangents`", f"{peer:.2f} ({peer / warm:.1f}×)", ""]
    with chromium() as browser:
        cold = _first_figure(browser, {"NUMBA_CACHE_DIR": f"{empty}/figure"})
        checkouts = [measure.ROOT, *([other.resolve()] if other else [])]
        rounds = [
            [_bare_figure(browser), *(_first_figure(browser, {}, c) for c in checkouts)]
            for _ in range(1 + _REPEATS)
        ]
    bare, warm, *others = map(median, zip(*rounds[1:], strict=True))
    yield ["The server, to the first figure on screen", f"{warm:.2f}", f"{cold:.1f}"]
    yield from (["The same in the other checkout", f"{seconds:.2f}", ""] for seconds in others)
    yield ["The same for a bare Streamlit page", f"{bare:.2f}", ""]


def main(
    other: Annotated[Path | None, typer.Argument(help="A checkout to start in turns.")] = None,
    slow_line: Annotated[
        bool, typer.Option(help="Instead, visit a running server at 10 Mbit/s and 20 ms.")
    ] = False,
) -> None:
    """Print the median of five starts after an untimed one, and one start with nothing cached."""
    if slow_line:
        measure.print_table(["First figure", "Seconds", "MB"], _slow_rows(other))
        return
    with tempfile.TemporaryDirectory() as empty:
        measure.print_table(
            ["Start", "Seconds", "With no compiled code cached"], _rows(empty, other)
        )


if __name__ == "__main__":
    typer.run(main)
