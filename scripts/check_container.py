"""Build the image, start it as `compose.yaml` says, and draw every page.

Run `python -m scripts.check_container`, with Docker or Podman. Without an engine or the base image
it says so, and succeeds.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import typer
import yaml

from scripts.check_package import check_dashboard
from scripts.driver import CHROMIUM, ROUTER, Visitor, chromium, free_port, running

ROOT = ROUTER.parent
IMAGE = "localhost/nngp-check"
# By Compose's name. `restart` is left out: a container that dies must fail the check.
_OPTIONS = {
    "environment": "env",
    "ports": "publish",
    "mem_limit": "memory",
    "pids_limit": "pids-limit",
    "read_only": "read-only",
    "tmpfs": "tmpfs",
    "cap_drop": "cap-drop",
    "security_opt": "security-opt",
}


def run_options(variables: Mapping[str, str]) -> Iterator[str]:
    """Yield the options of `docker run` that `compose.yaml` amounts to, with these variables."""
    (service,) = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"].values()
    for key in sorted(service.keys() - {"build", "restart"}):
        given: Any = service[key]
        if isinstance(given, dict):
            given = [f"{name}={value}" for name, value in given.items()]
        for value in given if isinstance(given, list) else [str(given).lower()]:
            filled = re.sub(r"\${(\w+):-(.*?)}", lambda use: variables.get(use[1], use[2]), value)
            yield f"--{_OPTIONS[key]}={filled}"


def _succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def _check(engine: str, base_path: str) -> None:
    port, name = free_port(), f"nngp-check-{os.getpid()}"
    options = run_options({"PORT": str(port), "BASE_PATH": base_path})
    address = f"http://127.0.0.1:{port}/{base_path}"
    try:
        with running([engine, "run", "--pull=never", f"--name={name}", *options, IMAGE], address):
            subprocess.run([engine, "exec", name, "python", "/opt/nngp/health.py"], check=True)
            print("ok: the health check", flush=True)
            check_dashboard(address)
            if CHROMIUM:
                _draw(address)
            subprocess.run([engine, "stop", name], check=True, stdout=subprocess.DEVNULL)
            ending = [engine, "inspect", "--format={{.State.ExitCode}}", name]
            if (status := subprocess.check_output(ending, text=True).strip()) != "0":
                raise SystemExit(f"asked to stop, the container ended with status {status}")
            print("ok: it stops when asked")
    finally:
        _succeeds(engine, "rm", "--force", name)


def _draw(address: str) -> None:
    with chromium() as browser:
        visitor = Visitor(browser, address)
        visitor.open("kernel")
        before = visitor.figures()
        visitor.slide("depth")
        if visitor.faults or not before or visitor.figures() == before:
            raise SystemExit(f"the figures did not follow a slider: {visitor.faults}")
    print("ok: Chromium draws /kernel, and the figures follow a slider", flush=True)


def main(
    base: Annotated[
        str | None, typer.Option(help="A Debian image with Python, in place of the Dockerfile's.")
    ] = None,
) -> None:
    """Check the container under a base path, as behind a proxy."""
    engines = (name for name in ("docker", "podman") if shutil.which(name))
    engine = next((name for name in engines if _succeeds(name, "info")), None)
    if engine is None:
        print("The container is not checked: neither Docker nor Podman runs here.")
        return
    if base is None:
        (named,) = re.findall(r"ARG BASE=(\S+)", (ROOT / "Dockerfile").read_text())
        base = f"docker.io/library/{named}"
    if not (_succeeds(engine, "image", "inspect", base) or _succeeds(engine, "pull", base)):
        print(f"The container is not checked: its base image, {base}, cannot be had.")
        return
    subprocess.run([engine, "build", f"--build-arg=BASE={base}", "-t", IMAGE, ROOT], check=True)
    _check(engine, "nngp")


if __name__ == "__main__":
    typer.run(main)
