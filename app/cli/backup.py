from pathlib import Path
from typing import Annotated, TypeAlias

import typer

Url: TypeAlias = Annotated[
    str | None, typer.Option(help="The server. By default HALFWISE_URL, or this machine.")
]


def backup(
    session: Annotated[str, typer.Argument(help="The session's id.")],
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The zip file to write.")],
    url: Url = None,
) -> None:
    """Save a session with its pool as one file."""
    from halfwise.app.client.client import Client

    with Client(url) as client:
        client.session(session).backup(file)


def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], url: Url = None) -> None:
    """Make a new session from a backup, and print its id."""
    from halfwise.app.client.client import Client

    with Client(url) as client:
        print(client.restore(file).id)
