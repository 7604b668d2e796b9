"""One simulated run on a synthetic stream. Each way of running gives the error at every checkpoint."""

from dataclasses import dataclass

import numpy as np

from halfwise.core.arrays import Floats, Indices
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.adaptive.settings import AdaptiveSettings
from halfwise.core.learners.ogd.schedule import make_schedule
from halfwise.core.learners.ogd.settings import OgdSettings
from halfwise.core.simulation.compiled import run_ogd
from halfwise.core.simulation.disagreement import disagreement
from halfwise.core.simulation.loop import models_at
from halfwise.core.simulation.noise import OracleNoise
from halfwise.core.simulation.oracle import SimulatedOracle
from halfwise.core.simulation.passive import run_passive
from halfwise.core.sources.stream import Stream


@dataclass(frozen=True)
class StreamTask:
    """Under one seed, every learner meets the same target."""

    stream: Stream
    noise: OracleNoise

    def oracle(self, seed: int) -> SimulatedOracle:
        return SimulatedOracle(self.stream, self.noise, seed=seed)

    def in_process(self, settings: OgdSettings | AdaptiveSettings, checkpoints: Indices, seed: int) -> Floats:
        oracle = self.oracle(seed)
        if isinstance(settings, AdaptiveSettings):
            models = models_at(checkpoints, Adaptive(self.stream, settings, seed=seed), oracle)
            return np.array([oracle.error(model) for model in models])
        schedule = make_schedule(self.stream.dimension, settings)
        weights = run_ogd(self.stream, schedule, oracle, checkpoints, np.random.default_rng(seed))
        return disagreement(self.stream, weights, oracle.target)

    def passive(self, checkpoints: Indices, seed: int) -> Floats:
        oracle = self.oracle(seed)
        weights = run_passive(self.stream, oracle, checkpoints, np.random.default_rng(seed))
        return disagreement(self.stream, weights, oracle.target)
