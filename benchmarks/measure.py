"""Timing, peak memory and tables. Standard library only: Neural Tangents' side imports it too."""

import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """Return the median time of `work`, after one untimed call that compiles and warms up."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak_memory() -> int:
    """Return the most bytes that this process has had resident."""
    status = Path("/proc/self/status")
    if status.exists():  # On Linux, getrusage starts from the parent's peak.
        return 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def isolated(module: str, *arguments: object, python: str = sys.executable) -> Any:
    """Run `python -m module` in a fresh process, and return the JSON of its last printed line."""
    command = [python, "-m", module, *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{module} failed:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout.splitlines()[-1])


def neural_tangents(module: str, *arguments: object) -> Any:
    """Like `isolated`, with the interpreter that NT_PYTHON names; None if it names none."""
    python = os.environ.get("NT_PYTHON")
    return isolated(module, *arguments, python=python) if python else None


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n|" + " --- |" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
