"""Makes a pool look as the schedule assumes: centred, isotropic, with its boundary through the origin."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from halfwise.core.arrays import Features, Floats
from halfwise.core.models.halfspace import Halfspace
from halfwise.core.sources.pool import Pool

SAMPLE = 20_000
# Added to each variance, as a share of the mean one, so that a direction with almost none is not blown up.
RIDGE = 1.0
# A longer point is shortened to this many times the usual length, so that no outlier takes a giant step.
LONGEST = 1.5


@dataclass(frozen=True, eq=False)
class Whitening:
    centre: Floats
    matrix: Floats  # symmetric

    def point(self, row: Features) -> Floats:
        """One row of the pool, whitened, with a constant at the end."""
        point: Floats = np.append(self.matrix @ (row - self.centre), 1.0)
        return point / max(1.0, float(np.sqrt(point @ point / len(point))) / LONGEST)

    def halfspace(self, direction: Floats) -> Halfspace:
        """The same boundary on the pool's own features."""
        weights = self.matrix @ direction[:-1]
        return Halfspace(weights, float(direction[-1] - weights @ self.centre))


_fitted: WeakKeyDictionary[Pool, Whitening] = WeakKeyDictionary()


def whitening(pool: Pool) -> Whitening:
    """Fitted once for each pool, and shared by its learners."""
    if pool not in _fitted:
        sample = pool.x[pool.sample(SAMPLE)].astype(np.float64)
        centre = sample.mean(axis=0)
        sample -= centre
        variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
        variances += RIDGE * variances.mean() or 1.0
        _fitted[pool] = Whitening(centre, (axes / np.sqrt(variances)) @ axes.T)
    return _fitted[pool]
