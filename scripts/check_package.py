"""Install the wheel away from the checkout, and use it: `python -m scripts.check_package`.

It builds the source distribution and from that the wheel, so a file missing from either shows.
"""

import csv
import shutil
import subprocess
import sys
import tempfile
import tomllib
import urllib.request
from pathlib import Path
from typing import Annotated

import typer

from nngp_core import __version__
from nngp_dashboard.hosts import assets
from pages import PAGES
from scripts.driver import ROUTER, free_port, running
from scripts.socket_visitor import visiting

ROOT = ROUTER.parent
_LIBRARY = """
import importlib.metadata, importlib.resources, pathlib, sys, nngp_core
files = importlib.metadata.files("nngp-explorer")
print(round(nngp_core.Network().kernel([0.3]).item(), 12))
print(pathlib.Path(nngp_core.__file__).is_relative_to(sys.prefix))
print(*sorted({file.parts[0] for file in files if not file.parts[0].endswith(("..", "-info"))}))
print(*sorted(file.name for file in files if file.name in ("LICENSE", "py.typed")))
"""


def _run(folder: Path, *command: str | Path) -> str:
    return subprocess.check_output(command, cwd=folder, text=True)


def _expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise SystemExit(f"{what}: found {found!r}, not {wanted!r}")
    print(f"ok: {what}", flush=True)


def install(folder: Path) -> Path:
    """Put a wheel of the checkout in a new environment, and return the environment."""
    environment = folder / "environment"
    _run(ROOT, "uv", "build", "--quiet", "--out-dir", folder)
    _run(folder, "uv", "venv", "--quiet", "--python", sys.executable, environment)
    pins = ["--constraint", str(ROOT / "requirements.txt")]
    _run(
        folder, "uv", "pip", "install", "-q", "--python", environment, *pins, *folder.glob("*.whl")
    )
    # Numba knows its machine code by the source's hash, so the checkout's saves a minute.
    (installed,) = environment.glob("lib/*/site-packages")
    for cached in ROOT.glob("nngp_core/**/*.nb[ic]"):
        (copy := installed / cached.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(cached, copy)
    return environment


def check_library(programs: Path, folder: Path) -> None:
    value, inside, modules, files = _run(folder, programs / "python", "-c", _LIBRARY).splitlines()
    _expect("a kernel, from the installed copy", (value, inside), ("0.42", "True"))
    _expect("top-level modules", modules, "nngp_core nngp_dashboard nngp_tables")
    _expect("licence and type markers", files, "LICENSE py.typed py.typed py.typed")


def check_command(programs: Path, folder: Path) -> None:
    _expect("nngp --version", _run(folder, programs / "nngp", "--version"), f"nngp {__version__}\n")
    (folder / "line.csv").write_text("x,y\n" + "".join(f"{x},{2 * x}\n" for x in range(20)))
    (folder / "new.csv").write_text("x\n7.5\n")
    arguments = ["predict", "line.csv", "--target=y", "--at=new.csv", "--output=out.csv"]
    _run(folder, programs / "nngp", *arguments)
    (row,) = csv.DictReader((folder / "out.csv").read_text("utf-8-sig").splitlines())
    _expect("nngp predict", round(float(row["mean"]), 1), 15.0)


def check_dashboard(address: str) -> None:
    theme = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())["theme"]
    for page in PAGES:
        with visiting(address, page.url) as visitor:
            screen = visitor.settle()
        found = (screen.faults, screen.panel["page"], bool(screen.scene), visitor.theme)
        _expect(f"/{page.url}", found, ([], page.name, True, theme["light"]["primaryColor"]))
    # The folder is named after the content of all its files.
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
        f"{address}/{assets.STATIC}/main.js"
    ) as script:
        _expect("scripts and styles", script.status, 200)


def main(
    environment: Annotated[
        Path | None, typer.Argument(help="Check this environment instead of making one.")
    ] = None,
) -> None:
    """Check the library, the command and every page."""
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        programs = (environment or install(folder)).absolute() / "bin"
        check_library(programs, folder)
        check_command(programs, folder)
        address, headless = f"http://127.0.0.1:{port}", {"STREAMLIT_SERVER_HEADLESS": "true"}
        with running([programs / "nngp", f"--port={port}"], address, headless, folder):
            check_dashboard(address)


if __name__ == "__main__":
    typer.run(main)
