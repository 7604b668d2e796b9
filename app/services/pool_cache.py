"""The pools' folders on this machine. A missing or damaged one is rebuilt from the database."""

import shutil
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from filelock import FileLock

from halfwise.app.ids import is_id
from halfwise.app.pools.folder import DURABLE, ENCODER, ROWS, StaleCache, is_sealed
from halfwise.app.pools.prepare import Progress, prepare
from halfwise.app.pools.prepared import PreparedPool
from halfwise.app.services.apart import run_by_size
from halfwise.app.settings import ServerSettings
from halfwise.app.storage import pools
from halfwise.app.storage.database import Database
from halfwise.core.errors import Conflict, Unavailable

# A caller waits this long for a pool to open, and is then told to come back.
_PATIENCE_SECONDS = 2.0


class Preparing(Unavailable):
    def __init__(self) -> None:
        super().__init__("The pool is being prepared. Try again shortly.")


class PoolCache:
    def __init__(self, database: Database, settings: ServerSettings) -> None:
        self._database = database
        self._root = settings.data_dir / "pools"
        self._root.mkdir(mode=0o700, exist_ok=True)
        self._text_model = settings.sentence_model()
        # Sessions keep their pool alive, and all those on one pool share its memory.
        self._open: WeakValueDictionary[str, PreparedPool] = WeakValueDictionary()
        self._opening: dict[str, Future[PreparedPool]] = {}
        self._openers = ThreadPoolExecutor(4)
        self._lock = threading.Lock()
        self._closed = False

    def folder(self, pool_id: str) -> Path:
        return self._root / pool_id

    def open(self, pool_id: str) -> PreparedPool:
        if (pool := self._open.get(pool_id)) is not None:
            return pool
        with self._database.reading() as db:
            record = pools.get(db, pool_id)
        if record.status == "failed":
            raise Conflict(f"The pool could not be prepared. {record.error}")
        if record.status != "done":
            raise Preparing
        with self._lock:
            if first := pool_id not in self._opening:
                self._opening[pool_id] = self._openers.submit(self._load, pool_id)
            opening = self._opening[pool_id]
        if not wait([opening], _PATIENCE_SECONDS if first else 0.2).done:
            raise Preparing
        with self._lock:
            self._opening.pop(pool_id, None)
            return self._open.setdefault(pool_id, opening.result())

    def build(self, pool_id: str, progress: Progress) -> None:
        """Make the folder whole, and store the encoder if this is the first time."""
        folder = self.folder(pool_id)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "build.lock"):
            with self._database.reading() as db:
                stored = pools.files(db, pool_id)
            if not is_sealed(folder):
                for name in DURABLE:
                    (folder / name).unlink(missing_ok=True)
                    if name in stored:
                        pools.fetch_file(self._database, pool_id, folder / name)
                work = partial(prepare, folder, text_model=self._text_model)
                run_by_size((folder / ROWS).stat().st_size, work, progress)
            if ENCODER not in stored:
                pools.store_file(self._database, pool_id, folder / ENCODER)

    def sweep(self) -> None:
        """Remove the folders of pools that were deleted, here or on another replica."""
        folders = [folder for folder in self._root.glob("*") if is_id(folder.name)]
        with self._database.reading() as db:
            wanted = pools.wanted(db)
        for folder in folders:
            if folder.name not in wanted:
                with self._lock:
                    self._opening.pop(folder.name, None)
                shutil.rmtree(folder, ignore_errors=True)

    def close(self) -> None:
        self._closed = True
        self._openers.shutdown(cancel_futures=True)

    def _load(self, pool_id: str) -> PreparedPool:
        try:
            return PreparedPool(self.folder(pool_id))
        except StaleCache:
            self.build(pool_id, self._unless_closed)
            return PreparedPool(self.folder(pool_id))

    def _unless_closed(self, _share: float, _stage: str) -> None:
        if self._closed:
            raise Preparing
