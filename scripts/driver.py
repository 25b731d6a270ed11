"""Serve the dashboard on loopback and drive it in Chromium: for tests, pictures and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from pages import COURSE

ROUTER = Path(__file__).parents[1] / "app.py"
# The first is Chromium without its windows, and takes a fifth less of the processor.
_CHROMIUMS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
CHROMIUM = next(filter(None, map(shutil.which, _CHROMIUMS)), None)
PROJECTOR = (1366, 768)
PHONE = (390, 844)

# JavaScript: import one of the page's own scripts; go back; find a figure's point on the screen.
MODULE = """((name) =>
    import(new URL(`../${name}`, document.querySelector("link[href$='/private.css']").href)))"""
BACK = """() => new Promise((done) => {
    addEventListener("popstate", () => done(), { once: true });
    history.back();
})"""
PIXEL = f"""async ([figure, ...point]) => {{
    const plot = document.querySelectorAll(".nngp .plot")[figure];
    const {{ left, top }} = plot.getBoundingClientRect();
    const axes = (await {MODULE}("hosts/private.js")).axesOf(plot);
    return axes.map(({{ offset, pixel }}, side) => [left, top][side] + offset + pixel(point[side]));
}}"""

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Without windows, letters would otherwise be spaced unevenly.
_TYPE = "--font-render-hinting=none"


def free_port() -> int:
    """Return a port on loopback that nothing listens on."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def server(
    script: Path = ROUTER,
    base: str = "",
    environment: Mapping[str, str] | None = None,
    port: int = 0,
    streamlit: Sequence[str] = ("-m", "streamlit"),
) -> Iterator[str]:
    """Run a Streamlit server that has served nothing yet, and yield its address."""
    port = port or free_port()
    options = {"address": "127.0.0.1", "port": port, "headless": "true", "baseUrlPath": base}
    command = [sys.executable, *streamlit, "run", str(script)]
    command += [f"--server.{name}={value}" for name, value in options.items()]
    address = f"http://127.0.0.1:{port}/{base}".rstrip("/")
    # Python looks for modules in the working folder first, and Streamlit for its settings.
    folder = script.parent if (script.parent / ".streamlit").exists() else ROUTER.parent
    with running(command, address, environment, folder):
        yield address


@contextmanager
def servers(processes: int) -> Iterator[str]:
    """Run `nngp --processes`, and yield its address."""
    port = free_port()
    command = [sys.executable, "-c", "from nngp_dashboard.command.cli import app; app()"]
    command += [f"--port={port}", f"--processes={processes}"]
    address = f"http://127.0.0.1:{port}"
    with running(command, address, {"STREAMLIT_SERVER_HEADLESS": "true"}):
        yield address


@contextmanager
def running(
    command: Sequence[str | Path],
    address: str,
    environment: Mapping[str, str] | None = None,
    folder: Path = ROUTER.parent,
) -> Iterator[None]:
    """Run a command, and enter the block once the dashboard answers at `address`."""
    variables = {**os.environ, **(environment or {})}
    with subprocess.Popen(command, cwd=folder, env=variables, stdout=subprocess.DEVNULL) as process:
        try:
            while not _answers(f"{address}/_stcore/health"):
                if process.poll() is not None:
                    raise RuntimeError(f"the server ended with status {process.returncode}")
                time.sleep(0.05)
            yield
        finally:
            family = psutil.Process(process.pid).children(True) if process.poll() is None else []
            process.kill()
            for child in family:
                with suppress(psutil.NoSuchProcess):
                    child.kill()


def _answers(url: str) -> bool:
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5):
            return True
    except OSError:
        return False


@contextmanager
def chromium() -> Iterator[Browser]:
    """Run the Chromium that is on the PATH."""
    if CHROMIUM is None:
        raise RuntimeError("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*_QUIET, _TYPE])
        try:
            yield browser
        finally:
            browser.close()


class Visitor:
    """A browser of its own. `faults` gathers console errors and requests to other origins."""

    def __init__(
        self, browser: Browser, address: str, size: tuple[int, int] = PROJECTOR, dark: bool = False
    ) -> None:
        self.address = address
        self.faults: list[str] = []
        self.tab: Page = browser.new_page(
            viewport={"width": size[0], "height": size[1]},
            color_scheme="dark" if dark else "light",
            has_touch=size == PHONE,
            reduced_motion="reduce",
        )
        self.tab.set_default_timeout(90_000)
        self.tab.on("pageerror", lambda error: self.faults.append(str(error)))
        self.tab.on("console", lambda said: self._heard(said.type, said.text, said.location["url"]))
        self.tab.on("request", lambda request: self._requested(request.url))

    def _heard(self, level: str, text: str, source: str) -> None:
        # On a deep link Streamlit first asks whether the page's path is the server's base path.
        if level == "error" and not source.endswith(("/_stcore/health", "/_stcore/host-config")):
            self.faults.append(f"{text} ({source})")

    def _requested(self, url: str) -> None:
        if not url.startswith((f"{self.address}/", "blob:", "data:")):
            self.faults.append(f"a request left for {url}")

    def open(self, link: str) -> None:
        """Follow a link such as `kernel?depth=3`, and wait for the whole page."""
        self.tab.goto(f"{self.address}/{link.lstrip('/')}")
        self.settle()

    def reload(self) -> None:
        """Load the address again, in a new session, as whoever is sent the link does."""
        self.query()
        self.tab.reload()
        self.settle()

    def go(self, page: str) -> None:
        """Follow the navigation to the page in this folder of `pages/`."""
        part, url = next((p, own.url) for p in COURSE for own in p.pages if own.name == page)
        if part.title:
            menus = self.tab.get_by_test_id("stTopNavSection")
            menus.filter(has_text=part.title, visible=True).first.click()
        link = self.tab.locator(f"a[data-testid^=stTopNav][href$='/{url}']")
        link.filter(visible=True).first.click()
        self.settle(page)

    def settle(self, page: str = "") -> None:
        """Wait until every change is answered and drawn; after leaving a page, name the next."""
        # Not by `wait_for_selector`, which soon looks only twice a second.
        settled = f"html[data-settled{page and f'={page}'}]"
        self.tab.wait_for_function("(s) => !!document.querySelector(s)", arg=settled, polling=20)

    def press(self, text: str) -> None:
        """Click the preset, view or button of ours with this title."""
        self.tab.locator(".nngp").get_by_text(text, exact=True).filter(visible=True).first.click()
        self.settle()

    def unfold(self) -> None:
        """Open every fold under the page."""
        while (shut := self.tab.locator(".fold:not([open]) > summary")).count():
            shut.first.click()
        self.tab.wait_for_function("!document.querySelector('.fold > div:empty')")
        self.settle()

    def slide(self, name: str, steps: int = 1) -> None:
        """Move a slider by so many stops, with the keyboard."""
        for _ in range(abs(steps)):
            self.tab.press(f"#nngp-{name}", "ArrowRight" if steps > 0 else "ArrowLeft")
        self.settle()

    def figures(self) -> list[list[dict[str, Any]]]:
        """Return the name and the numbers of each trace that Plotly holds, figure by figure."""
        found: list[list[dict[str, Any]]] = self.tab.evaluate("""() =>
            [...document.querySelectorAll(".nngp .plot")].map((plot) => plot.data.map(
                ({ name, x, y, z }) => JSON.parse(JSON.stringify({ name, x, y, z },
                    (_, value) => (ArrayBuffer.isView(value) ? [...value] : value)))))""")
        return found

    def ranges(self) -> list[list[float]]:
        """Return the ends of each figure's axes."""
        found: list[list[float]] = self.tab.evaluate("""() =>
            [...document.querySelectorAll(".nngp .plot")].map(({ layout }) =>
                [...layout.xaxis.range, ...layout.yaxis.range])""")
        return found

    def query(self) -> dict[str, str]:
        """Return the controls that the address names, once it has caught up."""
        self.tab.evaluate(f"async () => (await {MODULE}('live/address.js')).write()")
        chosen = dict(parse_qsl(self.tab.evaluate("location.search.slice(1)")))
        return {name: text for name, text in chosen.items() if name != "axes"}

    def back(self, page: str = "") -> None:
        """Press the browser's Back button."""
        self.tab.evaluate(BACK)
        self.settle(page)

    def pixel(self, figure: int, x: float, y: float) -> tuple[float, float]:
        """Return where on the screen a point of the n-th figure is."""
        across, down = self.tab.evaluate(PIXEL, [figure, x, y])
        return across, down

    def drag(self, start: Sequence[float], end: Sequence[float], steps: int = 5) -> None:
        """Drag the mouse from one pixel to another."""
        self.tab.mouse.move(*start)
        self.tab.mouse.down()
        self.tab.mouse.move(*end, steps=steps)
        self.tab.mouse.up()
        self.settle()
