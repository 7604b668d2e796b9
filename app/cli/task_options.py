"""The options that describe a task, which `plan` and `simulate` share."""

from typing import Annotated, Any

import typer

DEFAULT_ETA = 0.2

Dimension = Annotated[int, typer.Option(help="The number of features.")]
Eta = Annotated[float | None, typer.Option(help=f"Massart noise: the flip rate, {DEFAULT_ETA} by default.")]
Alpha = Annotated[float | None, typer.Option(help="Tsybakov noise: the exponent. The lower, the noisier.")]
Scale = Annotated[float | None, typer.Option(help="Tsybakov noise: the constant A, or B if geometric.")]
Epsilon = Annotated[float, typer.Option(help="The target: a share of disagreement with the best halfspace.")]
Delta = Annotated[float, typer.Option(help="The chance that ogd may miss the target.")]


def noise_fields(model: str, **options: float | str | None) -> dict[str, Any]:
    """The options that were given, so that validation can refuse one that does not belong to the model."""
    defaults = {"eta": DEFAULT_ETA} if model == "massart" else {}
    return {
        "model": model,
        **defaults,
        **{name: value for name, value in options.items() if value is not None},
    }
