"""Folders for files on their way in or out."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from halfwise.app.settings import ServerSettings


@contextmanager
def scratch_folder(settings: ServerSettings) -> Iterator[Path]:
    root = settings.data_dir / "scratch"
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=root) as folder,
        FileLock(Path(folder, "in-use"), thread_local=False),
    ):
        yield Path(folder)


def saved(upload: BinaryIO, folder: Path) -> Path:
    """Under a name of ours: the sender's name for a file never becomes a path."""
    with (folder / "upload").open("wb") as file:
        shutil.copyfileobj(upload, file, 2**20)
    return folder / "upload"


def sweep_scratch(settings: ServerSettings) -> None:
    """Remove what a killed server left. A live one still holds its folder's lock."""
    for folder in (settings.data_dir / "scratch").glob("*"):
        with suppress(Timeout, FileNotFoundError):
            if time.time() - folder.stat().st_mtime > 10:
                FileLock(folder / "in-use").acquire(blocking=False).lock.release()
                shutil.rmtree(folder, ignore_errors=True)
