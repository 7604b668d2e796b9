"""halfwise fit"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from halfwise.app.cli.read_options import (
    Encoding,
    Header,
    IgnoreColumn,
    Quotes,
    Separator,
    Sheet,
    SkipRows,
    TextColumn,
)
from halfwise.core.errors import InvalidInput

Method = Literal["adaptive", "erm", "rank-pruning", "decoupling", "co-teaching"]


def fit(
    file: Annotated[Path, typer.Argument(help="Rows with labels, of which some may be wrong or blank.")],
    label_column: Annotated[str, typer.Option(help="The column of labels.")],
    model: Annotated[
        Path | None, typer.Option(help="Where the model goes. By default NAME.halfwise.")
    ] = None,
    suspects: Annotated[
        Path | None, typer.Option(help="A .csv or .parquet file. By default NAME.suspects.csv.")
    ] = None,
    threshold: Annotated[
        float, typer.Option(min=0, max=1, help="The least chance of being wrong that makes a suspect.")
    ] = 0.5,
    method: Annotated[Method, typer.Option(help="How to learn.")] = "adaptive",
    linear: Annotated[bool, typer.Option("--linear", help="Make the model a halfspace.")] = False,
    classes: Annotated[
        tuple[str, str] | None, typer.Option(metavar="NEGATIVE POSITIVE", help="Which class is which.")
    ] = None,
    annotator_column: Annotated[str | None, typer.Option(help="Who gave each label.")] = None,
    id_column: Annotated[str | None, typer.Option(help="The column that names each row.")] = None,
    text_column: TextColumn = None,
    ignore_column: IgnoreColumn = None,
    seed: Annotated[int, typer.Option(help="Of all random choices.")] = 0,
    separator: Separator = None,
    encoding: Encoding = None,
    header: Header = None,
    skip_rows: SkipRows = None,
    quotes: Quotes = True,
    sheet: Sheet = None,
) -> None:
    """Train on a file with noisy labels, and list those that are likely wrong. No server is needed."""
    name = file.resolve().stem
    model, suspects = model or Path(f"{name}.halfwise"), suspects or Path(f"{name}.suspects.csv")
    _check_destinations(file, model, suspects)

    import numpy as np

    from halfwise.app.cli.progress import shown_progress
    from halfwise.app.fitting import fitted
    from halfwise.app.tables.write import replacing, save_table

    with shown_progress() as progress:
        result = fitted.fit(
            file,
            label_column,
            method=method,
            classes=classes,
            annotator_column=annotator_column,
            linear=linear,
            seed=seed,
            progress=progress,
            id_column=id_column,
            text_columns=text_column or [],
            ignore_columns=ignore_column or [],
            separator=separator,
            encoding=encoding,
            header=header,
            skip_rows=skip_rows,
            quotes=quotes,
            sheet=sheet,
        )
    for note in result.notes:
        typer.echo(f"Note: {note}", err=True)
    rows = result.suspects(threshold)
    with replacing(model) as draft:
        result.classifier.save(draft)
    save_table(rows.iter_slices() if rows.height else [rows], suspects)
    wrong = result.probability_wrong[result.labels != 0]
    typer.echo(f"Of {len(wrong):,} labels, about {np.sum(wrong):,.0f} ({np.mean(wrong):.1%}) look wrong.")
    typer.echo(f"The {rows.height:,} suspect row(s) are in {suspects}, the likeliest first.")
    typer.echo(f"The model is in {model}. Its positive class is {result.classifier.classes[1]!r}.")


def _check_destinations(file: Path, model: Path, suspects: Path) -> None:
    """Before the work, which may take minutes."""
    if len({path.resolve() for path in (file, model, suspects)}) < 3:
        raise InvalidInput("One file would overwrite another. Choose other names with --model or --suspects.")
    if suspects.suffix.lower() not in (".csv", ".parquet"):
        raise InvalidInput(f"The name {suspects.name!r} must end in .csv or .parquet.")
    for path in (model, suspects):
        if path.is_dir() or not path.parent.is_dir():
            raise InvalidInput(f"{str(path)!r} cannot be written. Name a file in a folder that exists.")
