"""The tables. A change here needs a migration in migrations/versions, and a test holds the two together.

Times are seconds since the epoch.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
)

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_name)s_fk",
        "uq": "%(table_name)s_%(column_0_name)s_uq",
        "ix": "%(table_name)s_%(column_0_name)s_ix",
    }
)


def _part_of(owner: str, **options: Any) -> Column[str]:
    return Column(f"{owner}_id", Text, ForeignKey(f"{owner}s.id", ondelete="CASCADE"), **options)


pools = Table(
    "pools",
    metadata,
    Column("id", Text, primary_key=True),
    Column("request_key", Text, unique=True),
    Column("name", Text, nullable=False),
    # Its files take many transactions to write or delete. Only a "stored" pool is seen, not one
    # that is "arriving" or "leaving".
    Column("presence", Text, nullable=False),
    Column("summary", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
)

pool_chunks = Table(
    "pool_chunks",
    metadata,
    _part_of("pool", primary_key=True),
    Column("file", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("request_key", Text, unique=True),
    Column("pool_id", Text, ForeignKey("pools.id"), index=True),
    Column("setup", JSON, nullable=False),
    Column("name", Text, nullable=False),
    Column("budget", Integer),
    Column("lease_seconds", Double, nullable=False),
    # Copies from the log: to see at a glance whether it has grown, and to list sessions without reading it.
    Column("head", BigInteger, nullable=False),
    Column("labels_used", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
)

entries = Table(
    "entries",
    metadata,
    _part_of("session", primary_key=True),
    Column("seq", BigInteger, primary_key=True),
    Column("id", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("kind", Text, nullable=False),
    Column("annotator", Text, nullable=False),
    Column("about", Text),
    Column("item_id", Text, nullable=False),
    Column("row", BigInteger),
    Column("vector", LargeBinary),
    Column("label", SmallInteger, nullable=False),
    Column("trusted", Boolean, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("expires", Double, nullable=False),
    Column("detail", JSON(none_as_null=True)),
)

snapshots = Table(
    "snapshots",
    metadata,
    _part_of("session", primary_key=True),
    Column("labels", Integer, primary_key=True),
    Column("fingerprint", Text, nullable=False),
    Column("state", LargeBinary, nullable=False),
)

readings = Table(
    "readings",
    metadata,
    _part_of("session", primary_key=True),
    Column("labels", Integer, primary_key=True),
    Column("fingerprint", Text, nullable=False),
    Column("reading", JSON, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("request_key", Text, unique=True),
    Column("kind", Text, nullable=False),
    _part_of("pool", index=True),
    _part_of("session", index=True),
    Column("arguments", JSON, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("progress", Double, nullable=False),
    Column("stage", Text, nullable=False),
    Column("result", JSON(none_as_null=True)),
    Column("error", Text),
    Column("attempts", Integer, nullable=False),
    Column("claim", Text),
    Column("claimed_until", Double, nullable=False),
    Column("created_at", Double, nullable=False),
)

links = Table(
    "links",
    metadata,
    Column("id", Text, primary_key=True),
    _part_of("session", nullable=False, index=True),
    Column("annotator", Text, nullable=False),
    Column("token_hash", Text, nullable=False, unique=True),
    Column("created_at", Double, nullable=False),
)
