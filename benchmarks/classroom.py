"""A lecture hall on one machine, on loopback: `python -m benchmarks.classroom [PAGE ...]`.

`students.py` says what each visitor does. The clients share the cores with the servers.
"""

import random
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import count
from typing import Annotated

import numpy as np
import psutil
import typer
from websockets import ConnectionClosed

from benchmarks.measure import print_table
from benchmarks.students import MOVES_A_PAGE, PAUSE, Move, Student, digest
from nngp_dashboard.course.pages import Page
from pages import PAGES
from scripts.driver import server, servers
from scripts.socket_visitor import seat, visiting

#: The dearest picture that needs no files. σ_β varies, so that no cache holds it.
DEAREST = "images?view=convolution&activation=tanh&conv_size=100&depth=3&sigma_w=3&sigma_b=0.{:02}"
_REPLAYS = 50
# Seconds for which that is asked for, and then for which it is not.
_SPELL = 10


def server_processes() -> list[psutil.Process]:
    """Return every process that the benchmark has started."""
    return psutil.Process().children(recursive=True)


def server_seconds() -> float:
    """Return the processor time that they have used."""
    return sum(sum(process.cpu_times()[:2]) for process in server_processes())


def _is_spell(now: float) -> bool:
    return now // _SPELL % 2 == 0


def _keep_busy(address: str, end: float) -> None:
    """In every other spell, ask for the dearest picture, and walk away at the spell's end."""
    for turn in count():
        if (now := time.monotonic()) > end:
            return
        left = _SPELL - now % _SPELL
        if not _is_spell(now):
            time.sleep(left)
            continue
        link = DEAREST.format(turn % 100)
        with (
            suppress(TimeoutError, ConnectionClosed),
            visiting(address, link, seat(address)) as visitor,
        ):
            for _ in visitor.updates(left):
                pass


def _kill(cookie: str, when: float) -> None:
    """At that time, kill the one of our servers that a cookie names."""
    time.sleep(max(0, when - time.monotonic()))
    port = f"--server.port={cookie.partition('=')[2]}"
    next(process for process in server_processes() if port in process.cmdline()).kill()


def _memory(students: Sequence[Future[list[Move]]]) -> np.ndarray:
    """Return the servers' megabytes, every two seconds until the class has left."""
    samples = []
    while wait(students, timeout=2).not_done:
        with suppress(psutil.NoSuchProcess):
            samples.append(sum(one.memory_info().rss for one in server_processes()) / 1e6)
    return np.array(samples)


def _replay(moves: Sequence[Move]) -> None:
    """Check that what visitors saw in the crowd is what their links give on another server."""
    with server() as address:
        for move in moves:
            with visiting(address, move.link) as visitor:
                if digest(visitor.settle()) != move.digest:
                    raise SystemExit(f"{move.link} looked different in the crowd")


def _milliseconds(moves: Sequence[Move], *percentiles: int) -> list[float]:
    return [*np.percentile([1000 * move.picture for move in moves] or [np.nan], percentiles)]


def _report(pages: Sequence[Page], alone: list[Move], crowd: list[Move]) -> None:
    lone = {page: np.median([m.picture for m in alone if m.page == page]) for page in pages}

    def row(name: str, among: Sequence[Page]) -> list[str]:
        few, many = ([move for move in moves if move.page in among] for moves in (alone, crowd))
        marks = [
            (move.picture <= 5 * lone[move.page], move.experiment <= PAUSE, bool(move.digest))
            for move in many
        ]
        late = np.percentile([move.experiment for move in many] or [np.nan], 95, method="higher")
        times = *_milliseconds(few, 50), *_milliseconds(many, 50, 95)
        prompt, *shares = (f"{share:.1%}" for share in np.reshape(marks, (-1, 3)).mean(axis=0))
        return [name, *(f"{ms:.0f}" for ms in times), prompt, f"{late:.2f}", *shares]

    first = ["First picture alone, ms", "In class", "95th percentile", "Within 5 × alone"]
    then = ["First experiment: 95th percentile, s", "Within 2 s", "Whole in 2 s"]
    rows = [row(f"`/{page.url}`", [page]) for page in pages]
    print_table(["Page", *first, *then], [*rows, row(f"all {len(crowd):,} moves", pages)])


def main(
    names: Annotated[list[str] | None, typer.Argument(help="Pages; all by default.")] = None,
    visitors: Annotated[int, typer.Option(min=1, max=300)] = 100,
    seconds: Annotated[int, typer.Option(min=10, max=3600)] = 300,
    processes: Annotated[int, typer.Option(min=1)] = 2,
    views: Annotated[bool, typer.Option(help="Open any tab of a page, not its first.")] = False,
    heavy: Annotated[bool, typer.Option(help="Add the dearest picture, half the time.")] = False,
    kill: Annotated[bool, typer.Option(help="Kill a server process half way.")] = False,
) -> None:
    """Print the time of a move alone and in the class, and the servers' memory."""
    pages = [page for page in PAGES if not page.has_form and (not names or page.name in names)]
    with servers(processes) as address, ThreadPoolExecutor(visitors + 2) as pool:
        for cookie in [seat(address) for _ in range(processes)]:
            for page in pages:  # Loads the compiled code.
                with visiting(address, page.url, cookie) as visitor:
                    visitor.settle()
        loner = Student(address, 0, pause=0.1, any_view=views, cookie=cookie)
        alone = [move for page in pages for move in loner.stay(page, seed=2)]
        full = time.monotonic() + PAUSE * MOVES_A_PAGE
        end = full + seconds
        students = [Student(address, n, end=end, any_view=views) for n in range(visitors)]
        attending = [pool.submit(student.attend, pages) for student in students]
        troubles = [pool.submit(_keep_busy, address, end)] if heavy else []
        troubles += [pool.submit(_kill, cookie, full + seconds / 2)] if kill else []
        memory = _memory(attending)
        crowd, displaced = list[Move](), list[Move]()
        for student, moves in zip(students, attending, strict=True):
            (displaced if student.lost else crowd).extend(m for m in moves.result() if m.at >= full)
        for trouble in troubles:
            trouble.result()
        # Before and after, because a machine's speed drifts.
        alone += [move for page in pages for move in loner.stay(page, seed=3)]
    _report(pages, alone, crowd)
    if heavy:
        calm, loaded = (
            _milliseconds([move for move in crowd if _is_spell(move.at) == on], 95)[0]
            for on in (False, True)
        )
        print(f"95th percentile: {calm:.0f} ms without the dearest picture, {loaded:.0f} with it.")
    lost = [place for student in students for place in student.lost]
    if others := [place for place in lost if not (kill and place == cookie)]:
        raise SystemExit(f"{len(others)} connections to a living process were lost")
    if kill:
        high, worst = _milliseconds(displaced, 95, 100)
        print(f"Not in the table: the {len(lost)} visitors of the killed process. All came back to")
        print(
            f"their own links, with a 95th percentile of {high:.0f} ms, and at worst {worst:.0f}."
        )
    fifths = ", ".join(f"{np.median(part):.0f}" for part in np.array_split(memory, 5))
    print(f"Memory in each fifth of the run: {fifths} MB; at most {memory.max():.0f} MB.")
    whole = [move for move in crowd if move.digest]
    _replay(sample := random.Random(0).sample(whole, min(_REPLAYS, len(whole))))
    print(f"No fault; {len(sample)} moves replayed alone, all identical.")


if __name__ == "__main__":
    typer.run(main)
