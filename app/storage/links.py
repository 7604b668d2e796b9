"""Annotators' links. Only a hash of each token is kept."""

import hashlib
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from halfwise.app.ids import is_id
from halfwise.app.storage.schema import links
from halfwise.core.errors import NotFound


class LinkRecord(NamedTuple):
    id: str
    session_id: str
    annotator: str
    created_at: float


_RECORDS = select(*(links.c[name] for name in LinkRecord._fields)).order_by(links.c.created_at)


def _hash(token: str) -> str:
    # Tokens are long and random, so a slow hash would add nothing.
    return hashlib.sha256(token.encode()).hexdigest()


def add(db: Connection, link: LinkRecord, token: str) -> None:
    """It replaces that annotator's earlier link, so a request that is sent again leaves no stray token."""
    db.execute(
        delete(links).where(links.c.session_id == link.session_id, links.c.annotator == link.annotator)
    )
    db.execute(insert(links), {**link._asdict(), "token_hash": _hash(token)})


def opened_by(db: Connection, token: str) -> LinkRecord | None:
    found = db.execute(_RECORDS.where(links.c.token_hash == _hash(token))).first()
    return LinkRecord(*found) if found else None


def of_session(db: Connection, session_id: str) -> list[LinkRecord]:
    return [LinkRecord(*row) for row in db.execute(_RECORDS.where(links.c.session_id == session_id))]


def remove(db: Connection, session_id: str, link_id: str) -> None:
    this_link = delete(links).where(links.c.session_id == session_id, links.c.id == link_id)
    if not (is_id(link_id) and db.execute(this_link).rowcount):
        raise NotFound(f"This session has no link {link_id!r}.")
