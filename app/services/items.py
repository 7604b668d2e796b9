"""A session's items: finding them, and showing them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from halfwise.app.log.entries import Entry
from halfwise.app.pools.prepared import PreparedPool
from halfwise.app.schemas.pools import Item, Items
from halfwise.app.services.live import LiveSession
from halfwise.core.errors import InvalidInput, NotFound


def pool_of(live: LiveSession) -> PreparedPool:
    if live.pool is None:
        raise InvalidInput("This takes a pool, and the session draws fresh points from a synthetic stream.")
    return live.pool


def data_of(live: LiveSession, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    if live.pool is None:
        return [{"x": np.frombuffer(entry.vector or b"", "<f8").tolist()} for entry in entries]
    return live.pool.data(entry.row or 0 for entry in entries)


def rows_of(live: LiveSession, item_ids: Sequence[str]) -> dict[str, int]:
    """The row that stands for each id's item in the log. Unknown ids are left out."""
    if not item_ids:
        return {}
    pool = pool_of(live)
    found = pool.find_rows(item_ids)
    first_rows = pool.first_row[pool.item_of_row[found]].tolist()
    return {
        item_id: row for item_id, row, known in zip(item_ids, first_rows, found >= 0, strict=True) if known
    }


def unknown_item(item_id: str) -> NotFound:
    return NotFound(f"The pool has no item {item_id!r}. Ids are compared exactly as typed.")


def search(pool: PreparedPool, labelled: set[int], words: str | None, like: str | None, limit: int) -> Items:
    """This reads the whole pool, so call it without the session's lock."""
    if words and like is None:
        items = pool.search.by_words(words, limit)
    elif like is not None and not words:
        [row] = pool.find_rows([like])
        if row < 0:
            raise unknown_item(like)
        items = pool.search.like(int(pool.item_of_row[row]), limit)
    else:
        raise InvalidInput("Give either `words` to look for, or `like` with an item's id.")
    rows = pool.first_row[items].tolist()
    found = zip(rows, pool.row_ids(rows), pool.data(rows), strict=True)
    return Items(items=[Item(item_id=key, data=data, labelled=row in labelled) for row, key, data in found])
