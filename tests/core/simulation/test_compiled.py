from typing import get_args

import numpy as np
import pytest

from halfwise.core.learners.ogd import learner as learner_module
from halfwise.core.learners.ogd.learner import Ogd
from halfwise.core.learners.ogd.schedule import make_schedule
from halfwise.core.learners.ogd.settings import GeometricTsybakov, OgdSettings
from halfwise.core.learners.protocol import Answer
from halfwise.core.simulation.compiled import run_ogd
from halfwise.core.simulation.disagreement import disagreement
from halfwise.core.simulation.noise import MassartFlips, MassartPattern, TsybakovFlips, assumption
from halfwise.core.simulation.oracle import SimulatedOracle
from halfwise.core.sources.stream import Distribution, Stream


def test_given_the_same_draws_it_is_the_ask_and_tell_loop(monkeypatch):
    stream, noise = Stream(distribution="laplace", dimension=4), MassartFlips(eta=0.2, pattern="quadrant")
    oracle = SimulatedOracle(stream, noise, seed=0)
    learner = Ogd(stream, OgdSettings(noise=assumption(noise)))
    rng = np.random.default_rng(0)
    monkeypatch.setattr(learner_module, "asking_rng", lambda *_: rng)
    expected = []
    while queries := learner.ask():
        learner.tell(Answer(queries[0], oracle.answer(queries[0])))
        expected.append(learner.model().weights)
    checkpoints = np.arange(1, len(expected) + 2)  # the last lies past the schedule's end
    weights = run_ogd(stream, learner.schedule, oracle, checkpoints, np.random.default_rng(0))
    np.testing.assert_allclose(weights, [*expected, expected[-1]], atol=1e-9)


@pytest.mark.parametrize(
    ("distribution", "noise"),
    [
        *(("gaussian", MassartFlips(eta=0.2, pattern=pattern)) for pattern in get_args(MassartPattern)),
        *((distribution, MassartFlips(eta=0.3)) for distribution in get_args(Distribution)),
        ("gaussian", TsybakovFlips(alpha=0.8)),
        ("gaussian", GeometricTsybakov(alpha=0.75)),
    ],
)
def test_the_promise_holds(distribution, noise):
    stream = Stream(distribution=distribution, dimension=10)
    schedule = make_schedule(10, OgdSettings(noise=assumption(noise), epsilon=0.01, delta=0.05))
    errors = []
    for seed in range(60):
        oracle = SimulatedOracle(stream, noise, seed=seed)
        weights = run_ogd(stream, schedule, oracle, [schedule.labels], np.random.default_rng(seed))
        errors.append(disagreement(stream, weights, oracle.target)[0])
    assert np.mean(np.array(errors) <= 0.01) >= 0.95
