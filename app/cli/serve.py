from typing import Annotated

import typer


def serve(
    host: Annotated[str, typer.Option(help="Any address but loopback needs HALFWISE_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Server processes.")] = 1,
) -> None:
    """Run the server and its web page."""
    from halfwise.app.api.server import run

    run(host, port, workers)
