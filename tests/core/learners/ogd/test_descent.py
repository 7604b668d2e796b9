import numpy as np
import pytest

from halfwise.core.learners.ogd.descent import update
from halfwise.core.learners.ogd.learner import Ogd
from halfwise.core.learners.ogd.settings import Massart, OgdSettings
from halfwise.core.learners.protocol import Answer
from halfwise.core.simulation.noise import MassartFlips
from halfwise.core.simulation.oracle import SimulatedOracle
from halfwise.core.sources.stream import Stream


def unit(v):
    return v / np.linalg.norm(v)


def project(v, centre, radius):
    return centre + (v - centre) * min(1, radius / np.linalg.norm(v - centre))


def refine(start, run, answers):
    """The algorithm as it reads on paper."""
    v, iterates = start, []
    for _ in range(run.labels):
        answer = next(answers)
        assert not v.any() or abs(unit(v) @ answer.query.x) <= run.band
        v = project(v + run.step * answer.label * answer.query.x, start, run.radius or np.inf)
        iterates.append(unit(v))
    return unit(np.average(iterates, axis=0, weights=np.arange(1, run.labels + 1) ** 2))


def initialize_and_refine(schedule, dimension, answers):
    candidates = [
        refine(np.zeros(dimension), schedule.candidate, answers) for _ in range(schedule.candidates)
    ]
    fresh = [next(answers) for _ in range(schedule.selection)]
    w = min(candidates, key=lambda w: sum(np.sign(w @ a.query.x) != a.label for a in fresh))
    for phase in schedule.phases:
        w = refine(w, phase, answers)
    return w


@pytest.mark.parametrize("seed", range(4))
def test_the_state_machine_matches_a_plain_reference(seed):
    stream = Stream(dimension=5)
    learner = Ogd(stream, OgdSettings(noise=Massart(eta=0.1), delta=0.001), seed=seed)
    oracle = SimulatedOracle(stream, MassartFlips(eta=0.1), seed=seed)
    answers = []
    while queries := learner.ask():
        answers.append(Answer(queries[0], oracle.answer(queries[0])))
        learner.tell(answers[-1])
    assert learner.schedule.candidates == 4
    assert len(answers) == learner.schedule.labels
    expected = initialize_and_refine(learner.schedule, 5, iter(answers))
    np.testing.assert_allclose(learner.model().weights, expected, atol=1e-12)


@pytest.mark.parametrize("radius", [0.1, 2.0, np.inf])
def test_the_update_is_a_projected_step(radius):
    v, x, centre = np.random.default_rng(0).standard_normal((3, 7))
    expected = project(v - 0.3 * x, centre, radius)
    update(v, x, -0.3, centre, radius)
    np.testing.assert_allclose(v, expected)
