"""Where real sessions go wrong."""

from dataclasses import replace

import numpy as np
import pytest

from halfwise.core.learners.adaptive import solvers
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.protocol import Answer, Query
from halfwise.core.simulation import saving
from halfwise.core.simulation.loop import models_at
from halfwise.core.simulation.noise import MassartFlips
from halfwise.core.simulation.oracle import SimulatedOracle
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream import Stream


def gaussian(seed, rows, columns):
    return np.random.default_rng(seed).standard_normal((rows, columns))


@pytest.mark.parametrize(("flips", "most"), [(0.0, 0.01), (0.2, 0.03), (0.35, 0.12)])
def test_it_learns_at_any_flip_rate_without_being_told(worlds, flips, most):
    world = worlds.halfspace()
    world.label(learner := world.learner(), 250, flips)
    assert world.error(learner) < most


def test_a_crowd_that_misses_positives_is_seen_through_though_each_gives_two_labels(worlds):
    missed = []
    for seed in range(4):
        world = worlds.halfspace(seed)
        world.label(learner := world.learner(), 2, team={str(name): (0.05, 0.35) for name in range(150)})
        missed += [each.on_positives.value - each.on_negatives.value for each in learner.annotators()]
    assert np.mean(missed) > 0.1


def test_it_looks_past_the_first_boundary_that_fits(worlds):
    errors = []
    for seed in range(6):
        x = gaussian(seed, 3000, 2)
        world = worlds(x, np.sin(3 * np.hypot(*x.T)) > 0, seed)
        world.label(learner := world.learner(), 200)
        errors.append(world.error(learner))
    assert max(errors) < 0.03


def test_a_stream_is_learned_near_the_information_limit():
    stream, errors = Stream(dimension=20), []
    for seed in range(5):
        oracle = SimulatedOracle(stream, MassartFlips(eta=0.2), seed=seed)
        errors.append(oracle.error(next(models_at([510], Adaptive(stream, seed=seed), oracle))))
    assert np.median(errors) < 0.0125


@pytest.mark.parametrize(("share", "flips", "least"), [(0.02, 0.1, 0.8), (0.01, 0, 0.9), (0.005, 0.2, 0.2)])
def test_a_rare_class_is_found(worlds, share, flips, least):
    recalls = []
    for seed in range(8):
        world = worlds.halfspace(seed, rows=4000, share=share)
        world.label(learner := world.learner(), 300, flips)
        recalls.append(world.recall(learner))
        assert world.error(learner) <= share
    assert np.mean(recalls) > least


def test_it_recovers_when_the_first_thirty_answers_are_no(worlds):
    world = worlds.halfspace(share=0.05)
    learner = world.learner()
    learner.tell(*map(world.answer, np.flatnonzero(world.truth < 0)[:30]))
    assert learner.progress().phase == "initialize"
    world.label(learner, 80)
    assert learner.progress().phase == "refine"
    assert world.recall(learner) > 0.8


@pytest.mark.parametrize("seed", range(3))
def test_a_positive_cluster_far_from_the_boundary_is_found(worlds, seed):
    x = gaussian(seed, 3000, 20)
    x[:150] = x[:150] / 2 + np.r_[-3, 4, np.zeros(18)]
    world = worlds(x, (x[:, 0] > 0) | (np.arange(3000) < 150), seed)
    world.label(learner := world.learner(), 200, 0.1)
    assert world.wrong(learner)[:150].mean() < 0.1


def test_one_wrong_answer_on_an_item_that_fills_many_rows_is_put_right(worlds):
    right = {"counted": 0, "uncounted": 0}
    for seed in range(6):
        x = gaussian(seed, 3000, 6)
        x[:12] = [-0.5, 3, 3, 0, 0, 0] + x[:12] / 10
        for name, copies in (("counted", np.r_[3000, np.ones(2999, np.int64)]), ("uncounted", None)):
            world = worlds(x, x[:, 0] > 0, seed)
            learner = Adaptive(replace(world.pool, copies=copies), seed=seed)
            learner.tell(Answer(Query(item=0), 1))
            world.label(learner, 30, 0.1)
            right[name] += not world.wrong(learner)[0]
    assert right["counted"] == 6 > right["uncounted"]


@pytest.mark.parametrize(("rows", "columns", "seeds", "most"), [(5000, 40, 4, 0.012), (6000, 128, 3, 0.02)])
def test_three_columns_are_picked_out_of_many(worlds, rows, columns, seeds, most):
    errors = []
    for seed in range(seeds):
        x = gaussian(seed, rows, columns)
        world = worlds(x, x[:, :3].sum(axis=1) > 0, seed)
        world.label(learner := world.learner(), 400, 0.2)
        errors.append(world.error(learner))
    assert np.mean(errors) < most


def test_a_curved_boundary_is_learned_unless_a_halfspace_is_asked_for(worlds):
    x = gaussian(0, 2000, 2)
    world = worlds(x, x[:, 0] * x[:, 1] > 0)
    for learner in (curved := world.learner(), linear := world.learner(features="linear")):
        world.label(learner, 120, 0.1)
    assert world.error(curved) < 0.08 < 0.25 < world.error(linear)
    assert curved.model().halfspace() is None
    model = linear.model()
    np.testing.assert_allclose(model.halfspace().scores(world.pool.x), model.scores(world.pool.x), atol=1e-4)


def test_coin_tosses_on_random_items_bring_no_confidence(worlds):
    world = worlds.halfspace(columns=20)
    learner = world.learner()
    learner.tell(*(world.answer(item, 0.5) for item in range(300)))
    assert np.mean(np.abs(learner.model().probabilities(world.pool.x) - 0.5) > 0.4) < 0.05


def test_probabilities_are_calibrated(worlds):
    gaps = []
    for seed in range(3):
        x = gaussian(seed, 3000, 11)
        world = worlds(x[:, :10], x[:, :3].sum(axis=1) + x[:, 10] / 2 > 0, seed)
        world.label(learner := world.learner(), 400, 0.2)
        gaps.append(saving.calibration_error(learner.model().probabilities(world.pool.x), world.truth))
    assert np.mean(gaps) < 0.05


def test_a_constant_column_and_a_wild_value_do_no_harm(worlds):
    x = np.column_stack([gaussian(0, 2000, 3), np.full(2000, 0.1), np.arange(2000) % 7])
    positive = x[:, 0] + x[:, 4] > 3
    x[0, 4] = 9999
    world = worlds(x, positive)
    world.label(learner := world.learner(), 100)
    x[:, 3] = 0.2
    assert np.mean((learner.model().scores(world.scaling.apply(x)) > 0) != positive) < 0.03


@pytest.mark.parametrize("features", ["auto", "linear"])
def test_it_stays_sound_at_twenty_thousand_labels(worlds, monkeypatch, features):
    monkeypatch.setattr(solvers, "BASIS", 100)  # keeps the test quick
    world = worlds.halfspace(rows=21_000)
    learner = world.learner(features=features)
    learner.tell(*(world.answer(item, 0.2, purpose="imported") for item in range(20_000)))
    world.label(learner, 70, 0.2)
    mean, deviation = learner.model().moments(world.pool.x[:2000])
    assert np.mean((mean > 0) != (world.truth[:2000] > 0)) < 0.015
    assert 0 < deviation.min() <= deviation.max() < mean.std()
    assert learner.annotators()[0].error_rate.value == pytest.approx(0.2, abs=0.015)


@pytest.mark.parametrize(("rows", "columns"), [(2, 1), (3, 40), (700, 1), (300, 1536)])
@pytest.mark.parametrize("kind", ["number", "indicator", "embedding"])
def test_any_shape_of_pool_can_be_labelled_to_its_end(rows, columns, kind):
    x = gaussian(0, rows, columns).astype(np.float32)
    learner = Adaptive(Pool((x > 0).astype(np.float32) if kind == "indicator" else x, (kind,) * columns))
    asked = []
    while queries := learner.ask(400):
        learner.tell(*(Answer(query, 1 if x[query.item, 0] > 0 else -1) for query in queries))
        asked += [query.item for query in queries]
    assert sorted(asked) == list(range(rows))
    assert np.isfinite(learner.model().probabilities(x)).all()


def test_an_imported_label_is_never_asked_again(worlds):
    world = worlds.halfspace(rows=60)
    learner, restored = world.learner(), world.learner()
    learner.tell(*(world.answer(item, 0.3, annotator="old", purpose="imported") for item in range(40)))
    world.label(learner, 1, team={"ann": 0})
    restored.restore(learner.snapshot())
    for each in (learner, restored):
        assert sorted(query.item for query in each.ask(60, annotator="bob")) == list(range(40, 60))


def test_the_order_of_imported_labels_does_not_matter(worlds):
    world = worlds.halfspace()
    answers = [world.answer(item, 0.2, purpose="imported") for item in range(150)]
    first, second = world.learner(), world.learner()
    first.tell(*answers)
    second.tell(*reversed(answers))
    np.testing.assert_array_equal(first.model().scores(world.pool.x), second.model().scores(world.pool.x))


def test_hunting_asks_for_the_positives_first(worlds):
    world = worlds.halfspace(share=0.03)
    learner = world.learner(goal="find_positives")
    learner.tell(Answer(Query(item=int(world.truth.argmax())), 1))
    assert sum(answer.label > 0 for answer in world.label(learner, 100)) > 50
