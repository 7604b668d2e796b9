"""Makes a pool look as the schedule assumes: centred, isotropic, with its boundary through the origin."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from halfwise.core.arrays import Features, Floats
from halfwise.core.models.halfspace import Halfspace
from halfwise.core.sources.pool import Pool

SAMPLE_ROWS, SAMPLE_NUMBERS = 20_000, 8_000_000
# Added to each variance, as a share of the mean one, so that a direction with almost none is not blown up.
RIDGE = 1.0


@dataclass(frozen=True, eq=False)
class Whitening:
    centre: Floats
    matrix: Floats  # symmetric

    def point(self, row: Features) -> Floats:
        """One row of the pool, whitened, with a constant at the end."""
        return np.append(self.matrix @ (row - self.centre), 1.0)

    def halfspace(self, direction: Floats) -> Halfspace:
        """The same boundary on the pool's own features."""
        weights = self.matrix @ direction[:-1]
        return Halfspace(weights, float(direction[-1] - weights @ self.centre))


_fitted: WeakKeyDictionary[Pool, Whitening] = WeakKeyDictionary()


def whitening(pool: Pool) -> Whitening:
    """Fitted once for each pool, and shared by its learners."""
    if pool not in _fitted:
        sample = pool.x[pool.sample(min(SAMPLE_ROWS, SAMPLE_NUMBERS // pool.dimension))].astype(np.float64)
        centre = sample.mean(axis=0)
        sample -= centre
        variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
        variances += RIDGE * variances.mean() or 1.0
        _fitted[pool] = Whitening(centre, (axes / np.sqrt(variances)) @ axes.T)
    return _fitted[pool]
