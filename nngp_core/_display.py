"""What an object shows of itself in a notebook."""

from collections.abc import Iterable, Sequence
from html import escape


def table(title: str, rows: Iterable[Sequence[object]]) -> str:
    """Return an HTML table whose first column heads the rows. All text stays text."""
    lines = [f'<caption style="text-align: left"><b>{escape(title)}</b></caption>']
    for head, *cells in rows:
        others = "".join(_cell("td", cell) for cell in cells)
        lines.append(f"<tr>{_cell('th', head)}{others}</tr>")
    return f"<table>{''.join(lines)}</table>"


def _cell(tag: str, value: object) -> str:
    return f'<{tag} style="text-align: left; white-space: pre-wrap">{escape(str(value))}</{tag}>'
