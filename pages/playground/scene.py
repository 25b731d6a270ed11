"""The three views of /playground: the same three learners, side by side."""

import math
from dataclasses import dataclass

import numpy as np

from nngp_core import Network, scores
from nngp_dashboard.figures.primitives import Figure, Trace, awaiting
from nngp_dashboard.page.gestures import picking
from nngp_dashboard.page.scene import Reading
from pages.playground import figures as draw
from pages.playground import theory
from pages.playground.descent import Trained
from pages.playground.examples import Examples
from pages.playground.lesson import CROWD, TIME
from pages.playground.theory import Course, Surface

#: Figures, and a line of numbers under each.
Row = tuple[list[Figure], list[list[Reading]]]

_BAYES = "NNGP: Bayes' rule"


@dataclass(frozen=True)
class Learners:
    """What each has learnt from the examples by this `time`. The real ones may be still to come."""

    network: Network
    examples: Examples
    time: float
    width: int
    bayes: Surface
    tangent: Surface
    real: Trained | None = None

    def decisions(self) -> Row:
        """Map each learner's output, and score it."""
        figures = [
            self._decision(_BAYES, self.bayes, draw.unsure(self.bayes), legend="output"),
            self._decision(
                self._tangent_title, self.tangent, draw.unsure(self.tangent), legend=draw.UNSURE
            ),
            self._real_decision(),
        ]
        surfaces = (self.bayes, self.tangent, self.real and self.real.surface)
        return figures, [[self._score("held-out accuracy", surface)] for surface in surfaces]

    def uncertainty(self) -> Row:
        """Map each learner's standard deviation, on one scale."""
        highest = float(f"{max(self.bayes.sd.max(), self.tangent.sd.max(), 0.01):.1g}")
        real = self.real and self.real.surface
        titles = (_BAYES, self._tangent_title, self._real_title(f"{CROWD} real"))
        figures, numbers = [], []
        for title, surface in zip(titles, (self.bayes, self.tangent, real), strict=True):
            layers = [draw.spread(surface, highest), draw.boundary(surface)] if surface else []
            plane = draw.plane(title, self.examples.train, *layers, legend="sd")
            figures.append(plane if surface else awaiting(plane))
            # The standard error of a normal sample's sd, as a share of it.
            error = 1 / math.sqrt(2 * (CROWD - 1)) if surface is real else None
            numbers.append(_spreads(surface, error))
        return figures, numbers

    def curves(self) -> Row:
        """Picture loss and accuracy in time, beside the real network."""
        train, held = self.examples
        expected, real = theory.course(self.network, train, held), self._real_course()
        now = theory.course(self.network, train, held, np.array([self.time]))
        bayes = float(theory.accuracy(self.bayes.held, held))
        in_time = [draw.losses(expected, real, self.time)]
        numbers = [
            [self._score("held-out accuracy", self.real and self.real.surface)],
            [
                Reading("NTK loss", now.loss[0]),
                Reading("real", self.real.course.loss[-1] if self.real else "–"),
            ],
        ]
        if len(held):
            in_time.append(draw.accuracies(bayes, expected, real, self.time))
            numbers.append([self._score("NNGP", self.bayes), self._score("NTK", self.tangent)])
        picked = [picking(figure, x=TIME, position=draw.place_in_time) for figure in in_time]
        return [self._real_decision(), *picked], numbers

    def _decision(self, title: str, surface: Surface, *veil: Trace, legend: str) -> Figure:
        train, held = self.examples
        wrong = draw.mistakes(held[~theory.right(surface.held, held)])
        layers = draw.output(surface), *veil, draw.boundary(surface), wrong
        return draw.plane(title, train, *layers, legend=legend)

    def _real_decision(self) -> Figure:
        title = self._real_title("Real")
        if self.real is None:
            return awaiting(draw.plane(title, self.examples.train))
        return self._decision(title, self.real.surface, legend=draw.MISTAKES)

    def _real_course(self) -> Course | None:
        if self.real is None:
            return None
        times = self.real.course.time
        return Course(*(column[(times > 0) & (times < math.inf)] for column in self.real.course))

    @property
    def _tangent_title(self) -> str:
        return f"NTK: width ∞, t = {written(self.time)}"

    def _real_title(self, lead: str) -> str:
        return f"{lead}: width {self.width:,}" + (
            f", t = {written(self.real.time)}" if self.real else ""
        )

    def _score(self, label: str, surface: Surface | None) -> Reading:
        held = self.examples.held
        if surface is None or not len(held):
            return Reading(label, "–")
        share, error = scores.accuracy(theory.right(surface.held, held))
        return Reading(label, 100 * share, 100 * error, "%")


def written(time: float) -> str:
    """Return a time as a title gives it."""
    return "∞" if time == math.inf else f"{float(f'{time:.3g}'):,g}"


def _spreads(surface: Surface | None, relative_error: float | None) -> list[Reading]:
    places = ("sd at (0, 0)", "at (2, 2)")
    if surface is None:
        return [Reading(label, "–") for label in places]
    sds = zip(places, surface.sd_at_centre_and_corner, strict=True)
    # The root of a variance that is only rounding is far larger than that.
    return [Reading(at, sd, relative_error and relative_error * sd, scale=1e7) for at, sd in sds]
