"""A session that is held in memory, and kept in step with its log."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, TypeAlias, TypeVar

from sqlalchemy import Connection

from halfwise.app.ids import new_id
from halfwise.app.log.entries import Entry
from halfwise.app.log.ledger import Ledger
from halfwise.app.pools.classes import DEFAULT_CLASSES
from halfwise.app.pools.prepared import PreparedPool
from halfwise.app.schemas.sessions import Setup
from halfwise.app.services.opening import opening_entries
from halfwise.app.services.pool_cache import PoolCache
from halfwise.app.services.relay import Relay
from halfwise.app.services.trainer import Trainer
from halfwise.app.storage import sessions
from halfwise.app.storage.database import Database
from halfwise.core.learners.adaptive.readouts import Hindsight
from halfwise.core.learners.protocol import Learner

Append: TypeAlias = Callable[[Entry], Entry]
T = TypeVar("T")


class LiveSession:
    """Use it only under `lock`. Other processes may hold the same session: the log keeps them in step."""

    def __init__(self, database: Database, pools: PoolCache, session_id: str) -> None:
        with database.reading() as db:
            self.record = sessions.get(db, session_id)
            self.setup = Setup.model_validate(sessions.setup_of(db, session_id))
        self.id = session_id
        self.database = database
        self.ledger = Ledger(self.setup.overlap)
        self.lock = threading.Lock()
        self.used_at = time.monotonic()
        self._pools = pools
        self._relay: Relay | None = None

    @property
    def classes(self) -> tuple[str, str]:
        return self.setup.classes or DEFAULT_CLASSES

    @property
    def hunts(self) -> bool:
        """Whether the goal is to find positives."""
        return self.setup.learner.kind == "adaptive" and self.setup.learner.goal == "find_positives"

    @cached_property
    def pool(self) -> PreparedPool | None:
        """None for a stream. `Preparing` until this process can open it."""
        return self._pools.open(self.record.pool_id) if self.record.pool_id else None

    def learner(self) -> Learner:
        """The learner, having heard just the labels that count. Never call this while `appending`."""
        return self._from_relay(Relay.exact)

    def asker(self) -> Learner:
        """A learner that is good enough to choose queries, and keeps nobody waiting."""
        return self._from_relay(Relay.at_once)

    def hindsight(self) -> Hindsight | None:
        """None for `ogd`, and with no label. It is slow to read, so do that without the lock."""
        return self._from_relay(Relay.hindsight) if self.ledger.votes.labels else None

    def rebuilt_share(self) -> float | None:
        return self._relay.rebuilt_share() if self._relay else None

    def unfinished_refit(self) -> Future[Any] | None:
        return self._from_relay(Relay.unfinished)

    def _from_relay(self, method: Callable[[Relay, Sequence[Entry]], T]) -> T:
        if self._relay is None:
            self._relay = Relay(partial(Trainer, self.database, self.id, self.setup, self.pool, self.start()))
        try:
            return method(self._relay, self.ledger.votes.labels)
        except Exception:
            self.forget_learner()
            raise

    def forget_learner(self) -> None:
        """After a failure it may have stopped halfway, and the log can always make another."""
        self._relay = None

    def start(self) -> Entry:
        """Write the first entries, which have to wait for the pool."""
        while self.ledger.start is None:
            entries = opening_entries(self.setup, self.pool)
            with self.appending() as append:
                if self.ledger.start is None:
                    for entry in entries:
                        append(entry)
        return self.ledger.start

    def catch_up(self) -> None:
        with self.database.reading() as db:
            self._catch_up(db, lock=False)

    @contextmanager
    def appending(self) -> Iterator[Append]:
        """Lock the log and bring the ledger up to date. What is appended is durable once the block ends.

        The lock holds up other people's labels, so choose queries and read files before the block.
        """
        new: list[Entry] = []

        def append(entry: Entry) -> Entry:
            new.append(entry._replace(id=entry.id or new_id(), seq=self.ledger.head + 1, at=time.time()))
            self.ledger.apply(new[-1])
            return new[-1]

        try:
            with self.database.writing() as db:
                self._catch_up(db, lock=True)
                yield append
                if new:
                    sessions.append(db, self.id, new, self.ledger.labels_used)
        except BaseException:
            if new:  # The ledger has seen entries that the log may lack, so it is read afresh.
                self.ledger = Ledger(self.setup.overlap)
            raise

    def _catch_up(self, db: Connection, *, lock: bool) -> None:
        self.record = sessions.get(db, self.id, lock=lock)
        if self.record.head < self.ledger.head:  # The database was put back to an earlier time.
            self.ledger = Ledger(self.setup.overlap)
        if self.record.head > self.ledger.head:
            for entry in sessions.read_log(db, self.id, self.ledger.head, self.record.head):
                self.ledger.apply(entry)
