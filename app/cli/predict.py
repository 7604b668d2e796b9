"""halfwise predict"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from halfwise.app.cli.read_options import Encoding, Header, Quotes, Separator, Sheet, SkipRows

if TYPE_CHECKING:
    import polars as pl


def predict(
    model: Annotated[Path, typer.Argument(help="A model file that Halfwise exported.")],
    file: Annotated[Path, typer.Argument(help="The rows: a file of any size, or a folder of Parquet files.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .csv or .parquet file. By default, CSV is printed."),
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(help="A column to copy to the output. By default, all of them.")
    ] = None,
    cluster: Annotated[str | None, typer.Option(help="Spread the work over this Dask scheduler.")] = None,
    text_model: Annotated[
        str | None, typer.Option(help="Where the model's text model is, if it has moved.")
    ] = None,
    separator: Separator = None,
    encoding: Encoding = None,
    header: Header = None,
    skip_rows: SkipRows = None,
    quotes: Quotes = True,
    sheet: Sheet = None,
    decimal: Annotated[Literal[".", ","] | None, typer.Option(help="The decimal mark of numbers.")] = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read 01/02/2024.")
    ] = None,
) -> None:
    """Add a prediction and its probability to every row of a file. No server is needed."""
    from halfwise.app.classifier.classifier import Classifier
    from halfwise.app.classifier.scoring import score_file
    from halfwise.app.tables.options import STREAMING, Reading, ReadOptions
    from halfwise.app.tables.write import save_table, write_table

    options = ReadOptions(
        separator=separator,
        encoding=encoding,
        header=header,
        skip_rows=skip_rows,
        quotes=quotes,
        sheet=sheet,
        decimal=decimal,
        day_first=day_first,
    )
    if output is not None and output.resolve() in (file.resolve(), model.resolve()):
        raise typer.BadParameter("It would overwrite the input. Choose another name.", param_hint="--output")
    classifier = Classifier.load(model, text_model=text_model)
    reading = Reading(options, STREAMING, expected=classifier.feature_names_in_.tolist())
    frames = score_file(classifier, file, reading, keep=keep, cluster=cluster)
    if output is None:
        sys.stdout.buffer.writelines(write_table(frames, "csv"))
    else:
        save_table(_with_progress(frames), output)
    for note in reading.notes:
        typer.echo(f"Note: {note}", err=True)


def _with_progress(frames: Iterator["pl.DataFrame"]) -> Iterator["pl.DataFrame"]:
    from rich.console import Console

    rows = 0
    with Console(stderr=True).status("Scoring") as status:  # only a terminal shows it
        for frame in frames:
            rows += frame.height
            status.update(f"{rows:,} rows scored")
            yield frame
