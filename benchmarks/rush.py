"""A hundred visitors open one link within ten seconds: `python -m benchmarks.rush [LINK]`.

They do so twice. The second time all is cached, so the difference in the servers' processor time
is the work that the first time did. Browsers would also fetch the static files, and these do not.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

import numpy as np
import typer

from benchmarks.classroom import server_seconds
from benchmarks.measure import print_table
from benchmarks.students import digest
from scripts.driver import servers
from scripts.socket_visitor import seat, visiting

_VISITORS, _SECONDS = 100, 10


def _row(name: str, address: str, link: str, visitors: int) -> list[str]:
    def arrive(number: int) -> tuple[float, float, str]:
        time.sleep(number * _SECONDS / _VISITORS)
        start = time.perf_counter()
        with visiting(address, link, seat(address)) as visitor:
            visitor.first_picture()
            first = time.perf_counter() - start
            screen = visitor.settle()
            return first, time.perf_counter() - start, digest(screen)

    spent = server_seconds()
    with ThreadPoolExecutor(visitors) as pool:
        first, whole, pictures = zip(*pool.map(arrive, range(visitors)), strict=True)
    if len(set(pictures)) > 1:
        raise SystemExit("visitors saw different pictures")
    seconds = np.median(first), max(first), max(whole), server_seconds() - spent
    return [name, *(f"{value:.2f}" for value in seconds)]


def main(
    link: Annotated[str, typer.Argument()] = "images?sigma_w=1.5",
    processes: Annotated[int, typer.Option(min=1)] = 1,
) -> None:
    """Print how long visitors wait, and how much the servers compute."""
    other = f"{link}{'&' if '?' in link else '?'}sigma_b="
    with servers(processes) as address:
        for _ in range(processes):  # Loads the compiled code.
            _row("", address, f"{other}0.11", 1)
        print_table(
            ["Visitors", "First picture, median s", "Worst", "Whole page, worst", "Processor, s"],
            [
                _row("1", address, f"{other}0.12", 1),
                _row(f"{_VISITORS}", address, link, _VISITORS),
                _row(f"{_VISITORS} again", address, link, _VISITORS),
            ],
        )


if __name__ == "__main__":
    typer.run(main)
