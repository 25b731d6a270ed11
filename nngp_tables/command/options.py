"""The options of `nngp predict`. The work is imported late, so that `--help` does not wait."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

_USUAL_INTERVAL = "0.95"


class Command(TyperCommand):
    """Lets `--interval` stand without its number, which Typer cannot say."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        following = [*args[1:], ""]
        words = [
            f"{word}={_USUAL_INTERVAL}" if word == "--interval" and not _is_number(after) else word
            for word, after in zip(args, following, strict=False)
        ]
        return super().parse_args(ctx, words)


def _is_number(word: str) -> bool:
    return word.replace(".", "", 1).strip("%-").isdigit()


def _separator(word: str | None) -> str | None:
    return "\t" if word in ("tab", "\\t") else word


def _option(metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, **more)


def _hint(metavar: str, text: str) -> Any:
    return _option(metavar, text, rich_help_panel="To overrule a guess")


def _at_hint(metavar: str, flag: str) -> Any:
    return _option(metavar, f"As {flag}.", rich_help_panel="For the file to predict alone")


def predict(
    train: Annotated[
        Path | None,
        typer.Argument(metavar="TRAIN", help="The table to learn from: CSV, TSV or a workbook."),
    ] = None,
    target: Annotated[str | None, _option("COLUMN", "The column to predict.")] = None,
    at: Annotated[
        Path | None,
        _option("FILE", "The rows to predict. Without it: those of TRAIN, each from the others."),
    ] = None,
    output: Annotated[
        Path | None, _option("FILE", "Write a .csv, .tsv or .xlsx file, not to stdout.")
    ] = None,
    interval: Annotated[
        float | None,
        _option("[P]", "Add the ends of the band of this probability; alone, of 0.95."),
    ] = None,
    ignore: Annotated[
        list[str] | None, _option("COLUMN", "Do not learn from this column. May be repeated.")
    ] = None,
    classify: Annotated[
        bool, typer.Option("--classify", help="The target's numbers are labels of classes.")
    ] = False,
    hold_out_latest: Annotated[
        str | None, _option("COLUMN", "Score on the latest rows by this column.")
    ] = None,
    hold_out_random: Annotated[
        bool, typer.Option("--hold-out-random", help="Score on random rows, even of a series.")
    ] = False,
    save: Annotated[
        Path | None,
        _option("FILE", "Keep the fitted model in this file, which holds the training rows."),
    ] = None,
    model: Annotated[
        Path | None, _option("FILE", "Predict with a saved model, in place of TRAIN and --target.")
    ] = None,
    scheduler: Annotated[
        str | None, _option("ADDRESS", "Solve on this Dask cluster. Needs --at.")
    ] = None,
    sheet: Annotated[str | None, _hint("NAME", "The workbook's sheet.")] = None,
    separator: Annotated[str | None, _hint("CHAR", "What parts the cells, or “tab”.")] = None,
    header_row: Annotated[int | None, _hint("N", "The row of the columns' names.")] = None,
    all_rows: Annotated[
        bool,
        typer.Option(
            "--all-rows",
            help="No row under the header is units, a total or a remark.",
            rich_help_panel="To overrule a guess",
        ),
    ] = False,
    encoding: Annotated[str | None, _hint("NAME", "Of text that is not Unicode: cp1250 …")] = None,
    decimal: Annotated[str | None, _hint("MARK", "The decimal mark: . or ,")] = None,
    dates: Annotated[str | None, _hint("ORDER", "day-first, month-first or year-first.")] = None,
    first_year: Annotated[
        int | None, _hint("YEAR", "Two-digit years lie in the hundred from this one.")
    ] = None,
    missing: Annotated[
        list[str] | None, _hint("WORD", "A word or number for a gap. May be repeated.")
    ] = None,
    kind: Annotated[
        list[str] | None, _hint("COLUMN=KIND", "number, date or text. May be repeated.")
    ] = None,
    trust: Annotated[
        list[str] | None, _hint("COLUMN", "Take its every cell, however wild. May be repeated.")
    ] = None,
    at_sheet: Annotated[str | None, _at_hint("NAME", "--sheet")] = None,
    at_separator: Annotated[str | None, _at_hint("CHAR", "--separator")] = None,
    at_header_row: Annotated[int | None, _at_hint("N", "--header-row")] = None,
    at_encoding: Annotated[str | None, _at_hint("NAME", "--encoding")] = None,
    at_decimal: Annotated[str | None, _at_hint("MARK", "--decimal")] = None,
    at_dates: Annotated[str | None, _at_hint("ORDER", "--dates")] = None,
) -> None:
    """Fit a tuned NNGP to a table, and write predictions as CSV.

    Each row gets `mean` and `sd` (of a new observation) or, for a target of classes, `prediction` and probabilities. Notes and held-out scores go to stderr.

    Example: nngp predict houses.csv --target price --at new.csv --output prices.csv
    """  # noqa: E501 - the help would keep any line break
    if model:
        fitting = {
            "TRAIN": train and at,
            "--ignore": ignore,
            "--classify": classify,
            "--kind": kind,
            "--trust": trust,
            "--hold-out-latest": hold_out_latest,
            "--hold-out-random": hold_out_random,
            "--save": save,
            "--scheduler": scheduler,
        }
        if surplus := [name for name, value in fitting.items() if value]:
            raise typer.BadParameter(f"a saved model is fitted already; leave out {surplus[0]}")
        if not (at or train):
            raise typer.BadParameter("--model needs the rows to predict, with --at")
    elif train is None or target is None:
        raise typer.BadParameter("name TRAIN and its --target, or a saved --model")
    if hold_out_latest and hold_out_random:
        raise typer.BadParameter("give --hold-out-latest or --hold-out-random, not both")
    own: dict[str, Any] = {
        "sheet": at_sheet,
        "separator": _separator(at_separator),
        "header_row": at_header_row,
        "encoding": at_encoding,
        "decimal": at_decimal,
        "dates": at_dates,
    }
    own = {name: value for name, value in own.items() if value is not None}
    if own and not (at or model):
        raise typer.BadParameter(f"--at-{next(iter(own)).replace('_', '-')} needs --at")

    from nngp_tables.command import terminal, work
    from nngp_tables.reading import Hints

    with terminal.one_line_errors():
        hints = Hints(
            sheet=sheet,
            separator=_separator(separator),
            header_row=header_row,
            all_rows=all_rows,
            encoding=encoding,
            decimal=decimal,
            dates=dates,
            first_year=first_year,
            missing=missing or (),
            kinds=work.kinds(kind or ()),
            trust=trust or (),
        )
        work.check_outputs(output, save, [path for path in (train, at, model) if path])
        if model and (rows := at or train):
            result = work.with_saved(model, rows, target, replace(hints, **own), interval)
        elif train and target is not None:
            problem = work.pose_file(train, hints, target, ignore or (), classify)
            new = (
                work.read_new(problem, at, replace(hints.for_another_file(), **own)) if at else None
            )
            result = work.with_fit(
                problem, new, interval, hold_out_latest, hold_out_random, save, scheduler
            )
        work.write(result, output)
