"""The entry point, which serves the dashboard. What is slow to import is imported late."""

import os
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from nngp_dashboard.command.export import export
from nngp_dashboard.command.mark import OneLineCommand, mark
from nngp_dashboard.hosts import PROCESSES_VARIABLE, SITE
from nngp_dashboard.images import FOLDER_VARIABLE
from nngp_tables.command import Command, predict

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command(cls=Command)(predict)
app.command(cls=OneLineCommand)(export)
app.command(cls=OneLineCommand)(mark)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"nngp {version('nngp-explorer')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def serve(
    context: typer.Context,
    port: Annotated[
        int | None,
        typer.Option(
            min=1, max=65535, help="Port to serve on.", show_default="first free from 8501"
        ),
    ] = None,
    address: Annotated[
        str, typer.Option(help="Address to listen on; 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    images: Annotated[
        Path | None,
        typer.Option(
            envvar=FOLDER_VARIABLE,
            metavar="FOLDER",
            help="Folder with the four IDX files of MNIST or Fashion-MNIST, for the Images page.",
        ),
    ] = None,
    processes: Annotated[
        int,
        typer.Option(
            min=1,
            max=64,
            envvar=PROCESSES_VARIABLE,
            help="Servers to run, at most one for each core. Several need nginx.",
        ),
    ] = 1,
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Explore infinitely wide neural networks. Without a command, serve the dashboard."""
    if context.invoked_subcommand is not None:
        return
    if images is not None:
        _offer_images(images)
    if processes > 1:
        from nngp_dashboard.hosts import nginx

        port = port or int(os.environ.get("STREAMLIT_SERVER_PORT", "8501"))
        nginx.serve(processes, address, port)
    if "BROWSER" in os.environ:  # as under WSL, where Streamlit sees no screen and would open none
        os.environ.setdefault("STREAMLIT_SERVER_HEADLESS", "false")
    from nngp_dashboard.hosts import private

    options = [f"--server.address={address}", *([f"--server.port={port}"] if port else [])]
    private.run_command(["run", str(SITE / "app.py"), *options])


def _offer_images(folder: Path) -> None:
    """Read the folder now, so that whoever starts the server is the one who hears of a fault."""
    from nngp_dashboard.images import sets
    from nngp_dashboard.images.idx import IdxError

    folder = folder.expanduser().absolute()
    try:
        sets.read_folder(folder)
    except IdxError as error:
        raise typer.BadParameter(str(error), param_hint="--images") from None
    os.environ[FOLDER_VARIABLE] = str(folder)
