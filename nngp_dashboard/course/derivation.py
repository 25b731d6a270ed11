"""The steps of a derivation, with the visitor's own numbers in them."""

import math
from collections.abc import Mapping
from string import Template
from typing import SupportsFloat

# KaTeX takes no colour by name from a style sheet; private.css replaces this one by the theme's.
_LIVE = "#1763c6"


class _Template(Template):
    delimiter = "@"


class Step:
    """One idea: a short title, and Markdown with $LaTeX$.

    In a formula, `@sigma_w` stands for the value of that control, and `@name` for one of `numbers`.
    """

    def __init__(self, title: str, text: str, **numbers: SupportsFloat) -> None:
        self.title, self.text, self.numbers = title, text, numbers

    def written(self, controls: Mapping[str, object]) -> str:
        """Return the text with the numbers in place, given the values of the controls."""
        given = {name: v for name, v in controls.items() if isinstance(v, int | float)}
        numbers = {name: _latex(float(v)) for name, v in {**given, **self.numbers}.items()}
        # Formulas that stand side by side may part on a narrow screen.
        text = self.text.strip().replace(r"\qquad", r"\qquad\allowbreak")
        return _Template(text).substitute(numbers)


def _latex(number: float) -> str:
    mantissa, _, exponent = f"{number:z.4g}".partition("e")
    if math.isinf(number):
        mantissa = mantissa.replace("inf", r"\infty")
    elif exponent:
        mantissa = rf"{mantissa} \times 10^{{{int(exponent)}}}".removeprefix(r"1 \times ")
    return rf"{{\color{{{_LIVE}}}{mantissa}}}"
