"""The `halfwise` command. Each verb imports what it needs only when it runs, so that --help is quick."""

import sys

import typer

from halfwise.app.cli import backup, bridge, fit, plan, predict, serve, simulate
from halfwise.core.errors import HalfwiseError

app = typer.Typer(
    help="Active learning that gets a good binary classifier out of few, unreliable labels.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


app.command()(serve.serve)
app.command()(simulate.simulate)
app.command()(plan.plan)
app.command()(fit.fit)
app.command()(predict.predict)
app.command()(backup.backup)
app.command()(backup.restore)
app.add_typer(bridge.app, name="bridge")


def main() -> None:
    try:
        app()
    except (HalfwiseError, OSError) as error:
        sys.exit(f"Error: {error}")
    except ValueError as error:
        from pydantic import ValidationError

        from halfwise.app.faults import explain

        if not isinstance(error, ValidationError):
            raise
        sys.exit(f"Error: {explain(error.errors())}")
