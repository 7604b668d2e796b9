"""Connections and transactions that behave alike on SQLite and Postgres."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from sqlalchemy import Connection, create_engine, event, exc, make_url

from halfwise.app.storage.schema import metadata
from halfwise.core.errors import InvalidInput, Unavailable

_SQLITE_SETUP = (
    "PRAGMA busy_timeout = 30000",
    "PRAGMA synchronous = FULL",
    "PRAGMA foreign_keys = ON",
    "PRAGMA secure_delete = ON",
    "PRAGMA journal_size_limit = 67108864",
)
_POSTGRES_SETUP = (
    "SET synchronous_commit = on",
    "SET lock_timeout = '30s'",
    # A replica that freezes while it holds a session's row must not hold it for good.
    "SET idle_in_transaction_session_timeout = '20s'",
)
_BULK_PAUSE = 3  # times as long as the transaction took
_URL_ADVICE = "Give sqlite:////path/to/file.db or postgresql://user:password@host/database."


class Database:
    def __init__(self, url: str) -> None:
        try:
            self.url = make_url(url)
        except (exc.ArgumentError, ValueError):
            raise InvalidInput(f"The database URL cannot be read. {_URL_ADVICE}") from None
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        if not self.is_sqlite and self.url.get_backend_name() != "postgresql":
            raise InvalidInput(f"Halfwise has no support for {self.url.drivername!r}. {_URL_ADVICE}")
        if self.is_sqlite and self.url.database in (None, "", ":memory:"):
            raise InvalidInput(f"A database in memory would lose every label. {_URL_ADVICE}")

        self.engine = create_engine(
            self.url,
            # With the driver's own transactions off, a read takes one round trip, and a write on SQLite can
            # begin with the write lock.
            isolation_level="AUTOCOMMIT",
            connect_args={} if self.is_sqlite else {"connect_timeout": 5},
            pool_size=10,
            max_overflow=10,
            pool_use_lifo=True,
            hide_parameters=True,
        )
        event.listen(self.engine, "connect", self._set_up)
        # SQLite's waiters sleep and poll, so threads queue here instead.
        self._turn: AbstractContextManager[Any] = threading.Lock() if self.is_sqlite else nullcontext()
        self._last_write = 0.0

    def _set_up(self, connection: Any, _record: Any) -> None:
        for statement in _SQLITE_SETUP if self.is_sqlite else _POSTGRES_SETUP:
            connection.execute(statement)
        connection.commit()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", None) or "every connection is in use").partition("\n")[0]
            raise Unavailable(f"The database cannot serve for now ({cause}). Try again shortly.") from error

    def writing(self) -> AbstractContextManager[Connection]:
        """A transaction that is durable once the block ends. Keep it short: SQLite runs one at a time."""
        self._last_write = time.perf_counter()
        return self._transaction()

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self._turn, self.reading() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
            try:
                yield connection
            except exc.IntegrityError as error:
                # The same request came twice at once, or its subject was just deleted. A repeat sees which.
                raise Unavailable("Another request got in the way. Send this one again.") from error
            connection.commit()

    @contextmanager
    def writing_in_bulk(self) -> Iterator[Connection]:
        """One of many large transactions. While others write too, it leaves them most of the time."""
        began = time.perf_counter()
        with self._transaction() as connection:
            yield connection
        if self._last_write > began - 0.1:
            time.sleep(min(_BULK_PAUSE * (time.perf_counter() - began), 0.2))

    def scrub(self) -> None:
        """Clear away what the database keeps of deleted rows."""
        if self.is_sqlite:
            with self._turn, self.reading() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        else:
            with self.reading() as connection:
                connection.exec_driver_sql(
                    f"VACUUM (SKIP_LOCKED, TRUNCATE false) {', '.join(metadata.tables)}"
                )

    def close(self) -> None:
        self.engine.dispose()
