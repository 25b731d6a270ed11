"""A lecture hall on one machine, on loopback: `python -m benchmarks.classroom [PAGE ...]`.

Each visitor is a Streamlit session with a seed of its own. Every two seconds it sets one of its
page's sliders, at random, to a stop within a tenth of the range from the default, and after
fifteen moves it opens the next page. A move's time runs until its first picture has arrived.
"""

import hashlib
import json
import random
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlencode

import numpy as np
import psutil
import typer

from benchmarks.measure import print_table
from nngp_dashboard.course.pages import Page
from pages import PAGES
from scripts.driver import server, servers
from scripts.socket_visitor import Screen, SocketVisitor, seat, visiting

HEAVY = "kernel?view=finite&activation=gelu&width=256&depth=10&networks=1000"
_PAUSE = 2.0
_MOVES_A_PAGE = 15
_REPLAYS = 50
# Seconds for which the heavy job runs, and then for which it does not.
_SPELL = 10


@dataclass
class Move:
    page: Page
    at: float
    seconds: float
    link: str
    #: Of the whole picture, if that came before the next move.
    digest: str = ""


@dataclass(frozen=True)
class Pace:
    """A move is due every `pause` seconds until `end`."""

    pause: float
    end: float = np.inf


def digest(screen: Screen) -> str:
    """Return a digest of the figures and numbers, having checked that the page is sound."""
    if screen.faults or not screen.scene:
        raise SystemExit(f"{screen.panel['page']}?{screen.panel['query']}: {screen.faults}")
    return hashlib.sha256(json.dumps(screen.scene).encode()).hexdigest()


def server_processes() -> list[psutil.Process]:
    """Return every process that the benchmark has started."""
    return psutil.Process().children(recursive=True)


def server_seconds() -> float:
    """Return the processor time that they have used."""
    return sum(sum(process.cpu_times()[:2]) for process in server_processes())


def _near_default(slider: dict[str, Any], now: str, rng: random.Random) -> str:
    stops: list[str] = slider["stops"].split()
    home = int(np.abs(np.array(stops, float) - float(slider["value"])).argmin())
    reach = max(1, len(stops) // 10)
    near = stops[max(0, home - reach) : home + reach + 1]
    return rng.choice([stop for stop in near if float(stop) != float(now)])


def _watch_until(visitor: SocketVisitor, due: float) -> str:
    """Let the picture fill in until the next move is due. Return its digest, if it is whole."""
    with suppress(TimeoutError):
        for _ in visitor.updates(due - time.monotonic()):
            pass
    whole = digest(visitor.screen)
    time.sleep(max(0, due - time.monotonic()))
    return whole if visitor.screen.finished else ""


def _stay(address: str, cookie: str, page: Page, seed: int, pace: Pace) -> Iterator[Move]:
    """Open a page, and move its sliders."""
    rng, chosen = random.Random(f"{page.name}{seed}"), {"seed": str(seed)}
    due = time.monotonic() + pace.pause
    with visiting(address, f"{page.url}?{urlencode(chosen)}", cookie) as visitor:
        first = visitor.first_picture().panel
        sliders = [control for control in first["controls"] if control["kind"] == "slider"]
        _watch_until(visitor, due)
        for _ in range(_MOVES_A_PAGE):
            if (start := time.monotonic()) > pace.end:
                return
            name = (slider := rng.choice(sliders))["name"]
            chosen[name] = _near_default(slider, chosen.get(name, slider["value"]), rng)
            visitor.move({name: chosen[name]})
            panel = visitor.first_picture().panel
            move = Move(page, start, time.monotonic() - start, f"{page.url}?{panel['query']}")
            if panel["session"] != first["session"] or dict(parse_qsl(panel["query"])) != chosen:
                raise SystemExit(f"a visitor chose {chosen} but was shown {panel['query']}")
            move.digest = _watch_until(visitor, due := max(due, start) + pace.pause)
            yield move


def _alone(address: str, cookie: str, pages: Sequence[Page], seed: int) -> list[Move]:
    return [move for page in pages for move in _stay(address, cookie, page, seed, Pace(0.1))]


def _student(address: str, pages: Sequence[Page], number: int, end: float) -> list[Move]:
    # They arrive over a page's stay, and so do not all turn the page at once.
    time.sleep(random.Random(number).uniform(0, _PAUSE * _MOVES_A_PAGE))
    cookie, moves = seat(address), list[Move]()
    for turn in count():
        if time.monotonic() > end:
            break
        page, seed = pages[(number + turn) % len(pages)], 1000 * (number + 1) + turn
        moves += _stay(address, cookie, page, seed, Pace(_PAUSE, end))
    return moves


def _is_spell(now: float) -> bool:
    return now // _SPELL % 2 == 0


def _keep_busy(address: str, end: float) -> None:
    """In every other spell, ask for one heavy job after another, and walk away from the last."""
    for seed in count():
        if (now := time.monotonic()) > end:
            return
        left = _SPELL - now % _SPELL
        if not _is_spell(now):
            time.sleep(left)
            continue
        link = f"{HEAVY}&seed={seed}"
        with visiting(address, link, seat(address)) as visitor, suppress(TimeoutError):
            for _ in visitor.updates(left):
                pass


def _memory(students: Sequence[Future[list[Move]]]) -> np.ndarray:
    """Return the servers' megabytes, every two seconds until the class has left."""
    samples, processes = [], server_processes()
    while wait(students, timeout=2).not_done:
        samples.append(sum(process.memory_info().rss for process in processes) / 1e6)
    return np.array(samples)


def _replay(moves: Sequence[Move]) -> None:
    """Check that what visitors saw in the crowd is what their links give on another server."""
    with server() as address:
        for move in moves:
            with visiting(address, move.link) as visitor:
                if digest(visitor.settle()) != move.digest:
                    raise SystemExit(f"{move.link} looked different in the crowd")


def _times(moves: Sequence[Move], pages: Sequence[Page]) -> list[float]:
    return [1000 * move.seconds for move in moves if move.page in pages] or [np.nan]


def _row(name: str, pages: Sequence[Page], alone: list[Move], crowd: list[Move]) -> list[str]:
    lone = np.median(_times(alone, pages))
    median, high, worst = np.percentile(_times(crowd, pages), [50, 95, 100])
    whole = np.mean([bool(move.digest) for move in crowd if move.page in pages] or [np.nan])
    cells = (f"{ms:.0f}" for ms in (lone, median, high, worst))
    return [name, *cells, f"{high / lone:.1f}", f"{whole:.0%}"]


def _report(pages: Sequence[Page], alone: list[Move], crowd: list[Move]) -> None:
    times = ["Alone, median ms", "Class, median", "95th percentile", "Worst", "95th ÷ alone"]
    rows = [_row(f"`/{page.url}`", [page], alone, crowd) for page in pages]
    print_table(["Page", *times, "Whole in 2 s"], [*rows, _row("all", pages, alone, crowd)])
    lone = {page: np.median(_times(alone, [page])) for page in pages}
    within = np.mean([1000 * move.seconds <= 5 * lone[move.page] for move in crowd])
    print(f"\n{within:.1%} of {len(crowd):,} moves within 5 times their page's time alone.")


def main(
    names: Annotated[list[str] | None, typer.Argument(help="Pages; all by default.")] = None,
    visitors: Annotated[int, typer.Option(min=1, max=300)] = 100,
    seconds: Annotated[int, typer.Option(min=10, max=3600)] = 600,
    processes: Annotated[int, typer.Option(min=1)] = 2,
    heavy: Annotated[bool, typer.Option(help="Run a heavy job half of the time.")] = False,
) -> None:
    """Print the time of a move alone and in the class, and the servers' memory."""
    pages = [page for page in PAGES if not page.has_form and (not names or page.name in names)]
    with servers(processes) as address, ThreadPoolExecutor(visitors + 1) as pool:
        for cookie in [seat(address) for _ in range(processes)]:
            for page in pages:  # Loads the compiled code.
                with visiting(address, page.url, cookie) as visitor:
                    visitor.settle()
        alone = _alone(address, cookie, pages, seed=2)
        full = time.monotonic() + _PAUSE * _MOVES_A_PAGE
        end = full + seconds
        students = [pool.submit(_student, address, pages, n, end) for n in range(visitors)]
        busy = pool.submit(_keep_busy, address, end if heavy else 0)
        time.sleep(full - time.monotonic())
        spent, memory = server_seconds(), _memory(students)
        cores = (server_seconds() - spent) / (time.monotonic() - full)
        crowd = [move for student in students for move in student.result() if move.at >= full]
        busy.result()
        # Before and after, because a machine's speed drifts.
        alone += _alone(address, cookie, pages, seed=3)
    _report(pages, alone, crowd)
    if heavy:
        spells = ([m for m in crowd if _is_spell(m.at) == on] for on in (False, True))
        calm, loaded = (np.percentile(_times(moves, pages), 95) for moves in spells)
        print(f"95th percentile: {calm:.0f} ms without the heavy job, {loaded:.0f} ms with it.")
    fifths = ", ".join(f"{np.median(part):.0f}" for part in np.array_split(memory, 5))
    print(f"Memory in each fifth of the run: {fifths} MB; at most {memory.max():.0f} MB.")
    print(f"The servers used {cores:.2f} cores.")
    whole = [move for move in crowd if move.digest]
    _replay(sample := random.Random(0).sample(whole, min(_REPLAYS, len(whole))))
    print(f"No fault; {len(sample)} moves replayed alone, all identical.")


if __name__ == "__main__":
    typer.run(main)
