"""What an object shows of itself in a notebook."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

_LONGEST_BLOCK = 8


def table(title: str, rows: Iterable[Sequence[object]]) -> str:
    """Return an HTML table whose first column heads the rows. All text stays text."""
    lines = [f'<caption style="text-align: left"><b>{escape(title)}</b></caption>']
    for head, *cells in rows:
        others = "".join(_cell("td", cell) for cell in cells)
        lines.append(f"<tr>{_cell('th', head)}{others}</tr>")
    return f"<table>{''.join(lines)}</table>"


def repeats(items: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield rows of places and items, counted from 1, with a block that repeats written once."""
    start = 0
    while start < len(items):
        runs = ((_times(items, start, size), size) for size in range(1, _LONGEST_BLOCK + 1))
        times, size = next((run for run in runs if run[0] > 1), (1, 1))
        end = start + times * size
        places = f"{start + 1} to {end}, {times} times" if times > 1 else str(end)
        yield places, "\n".join(items[start : start + size])
        start = end


def _times(items: Sequence[str], start: int, size: int) -> int:
    block, times = items[start : start + size], 1
    while items[start + times * size : start + (times + 1) * size] == block:
        times += 1
    return times


def _cell(tag: str, value: object) -> str:
    return f'<{tag} style="text-align: left; white-space: pre-wrap">{escape(str(value))}</{tag}>'
