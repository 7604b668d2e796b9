"""Which items to ask about when the goal is to find the positives."""

from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from halfwise.core.arrays import Features, Floats, Indices
from halfwise.core.features.expansion import Expansion
from halfwise.core.learners.adaptive.belief import Belief
from halfwise.core.learners.adaptive.items import Items
from halfwise.core.learners.adaptive.votes import Key, Vote
from halfwise.core.sources.pool import Pool

SIZE, SHORTLIST, TYPICAL = 256, 512, 256
LIKENESS = 2.0  # its weight beside the model's, where a pool is all text
MOST_FOUND = 2000
MOST_CELLS = 2**27  # of a pool that are searched in one go


class Hunt:
    """The likeliest positives of the whole pool under one belief. It takes the place of a `WorkingSet`.

    A hunt labels near misses, so the model learns fine distinctions and loses sight of the topic, where the
    last positives lie. Texts are therefore also ranked by their likeness to those found, as Rocchio did.
    """

    def __init__(
        self,
        pool: Pool,
        items: Items,
        belief: Belief,
        rng: np.random.Generator,
        *,
        barred: Collection[Key],
        found: Sequence[Key],
    ) -> None:
        self.belief = belief
        self.candidates: list[Key] = []
        expansion, posterior = items.expansion, belief.posterior
        keys, rows = items.scan(posterior, barred, rng)
        if not keys:
            return
        # Each measure is brought to a spread of 1 over rows that stand for the whole pool.
        typical = np.asarray(pool.x[pool.sample(TYPICAL)])
        usual_means, usual_odds = _outlook(belief, expansion.apply(typical))
        likeness = _likeness(pool, expansion, found, typical)
        of_means = 1 / (usual_means.std() + 1e-9)

        leads = np.array(keys)
        if len(leads) + len(barred) < len(pool):
            slopes = expansion.on_rows(posterior.linear_part[0])[0]
            more = np.setdiff1d(_furthest(pool, of_means * slopes + likeness, barred, rng), leads)
            leads, rows = np.r_[leads, more], np.vstack([rows, expansion.apply(pool.x[more])])
        alike = pool.x[leads] @ likeness
        shuffled = rng.permutation(len(leads))  # before the first label, all scores are equal
        short = shuffled[_best((of_means * posterior.mean(rows) + alike)[shuffled], SHORTLIST)]
        scores = _outlook(belief, rows[short])[1] / (usual_odds.std() + 1e-9) + alike[short]
        self.candidates = leads[short[_best(scores, SIZE)]].tolist()

    def choose(
        self,
        count: int,
        annotator: str,
        wanted: NDArray[np.bool_],
        votes: Sequence[Vote],
        pending: Sequence[Key],
    ) -> list[Key]:
        """The best that nobody has answered since the belief. A second opinion would find nothing new."""
        answered = {vote.key for vote in votes}
        return [key for key in compress(self.candidates, wanted) if key not in answered][:count]


def _outlook(belief: Belief, rows: Features) -> tuple[Floats, Floats]:
    """Each row's mean score, and the probit of its chance to be positive."""
    mean, variance = belief.posterior.moments(rows.astype(np.float64))
    return mean, mean / np.sqrt(variance + belief.fit.softness**2)


def _likeness(pool: Pool, expansion: Expansion, found: Sequence[Key], typical: Features) -> Features:
    """The direction from the pool's centre to that of the found items, in the features of text."""
    direction, embedded = np.zeros(pool.dimension, np.float32), expansion.embedded
    if found and len(embedded):
        direction[embedded] = (pool.x[np.array(found[-MOST_FOUND:])].mean(axis=0) - expansion.centre)[
            embedded
        ]
        weight = LIKENESS if len(embedded) == pool.dimension else LIKENESS / 3
        direction *= weight / ((typical @ direction).std() + 1e-9)
    return direction


def _furthest(pool: Pool, direction: Floats, barred: Collection[Key], rng: np.random.Generator) -> Indices:
    """The items that lie furthest in a direction. A huge pool is searched one share at a time."""
    step = 1 + (pool.x.size - 1) // MOST_CELLS
    first = int(rng.integers(step))
    best = first + step * _best(pool.x[first::step] @ direction.astype(np.float32), SIZE + len(barred))
    return best[~np.isin(best, np.fromiter(barred, np.int64))][:SIZE]


def _best(scores: Floats | Features, count: int) -> Indices:
    """The places of the highest scores, the highest first."""
    best = np.sort(np.argpartition(-scores, min(count, len(scores) - 1))[:count])
    return best[np.argsort(-scores[best], kind="stable")]
