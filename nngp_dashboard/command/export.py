"""`nngp export`. What is slow to import is imported late."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from nngp_dashboard.hosts import SITE


def export(
    link: Annotated[
        str, typer.Argument(help="A page's whole link, or just '/kernel?depth=3', in quotes.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A figure ends in .html, a notebook in .ipynb."
        ),
    ],
    sweep: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A slider to keep working, by its name in a link."),
    ] = None,
    frames: Annotated[
        int, typer.Option(min=2, max=201, help="How many of its values to compute, at most.")
    ] = 21,
) -> None:
    """Save a view as a figure that needs no server, or as a notebook."""
    from nngp_dashboard.live import take_home
    from nngp_tables.command import terminal
    from nngp_tables.writing import try_writing, write_whole

    with terminal.one_line_errors():
        kind = output.suffix.lower()
        if kind not in (".html", ".htm", ".ipynb"):
            raise ValueError(f"--output must end in .html or .ipynb, and {output.name!r} does not")
        if kind == ".ipynb" and sweep is not None:
            raise ValueError("--sweep is for .html; in a notebook, change the code")
        if output.is_dir():
            raise ValueError(f"{output} is a folder")
        if not output.parent.is_dir():
            raise ValueError(f"there is no folder {output.parent}")
        sys.path.insert(0, str(SITE))
        view = take_home.View.of(link, import_module("pages").PAGES)
        try_writing(output)
        with terminal.progress_bar():
            if kind == ".ipynb":
                text = take_home.as_notebook(view)
            else:
                text = take_home.as_figure(view, sweep, frames)
        write_whole(text.encode(), output)
