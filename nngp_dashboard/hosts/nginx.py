"""Serve from several processes behind nginx, and start again any that dies."""

import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from string import Template
from typing import NoReturn

import joblib
import psutil
import typer

from nngp_dashboard.hosts import PROCESSES_VARIABLE, SITE, open_files, warm_up

_LOOPBACK = "127.0.0.1"
# How deploy/nginx.conf passes a request on. Where to, and by which scheme it came, are its own.
_PROXYING = re.compile(r"proxy_(?!pass|set_header X-Forwarded).*;")
_LONG_LINKS = re.compile(r"large_client_header_buffers.*;")


class _Configuration(Template):
    delimiter = "@"


def serve(count: int, address: str, port: int) -> NoReturn:
    """Run so many servers, and nginx at the address, until interrupted."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if nginx is None:
        raise typer.BadParameter(
            "several need nginx, which is not installed", param_hint="--processes"
        )
    ports, environment = _free_ports(count, address, port), _environment(count)

    def server(inner: int) -> subprocess.Popen[bytes]:
        options = [f"--server.address={_LOOPBACK}", f"--server.port={inner}"]
        command = [sys.executable, "-m", "streamlit", "run", str(SITE / "app.py"), *options]
        role = {} if inner == ports[0] else {warm_up.FOLLOWER_VARIABLE: "1"}
        return subprocess.Popen(command, env=environment | role, stdout=subprocess.DEVNULL)

    _exit_on_signals()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as at_exit:
        at_exit.callback(_stop_children)
        servers = {inner: server(inner) for inner in ports}
        for inner, process in servers.items():
            _await(process, inner)
        Path(folder, "nginx.conf").write_text(_configuration(address, port, ports))
        proxy = subprocess.Popen(command_for(nginx, folder))
        host = "localhost" if address in ("0.0.0.0", _LOOPBACK, "::", "::1") else address
        base = os.environ.get("STREAMLIT_SERVER_BASE_URL_PATH", "").strip("/")
        typer.echo(f"NNGP Explorer is at http://{host}:{port}/{base}, from {count} processes")
        while proxy.poll() is None:
            for inner, process in servers.items():
                if (status := process.poll()) is not None:
                    typer.echo(f"A process ended with status {status}; starting another.", err=True)
                    servers[inner] = server(inner)
            time.sleep(0.5)
    raise typer.Exit(1)


def command_for(nginx: str, folder: str | Path) -> list[str]:
    """Return the command that runs nginx by the `nginx.conf` in a folder."""
    # Without -e, which came in 1.19.5, it complains that it cannot write the system's log.
    usage = subprocess.run([nginx, "-h"], capture_output=True, text=True, check=False).stderr
    log = ["-e", "stderr"] if "-e filename" in usage else []
    return [nginx, "-p", str(folder), "-c", "nginx.conf", *log]


def _exit_on_signals() -> None:
    """Leave by an exception, which stops the children: nginx itself takes SIGHUP for "reload"."""
    endings = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        endings.append(signal.SIGHUP)

    def leave(*_: object) -> None:
        # A terminal that closes sends two signals, and the second would cut the tidying short.
        for ending in endings:
            signal.signal(ending, signal.SIG_IGN)
        sys.exit()

    for ending in endings:
        signal.signal(ending, leave)


def _free_ports(count: int, address: str, port: int) -> list[int]:
    """Return a port on loopback for each server, having checked that the public one is free."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    with ExitStack() as held:
        try:
            held.enter_context(socket.create_server((address, port), family=family))
        except OSError as error:
            raise typer.BadParameter(error.strerror or str(error), param_hint="--port") from None
        probes = [held.enter_context(socket.create_server((_LOOPBACK, 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def _environment(count: int) -> dict[str, str]:
    shared = {
        "OMP_NUM_THREADS": str(max(1, joblib.cpu_count() // count)),
        # glibc would keep freed memory apart for each of many short-lived threads.
        "MALLOC_ARENA_MAX": "2",
        # It would also keep the holes that large arrays leave. A kernel's tiles are smaller.
        "MALLOC_MMAP_THRESHOLD_": str(2 * 2**20),
        "MALLOC_TRIM_THRESHOLD_": str(16 * 2**20),
        # One secret, so that a visitor's token for uploads is good with every process.
        "STREAMLIT_SERVER_COOKIE_SECRET": secrets.token_hex(),
    }
    own = {PROCESSES_VARIABLE: str(count), "STREAMLIT_SERVER_HEADLESS": "true"}
    return {**shared, **os.environ, **own}


def _configuration(address: str, port: int, ports: Sequence[int]) -> str:
    def upstream(name: str, first: Sequence[int]) -> str:
        servers = (
            f"server {_LOOPBACK}:{inner} max_fails=0{'' if inner in first else ' backup'};"
            for inner in ports
        )
        return f"upstream {name} {{ {' '.join(servers)} }}"

    upstreams = [upstream("any", ports), *(upstream(f"at{inner}", [inner]) for inner in ports)]
    shipped = (SITE / "deploy" / "nginx.conf").read_text()
    return _Configuration(Path(__file__).with_suffix(".conf").read_text()).substitute(
        address=f"[{address}]" if ":" in address else address,
        port=port,
        proxying=" ".join(_PROXYING.findall(shipped)),
        long_links=" ".join(_LONG_LINKS.findall(shipped)),
        files=open_files.raise_limit(),
        upstreams="\n".join(upstreams),
        routes=" ".join(f"{inner} at{inner};" for inner in ports),
        own_routes=" ".join(f"{inner} {_LOOPBACK}:{inner};" for inner in ports),
    )


def _await(server: subprocess.Popen[bytes], port: int) -> None:
    """Return once a server listens. One that ends first has printed why."""
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex((_LOOPBACK, port)) == 0:
                return
        time.sleep(0.1)
    raise typer.Exit(1)


def _stop_children() -> None:
    children = psutil.Process().children()
    for child in children:
        child.terminate()
    for child in psutil.wait_procs(children, timeout=5)[1]:
        child.kill()
