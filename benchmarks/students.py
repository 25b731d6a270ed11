"""Students at work, each a Streamlit session without a browser, for `classroom`.

Every two seconds one sets a slider, at random, to a stop within a tenth of the range from the
default, and after fifteen moves opens the next page. Every second one has the derivation or the
Python open, or has answered an exercise.
"""

import hashlib
import json
import math
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlencode

import numpy as np
from websockets import ConnectionClosed, InvalidStatus

from nngp_dashboard.course.pages import Page
from scripts.socket_visitor import Screen, SocketVisitor, seat, visiting

PAUSE, MOVES_A_PAGE = 2.0, 15
_RETRY = 1.0
_HABITS = ("", "derivation", "", "exercises", "", "snippet")


@dataclass
class Move:
    page: Page
    at: float
    link: str
    #: Seconds until the first picture.
    picture: float = math.inf
    #: Seconds until the second, which has an experiment, or until the end if there is only one.
    experiment: float = math.inf
    #: Of the whole picture, if that came before the next move.
    digest: str = ""


def digest(screen: Screen) -> str:
    """Return a digest of the figures and numbers, having checked that the page is sound."""
    _require_sound(screen)
    return hashlib.sha256(json.dumps(screen.scene).encode()).hexdigest()


def _require_sound(screen: Screen) -> None:
    if screen.faults or not screen.scene:
        raise SystemExit(f"{screen.panel['page']}?{screen.panel['query']}: {screen.faults}")


@dataclass
class Student:
    """One who moves a slider every `pause` seconds until the `end`."""

    address: str
    number: int
    pause: float = PAUSE
    end: float = math.inf
    #: Whether to take a page's tabs at random, and not only its first.
    any_view: bool = False
    #: It names the student's server process.
    cookie: str = ""
    #: The cookie at each time that the connection was lost.
    lost: list[str] = field(default_factory=list)

    def attend(self, pages: Sequence[Page]) -> list[Move]:
        """Arrive at some time during a page's stay, and go round the pages until the end."""
        time.sleep(random.Random(self.number).uniform(0, self.pause * MOVES_A_PAGE))
        self.cookie, moves = seat(self.address), list[Move]()
        for turn in count():
            if time.monotonic() > self.end:
                break
            page = pages[(self.number + turn) % len(pages)]
            # With an even number of pages, each meets every habit all the same.
            habit = _HABITS[(self.number + 2 * turn) % len(_HABITS)]
            moves += self.stay(page, 1000 * (self.number + 1) + turn, habit)
        return moves

    def stay(self, page: Page, seed: int, fold: str = "") -> Iterator[Move]:
        """Open a page and move its sliders, with this fold open."""
        rng, chosen = random.Random(f"{page.name}{seed}"), {"seed": str(seed)}
        if self.any_view and page.lesson.views:
            chosen["view"] = rng.choice(page.lesson.views).name
        if fold == "exercises":
            exercise = rng.choice(page.exercises)
            chosen[exercise.control.name] = rng.choice((exercise.right, exercise.wrong))
        due = time.monotonic() + self.pause
        with ExitStack() as tab:
            visitor = self._open(tab, page, chosen)
            controls = visitor.screen.panel["controls"]
            sliders = [control for control in controls if control["kind"] == "slider"]
            with suppress(ConnectionClosed):
                _watch(visitor, Move(page, due, ""), due)
            for _ in range(MOVES_A_PAGE if sliders else 0):
                if (start := time.monotonic()) > self.end:
                    return
                name = (slider := rng.choice(sliders))["name"]
                chosen[name] = _near_default(slider, chosen.get(name, slider["value"]), rng)
                move = Move(page, start, f"{page.url}?{urlencode(chosen)}")
                due = max(due, start) + self.pause
                session = visitor.screen.panel["session"]
                try:
                    visitor.move({name: chosen[name]}, [fold] if fold else [])
                    _watch(visitor, move, due)
                except ConnectionClosed:
                    self._reseat()
                    _watch(visitor := self._open(tab, page, chosen), move, due)
                else:
                    if visitor.screen.panel["session"] != session:
                        raise SystemExit(f"{move.link} was answered for another session")
                if dict(parse_qsl(shown := visitor.screen.panel["query"])) != chosen:
                    raise SystemExit(f"a visitor chose {chosen} but was shown {shown}")
                yield move

    def _open(self, tab: ExitStack, page: Page, chosen: dict[str, str]) -> SocketVisitor:
        link = f"{page.url}?{urlencode(chosen)}"
        while True:
            try:
                visitor = tab.enter_context(visiting(self.address, link, self.cookie))
                visitor.first_picture()
            except (ConnectionClosed, InvalidStatus):
                self._reseat()
            else:
                return visitor

    def _reseat(self) -> None:
        """Ask for the server again, as a browser does when it has lost it."""
        self.lost.append(self.cookie)
        while True:
            with suppress(HTTPError):
                self.cookie = seat(self.address, self.cookie)
                return
            time.sleep(_RETRY)


def _near_default(slider: dict[str, Any], now: str, rng: random.Random) -> str:
    stops: list[str] = slider["stops"].split()
    home = int(np.abs(np.array(stops, float) - float(slider["value"])).argmin())
    reach = max(1, len(stops) // 10)
    near = stops[max(0, home - reach) : home + reach + 1]
    return rng.choice([stop for stop in near if float(stop) != float(now)])


def _watch(visitor: SocketVisitor, move: Move, due: float) -> None:
    """Await the first picture, and let it fill in until the next move is due."""
    screen = visitor.screen
    if not screen.scene:
        visitor.first_picture()

    def note() -> None:
        seconds = time.monotonic() - move.at
        move.picture = min(move.picture, seconds)
        if screen.past_theory:
            move.experiment = min(move.experiment, seconds)

    note()
    with suppress(TimeoutError):
        for _ in visitor.updates(due - time.monotonic()):
            note()
    _require_sound(screen)
    move.digest = digest(screen) if screen.finished else ""
    time.sleep(max(0, due - time.monotonic()))
