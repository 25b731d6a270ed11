"""`nngp mark`. The work is imported late, so that `--help` does not wait."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from nngp_dashboard.hosts import SITE

_LARGEST = 20_000_000


class OneLineCommand(TyperCommand):
    """Ends on a wrong argument as on any other bad input: with one line, and status 1."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except Exception as error:
            # Older versions of Typer do not export the class of their usage errors.
            if not hasattr(error, "format_message"):
                raise
            typer.echo(f"Error: {error.format_message()}", err=True)
            raise typer.Exit(1) from error


def mark(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="Text with links, or a course system's CSV export."),
    ],
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a .csv file, not to stdout.")
    ] = None,
) -> None:
    """Mark every homework link in a file, and write a table with a row for each student."""
    from nngp_tables import writing
    from nngp_tables.command.terminal import one_line_errors, progress_bar, tell

    with one_line_errors():
        with file.open("rb") as opened:
            data = opened.read(_LARGEST + 1)
        if len(data) > _LARGEST:
            raise ValueError(f"{file} is larger than {_LARGEST // 10**6} MB")
        if output:
            _check(output, file)

        sys.path.insert(0, str(SITE))
        from nngp_dashboard.command import register, submissions

        handed_in, notes = submissions.read(data, file.name)
        with progress_bar():
            table = register.marked(handed_in)
        text = writing.to_csv(table, table.values())
        if output:
            # Excel knows Unicode only by its byte-order mark.
            writing.write_whole(text.encode("utf-8-sig"), output)
        else:
            sys.stdout.buffer.write(text.encode())
        noted = sum(map(bool, table["note"]))
        tell([*notes, f"Rows marked: {len(table['name'])}. With a note: {noted}."])


def _check(output: Path, file: Path) -> None:
    from nngp_tables import writing

    if output.exists() and output.samefile(file):
        raise ValueError(f"--output would replace {file}, which holds the links")
    if output.is_dir() or not (output.suffix.lower() == ".csv" or writing.is_stream(output)):
        raise ValueError(f"--output must name a .csv file, not {output}")
    if not output.parent.is_dir():
        raise ValueError(f"there is no folder {output.parent}")
    writing.try_writing(output)
