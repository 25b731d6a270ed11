"""What a command says on stderr: notes, progress, and an error in one line."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import typer
from rich.console import Console
from rich.progress import Progress

from nngp_core import progress
from nngp_tables.messages import TableError


def tell(lines: Sequence[str], source: str = "") -> None:
    for line in lines:
        print(f"{source}: {line}" if source else line, file=sys.stderr)


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Show a warning as one line; end with one line and status 1 on bad input."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: tell([f"Warning: {message}"])
            yield
    except BrokenPipeError:
        raise  # as under `| head`; Typer ends quietly
    except (ValueError, OSError, MemoryError) as error:
        cause = str(error) or "out of memory"
        if isinstance(error, OSError) and error.filename:
            cause = f"{error.filename}: {error.strerror}"
        if isinstance(error, TableError) and error.hint:
            cause += f" (--{error.hint.replace('_', '-')})"
        tell([f"Error: {' '.join(cause.split())}"])
        raise typer.Exit(1) from error


@contextmanager
def progress_bar() -> Iterator[None]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Starting", total=1.0)
        with progress.watch(
            lambda done, label: bar.update(task, completed=done, description=label)
        ):
            yield
