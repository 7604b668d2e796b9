"""Labels from a file or from another session."""

from collections.abc import Sequence
from typing import BinaryIO

from pydantic import TypeAdapter, ValidationError

from halfwise.app import limits
from halfwise.app.log.entries import Entry
from halfwise.app.pools.classes import DEFAULT_CLASSES, class_key
from halfwise.app.pools.label_files import read_labels
from halfwise.app.schemas.common import Name
from halfwise.app.schemas.labels import Imported
from halfwise.app.services.items import pool_of, rows_of
from halfwise.app.services.labelling import record
from halfwise.app.services.opening import IMPORTED, check_import_size
from halfwise.app.services.scratch import saved, scratch_folder
from halfwise.app.services.workspace import Workspace
from halfwise.core.errors import InvalidInput

_NAMES = TypeAdapter(list[Name])


def from_file(here: Workspace, session_id: str, file: BinaryIO, filename: str, *, trusted: bool) -> Imported:
    with here.session(session_id) as live:
        classes, id_column = live.classes, pool_of(live).summary.id_column
    with scratch_folder(here.settings) as scratch:
        found = read_labels(saved(file, scratch), filename, classes, id_column)
    check_import_size(len(found.ids))
    try:
        names = _NAMES.validate_python([name or IMPORTED for name in found.annotators])
    except ValidationError as error:
        item_id = found.ids[int(error.errors()[0]["loc"][0])]
        raise InvalidInput(
            f"The annotator of item {item_id!r} needs a one-line name, up to {limits.NAME_LENGTH} characters."
        ) from None
    labels = [
        Entry("answered", name, item_id=item_id, label=label, trusted=trusted or sure)
        for name, item_id, label, sure in zip(names, found.ids, found.labels, found.trusted, strict=True)
    ]
    return _import(here, session_id, labels, found.notes)


def from_session(here: Workspace, session_id: str, other_id: str, *, trusted: bool) -> Imported:
    with here.session(other_id) as other:
        heard, their_classes, their_pool = list(other.ledger.votes.labels), other.classes, pool_of(other)
    with here.session(session_id) as live:
        sign, pool = _orientation(their_classes, live.classes), pool_of(live)
    if pool is not their_pool and not (pool.summary.id_column and their_pool.summary.id_column):
        raise InvalidInput(
            "The sessions have different pools, and a row number need not mean the same item in both. "
            "Give both pools an id_column, or export the labels and import that file."
        )
    check_import_size(len(heard))
    labels = [
        Entry(
            "answered",
            old.annotator,
            item_id=old.item_id,
            label=sign * old.label,
            trusted=trusted or old.trusted,
        )
        for old in heard
    ]
    return _import(here, session_id, labels, [])


def _orientation(theirs: Sequence[str], ours: Sequence[str]) -> int:
    """-1 where one session's positive class is the other's negative."""
    their_keys, our_keys = [*map(class_key, theirs)], [*map(class_key, ours)]
    if their_keys == our_keys[::-1]:
        return -1
    if their_keys == our_keys or DEFAULT_CLASSES in (theirs, ours):
        return 1
    raise InvalidInput(f"The other session has the classes {list(theirs)}, and this one {list(ours)}.")


def _import(here: Workspace, session_id: str, labels: Sequence[Entry], notes: list[str]) -> Imported:
    with here.session(session_id) as live:
        rows = rows_of(live, [label.item_id for label in labels])
        known = [
            label._replace(row=rows[label.item_id], purpose="imported")
            for label in labels
            if label.item_id in rows
        ]
        with live.appending() as append:
            before = len(live.ledger.labels)
            for label in known:
                record(live, append, label)
            added = len(live.ledger.labels) - before
    unknown = dict.fromkeys(label.item_id for label in labels if label.item_id not in rows)
    return Imported(imported=added, already_there=len(known) - added, unknown_ids=list(unknown), notes=notes)
