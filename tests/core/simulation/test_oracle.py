from typing import get_args

import numpy as np
import pytest
from pydantic import ValidationError

from halfwise.core.errors import InvalidInput
from halfwise.core.learners.ogd.settings import GeometricTsybakov, Massart
from halfwise.core.learners.protocol import Query
from halfwise.core.models.halfspace import Halfspace
from halfwise.core.simulation.flips import flip_rate
from halfwise.core.simulation.noise import (
    ClassConditionalFlips,
    InstanceDependentFlips,
    MassartFlips,
    TsybakovFlips,
    assumption,
)
from halfwise.core.simulation.oracle import SimulatedOracle
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream import Distribution, Stream
from halfwise.core.sources.stream_band import draw

STREAM = Stream(dimension=3)
POOL = Pool(np.random.default_rng(0).standard_normal((4000, 3)).astype(np.float32), ("number",) * 3)
TRUTH = np.where(POOL.x[:, 0] > 0.5, 1, -1)


@pytest.mark.parametrize(
    ("noise", "rate"),
    [
        (MassartFlips(eta=0.3), lambda m, s: np.full(len(m), 0.3)),
        (MassartFlips(eta=0.3, pattern="one_class"), lambda m, s: 0.3 * (m > 0)),
        (MassartFlips(eta=0.3, pattern="one_side"), lambda m, s: 0.3 * (s > 0)),
        (MassartFlips(eta=0.3, pattern="quadrant"), lambda m, s: 0.3 * (m > 0) * (s > 0)),
        (MassartFlips(eta=0.3, pattern="near_boundary"), lambda m, s: 0.3 * (abs(m) < 0.25)),
        (ClassConditionalFlips(rho_positive=0.6, rho_negative=0.1), lambda m, s: np.where(m > 0, 0.6, 0.1)),
        (InstanceDependentFlips(rho=0.8), lambda m, s: 0.8 / (1 + np.exp(-4 * np.sign(m) * s))),
        (GeometricTsybakov(alpha=0.5, scale=0.7), lambda m, s: 0.5 - np.minimum(0.5, 0.7 * abs(m))),
    ],
)
def test_answers_are_flipped_as_the_model_says(noise, rate):
    oracle = SimulatedOracle(STREAM, noise, seed=0)
    x = draw(STREAM, 12_000, np.random.default_rng(0))
    margin, side = x @ oracle.target, x @ oracle.unrelated
    flipped = np.array([oracle.answer(Query(x=point)) for point in x]) != np.sign(margin)
    expected = rate(margin, side)
    assert not flipped[expected == 0].any()
    cells = 4 * (margin > 0) + 2 * (side > 0) + (abs(margin) < 0.5)
    np.testing.assert_allclose(np.bincount(cells, flipped - expected) / np.bincount(cells), 0, atol=0.04)


@pytest.mark.parametrize("distribution", get_args(Distribution))
@pytest.mark.parametrize(("pattern", "scale"), [("near_boundary", None), ("elsewhere", 5.0)])
def test_tsybakov_noise_meets_its_condition_nearly_with_equality(distribution, pattern, scale):
    stream = Stream(distribution=distribution, dimension=3)
    oracle = SimulatedOracle(stream, TsybakovFlips(alpha=0.75, scale=scale, pattern=pattern), seed=0)
    x = draw(stream, 10_000, np.random.default_rng(0))
    rates = np.array([flip_rate(oracle.flips, 1, p @ oracle.target, p @ oracle.unrelated) for p in x])
    for t in 0.25, 0.35:
        assert 0.55 < np.mean(0.5 - rates <= t) / ((scale or 8) * t**3) < 1.08


@pytest.mark.parametrize("source", [STREAM, POOL])
def test_an_answer_follows_from_the_seed_and_the_query(source):
    queries = [Query(item=n, x=POOL.x[n].astype(float)) for n in range(200)]

    def answers(seed, order):
        oracle = SimulatedOracle(source, MassartFlips(eta=0.4), seed=seed)
        return [oracle.answer(query) for query in queries[::order]][::order]

    assert answers(0, 1) == answers(0, -1) != answers(1, 1)


@pytest.mark.parametrize("distribution", get_args(Distribution))
@pytest.mark.parametrize("bias", [0.0, 0.3])
def test_the_error_on_a_stream_is_the_share_of_disagreements(distribution, bias):
    stream = Stream(distribution=distribution, dimension=2)
    oracle = SimulatedOracle(stream, MassartFlips(eta=0.2), seed=3)
    model = Halfspace(2 * oracle.target + 0.4 * oracle.unrelated, bias)
    x = draw(stream, 400_000, np.random.default_rng(0))
    counted = np.mean((model.scores(x) > 0) != (x @ oracle.target > 0))
    assert oracle.error(model) == pytest.approx(counted, rel=0.04)
    assert oracle.error(Halfspace(np.zeros(2))) == pytest.approx(0.5)


def test_on_a_pool_the_noise_gathers_at_the_true_boundary():
    oracle = SimulatedOracle(POOL, MassartFlips(eta=0.4, pattern="near_boundary"), seed=0, truth=TRUTH)
    flipped = np.array([oracle.answer(Query(item=n)) for n in range(len(POOL))]) != TRUTH
    assert flipped.sum() > 200
    assert np.abs(POOL.x[flipped, 0] - 0.5).max() < 0.45
    assert oracle.error(Halfspace(np.array([1.0, 0, 0]), -0.5)) == 0


def test_items_of_unknown_truth_are_left_out():
    truth = np.where(np.arange(len(POOL)) < 2, 0, TRUTH)
    oracle = SimulatedOracle(POOL, MassartFlips(eta=0), seed=0, truth=truth)
    assert [query.item for query in oracle.unanswerable()] == [0, 1]
    assert oracle.error(Halfspace(np.array([-1.0, 0, 0]), 0.5)) == 1
    with pytest.raises(InvalidInput, match="not known"):
        oracle.answer(Query(item=1))


@pytest.mark.parametrize("truth", [TRUTH[1:], 2 * TRUTH, 0 * TRUTH])
def test_a_malformed_truth_is_refused(truth):
    with pytest.raises(InvalidInput, match="truth"):
        SimulatedOracle(POOL, MassartFlips(eta=0), seed=0, truth=truth)


def test_ogd_assumes_the_worst_rate():
    assert assumption(ClassConditionalFlips(rho_positive=0.1, rho_negative=0.3)) == Massart(eta=0.3)
    with pytest.raises(InvalidInput, match=r"below 0\.5"):
        assumption(InstanceDependentFlips(rho=0.6))
    with pytest.raises(ValidationError, match="less than 1"):
        ClassConditionalFlips(rho_positive=0.6, rho_negative=0.4)
