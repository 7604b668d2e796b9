"""A few easy queries, which tell real answers from coin flips.

A learner asks what it gives even odds, so good answers to its queries look like coin flips too, and coin
flips leave it just as sure of itself. Items that it is sure of break the tie. They teach little, so they
wait until the advice needs them, thin out, and end as soon as the answers have passed.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from halfwise.core.arrays import Floats
from halfwise.core.learners.protocol import Query
from halfwise.core.models.protocol import Model
from halfwise.core.quality.probes import draw_queries, features_of
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream import Stream

LATEST_START = 400  # answers to queries
MOST = 64
CANDIDATES = 500
STAKES = np.array([0.4, 0.8])
# By Ville's inequality, chance reaches a wealth at most once in as many sessions.
LIKELY, PROVEN = 20.0, 100.0
TO_FAIL = {16: 1 / 8, 32: 1 / 2}  # from so many checks on, a wealth below this fails
TO_RECOVER = 4.0

_DUE_AFTER = np.arange(MOST) + np.arange(MOST) ** 2 // 16


def wealth(agreed: Sequence[bool]) -> Floats:
    """What a gambler who starts with 1, and bets on the model, holds after each check: an e-value."""
    wins = 2 * np.array(agreed, dtype=np.float64) - 1
    return np.asarray(np.cumprod(1 + wins[:, None] * STAKES, axis=0).mean(axis=1))


def passed(agreed: Sequence[bool]) -> bool:
    return _passed(tuple(agreed))


@lru_cache(maxsize=256)  # Every query asks.
def _passed(agreed: tuple[bool, ...]) -> bool:
    return bool(np.any(wealth(agreed) >= PROVEN))


def look_good(agreed: Sequence[bool]) -> bool:
    return passed(agreed) or bool(np.any(wealth(agreed)[-1:] >= LIKELY))


def failed(agreed: Sequence[bool]) -> bool:
    """Later checks can still overturn this."""
    if look_good(agreed):
        return False
    held = wealth(agreed)
    has_fallen = any(np.any(held[count - 1 :] < bar) for count, bar in TO_FAIL.items())
    return len(agreed) >= MOST or bool(has_fallen and held[-1] < TO_RECOVER)


def owed(labels: int, agreed: Sequence[bool], pending: int = 0) -> int:
    """How many checks to ask, so many labels after their start."""
    behind = int(np.searchsorted(_DUE_AFTER, labels, "right")) - len(agreed) - pending
    return behind if behind > 0 and not passed(agreed) else 0


def choose(
    model: Model, source: Pool | Stream, numbers: range, barred: Collection[int], rng: np.random.Generator
) -> list[tuple[Query, int]]:
    """The checks with these running numbers, each with the label that the model expects.

    The classes alternate, so that always giving the same answer earns nothing.
    """
    candidates = [query for query in draw_queries(source, CANDIDATES, rng) if query.item not in barred]
    if not candidates:
        return []
    ranked = [candidates[place] for place in np.argsort(model.scores(features_of(candidates, source)))]
    return [(ranked.pop(), 1) if number % 2 else (ranked.pop(0), -1) for number in numbers[: len(ranked)]]
