"""Ids are random, so that one from another session or another server never matches by accident."""

import re
import secrets

_ID = re.compile(r"[0-9a-f]{20}")


def new_id() -> str:
    return secrets.token_hex(10)


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None
