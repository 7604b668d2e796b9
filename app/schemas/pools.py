"""Pools and their items."""

from datetime import datetime
from typing import Any, Literal

from halfwise.app.pools.options import Column
from halfwise.app.schemas.common import Classes, Reply


class Pool(Reply):
    id: str
    name: str
    status: Literal["preparing", "ready", "failed"]
    error: str | None
    progress: float
    """Of the preparation, from 0 to 1."""
    stage: str
    rows: int
    items: int
    """Rows with the same value in every feature column are one item."""
    columns: list[Column]
    notes: list[str]
    """All that was skipped, assumed or merged."""
    id_column: str | None
    label_column: str | None
    truth_column: str | None
    classes: Classes
    """[negative, positive], for a session that names none."""
    created_at: datetime


class PoolPage(Reply):
    pools: list[Pool]
    total: int


class Item(Reply):
    item_id: str
    data: dict[str, Any]
    labelled: bool


class Items(Reply):
    items: list[Item]
