"""Each shortcut against a slow and plain reference."""

from concurrent.futures import Future

import numpy as np
import pytest
from scipy.special import expit, ndtr

from halfwise.core.learners.adaptive import history, kernels, solvers
from halfwise.core.learners.adaptive.background import Background
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.adaptive.votes import Vote
from halfwise.core.models.gaussian_process import Kernel

KERNEL = Kernel(0.2, np.full(3, 0.3), 0.5, np.full(3, 0.1))


@pytest.mark.parametrize(
    ("mean", "evidence", "slack"), [(0, 2, (0.1, 0.1)), (1.5, -1.4, (0.01, 0.3)), (-0.4, -9, (0.2, 0.05))]
)
def test_the_tilted_moments_match_quadrature(mean, evidence, slack):
    variance, blur, score = 0.7, 0.04, np.linspace(-12, 12, 20_001)
    positive = slack[0] + (1 - sum(slack)) * ndtr(score / np.sqrt(blur))
    likelihood = positive * expit(evidence) + (1 - positive) * expit(-evidence)
    density = likelihood * np.exp(-((score - mean) ** 2) / (2 * variance))
    a, b = kernels.tilt(float(mean), variance, blur, float(evidence), slack)
    assert mean + a * variance == pytest.approx(np.average(score, weights=density))
    assert variance - b * variance**2 == pytest.approx(np.cov(score, aweights=density, ddof=0))


@pytest.mark.parametrize("bounded", [False, True])
def test_a_cavity_is_the_prediction_without_the_item(bounded):
    rng = np.random.default_rng(0)
    rows, precision, shift = rng.standard_normal((30, 3)), rng.uniform(0.1, 3, 30), rng.standard_normal(30)
    solver = solvers.Bounded(KERNEL, rows, rows) if bounded else solvers.Exact(KERNEL, rows)
    solution = solver.solve(precision, shift)
    prior = 0.2 + 0.3 * rows @ rows.T + 0.5 * np.exp(-0.1 * ((rows[:, None] - rows) ** 2).sum(axis=2))
    gain = np.linalg.solve(prior[1:, 1:] + np.diag(1 / precision[1:]), prior[0, 1:])
    assert solution.cavity_mean[0] == pytest.approx(gain @ (shift / precision)[1:], abs=1e-3)
    assert solution.cavity_variance[0] == pytest.approx(prior[0, 0] - gain @ prior[0, 1:], abs=1e-3)


@pytest.mark.parametrize("features", ["auto", "linear"])
def test_votes_between_refits_give_the_posterior_of_their_sites(worlds, features):
    world = worlds.halfspace(rows=200)
    learner = world.learner(features=features)
    learner.tell(*(world.answer(item, 0.2, annotator="ann", purpose="imported") for item in range(100)))
    learner.tell(*(world.answer(item, 0.2, annotator="bob") for item in range(95, 105)))
    belief, rows = learner._history.current(), learner._items.rows(range(200))
    precision, shift, _ = belief.sites_of(range(105))
    solved = solvers.Exact(belief.fit.kernel, rows[:105]).solve(precision, shift).posterior
    assert belief.fit.count == 100
    np.testing.assert_allclose(belief.posterior.moments(rows), solved.moments(rows), atol=1e-3)


@pytest.mark.parametrize("features", ["auto", "linear"])
def test_items_that_join_a_joint_late_are_as_if_they_had_always_been_in_it(worlds, features):
    world = worlds.halfspace(rows=200)
    learner = world.learner(features=features)
    learner.tell(*(world.answer(item, 0.2, purpose="imported") for item in range(100)))
    belief, keys = learner._history.current(), [*range(90, 130), 5]
    rows, votes = learner._items.rows(keys), [Vote(key, "", key % 3 > 0, False, False) for key in keys[:20]]
    k = belief.to_basis(rows)
    whole, part = belief.joint(keys, rows, k), belief.joint(keys[:30], rows[:30], k[:30])
    for joint in (whole, part):
        belief.observe(joint, {key: place for place, key in enumerate(keys)}, votes)
    for found, expected in zip(belief.extended(part, keys, rows, k), whole, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-4)


class Held:
    """An executor whose work is under way, and ends when its result is wanted."""

    def __init__(self):
        self.submitted = 0

    def submit(self, work, *arguments):
        self.submitted += 1
        future = Future()
        future.set_running_or_notify_cancel()
        future.result = lambda: work(*arguments)
        return future


def test_a_refit_in_the_background_changes_no_model(worlds, monkeypatch):
    monkeypatch.setattr(history, "QUICK_REFIT", 0)
    world, background = worlds.halfspace(), Held()
    learner, replayed, restored = (
        Adaptive(world.pool, background=Background(background, background)),
        world.learner(),
        world.learner(),
    )
    answers = world.label(learner, 90, 0.2)
    learner.tell(imported := world.answer(0, purpose="imported"))
    answers += [imported, *world.label(learner, 30, 0.2)]
    restored.restore(learner.snapshot())
    replayed.tell(*answers)
    assert background.submitted > 3
    for other in (replayed, restored):
        np.testing.assert_array_equal(
            other.model().scores(world.pool.x), learner.model().scores(world.pool.x)
        )


def test_an_older_working_set_stands_in_for_a_while_and_asks_nothing_twice(worlds):
    world, draws = worlds.halfspace(), Held()
    learner = Adaptive(world.pool, background=Background(Held(), draws))
    answers = world.label(learner, 400, 0.2)
    assert draws.submitted == 0
    answers += world.label(learner, 400, 0.2)
    assert draws.submitted >= 2
    assert len({answer.query.item for answer in answers}) == 800
    assert world.error(learner) < 0.02
