"""The owner's token and annotators' links."""

import secrets
import time

from halfwise.app.ids import new_id
from halfwise.app.schemas.access import Caller, IssuedLink, Link, Links
from halfwise.app.storage import links, sessions
from halfwise.app.storage.database import Database
from halfwise.app.storage.links import LinkRecord
from halfwise.core.errors import Unauthorized

LINK_PREFIX = "hwl_"


def holder_of(database: Database, token: str) -> Caller:
    with database.reading() as db:
        link = links.opened_by(db, token)
    if link is None:
        raise Unauthorized("This link is wrong, or has been revoked. Ask the session's owner for a new one.")
    return Caller(role="annotator", annotator=link.annotator, session_id=link.session_id)


def issue(database: Database, session_id: str, annotator: str, page_url: str) -> IssuedLink:
    token = LINK_PREFIX + secrets.token_urlsafe(32)
    link = LinkRecord(new_id(), session_id, annotator, time.time())
    with database.writing() as db:
        sessions.get(db, session_id, lock=True)
        links.add(db, link, token)
    # Browsers never send what follows the #, so the token stays out of proxies' logs.
    return IssuedLink(**link._asdict(), token=token, url=f"{page_url}#token={token}")


def issued(database: Database, session_id: str) -> Links:
    with database.reading() as db:
        sessions.get(db, session_id)
        return Links(links=[Link(**link._asdict()) for link in links.of_session(db, session_id)])


def revoke(database: Database, session_id: str, link_id: str) -> None:
    with database.writing() as db:
        sessions.get(db, session_id)
        links.remove(db, session_id, link_id)
