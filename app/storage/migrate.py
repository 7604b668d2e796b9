"""Brings a database to the present schema, once, however many servers start together."""

from importlib.resources import files
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import Connection, func, select

from halfwise.app.storage.database import Database
from halfwise.core.errors import Conflict

_ADVISORY_LOCK = int.from_bytes(b"halfwise")


def migrate(database: Database) -> None:
    if database.is_sqlite:
        path = Path(str(database.url.database))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        # The switch to WAL does not wait for other connections, as every other statement does.
        with FileLock(f"{path}.lock"), database.reading() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    with database.writing() as connection:
        if not database.is_sqlite:
            connection.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
        try:
            command.upgrade(alembic_config(connection), "head")
        except CommandError as error:
            raise Conflict(f"A newer Halfwise has written this database ({error}). Upgrade.") from error


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files("halfwise.migrations")).replace("%", "%%"))
    return config
