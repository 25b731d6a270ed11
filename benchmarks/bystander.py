"""A light page beside each of the slowest, on one process: `python -m benchmarks.bystander`.

The bystander presses "New draw" on `/kernel?view=finite` for as long as the slow page computes,
and each time waits for the whole picture, with its experiment.
"""

import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import count

import numpy as np

from benchmarks.measure import print_table
from scripts.driver import server
from scripts.socket_visitor import SocketVisitor, visiting

_FAR = ",".join(f"{9000 + 8 * i}:{(-1) ** i}" for i in range(120))
_ZIGZAG = ",".join(f"{i - 4}:{3 * (-1) ** i}" for i in range(8))
_DOUBT = "images?view=doubt&depth=20&size=2000"
SLOW = {
    "`/regression`, relu6 near 10,000": f"regression?activation=relu6&depth=50&points={_FAR}",
    "`/images`, a zigzag at depth 20": f"{_DOUBT}&activation=own&knots={_ZIGZAG}",
    "`/images`, SELU at depth 20": f"{_DOUBT}&activation=selu&sigma_w=4&images=folder",
    "`/depth`, the map of digits": "depth?view=digits&sigma_w=4&activation=elu&depth=100",
    "`/training`, drift": "training?view=drift&activation=gelu&sigma_w=4&sigma_b=3",
}
_seeds = count(1)


def _load(address: str, link: str) -> None:
    with visiting(address, link) as visitor:
        visitor.settle()


def _beside(bystander: SocketVisitor, work: Future[None]) -> list[str]:
    """Return the work's seconds, and the bystander's median and worst milliseconds meanwhile."""
    began, times = time.perf_counter(), []
    while not times or wait([work], timeout=0.1).not_done:
        start = time.perf_counter()
        bystander.change({"seed": str(next(_seeds))})
        times.append(1000 * (time.perf_counter() - start))
    work.result()
    return [f"{time.perf_counter() - began:.1f}", f"{np.median(times):.0f}", f"{max(times):.0f}"]


def _rows(address: str) -> Iterator[list[str]]:
    with visiting(address, "kernel?view=finite") as bystander, ThreadPoolExecutor(1) as other:
        bystander.settle()
        yield ["nothing", "", *_beside(bystander, other.submit(time.sleep, 5))[1:]]
        for name, link in SLOW.items():
            yield [name, *_beside(bystander, other.submit(_load, address, link))]


def main() -> None:
    """Print the bystander's waits. The SELU row needs MNIST's folder in NNGP_IMAGES."""
    with server() as address:
        print_table(["Beside", "Its seconds", "Bystander's median, ms", "Worst"], _rows(address))


if __name__ == "__main__":
    main()
