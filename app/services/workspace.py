"""What one server process holds: the database, the open pools, the hot sessions and the job runner."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress

from halfwise.app.services.live import LiveSession
from halfwise.app.services.pool_cache import PoolCache
from halfwise.app.services.runner import Runner
from halfwise.app.settings import ServerSettings
from halfwise.app.storage import sessions
from halfwise.app.storage.database import Database
from halfwise.app.storage.migrate import migrate
from halfwise.core.errors import HalfwiseError

_HOT_SESSIONS = 64
_HOT_ENTRIES = 400_000  # of their logs, or about 300 MB
_REFITS_TO_WAIT_FOR = 3  # After that a reader holds the lock, or a busy team could put it off for ever.


class Workspace:
    def __init__(self, settings: ServerSettings) -> None:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings = settings
        self.database = Database(settings.database())
        migrate(self.database)
        self.pools = PoolCache(self.database, settings)
        self.runner = Runner(self.database)
        self._hot: dict[str, LiveSession] = {}
        self._hot_lock = threading.Lock()

    @contextmanager
    def session(self, session_id: str) -> Iterator[LiveSession]:
        """The session, up to date with its log, for this thread alone."""
        with self._hot_lock:
            live = self._hot.get(session_id)
        if live is None:
            live = LiveSession(self.database, self.pools, session_id)
            with self._hot_lock:
                live = self._hot.setdefault(session_id, live)
                for oldest in self._latest_first()[_HOT_SESSIONS:]:
                    del self._hot[oldest.id]
        live.used_at = time.monotonic()
        with live.lock:
            live.catch_up()
            # Whatever needs the learner meets the same error again; the rest can go on without it.
            with suppress(HalfwiseError):
                live.start()
            try:
                yield live
            except Exception as error:
                if not isinstance(error, HalfwiseError):
                    live.forget_learner()
                raise

    @contextmanager
    def settled_session(self, session_id: str) -> Iterator[LiveSession]:
        """For whatever reads the model. It waits for a long refit without the lock, so labelling goes on."""
        for left in range(_REFITS_TO_WAIT_FOR, -1, -1):
            with self.session(session_id) as live:
                refit = None
                with suppress(Exception):  # The caller meets a failure again, and may do without the learner.
                    refit = live.unfinished_refit()
                if refit is None or not left:
                    yield live
                    return
            wait([refit])

    def forget_deleted_sessions(self) -> None:
        with self._hot_lock:
            hot = list(self._hot)
        with self.database.reading() as db:
            deleted = set(hot) - sessions.existing(db, hot)
        with self._hot_lock:
            for session_id in deleted:
                self._hot.pop(session_id, None)

    def forget_idle_sessions(self, idle_seconds: float, room: int = _HOT_ENTRIES) -> None:
        """Keep the latest whose logs fit in the room together, and any that is in use."""
        with self._hot_lock:
            for live in self._latest_first():
                if live.ledger.head > room and time.monotonic() - live.used_at >= idle_seconds:
                    del self._hot[live.id]
                else:
                    room -= live.ledger.head

    def _latest_first(self) -> list[LiveSession]:
        return sorted(self._hot.values(), key=lambda live: -live.used_at)

    def close(self) -> None:
        self.runner.stop()
        self.pools.close()
        self.database.close()
