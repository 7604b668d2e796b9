"""Labels that exist already, some of them wrong, and what a method makes of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from scipy.special import expit

from halfwise.core.arrays import Floats, Indices, Labels
from halfwise.core.models.protocol import Model

Report: TypeAlias = Callable[[float, str], None]  # is told the share that is done, and the present step


@dataclass(frozen=True, eq=False)
class NoisyLabels:
    items: Indices  # the pool's labelled items, rising
    place: Indices  # for each label, where its item is in `items`
    label: Labels
    annotator: Indices  # numbered from 0

    @classmethod
    def of(cls, item: Indices, label: Labels, annotator: Indices | None = None) -> Self:
        """From one entry for each label. An item may have several."""
        items, place = np.unique(item, return_inverse=True)
        return cls(items, place, label, np.zeros_like(place) if annotator is None else annotator)

    def evidence(self, flips: Floats) -> Floats:
        """For each item, the log of how much likelier its labels are if it is positive.

        `flips` has each annotator's chance of a wrong label on a negative item, and on a positive one.
        """
        on_negatives, on_positives = np.clip(flips, 1e-6, 1 - 1e-6)[self.annotator].T
        ratio = np.where(self.label > 0, (1 - on_positives) / on_negatives, on_positives / (1 - on_negatives))
        return np.bincount(self.place, np.log(ratio)).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Outcome:
    model: Model
    labels: NoisyLabels
    log_odds: Floats  # that each labelled item is truly positive, given everything

    @property
    def wrong(self) -> Floats:
        """The chance that each label is wrong."""
        return np.asarray(expit(-self.labels.label * self.log_odds[self.labels.place]))
