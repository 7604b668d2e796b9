"""halfwise bridge"""

import logging
import os
from contextlib import closing, suppress
from typing import Annotated

import typer

app = typer.Typer(help="Label a session in another tool.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def label_studio(
    session: Annotated[str, typer.Argument(help="The id of the session.")],
    url: Annotated[str | None, typer.Option(help="The Halfwise server. By default HALFWISE_URL.")] = None,
    studio_url: Annotated[
        str, typer.Option(envvar="LABEL_STUDIO_URL", help="Label Studio's address.")
    ] = "http://127.0.0.1:8080",
    queue: Annotated[int, typer.Option(min=1, max=500, help="Open tasks: about three for each person.")] = 10,
    interval: Annotated[float, typer.Option(min=0.05, max=3600, help="Seconds between two looks.")] = 1.0,
    once: Annotated[bool, typer.Option("--once", help="Bring both sides up to date, and stop.")] = False,
) -> None:
    """Feed a session's queries into a Label Studio project, and bring the answers back.

    The tokens are read from LABEL_STUDIO_API_KEY and HALFWISE_TOKEN.
    """
    from halfwise import Client
    from halfwise.app.bridge.bridge import Bridge
    from halfwise.app.bridge.studio import Studio

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("halfwise.app.bridge").setLevel(logging.INFO)
    token = os.environ.get("LABEL_STUDIO_API_KEY", "").strip()
    with closing(Studio(studio_url, token)) as studio, Client(url) as client, suppress(KeyboardInterrupt):
        bridge = Bridge(client.session(session), studio, queue=queue)
        typer.echo(f"Label at {bridge.address}")
        if once:
            bridge.step()
        else:
            bridge.run(interval)
