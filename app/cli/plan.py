import textwrap
from typing import Annotated, Literal

import typer

from halfwise.app.cli.task_options import Alpha, Delta, Dimension, Epsilon, Eta, Scale, noise_fields


def plan(
    dimension: Dimension = 20,
    noise: Annotated[Literal["massart", "tsybakov", "geometric_tsybakov"], typer.Option()] = "massart",
    eta: Eta = None,
    alpha: Alpha = None,
    scale: Scale = None,
    epsilon: Epsilon = 0.05,
    delta: Delta = 0.05,
    labels: Annotated[int | None, typer.Option(help="For the passive bounds; by default ogd's.")] = None,
    classifiers: Annotated[int, typer.Option(help="The size of the finite class.")] = 1000,
    rho: Annotated[
        float | None, typer.Option(help="The most that an item's two flip rates add up to.")
    ] = None,
    linear_reach: Annotated[float, typer.Option(help="L·max|x|·max|w|, for the linear bound.")] = 1.0,
    kernel_reach: Annotated[float, typer.Option(help="L·max √k(x, x)·max‖f‖, for the kernel bound.")] = 1.0,
    as_json: Annotated[bool, typer.Option("--json", help="Print what POST /plan answers.")] = False,
) -> None:
    """Say how many labels a task will take, with the bounds that theory gives."""
    from halfwise.core.theory import planner

    request = planner.PlanRequest(
        dimension=dimension,
        noise=noise_fields(noise, eta=eta, alpha=alpha, scale=scale),
        epsilon=epsilon,
        delta=delta,
        labels=labels,
        classifiers=classifiers,
        rho=rho,
        linear_reach=linear_reach,
        kernel_reach=kernel_reach,
    )
    result = planner.plan(request)
    if as_json:
        typer.echo(result.model_dump_json(indent=2))
        return
    for name, figure in result:
        value = (
            "none"
            if figure.value is None
            else format(figure.value, "," if isinstance(figure.value, int) else ".3g")
        )
        typer.secho(f"{name.replace('_', ' ')}: {value}", bold=True)
        typer.echo(textwrap.fill(figure.meaning, 100, initial_indent="  ", subsequent_indent="  "))
        for assumption in figure.assumptions:
            typer.echo(textwrap.fill(assumption, 100, initial_indent="  - ", subsequent_indent="    "))
        typer.echo()
