"""One simulated run on a labelled file: learn from noisy answers on some rows, and test on the others."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from halfwise.app.pools.options import PoolOptions
from halfwise.app.pools.prepared import load_pool
from halfwise.app.settings import ServerSettings
from halfwise.core.arrays import Features, Floats, Indices, Labels
from halfwise.core.errors import InvalidInput
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.adaptive.settings import AdaptiveSettings
from halfwise.core.learners.ogd.learner import Ogd
from halfwise.core.learners.ogd.settings import OgdSettings
from halfwise.core.learners.protocol import Learner, Query
from halfwise.core.simulation import saving
from halfwise.core.simulation.loop import models_at
from halfwise.core.simulation.noise import OracleNoise
from halfwise.core.simulation.oracle import SimulatedOracle
from halfwise.core.simulation.peers import PEERS
from halfwise.core.sources.pool import Pool

MOST_ITEMS, FEWEST_ITEMS, FEWEST_OF_A_CLASS = 8000, 50, 10
POOL_SHARE = 0.6
RARE = 0.1  # below this share of one class, always giving the other answer would look good


@dataclass(frozen=True, eq=False)
class FileTask:
    """Under one seed, every contender gets the same features, split and flipped answers."""

    items: Pool
    truth: Labels
    noise: OracleNoise

    @classmethod
    def read(cls, path: Path, options: PoolOptions, noise: OracleNoise) -> tuple[Self, list[str]]:
        """The task, and the reader's notes. Identical rows are one item, and so never in both halves."""
        prepared = load_pool(path, options, text_model=ServerSettings().sentence_model())
        votes = np.bincount(prepared.item_of_row, prepared.truth())
        kept = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(votes))[:MOST_ITEMS])
        truth = np.sign(votes[kept]).astype(np.int8)
        positives = int(np.count_nonzero(truth > 0))
        if len(kept) < FEWEST_ITEMS or min(positives, len(kept) - positives) < FEWEST_OF_A_CLASS:
            raise InvalidInput(
                f"A simulation needs {FEWEST_ITEMS} different labelled rows, with {FEWEST_OF_A_CLASS} "
                f"of each class. Of the {len(kept):,} taken from this file, {positives:,} are positive."
            )
        items = Pool(prepared.source.x[kept], prepared.source.kinds)
        return cls(items, truth, noise), prepared.summary.notes

    @property
    def pool_size(self) -> int:
        return int(POOL_SHARE * len(self.items))

    @property
    def balanced(self) -> bool:
        """Whether a class is so rare that the error is the mean of the two classes' errors."""
        return not RARE <= np.mean(self.truth > 0) <= 1 - RARE

    def halfwise(self, settings: OgdSettings | AdaptiveSettings, checkpoints: Indices, seed: int) -> Floats:
        pool, oracle, test, truth = self._split(seed)
        learner: Learner
        if isinstance(settings, OgdSettings):
            learner = Ogd(pool, settings, seed=seed)
        else:
            learner = Adaptive(pool, settings, seed=seed)
        return np.array([self._error(m.scores(test), truth) for m in models_at(checkpoints, learner, oracle)])

    def peer(self, name: str, checkpoints: Indices, seed: int) -> Floats:
        pool, oracle, test, truth = self._split(seed)
        answers = np.array([oracle.answer(Query(item=item)) for item in range(len(pool))], dtype=np.int8)
        x, rows = pool.x.astype(np.float64), test.astype(np.float64)
        scorers = PEERS[name].run(x, answers, checkpoints.tolist(), np.random.default_rng(seed))
        return np.array([self._error(scorer(rows), truth) for scorer in scorers])

    def _split(self, seed: int) -> tuple[Pool, SimulatedOracle, Features, Labels]:
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[2]))
        asked, tested = np.split(rng.permutation(len(self.items)), [self.pool_size])
        pool = Pool(self.items.x[asked], self.items.kinds)
        oracle = SimulatedOracle(pool, self.noise, seed=seed, truth=self.truth[asked])
        return pool, oracle, self.items.x[tested], self.truth[tested]

    def _error(self, scores: Floats, truth: Labels) -> float:
        return (saving.balanced_error if self.balanced else saving.error)(scores, truth) / 100
