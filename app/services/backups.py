"""A session with its pool as one zip file, which any server restores, on either database."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel, ConfigDict, TypeAdapter

from halfwise.app.ids import request_key
from halfwise.app.log.entries import Entry
from halfwise.app.log.ledger import Ledger
from halfwise.app.pools.folder import DURABLE, ENCODER, INGESTED, read_summary
from halfwise.app.pools.prepare import read_encoder
from halfwise.app.schemas.common import Name
from halfwise.app.schemas.sessions import NewSession
from halfwise.app.services import pools, sessions
from halfwise.app.services.scratch import scratch_folder
from halfwise.app.services.workspace import Workspace
from halfwise.app.storage import pools as stored_pools
from halfwise.app.storage import sessions as stored_sessions
from halfwise.core.errors import InvalidInput, NotFound, TooLarge

FORMAT = 1
_MANIFEST, _LOG = "backup.json", "log.jsonl"
_MANIFEST_BYTES, _LOG_BYTES = 2**20, 2 * 2**30
_ENTRY = TypeAdapter(
    Entry, config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", allow_inf_nan=False)
)
_FIELDS = TypeAdapter(dict[str, object], config=ConfigDict(ser_json_bytes="base64"))


class _Format(BaseModel):
    format: int


class _Manifest(_Format):
    session: NewSession
    pool_name: Name = ""


def back_up(here: Workspace, session_id: str) -> Iterator[bytes]:
    """The first piece is empty, and comes once nothing can fail but the reading of a finished file."""
    with here.database.reading() as db:
        record = stored_sessions.get(db, session_id)
        fields = {name: getattr(record, name) for name in ("pool_id", "name", "budget", "lease_seconds")}
        session = NewSession(**stored_sessions.setup_of(db, session_id), **fields)
        pool_name = stored_pools.get(db, record.pool_id).name if record.pool_id else ""
        files = stored_pools.files(db, record.pool_id) if record.pool_id else set()
        log = stored_sessions.read_log(db, session_id, 0, record.head)
    with scratch_folder(here.settings) as scratch:
        with zipfile.ZipFile(scratch / "backup", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            manifest = _Manifest(format=FORMAT, session=session, pool_name=pool_name)
            archive.writestr(_MANIFEST, manifest.model_dump_json(indent=2))
            with archive.open(_LOG, "w", force_zip64=True) as lines:
                for entry in log:
                    lines.write(_FIELDS.dump_json(entry._asdict()) + b"\n")
            for name in sorted(files):
                stored_pools.fetch_file(here.database, str(record.pool_id), scratch / name)
                archive.write(scratch / name, name, zipfile.ZIP_STORED)
        yield b""
        with (scratch / "backup").open("rb") as file:
            yield from iter(lambda: file.read(2**20), b"")


def restore(here: Workspace, file: BinaryIO, key: str | None) -> str:
    """The session and its pool get new ids, so nothing is overwritten. Queries and labels keep theirs."""
    with _as_bad_backup():
        archive = zipfile.ZipFile(file)
        _check_sizes(archive, here.settings.max_upload_mb * 2**20)
        if (found := _Format.model_validate_json(archive.read(_MANIFEST)).format) > FORMAT:
            raise InvalidInput(
                f"The backup has format {found}, and this Halfwise reads {FORMAT}. Upgrade it."
            )
        manifest = _Manifest.model_validate_json(archive.read(_MANIFEST))
        session, log, ledger = manifest.session, [], Ledger(manifest.session.overlap)
        with archive.open(_LOG) as lines:
            for seq, line in enumerate(lines, 1):
                log.append(_checked(_ENTRY.validate_json(line), seq, session))
                ledger.apply(log[-1])

    def fill(_scratch: Path, folder: Path) -> None:
        with _as_bad_backup():
            for name in DURABLE if ENCODER in archive.namelist() else INGESTED:
                archive.extract(name, folder)
            if max((entry.row or 0 for entry in log), default=0) >= read_summary(folder).rows:
                raise ValueError("the log names a row that the pool lacks")
            needed = read_encoder(folder).text_model if (folder / ENCODER).exists() else None
        # A file must not make the server open a folder or fetch a model of its sender's choosing.
        if needed not in (None, here.settings.sentence_model()):
            raise InvalidInput(f"This backup needs the server to run with HALFWISE_TEXT_MODEL={needed!r}.")

    if session.pool_id:
        session = session.model_copy(
            update={"pool_id": pools.create(here, manifest.pool_name, fill, request_key(key, manifest))}
        )
    return sessions.store(here, session, key, log, ledger.labels_used)


def _check_sizes(archive: zipfile.ZipFile, pool_bytes: int) -> None:
    for member in archive.infolist():
        limit = {_MANIFEST: _MANIFEST_BYTES, _LOG: _LOG_BYTES}.get(member.filename, pool_bytes)
        # A log shrinks about fivefold, and the rest is compressed already.
        if member.file_size > min(limit, 2**20 + 100 * member.compress_size):
            raise TooLarge(f"The backup's {member.filename!r} unpacks to more than a backup can hold.")


def _checked(entry: Entry, seq: int, session: NewSession) -> Entry:
    texts = entry.id + entry.annotator + entry.item_id + (entry.about or "")
    sound = entry.seq == seq and "\0" not in texts and min(entry.at, entry.expires) >= 0
    sound &= max(entry.at, entry.expires) < 2**37 and 0 <= (entry.row or 0) < 2**31
    sound &= entry.label in ((1, -1) if entry.kind in ("answered", "changed") else (0,))
    if entry.kind in ("asked", "answered", "drew") and session.pool_id:
        sound &= entry.row is not None
    elif entry.kind in ("asked", "drew") and session.source:
        sound &= len(entry.vector or b"") == 8 * session.source.dimension
    sound &= entry.kind != "drew" or entry.purpose == "audit"
    if not sound:
        raise ValueError(f"line {seq} of the log makes no sense")
    return entry


@contextmanager
def _as_bad_backup() -> Iterator[None]:
    try:
        yield
    except InvalidInput:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, NotFound) as error:
        cause = str(error).partition("\n")[0]
        raise InvalidInput(f"The file is no Halfwise backup, or is damaged ({cause}).") from None
