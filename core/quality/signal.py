"""Whether a model foresees answers that it has not heard.

Leave-one-out predictions will not do: each query was put on the boundary that the earlier answers drew, so
even coin flips seem to confirm each other.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from halfwise.core.arrays import Floats

LIKELY, PROVEN = 3.0, 4.5  # standard errors: high, since the test is repeated at every checkpoint


@dataclass(frozen=True, slots=True)
class Foresight:
    """A running score test of predictions against later answers."""

    score: float = 0.0
    variance: float = 0.0

    @property
    def is_likely(self) -> bool:
        return self.score > LIKELY * math.sqrt(self.variance + 1e-9)

    @property
    def is_proven(self) -> bool:
        return self.score > PROVEN * math.sqrt(self.variance + 1e-9)

    def after(self, chances: Floats, labels: Floats) -> Self:
        """`labels` are all so far, in order, and `chances` were predicted for the last of them."""
        # Only the past may centre a term. A later chance depends on this answer, through the choice of query.
        lean = np.append(0, (chances - _mean_before(chances, 0))[1:])
        usual = _mean_before(labels, 2)[len(labels) - len(chances) :]
        terms = lean * (labels[len(labels) - len(chances) :] - usual)
        # With the observed spread beside the expected one, a single rare answer proves nothing.
        spread = (lean**2 @ (1 - usual**2) + terms @ terms) / 2
        return type(self)(self.score + float(terms.sum()), self.variance + float(spread))


def _mean_before(values: Floats, zeros: int) -> Floats:
    """At each place, the mean of the earlier values and so many zeros."""
    return np.asarray((values.cumsum() - values) / np.maximum(np.arange(len(values)) + zeros, 1))
