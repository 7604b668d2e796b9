from typing import get_args

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import average_precision_score

from halfwise.core.fitting import adaptive, remedies, trees
from halfwise.core.fitting.judging import blend, held_out, judge
from halfwise.core.fitting.labels import NoisyLabels
from halfwise.core.fitting.methods import FitSettings, Method, fit_labels
from halfwise.core.sources.pool import Pool


def task(rows, rates=(0.2, 0.2), dimension=5, kind="number"):
    """A pool, its truth, and labels with these flip rates on negatives and on positives."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, dimension)).astype(np.float32)
    truth = np.where(x[:, 0] + x[:, 1] > 0, 1, -1).astype(np.int8)
    flipped = rng.random(rows) < np.where(truth > 0, rates[1], rates[0])
    return Pool(x, (kind,) * dimension), truth, np.where(flipped, -truth, truth)


def error(model, pool, truth):
    return np.mean(np.sign(model.scores(pool.x)) != truth)


@pytest.mark.parametrize("method", get_args(Method))
def test_each_method_learns_and_finds_the_flips(method):
    pool, truth, given = task(500)
    rows = np.random.default_rng(1).permutation(500)[:400]  # The rest have no label.
    outcome = fit_labels(pool, NoisyLabels.of(rows, given[rows]), FitSettings(method=method))
    flipped = (given != truth)[rows]
    assert error(outcome.model, pool, truth) < 0.09
    assert average_precision_score(flipped, outcome.wrong) > 0.85
    assert outcome.wrong.mean() == pytest.approx(flipped.mean(), abs=0.06)


def test_clean_labels_are_not_suspected():
    pool, _, given = task(300, rates=(0, 0))
    assert np.mean(fit_labels(pool, NoisyLabels.of(np.arange(300), given), FitSettings()).wrong > 0.5) < 0.01


@pytest.mark.parametrize("remedy", [remedies.rank_pruning, remedies.co_teaching])
def test_dropping_labels_beats_erm_under_lopsided_flips(remedy):
    pool, truth, given = task(2000, rates=(0.02, 0.35))
    assert error(remedy(pool.x, given, 0), pool, truth) < 0.8 * error(
        remedies.erm(pool.x, given, 0), pool, truth
    )


def test_the_rows_that_each_of_a_pair_learns_from(monkeypatch):
    monkeypatch.setattr(remedies, "train_pair", lambda x, y, choose, seed: choose)
    monkeypatch.setattr(remedies, "_pruned", lambda x, y, seed: np.arange(4) < 1)
    decoupled, taught = remedies.decoupling(None, None, 0), remedies.co_teaching(None, None, 0)
    margins = np.array([[2.0, -3, -1, 1], [1, -1, 2, -2]])
    assert decoupled(margins, 0).all()
    assert taught(margins, 0).all()
    assert decoupled(margins, 0.5).tolist() == [False, False, True, True]
    assert taught(margins, 0.5).tolist() == [[True, True, True, False], [True, False, True, True]]


def test_trees_find_what_the_model_missed_on_many_rows(monkeypatch):
    monkeypatch.setattr(trees, "MOST_ROWS", 300)
    pool, _, _ = task(2000, dimension=3)
    truth = np.sign(np.sin(3 * pool.x[:, 0]))
    evidence = np.log(4) * np.where(np.random.default_rng(1).random(2000) < 0.2, -truth, truth)
    log_odds = trees.with_trees(pool.x, [pool.x[:, 1]], evidence, 0, lambda done, step: None)
    assert np.mean(np.sign(log_odds) != truth) < 0.05


def test_items_that_the_learner_never_heard_are_judged_too(monkeypatch):
    monkeypatch.setattr(adaptive, "FIRST_ITEMS", 150)
    monkeypatch.setattr(adaptive, "MOST_ITEMS", 450)
    pool, truth, given = task(3000, kind="embedding")
    outcome = fit_labels(pool, NoisyLabels.of(np.arange(3000), given), FitSettings(linear=True))
    assert error(outcome.model.halfspace(), pool, truth) < 0.04
    assert average_precision_score(given != truth, outcome.wrong) > 0.97


@pytest.mark.parametrize("method", ["adaptive", "erm"])
def test_one_careful_annotator_outweighs_two_careless_ones(method):
    pool, truth, _ = task(300)
    rng = np.random.default_rng(2)
    votes = np.where(rng.random((3, 300)) < [[0.02], [0.4], [0.4]], -truth, truth)
    labels = NoisyLabels.of(np.tile(np.arange(300), 3), votes.ravel(), np.repeat(np.arange(3), 300))
    outcome = fit_labels(pool, labels, FitSettings(method=method))
    assert np.mean(np.sign(outcome.log_odds) != truth) < 0.03 < np.mean(np.sign(votes.sum(axis=0)) != truth)


def test_no_group_is_scored_by_a_model_that_saw_it():
    group = np.random.default_rng(0).integers(30, size=200)
    seen = held_out(lambda rows: lambda others: np.isin(group[others], group[rows]), group, 5, 0)
    assert not seen.any()


def test_scores_become_the_true_log_odds():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(scale=4, size=20_000)
    truth = np.where(rng.random(20_000) < expit(log_odds), 1, -1)
    labels = NoisyLabels.of(np.arange(20_000), np.where(rng.random(20_000) < 0.2, -truth, truth))
    evidence = labels.evidence(np.array([[0.2, 0.2]]))
    useless = rng.normal(size=20_000)
    assert np.abs(expit(blend([log_odds / 50, useless], [3, 1], evidence)) - expit(log_odds)).mean() < 0.04
    assert np.abs(expit(judge(log_odds / 50, labels)) - expit(log_odds + evidence)).mean() < 0.03
