"""Time to a first kernel and to a first figure: `python -m benchmarks.start`.

Every figure is the wall time of a new process, from before it is started.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from statistics import median

from playwright.sync_api import Browser

from benchmarks import measure
from scripts.driver import Visitor, chromium, server

_KERNEL = "import nngp_core; nngp_core.Network(depth=3).kernel(range(100))"
_REPEATS = 3


def _program(python: str, code: str, environment: Mapping[str, str] | None = None) -> float:
    variables = {**os.environ, **(environment or {})}
    start = time.perf_counter()
    subprocess.run([python, "-c", code], env=variables, capture_output=True, check=True)
    return time.perf_counter() - start


def _first_figure(browser: Browser, environment: Mapping[str, str] | None = None) -> float:
    """Return the seconds until the start page is drawn, in a running browser with no cache."""
    start = time.perf_counter()
    with server(environment=environment) as address:
        visitor = Visitor(browser, address)
        visitor.open("")
        elapsed = time.perf_counter() - start
        visitor.tab.close()
    return elapsed


def _rows(empty: str) -> Iterator[list[str]]:
    cold = _program(sys.executable, _KERNEL, {"NUMBA_CACHE_DIR": f"{empty}/kernel"})
    warm = measure.seconds(lambda: _program(sys.executable, _KERNEL), _REPEATS)
    yield ["`import nngp_core` and a 100 × 100 kernel", f"{warm:.2f}", f"{cold:.1f}"]
    if python := os.environ.get("NT_PYTHON"):
        peer = measure.seconds(lambda: _program(python, "import neural_tangents"), _REPEATS)
        yield ["`import neural_tangents`", f"{peer:.2f} ({peer / warm:.1f}×)", ""]
    with chromium() as browser:
        cold = _first_figure(browser, {"NUMBA_CACHE_DIR": f"{empty}/figure"})
        warm = median([_first_figure(browser) for _ in range(1 + _REPEATS)][1:])
    yield ["The server, to the first figure on screen", f"{warm:.2f}", f"{cold:.1f}"]


def main() -> None:
    """Print the median of three starts after an untimed one, and one start with nothing cached."""
    with tempfile.TemporaryDirectory() as empty:
        measure.print_table(["Start", "Seconds", "With no compiled code cached"], _rows(empty))


if __name__ == "__main__":
    main()
