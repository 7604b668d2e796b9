"""One line of a session's log. Lines are only ever added: everything else is derived from them."""

from typing import Any, Literal, NamedTuple, TypeAlias

from halfwise.core.learners.protocol import Purpose

Kind: TypeAlias = Literal[
    "started",  # the pool was ready; `detail` holds the learner's schedule, if it has one
    "asked",  # a query was leased to `annotator` until `expires`; an audit's is `about` a drawn row
    # A check, which is an easy query, has the label that the model `expected` in its `detail`.
    "released",  # the lease of the query `about` ended early
    "skipped",  # `annotator` passed on the query `about`
    "answered",  # a label, for the query `about` or for no query
    "changed",  # the label `about` has a new value
    "retracted",  # the label `about` was taken back
    "excluded",  # the learner no longer hears `annotator`
    "included",
    "doubted",  # the advice needs to tell the answers from chance, so checks begin
    "froze",  # an audit began: `vector` holds its model, and `detail` its terms
    "drew",  # a row was drawn for the audit `about`
    "cancelled",  # the audit `about` asks no more
]


class Entry(NamedTuple):
    kind: Kind
    annotator: str = ""
    about: str | None = None
    item_id: str = ""  # as the user knows it
    row: int | None = None  # the first of the pool's rows that hold this item
    vector: bytes | None = None  # a stream's point, as little-endian doubles
    label: int = 0
    trusted: bool = False
    purpose: Purpose = "asked"
    expires: float = 0.0
    detail: dict[str, Any] | None = None
    # Filled in when the entry is appended.
    id: str = ""
    seq: int = 0
    at: float = 0.0
