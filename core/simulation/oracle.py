"""A simulated annotator who knows the truth, and errs as a noise model says."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.linalg import lsqr

from halfwise.core.arrays import Floats, Labels
from halfwise.core.errors import InvalidInput
from halfwise.core.learners.protocol import Query
from halfwise.core.models.protocol import Model
from halfwise.core.simulation.disagreement import disagreement
from halfwise.core.simulation.flips import answer_point, as_flips, coin, flip_rate
from halfwise.core.simulation.noise import OracleNoise
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream import Stream
from halfwise.core.sources.stream_band import LAPLACE_SCALE, LOGISTIC_SCALE, draw

GAUSSIAN_PEAK = 1 / np.sqrt(2 * np.pi)
# No margin is denser at zero than a single coordinate. The ball's is below the Gaussian's.
PEAKS = {"laplace": 1 / (2 * LAPLACE_SCALE), "logistic": 1 / (4 * LOGISTIC_SCALE)}
TEST_ROWS = 50_000
TEST_NUMBERS = 4_000_000  # fewer test rows where they are wide


class SimulatedOracle:
    """Its answer follows from the seed and the query alone, so asking twice gives the same answer.

    On a stream the truth is the halfspace `target`, drawn from the seed. On a pool it is `truth`, with 1 or
    -1 for each item and 0 where it is unknown, or else a random halfspace through the pool's centre. The
    noise models measure a pool's distances from the least-squares boundary, in standard deviations.
    """

    def __init__(
        self, source: Pool | Stream, noise: OracleNoise, *, seed: int, truth: ArrayLike | None = None
    ) -> None:
        self.source, self.noise = source, noise
        # The spawn key keeps these draws apart from those of a learner with the same seed.
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[1]))
        self.key = int(rng.integers(2**63))
        self.target, self.unrelated = _two_directions(source.dimension, rng)
        self._test_size = min(TEST_ROWS, TEST_NUMBERS // source.dimension)
        if isinstance(source, Pool):
            self.flips = as_flips(noise, GAUSSIAN_PEAK)
            self._study(source, truth)
        elif truth is None:
            self.flips = as_flips(noise, PEAKS.get(source.distribution, GAUSSIAN_PEAK))
        else:
            raise InvalidInput("A stream has no items to give the truth for. Leave `truth` out.")

    def answer(self, query: Query) -> int:
        if isinstance(self.source, Stream):
            x = np.array(query.x, dtype=np.float64)
            if x.shape != self.target.shape:
                raise InvalidInput(f"A point of this stream has {self.source.dimension} coordinates.")
            return answer_point(self.flips, self.target, self.unrelated, self.key, x)
        item = query.item
        if item is None or not 0 <= item < len(self.source) or not self.truth[item]:
            raise InvalidInput(f"The truth of item {item!r} is not known, so no answer can be simulated.")
        label, row = int(self.truth[item]), self.source.x[item] - self._centre
        rate = flip_rate(self.flips, label, float(row @ self.target), float(row @ self.unrelated))
        return -label if coin(self.key, np.array([float(item)])) < rate else label

    def error(self, model: Model) -> float:
        """The share of the source on which the model disagrees with the truth, flips aside."""
        linear = model.halfspace()
        if isinstance(self.source, Stream) and linear and not linear.bias:
            return float(disagreement(self.source, linear.weights[None], self.target)[0])
        x, positive = self._test_set
        return float(np.mean((model.scores(x) > 0) != positive))

    def unanswerable(self) -> list[Query]:
        """The items of unknown truth, to pass to `ask` as `skipped`."""
        if isinstance(self.source, Stream):
            return []
        return [Query(item=int(item)) for item in np.flatnonzero(self.truth == 0)]

    def _study(self, pool: Pool, truth: ArrayLike | None) -> None:
        """Find the pool's boundary, and scale both directions to a spread of 1."""
        rows = pool.sample(self._test_size)
        sample = pool.x[rows].astype(np.float64)
        self._centre = sample.mean(axis=0)
        sample -= self._centre
        if truth is None:
            positive = pool.x @ self.target.astype(np.float32) > self._centre @ self.target
            self.truth: Labels = np.where(positive, 1, -1).astype(np.int8)
        else:
            self.truth = _checked(truth, len(pool))
            known = self.truth[rows]
            self.target[:] = lsqr(sample, known.astype(np.float64), iter_lim=30)[0]
            # Move the centre onto the fitted boundary.
            self._centre -= known.mean() * self.target / (self.target @ self.target or 1)
        self.target = self.target / (np.std(sample @ self.target) or 1)
        self.unrelated = self.unrelated / (np.std(sample @ self.unrelated) or 1)

    @cached_property
    def _test_set(self) -> tuple[Floats, ArrayLike]:
        rng = np.random.default_rng(self.key)
        if isinstance(self.source, Stream):
            x = draw(self.source, self._test_size, rng)
            return x, x @ self.target > 0
        rows = np.sort(rng.permutation(np.flatnonzero(self.truth))[: self._test_size])
        return self.source.x[rows].astype(np.float64), self.truth[rows] > 0


def _two_directions(dimension: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Random unit vectors at a right angle, where there is room for one."""
    first, second = rng.standard_normal((2, dimension))
    first /= np.linalg.norm(first)
    if dimension > 1:
        second -= (second @ first) * first
    return first, second / np.linalg.norm(second)


def _checked(truth: ArrayLike, items: int) -> Labels:
    labels = np.asarray(truth)
    if labels.shape != (items,) or not np.isin(labels, (1, -1, 0)).all() or not labels.any():
        raise InvalidInput(
            f"The truth is 1 or -1 for each of the {items:,} items, and 0 where it is unknown."
        )
    return labels.astype(np.int8)
