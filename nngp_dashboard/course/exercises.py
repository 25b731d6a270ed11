"""Exercises. None stores its solution: an answer is marked by computing what follows from it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from nngp_dashboard.page.controls import BadValueError, Slider, Text
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import Settings
from nngp_dashboard.work.cache import cached

T = TypeVar("T")


@cached(128)
def _once(compute: Callable[[Settings], T], *values: tuple[str, object]) -> T:
    """Compute what does not depend on the answer, once for a whole class."""
    return compute(Settings(dict(values)))


@dataclass(frozen=True)
class Mark:
    """Whether an answer is right, and what the computation says of it."""

    right: bool
    remark: str
    #: The answer as its slider would hold it, if it has one.
    value: str | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Exercise(ABC):
    """A question about the page's defaults, changed by `given`. Texts are labels, not Markdown."""

    #: Links hold the answer as `answer_<name>`, so a name is never changed or used again.
    name: str
    question: str
    given: Mapping[str, object]
    hint: str
    #: Shown once the answer is right.
    why: str
    #: For the tests alone: an answer worked out on paper, and a tempting mistake.
    right: str
    wrong: str

    @cached_property
    def control(self) -> Text:
        """The hidden control that carries the answer."""
        return Text(f"answer_{self.name}", "Answer", "", longest=40)

    @abstractmethod
    def mark(self, scene: Settings, answer: str) -> Mark:
        """Mark an answer, or raise BadValueError if it is none."""

    @abstractmethod
    def field(self) -> dict[str, object]:
        """Return what the browser needs to ask for the answer."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Find(Exercise):
    """Find the value of a `slider` at which `measure` gives a value `between` two bounds."""

    slider: Slider[Any]
    measure: Callable[[Settings], Reading]
    between: tuple[float, float]

    def mark(self, scene: Settings, answer: str) -> Mark:
        value = self.slider.parse(answer)
        reading = self.measure(Settings({**scene.values, self.slider.name: value}))
        right = self.between[0] <= float(reading.value) <= self.between[1]
        return Mark(right, f"There, {reading.label} is {reading}.", self.slider.format(value))

    def field(self) -> dict[str, object]:
        return {"label": self.slider.label, "sets": self.slider.name}


@dataclass(frozen=True, eq=False, kw_only=True)
class Predict(Exercise):
    """Predict the `quantity` that `measure` computes, to `within` an absolute error."""

    quantity: str
    measure: Callable[[Settings], float]
    within: float

    def mark(self, scene: Settings, answer: str) -> Mark:
        try:
            guess = float(answer)
        except ValueError:
            guess = math.nan
        if not math.isfinite(guess):
            raise BadValueError("a number", None)
        truth = _once(self.measure, *scene.values.items())
        if abs(guess - truth) <= self.within:
            return Mark(True, f"The computation gives {Reading('', truth)}.")
        return Mark(False, f"The computation gives {'less' if truth < guess else 'more'}.")

    def field(self) -> dict[str, object]:
        return {"label": self.quantity}


@dataclass(frozen=True, eq=False, kw_only=True)
class Choose(Exercise):
    """Choose among `options`. `outcome` computes the key of the true one, and the evidence."""

    options: Mapping[str, str]
    outcome: Callable[[Settings], tuple[str, list[Reading]]]

    def mark(self, scene: Settings, answer: str) -> Mark:
        if answer not in self.options:
            raise BadValueError("one of the options", None)
        true, evidence = _once(self.outcome, *scene.values.items())
        found = "; ".join(f"{reading.label}: {reading}" for reading in evidence)
        return Mark(answer == true, f"Computed just now, {found}.")

    def field(self) -> dict[str, object]:
        return {"options": list(self.options.items())}
