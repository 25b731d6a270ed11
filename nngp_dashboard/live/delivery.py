"""Play a page for a waiting visitor: in its turn, with a bar, and only while it is wanted."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

from nngp_core import progress
from nngp_dashboard.live.play import Form, Pieces, play
from nngp_dashboard.live.session import Run
from nngp_dashboard.work import turns

#: A run's `pieces` or its `progress`, for `static/live/inbox.js`.
Message: TypeAlias = dict[str, Any]

# Seconds: before an unfinished scene is sent, before a bar is, and from one sending to the next.
_PATIENCE, _BLINK, _REDRAW = 0.005, 0.3, 0.15
# Streamlit learns that a visitor has left only when it is called, so a bar at rest is sent too.
_REPEAT = 1.0


def deliver(
    run: Run, send: Callable[[Message], None], form: Form | None = None, *, eager: bool = False
) -> None:
    """Send a run's pieces. Unless `eager`, the controls wait, so that a move is laid out once."""
    played = play(run.page, run.link, run.unfolded, form)
    outbox = _Outbox(run, send, next(played))
    with suppress(turns.AbandonedError):
        if eager:
            outbox.flush()
        with turns.taken(outbox.wait), progress.watch(outbox.advance):
            outbox.check()
            refining = False
            for pieces in played:
                outbox.hold(pieces)
                refining |= "early_folds" in pieces  # They follow the first experiment.
                turns.delivered(refining=refining)
        outbox.flush()


class _Outbox:
    """Holds pieces back for a moment, so that a scene which is soon replaced is never drawn."""

    def __init__(self, run: Run, send: Callable[[Message], None], held: Pieces) -> None:
        self._run, self._send, self._held = run, send, held
        now = time.monotonic()
        self._scene_due, self._bar_due, self._repeat_due = now + _PATIENCE, now + _BLINK, now
        self._count, self._answered = 0, False
        self._fraction, self._label = 0.0, ""
        self._bar: dict[str, object] = {}

    def check(self) -> None:
        """End the run if a control has moved again, or the visitor has left."""
        if self._run.session.wanted != self._run.began:
            raise turns.AbandonedError

    def hold(self, pieces: Pieces) -> None:
        """Take the next pieces, in place of any of their names that were not sent."""
        self.check()
        self._held |= pieces
        if "ending" in pieces:  # All the folds are about to come.
            self._held.pop("early_folds", None)
        # The picture does not wait for open folds. Shut ones are not worth a frame of their own.
        if "ending" in pieces and self._run.unfolded:
            self.flush()

    def flush(self) -> None:
        """Send what is held."""
        self._post(pieces=self._held)
        if "scene" in self._held:
            self._answered, self._scene_due = True, time.monotonic() + _REDRAW
        self._held, self._count = {}, self._count + 1

    def advance(self, fraction: float, label: str) -> None:
        """Hear of progress, and show what there is if the work outlasts a blink."""
        self._fraction, self._label = min(max(fraction, 0.0), 1.0), label
        self.check()
        turns.give_way()
        self.check()
        if "scene" in self._held and time.monotonic() >= self._scene_due:
            self.flush()
        self._show_bar()

    def wait(self, reason: str) -> None:
        """Hear that the next scene will take a while, and show the last."""
        self.check()
        if "scene" in self._held or self._held.get("marks") or self._held.get("early_folds"):
            self.flush()
        self._show_bar(reason)

    def _show_bar(self, reason: str = "") -> None:
        if (now := time.monotonic()) < self._bar_due:
            return
        if not self._answered:
            self._held.setdefault("scene", None)  # This lets the browser send its next change.
            self.flush()
        label = ": ".join(filter(None, (self._label or "Computing", reason)))
        bar = {"fraction": round(self._fraction, 3), "label": label}
        if bar != self._bar or now >= self._repeat_due:
            self._post(progress=bar)
            self._bar, self._bar_due, self._repeat_due = bar, now + _REDRAW, now + _REPEAT

    def _post(self, **content: object) -> None:
        run = self._run
        about = {"session": run.session.identity, "page": run.page.name, "edit": run.edit}
        self._send(
            {**about, "source": run.source, "run": run.began, "number": self._count, **content}
        )
