"""Batches, and several simulated annotators who err independently."""

from collections import Counter

import numpy as np
import pytest

from halfwise.core.learners.adaptive.learner import MOST_VOTES
from halfwise.core.learners.protocol import Answer, Query

TEAM = {"careful": 0.05, "fair": 0.1, "careless": 0.4}


def rates(learner):
    return {found.name: found.error_rate for found in learner.annotators()}


def test_near_copies_on_the_boundary_fill_at_most_two_places_of_ten(worlds):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((1200, 5))
    x[:200] = [0, 1, -1, 1, 0] + 0.01 * x[:200]
    world = worlds(x, x[:, 0] > 0)
    learner = world.learner()
    learner.tell(*map(world.answer, range(200, 240)))
    assert sum(query.item < 200 for query in learner.ask(10)) <= 2


def test_a_batch_of_a_thousand_is_distinct_and_new(worlds):
    world = worlds.halfspace()
    answers = world.label(learner := world.learner(), 30)
    items = {query.item for query in learner.ask(1000)} - {answer.query.item for answer in answers}
    assert len(items) == 1000


def test_batches_of_twenty_cost_little(worlds):
    single, batched = [], []
    for seed in range(16):
        world = worlds.halfspace(seed, columns=10)
        for errors, rounds, batch in ((single, 120, 1), (batched, 7, 20)):
            world.label(learner := world.learner(), rounds, 0.1, batch=batch)
            errors.append(world.error(learner))
    assert np.mean(batched) < 1.15 * np.mean(single)


def test_the_worst_annotator_is_named_and_does_no_harm(worlds):
    errors, covered = [], []
    for seed in range(4):
        world = worlds.halfspace(seed, columns=10)
        world.label(learner := world.learner(), 100, team=TEAM)
        world.label(without := world.learner(), 100, team={"careful": 0.05, "fair": 0.1})
        found = rates(learner)
        assert max(found, key=lambda name: found[name].value) == "careless"
        covered += [found[name].low <= rate <= found[name].high for name, rate in TEAM.items()]
        errors.append([world.error(learner), world.error(without)])
    assert np.mean(covered) > 0.7
    assert np.diff(np.mean(errors, axis=0))[0] > -0.01


@pytest.mark.parametrize("seed", range(4))
def test_an_inverter_is_recognised_among_an_honest_majority(worlds, seed):
    world = worlds.halfspace(seed)
    world.label(learner := world.learner(), 60, team={"inverter": 1.0, "ann": 0.05, "bob": 0.1})
    found = rates(learner)
    assert found["inverter"].low > 0.5 > max(found["ann"].high, found["bob"].high)
    assert world.error(learner) < 0.03


def test_an_inverter_who_came_first_is_outvoted(worlds):
    errors = []
    for seed in range(4):
        world = worlds.halfspace(seed)
        world.label(learner := world.learner(), 60, team={"inverter": 1.0})
        world.label(learner, 60, team={"ann": 0.05, "bob": 0.1})
        assert rates(learner)["inverter"].low > 0.5
        errors.append(world.error(learner))
    assert np.mean(errors) < 0.03


def test_each_class_has_its_own_flip_rate(worlds):
    world = worlds.halfspace()
    learner = world.learner()
    learner.tell(*(world.answer(item, (0.05, 0.35)) for item in range(600)))
    (found,) = learner.annotators()
    assert (found.on_negatives.value, found.on_positives.value) == pytest.approx((0.05, 0.35), abs=0.06)
    assert world.error(learner) < 0.06


def test_the_regulariser_is_no_part_of_a_reported_rate(worlds):
    world = worlds.halfspace()
    world.label(learner := world.learner(), 200)
    assert rates(learner)[""].value < 0.05


def test_two_hundred_annotators_are_ranked(worlds):
    world = worlds.halfspace(rows=3000)
    flips = np.where(np.arange(200) % 10, 0.1, 0.5)
    learner = world.learner(features="linear")
    learner.tell(*(world.answer(i, flips[i % 200], annotator=f"{i % 200:03}") for i in range(3000)))
    estimates = np.array([rate.value for rate in rates(learner).values()])
    assert np.mean(flips[np.argsort(estimates)[-20:]] == 0.5) >= 0.7


def test_a_trusted_label_counts_as_true_and_is_not_asked_again(worlds):
    world = worlds.halfspace(rows=100)
    learner = world.learner()
    learner.tell(*(world.answer(item, annotator=name) for item in range(60) for name in ("ann", "bob")))
    learner.tell(Answer(Query(item=0), -int(world.truth[0]), "owner", trusted=True))
    opinions = learner.opinions()
    assert opinions.positive[0] == (world.truth[0] < 0)
    assert opinions.wrong[[0, 1, -1]].tolist() == [1, 1, 0]
    assert rates(learner)["owner"].high == 0
    assert 0 not in {query.item for query in learner.ask(100, annotator="carol")}


def test_answers_on_trusted_items_expose_an_inverted_majority(worlds):
    world = worlds.halfspace()
    learner = world.learner()
    learner.tell(*(world.answer(item, annotator="owner", trusted=True) for item in range(30)))
    team = {"one": 0.95, "two": 0.95, "ann": 0.05}
    learner.tell(*(world.answer(item, team[name], annotator=name) for item in range(10) for name in team))
    world.label(learner, 40, team=team)
    assert world.error(learner) < 0.05


def test_second_opinions_are_few_from_others_and_never_loop(worlds):
    world = worlds.halfspace(rows=500)
    answers = world.label(world.learner(), 30, team=dict.fromkeys("abcdefgh", 0.2))
    votes = Counter(answer.query.item for answer in answers)
    assert len({(answer.query.item, answer.annotator) for answer in answers}) == len(answers)
    assert 1 < max(votes.values()) <= MOST_VOTES
    large = worlds.halfspace(rows=5000, columns=20)
    answers = large.label(large.learner(), 50, team={"ann": 0.0, "bob": 0.0})
    assert len({answer.query.item for answer in answers}) > 90


def test_flipped_labels_head_the_suspects_and_the_consensus_mends_them(worlds):
    world = worlds.halfspace()
    answers = [world.answer(item, 0.2, purpose="imported") for item in world.rng.permutation(400)]
    flipped = np.array([answer.label != world.truth[answer.query.item] for answer in answers])
    learner = world.learner()
    learner.tell(*answers)
    opinions = learner.opinions()
    assert flipped[np.argsort(-opinions.wrong)[:50]].mean() > 0.9
    assert opinions.wrong.mean() == pytest.approx(flipped.mean(), abs=0.04)
    assert np.mean((opinions.positive > 0.5) != (world.truth[opinions.items] > 0)) < 0.07
