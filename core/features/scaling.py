"""Brings columns of raw numbers to one scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from halfwise.core.arrays import Features, Floats, State


@dataclass(frozen=True, eq=False)
class Scaling:
    """One monotone map for each column. NaN stands for a missing value, and maps to the centre."""

    centre: Floats
    spread: Floats

    @classmethod
    def fit(cls, sample: Floats) -> Self:
        """From a sample of rows, shape (n, k)."""
        spread = np.nanstd(sample, axis=0)
        return cls(np.nanmean(sample, axis=0), np.where(spread > 1e-12, spread, np.inf))

    def apply(self, numbers: Floats) -> Features:
        return np.nan_to_num((numbers - self.centre) / self.spread).astype(np.float32, order="C")

    def affine(self) -> tuple[Floats, Floats]:
        """Slope and offset of each column's map within the pool's range; NaN where it is not a straight line."""
        return 1 / self.spread, -self.centre / self.spread

    def state(self) -> State:
        return {"centre": self.centre, "spread": self.spread}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(state["centre"], state["spread"])
