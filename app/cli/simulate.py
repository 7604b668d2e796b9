from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from halfwise.app.cli.read_options import IgnoreColumn, TextColumn
from halfwise.app.cli.task_options import Alpha, Delta, Epsilon, Eta, Scale, noise_fields
from halfwise.core.errors import InvalidInput

NoiseModel = Literal["massart", "tsybakov", "geometric_tsybakov", "class_conditional", "instance_dependent"]
PATTERNS = (
    "Where the flips lie. Massart: constant, one_class, quadrant, one_side or near_boundary. "
    "Tsybakov: near_boundary or elsewhere."
)


class LearnerKind(StrEnum):
    ADAPTIVE = "adaptive"
    OGD = "ogd"


def simulate(
    file: Annotated[
        Path | None, typer.Argument(help="Labelled rows, in place of a synthetic stream.")
    ] = None,
    label_column: Annotated[str | None, typer.Option(help="The file's true labels.")] = None,
    text_column: TextColumn = None,
    ignore_column: IgnoreColumn = None,
    distribution: Annotated[
        str | None, typer.Option(help="Of the stream: gaussian (default), laplace, logistic or uniform_ball.")
    ] = None,
    dimension: Annotated[int | None, typer.Option(help="Of the stream, 20 by default.")] = None,
    noise: Annotated[NoiseModel, typer.Option(help="How the simulated oracle errs.")] = "massart",
    eta: Eta = None,
    pattern: Annotated[str | None, typer.Option(help=PATTERNS)] = None,
    alpha: Alpha = None,
    scale: Scale = None,
    rho_positive: Annotated[float | None, typer.Option(help="Class-conditional: positives flipped.")] = None,
    rho_negative: Annotated[float | None, typer.Option(help="Class-conditional: negatives flipped.")] = None,
    rho: Annotated[float | None, typer.Option(help="Instance-dependent: the sum of the two rates.")] = None,
    learner: Annotated[
        list[LearnerKind] | None, typer.Option(help="By default both on a stream, and adaptive on a file.")
    ] = None,
    epsilon: Epsilon = 0.01,
    delta: Delta = 0.05,
    labels: Annotated[
        int | None,
        typer.Option(min=1, help="For each run. By default 400 on a file, or else 1,000 or ogd's schedule."),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=100_000, help="How many runs.")] = 8,
    url: Annotated[str | None, typer.Option(help="Run a stream's learners on this server.")] = None,
    cluster: Annotated[str | None, typer.Option(help="Spread the runs over this Dask scheduler.")] = None,
    plot: Annotated[Path, typer.Option(help="A .png, .svg or .pdf file.")] = Path("halfwise-simulation.png"),
) -> None:
    """Measure error against labels with a simulated oracle.

    It runs on your own labelled file, or else on a synthetic stream.
    """
    if not 0 < epsilon < 0.5:
        raise InvalidInput(f"--epsilon is a share between 0 and 0.5, such as 0.01, not {epsilon:g}.")
    if file is None and (label_column or text_column or ignore_column):
        raise InvalidInput("Columns belong to a file: halfwise simulate FILE --label-column NAME.")
    if file is not None and label_column is None:
        raise InvalidInput("Say which column holds the true labels, with --label-column.")
    if file is not None and (url, distribution, dimension) != (None, None, None):
        raise InvalidInput(
            "--url, --distribution and --dimension are for a stream. Leave them or the file out."
        )

    from pydantic import TypeAdapter
    from rich.console import Console

    from halfwise.app.pools.options import PoolOptions
    from halfwise.app.simulation.file_report import FileReport
    from halfwise.app.simulation.files import FileTask
    from halfwise.app.simulation.plots import check_destination
    from halfwise.app.simulation.stream_report import StreamReport
    from halfwise.app.simulation.streams import StreamTask
    from halfwise.app.simulation.sweep import sweep
    from halfwise.core.learners.adaptive.settings import AdaptiveSettings
    from halfwise.core.learners.ogd.settings import OgdSettings
    from halfwise.core.simulation.noise import OracleNoise, assumption
    from halfwise.core.sources.stream import Stream

    check_destination(plot)
    rates = {"eta": eta, "rho": rho, "rho_positive": rho_positive, "rho_negative": rho_negative}
    fields = noise_fields(noise, pattern=pattern, alpha=alpha, scale=scale, **rates)
    flips: OracleNoise = TypeAdapter(OracleNoise).validate_python(fields)
    learners = [
        OgdSettings(noise=assumption(flips), epsilon=epsilon, delta=delta)
        if kind == "ogd"
        else AdaptiveSettings()
        for kind in learner or ([LearnerKind.ADAPTIVE] if file else list(LearnerKind))
    ]
    report: StreamReport | FileReport
    if file is None:
        stream = Stream(
            distribution=distribution or "gaussian", dimension=20 if dimension is None else dimension
        )
        report = StreamReport(StreamTask(stream, flips), epsilon, url)
    else:
        options = PoolOptions(
            truth_column=label_column, text_columns=text_column or [], ignore_columns=ignore_column or []
        )
        task, notes = FileTask.read(file, options, flips)
        for note in notes:
            typer.echo(note, err=True)
        report = FileReport(task)

    results = sweep(report.contenders(learners, labels), range(seeds), cluster)
    typer.echo(f"{report.title}; {seeds} runs")
    Console().print(report.table(results))
    report.plot(results, plot)
    typer.echo(f"The plot is in {plot}.")
