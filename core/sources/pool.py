"""A fixed set of items to choose from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from halfwise.core.arrays import Features, Indices
from halfwise.core.errors import InvalidInput
from halfwise.core.features.scaling import Scaling

FeatureKind: TypeAlias = Literal["number", "indicator", "embedding"]
COMMON = 0.005  # of the rows


@dataclass(frozen=True, eq=False)
class Pool:
    """Distinct items as rows of finite features. The matrix may be a read-only memory map of any length.

    A "number" has been through `Scaling`. An "indicator" is 0 or 1: a level of a category, or the mark of a
    missing value. The "embedding" features of one column are coordinates of one space, with rows of about
    unit length.
    """

    x: Features
    kinds: tuple[FeatureKind, ...]
    copies: Indices | None = None  # how many rows of the table each item fills, if some fill several

    def __post_init__(self) -> None:
        if len(self.x) < 2:
            raise InvalidInput(f"A pool needs at least two different items, and this one has {len(self.x)}.")

    def __len__(self) -> int:
        return len(self.x)

    @property
    def dimension(self) -> int:
        return len(self.kinds)

    @cached_property
    def common(self) -> list[int]:
        """The items that each fill a notable share of the table's rows."""
        if self.copies is None:
            return []
        return np.flatnonzero(self.copies > max(COMMON * self.copies.sum(), 1)).tolist()

    def sample(self, size: int) -> Indices:
        """Up to `size` items in rising order: spread at random, but the same ones every time."""
        return np.sort(np.random.default_rng(0).choice(len(self), min(size, len(self)), replace=False))


def scaled_pool(numbers: ArrayLike) -> tuple[Pool, Scaling]:
    """A pool from a plain matrix, with the scaling that new rows must go through too."""
    matrix = np.asarray(numbers, dtype=np.float64)
    scaling = Scaling.fit(matrix)
    return Pool(scaling.apply(matrix), ("number",) * matrix.shape[1]), scaling
