"""The work of `nngp predict`. Whatever can be refused is refused before the fit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import typer

from nngp_core import Refusal, progress
from nngp_core.solvers import ConjugateGradients, Solver
from nngp_tables import writing
from nngp_tables.command.terminal import progress_bar, tell
from nngp_tables.learning import (
    FEWEST_ROWS,
    Predictions,
    Problem,
    compare,
    likely_time,
    model,
    on_split,
    pose,
    prediction,
    read_alike,
    saved,
    split,
)
from nngp_tables.messages import TableError, of_file_to_predict, quote
from nngp_tables.reading import Hints, Table, fold, read_file

# The summary must not cost more than the answer, so it learns from a sample of a large table.
_SUMMARY_ROWS = 2_000
_CONNECT_SECONDS = 10


def kinds(statements: Sequence[str]) -> dict[str, str]:
    """Read the values of `--kind`."""
    for statement in statements:
        if "=" not in statement:
            raise Refusal(f"--kind takes COLUMN=KIND, such as zip=text, not {quote(statement)}")
    return {name: kind for name, _, kind in (s.rpartition("=") for s in statements)}


def pose_file(
    path: Path, hints: Hints, target: str, ignore: Sequence[str], classify: bool
) -> Problem:
    return pose(read_file(path, hints), target, ignore, classify)


def read_new(problem: Problem, at: Path, hints: Hints) -> Table:
    """Read the file to predict now, so that a fault in it does not wait for the fit."""
    try:
        table = read_file(at, hints, [column.name for column in problem.columns])
        read_alike(problem.features, table)
    except TableError as error:
        raise of_file_to_predict(error) from error
    return table


def with_saved(
    path: Path, at: Path, target: str | None, hints: Hints, interval: float | None
) -> Predictions:
    """Predict the rows of `at` with the model in `path`; a `target` is only checked."""
    fitted = saved.load(path.read_bytes(), path.name)
    if target is not None and fold(target) != fold(fitted.target.name):
        raise Refusal(f"{path} predicts {quote(fitted.target.name)}, not {quote(target)}")
    table = read_file(at, hints, fitted.names)
    with progress_bar():
        result = prediction.predict(fitted, table, interval)
    tell(result.notes, table.source)
    tell([f"Predicted {quote(fitted.target.name)}. {fitted.fit}", *fitted.fit.on_transform()])
    return result


def with_fit(
    problem: Problem,
    table: Table | None,
    interval: float | None,
    latest: str | None,
    at_random: bool,
    save: Path | None,
    scheduler: str | None,
) -> Predictions:
    """Score a fit beside its rivals, fit to every row, and predict `table` or else its own."""
    prediction.check_interval(interval, problem.has_classes)
    if not table and scheduler:
        raise Refusal("--scheduler needs --at: a cluster cannot leave each row out in turn")
    if not table:
        model.require_exact_fit(problem, "name the rows to predict with --at")
    tell(problem.notes, problem.table.source)
    if not (latest or at_random):
        latest = likely_time(problem, table)

    with _solver(scheduler) as solver, progress_bar():
        with progress.part(0.0, 0.5):
            summary = _summary(problem, latest)
        with progress.part(0.5, 0.8):
            fitted = model.fit(problem, solver)
        if save:
            writing.write_whole(saved.dump(fitted), save)
        with progress.part(0.8, 0.85):
            relevance = fitted.on_relevance()
        with progress.part(0.85, 1.0):
            if table:
                result = prediction.predict(fitted, table, interval)
            else:
                result = prediction.predict_own(fitted, problem, interval)
    tell(result.notes, result.table.source)
    tell([str(fitted.fit), *fitted.fit.on_transform(), *relevance, *summary])
    if fitted.fit.transform and not interval:
        tell(["Add --interval for the true band."])
    return result


def check_outputs(output: Path | None, save: Path | None, inputs: list[Path]) -> None:
    """Refuse a file that should not be written, or cannot be."""
    if output and output.suffix.lower() in (".xls", ".xlsm", ".xlsb", ".ods"):
        raise Refusal(f"a workbook is written as .xlsx; name it {output.with_suffix('.xlsx')}")
    if output and save and output.resolve() == save.resolve():
        raise Refusal("--output and --save name the same file")
    for flag, path in (("--output", output), ("--save", save)):
        if path is None:
            continue
        if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
            raise Refusal(f"{flag} {path} is one of the inputs; choose another name")
        if path.is_dir():
            raise Refusal(f"{flag} {path} is a folder; name a file")
        if not path.resolve().parent.is_dir() and not writing.is_stream(path):
            raise Refusal(f"{flag} {path}: the folder does not exist")
        try:
            writing.try_writing(path)
        except OSError as error:
            raise Refusal(f"{flag} {path} cannot be written: {error.strerror}") from error


def write(result: Predictions, output: Path | None) -> None:
    """Write for a spreadsheet if `output` is a file, and otherwise for another program."""
    table, columns = result.table, result.columns
    if output is None:
        typer.echo(writing.for_program(table, columns), nl=False)
    elif writing.is_stream(output):
        writing.write_whole(writing.for_program(table, columns), output)
    else:
        suffix = output.suffix.lower()
        suffix = (
            suffix if suffix in writing.MEDIA else ".tsv" if table.separator == "\t" else ".csv"
        )
        writing.write_whole(writing.for_spreadsheet(table, columns, suffix).data, output)


def _summary(problem: Problem, latest: str | None) -> list[str]:
    if len(problem.rows) < FEWEST_ROWS:
        return ["Too few rows to hold some out and score the fit."]
    train, test = split(problem, latest=latest, most_rows=_SUMMARY_ROWS)
    result = compare(problem, train, test, sliced=False)
    columns = [[name, *cells] for name, cells in result.score_table().items()]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return [
        f"A separate check, learning from {len(train):,} rows. {on_split(problem, latest)}",
        *("  " + "  ".join(row).rstrip() for row in zip(*padded, strict=True)),
        result.verdict(),
    ]


@contextmanager
def _solver(scheduler: str | None) -> Iterator[Solver | None]:
    if scheduler is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise Refusal("--scheduler needs Dask: install the extra “distributed”") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Refusal(f"no Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        yield ConjugateGradients(client=client)
