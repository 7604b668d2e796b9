"""Ids are random, so that one from another session or another server never matches by accident."""

import hashlib
import re
import secrets

_ID = re.compile(r"[0-9a-f]{20}")


def new_id() -> str:
    return secrets.token_hex(10)


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def request_key(key: str | None, *request: object) -> str | None:
    """What marks a repeat of a request: the sender's key together with what was asked for."""
    return hashlib.sha256(ascii((key, *request)).encode()).hexdigest() if key else None
