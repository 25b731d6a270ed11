"""Play a page's scenes. Each replaces the last in place, so a figure never leaves the page."""

import logging
import time
from collections.abc import Callable
from dataclasses import asdict

from nngp_core import Refusal, progress
from nngp_dashboard import browser
from nngp_dashboard.course.pages import Page
from nngp_dashboard.figures import theme
from nngp_dashboard.live import pin
from nngp_dashboard.page import escape, terms
from nngp_dashboard.page.scene import Reading, Scene
from nngp_dashboard.visit import Run
from nngp_dashboard.work import turns

# Seconds: before an unfinished scene is shown, before a bar is, and from one showing to the next.
_PATIENCE, _BLINK, _REDRAW = 0.005, 0.3, 0.15
# Streamlit learns that a visitor has left only when it is called, so a bar at rest is sent too.
_REPEAT = 1.0
_FAULT = "Something went wrong on our side, and has been logged. Other settings may still work."
_TOO_LONG = (
    "These settings need more than the {seconds:g} seconds that one picture may take here. "
    "Choose fewer layers, smaller sizes or ReLU, or run the page's Python yourself."
)

log = logging.getLogger(__name__)


class _OvertakenError(Exception):
    """A control has moved again, or the visitor has left."""


def play(run: Run, send: Callable[[browser.Piece], None]) -> None:
    """Send the scenes of a run. A Refusal is put in words; any other error is logged."""
    stage = _Stage(run, send)
    try:
        # A page that takes uploads sets its own limits, and asks before a long fit.
        with turns.taken(stage.wait, limited=run.page.pinnable), progress.watch(stage.advance):
            stage.check()
            for scene in pin.scenes(run.page, run.settings):
                stage.offer(scene)
                turns.delivered()
            stage.end()
    except _OvertakenError:
        stage.take_place()
    except Refusal as refusal:
        lead = "Nothing more to draw here" if run.scene else "Nothing to draw here"
        stage.end(escape.label(f"{lead}: {refusal}".removesuffix(".") + "."))
    except turns.TooLongError:
        stage.end(_TOO_LONG.format(seconds=turns.ALLOWANCES[-1]))
    except Exception:
        log.exception("/%s?%s failed", run.page.url, run.query)
        stage.end(_FAULT, fault=True)


class _Stage:
    """Holds each scene back for a moment, so that one which is soon replaced is never drawn."""

    def __init__(self, run: Run, send: Callable[[browser.Piece], None]) -> None:
        self._run, self._send = run, send
        now = time.monotonic()
        self._scene_due, self._bar_due, self._repeat_due = now + _PATIENCE, now + _BLINK, now
        self._held: Scene | None = None
        self._answered = self._placed = False
        self._fraction, self._label = 0.0, ""
        self._bar: browser.Piece = {}

    def check(self) -> None:
        """End the run if nobody wants it any more."""
        if self._run.visit.latest != self._run.began:
            raise _OvertakenError

    def take_place(self) -> None:
        """Let the figures stand here."""
        if not self._placed:
            self._send({"kind": "place", "page": self._run.page.name})
        self._placed = True

    def offer(self, scene: Scene) -> None:
        """Take the page's next scene."""
        self.take_place()
        self._run.scene = self._held = scene
        self.check()

    def advance(self, fraction: float, label: str) -> None:
        """Hear of progress, and show what there is if the work outlasts a blink."""
        self._fraction, self._label = min(max(fraction, 0.0), 1.0), label
        self.check()
        turns.give_way()
        self.check()
        if self._held and time.monotonic() >= self._scene_due:
            self._show()
        self._show_bar()

    def wait(self, reason: str) -> None:
        """Hear that the next scene will take a while, and show the last."""
        self.check()
        if self._held:
            self._show()
        self._show_bar(reason)

    def end(self, sentence: str = "", *, fault: bool = False) -> None:
        """Show the last scene, and any `sentence` that says why no further one came."""
        if sentence:
            self.take_place()
        self._held = self._run.scene
        self._show(sentence=sentence, fault=fault, last=True)

    def _show_bar(self, reason: str = "") -> None:
        if (now := time.monotonic()) < self._bar_due:
            return
        if not self._answered:
            self._show()  # Even without a scene, this lets the browser send its next change.
        label = ": ".join(filter(None, (self._label or "Computing", reason)))
        bar = {"kind": "progress", "fraction": round(self._fraction, 3), "label": label}
        if bar != self._bar or now >= self._repeat_due:
            self._send(bar | {"run": self._run.began, "sent": time.time()})
            self._bar, self._bar_due, self._repeat_due = bar, now + _REDRAW, now + _REPEAT

    def _show(self, **ending: object) -> None:
        run, scene = self._run, self._held and _content(self._held, self._run.page)
        self._held, self._answered = None, True
        self._scene_due = time.monotonic() + _REDRAW
        self._send(
            {
                "kind": "scene",
                "scene": scene,
                "page": run.page.name,
                "edit": run.edit,
                "run": run.began,
                # Streamlit may hand the browser an old one again, which this gives away.
                "sent": time.time(),
                "dark": theme.DARK,
                **ending,
            }
        )


def _content(scene: Scene, page: Page) -> dict[str, object]:
    lines = scene.under_each or [scene.readings]
    return {
        # As text, by which the browser tells that a figure is the one it has drawn already.
        "figures": [browser.encode(figure) for figure in scene.figures],
        "thumbnails": [browser.encode(figure) for figure in scene.thumbnails],
        "height": scene.height,
        "numbers": [[_number(reading) for reading in line] for line in lines],
        "aside": scene.aside and asdict(scene.aside) | {"columns": [*scene.aside.columns.items()]},
        "note": scene.note,
        "credit": scene.credit,
        "meanings": terms.meanings(scene.labels(), page.glossary),
    }


def _number(reading: Reading) -> dict[str, str]:
    exact = f"{reading.value} {reading.error}"
    return {"label": reading.label, "text": str(reading), "exact": exact, "pinned": reading.pinned}
