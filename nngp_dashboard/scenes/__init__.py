"""Parameters in, figures and numbers out, by way of the core."""

from typing import TypeAlias

from nngp_dashboard.figures.primitives import Figure
from nngp_dashboard.lesson import Reading

#: A row of figures, and the numbers under it.
Scene: TypeAlias = tuple[list[Figure], list[Reading]]
