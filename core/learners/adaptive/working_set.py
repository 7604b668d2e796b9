"""Which items to ask about. A few hundred near the boundary stand for the pool, so the cost is bounded."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from halfwise.core.arrays import Floats, Indices
from halfwise.core.learners.adaptive import kernels
from halfwise.core.learners.adaptive.belief import Belief
from halfwise.core.learners.adaptive.items import Items
from halfwise.core.learners.adaptive.kernels import Joint
from halfwise.core.learners.adaptive.votes import Key, Vote

SIZE = 256
SHORTLIST = 640
PROBES = 32
REVISITED = 128  # labelled items that are looked at for a second opinion
MOST_PENDING = 256
NEAR_COPY = 0.02  # of the squared distance between two items drawn at random


class Attention(NamedTuple):
    focus: float  # on the boundary, as in `kernels.worth`
    elsewhere: float  # the least importance of an item, beside that of one on the boundary


# In a few dimensions a simple boundary can fit all the labels near it, and be wrong about whole regions that
# it never asks about. There a few labels cover the pool. In more dimensions they would be wasted.
NARROW, WIDE, FEW_COLUMNS = Attention(2.8, 1e-3), Attention(1.0, 0.03), 5


class WorkingSet:
    """Candidates drawn under one belief, with the joint belief about their scores."""

    def __init__(
        self,
        items: Items,
        belief: Belief,
        rng: np.random.Generator,
        *,
        barred: Collection[Key],
        labelled: Sequence[Key],
    ) -> None:
        """Items that are `barred` stay out, but for the common ones and a sample of the `labelled` ones.

        One wrong answer on a common item would spoil many rows, so the doubt about it draws queries near it.
        """
        self.belief, self._items = belief, items
        kernel = belief.fit.kernel
        self._attention = WIDE if kernel.smooth and len(kernel.metric) <= FEW_COLUMNS else NARROW
        keys, rows = items.scan(belief.posterior, barred, rng)
        again = [labelled[at] for at in rng.permutation(len(labelled))[:REVISITED]]
        if more := sorted({*again, *items.common}.difference(keys)):
            keys, rows = [*keys, *more], np.vstack([rows, items.rows(more).astype(np.float32)])
        kept, self._stands_for = (
            self._thin(rows, items.weights(keys), rng) if len(keys) else (np.zeros(0, np.int64), np.zeros(0))
        )
        self.candidates = [keys[at] for at in kept]
        self._places = {key: place for place, key in enumerate(self.candidates)}
        self._rows = rows[kept].astype(np.float64)
        self._nears: dict[int, NDArray[np.bool_]] = {}  # An open query is looked up at every call.
        self._to_basis = belief.to_basis(self._rows)
        self._joint = belief.joint(self.candidates, self._rows, self._to_basis)
        self._heard = 0  # how many of the votes since the belief are in the joint

    def _thin(self, rows: np.ndarray, weights: Floats, rng: np.random.Generator) -> tuple[Indices, Floats]:
        """Draw rows by how much they matter: first by their means, which is cheap, then by variances too."""
        posterior, blur = self.belief.posterior, self.belief.fit.softness**2
        mean = posterior.mean(rows).astype(np.float64)
        # A sharp halfspace has variances that single precision would lose.
        rows = rows if posterior.kernel.smooth else rows.astype(np.float64)
        nearest = np.argpartition(np.abs(mean), min(PROBES, len(mean) - 1))[:PROBES]
        spread = posterior.moments(rows[nearest])[1].mean() + blur
        short, stands_for = _priority_sample(weights * self._importance(mean, 2 * spread), SHORTLIST, rng)
        stands_for *= weights[short]
        variance = posterior.moments(rows[short])[1]
        importance = self._importance(mean[short], variance + blur) * variance / (variance + blur)
        kept, again = _priority_sample(stands_for * importance, SIZE, rng)
        return short[kept], stands_for[kept] * again

    def _importance(self, mean: Floats, spread: Floats | float) -> Floats:
        z = mean / np.sqrt(spread)
        log = -z * z / 2
        return np.asarray(np.exp(log - log.max()) + self._attention.elsewhere)

    def choose(
        self,
        count: int,
        annotator: str,
        wanted: NDArray[np.bool_],
        votes: Sequence[Vote],
        pending: Sequence[Key],
    ) -> list[Key]:
        """The best of the `wanted` candidates, given the `votes` since the belief and those `pending`."""
        pending = pending[-MOST_PENDING:]
        joint = self._joint_after(votes, pending)
        if pending or count > 1:
            joint = Joint(*(part.copy() for part in joint))
        flips, slack = self.belief.flips_of(annotator), self.belief.fit.slack
        wanted, copies = wanted.copy(), np.zeros(len(wanted))
        chosen: list[Key] = []
        taken = [self._places[key] for key in pending]
        while len(chosen) < count and wanted.any():
            kernels.expect(joint, np.array(taken, dtype=np.int64), flips, slack)
            for place in taken:
                copies += self._near(place)
            open_ = wanted & (copies == copies[wanted].min())
            value = kernels.worth(joint, self._stands_for, open_, flips, slack, self._attention.focus)
            taken = [int(np.argmax(np.where(open_, value, -1)))]
            wanted[taken] = False
            chosen.append(self.candidates[taken[0]])
        return chosen

    def _joint_after(self, votes: Sequence[Vote], pending: Sequence[Key]) -> Joint:
        """The joint belief after these votes, which covers their items and the pending ones too."""
        keys = [*(vote.key for vote in votes[self._heard :]), *pending]
        missing = [key for key in dict.fromkeys(keys) if key not in self._places]
        if missing:
            self._places |= {key: place for place, key in enumerate(missing, len(self._places))}
            rows = self._items.rows(missing)
            self._rows = np.vstack([self._rows, rows])
            self._to_basis = np.vstack([self._to_basis, self.belief.to_basis(rows)])
            self._joint = self.belief.extended(self._joint, list(self._places), self._rows, self._to_basis)
        self.belief.observe(self._joint, self._places, votes[self._heard :])
        self._heard = len(votes)
        return self._joint

    def _near(self, place: int) -> NDArray[np.bool_]:
        if place not in self._nears:
            columns = self._rows[:, : len(self._items.expansion.components)]
            gaps = columns[: len(self.candidates)] - columns[place]
            self._nears[place] = np.einsum("ij,ij->i", gaps, gaps) < 2 * NEAR_COPY
        return self._nears[place]


def _priority_sample(weights: Floats, size: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
    """Priority sampling: distinct indices drawn by weight, and how many each stands for."""
    if len(weights) <= size:
        return np.arange(len(weights)), np.ones(len(weights))
    weights = weights + 1e-100
    priorities = weights / (1 - rng.random(len(weights)))
    order = np.argpartition(-priorities, size)
    kept = np.sort(order[:size])
    return kept, np.maximum(priorities[order[size]] / weights[kept], 1)
