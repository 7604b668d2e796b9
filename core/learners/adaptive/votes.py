"""Answers as the learner keeps them, and as arrays in an order that does not depend on their own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from halfwise.core.arrays import Floats, Indices
from halfwise.core.learners.adaptive.kernels import CERTAIN

Key: TypeAlias = Any  # names an item: its number in a pool, or the bytes of a stream's point


class Vote(NamedTuple):
    key: Key
    annotator: str
    yes: bool
    trusted: bool
    imported: bool


@dataclass(frozen=True, eq=False)
class Tally:
    """Votes sorted by item, with items and annotators numbered in sorted order."""

    keys: list[Key]
    names: list[str]
    item: Indices
    annotator: Indices
    yes: Indices
    trusted: NDArray[np.bool_]
    place: Indices  # where each vote stood before sorting

    @classmethod
    def of(cls, votes: Sequence[Vote]) -> Self:
        place = sorted(range(len(votes)), key=votes.__getitem__)
        keys, names, yes, trusted, _ = zip(*(votes[at] for at in place), strict=True)
        key_numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        name_numbers = {name: number for number, name in enumerate(sorted(set(names)))}
        return cls(
            list(key_numbers),
            list(name_numbers),
            np.array([key_numbers[key] for key in keys]),
            np.array([name_numbers[name] for name in names]),
            np.array(yes, dtype=np.int64),
            np.array(trusted),
            np.array(place),
        )

    def weigh(self, flips: Floats) -> tuple[Floats, Floats]:
        """The evidence of each vote and of each item, given each annotator's two flip rates."""
        each = evidence_of(flips[self.annotator], self.yes, self.trusted)
        return each, np.bincount(self.item, each).astype(np.float64)


def evidence_of(flips: Floats, yes: Indices, trusted: NDArray[np.bool_]) -> Floats:
    """The log likelihood ratio of votes, from their voters' two flip rates, shape (n, 2)."""
    on_negatives, on_positives = flips.T
    ratio = np.where(yes, (1 - on_positives) / on_negatives, on_positives / (1 - on_negatives))
    return np.where(trusted, CERTAIN * (2 * yes - 1), np.log(ratio))
