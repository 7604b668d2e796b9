import numpy as np
import pytest
from scipy.stats import binomtest

from halfwise.core.models.halfspace import Halfspace
from halfwise.core.quality.audit import draw_audit, judge, score_rows
from halfwise.core.quality.figures import Drawn, estimate
from halfwise.core.quality.true_labels import Answers

NO_SKIPS = np.zeros(0, np.int64)


def population(rng, rows=4000):
    """Chances from a model that is too sure of itself, and the truth."""
    score = rng.normal(-1, 4, rows)
    return 1 / (1 + np.exp(-2 * score)), np.where(rng.logistic(score) > 0, 1, -1).astype(np.int8)


def answers_about(truth, rng, people=1, flips=0.0):
    row, annotator = np.indices((len(truth), people)).reshape(2, -1)
    said = truth[row] * np.where(rng.random(len(row)) < flips, -1, 1).astype(np.int8)
    return Answers(row, annotator, said, np.zeros(len(row), np.bool_))


@pytest.mark.parametrize("seed", range(30))
def test_a_sample_has_distinct_rows_and_reaches_every_stratum(seed):
    rng = np.random.default_rng(seed)
    rows, size = int(rng.choice([2, 25, 300, 5000])), int(rng.choice([20, 200, 5000]))
    positive = rng.choice(
        [rng.random(rows), rng.random(rows) ** 30, np.zeros(rows), rng.random(rows).round()]
    )
    chosen, drawn = draw_audit(np.arange(rows), positive, size, rng)
    assert len(set(chosen)) == len(chosen) == min(size, rows)
    assert drawn.strata.sum() == rows
    assert set(drawn.stratum) == set(range(len(drawn.strata)))


def test_a_labelled_item_is_judged_without_its_label_unless_it_repeats():
    x, item_of_row = np.array([[1.0], [2.0], [-3.0]]), np.array([0, 1, 1, 2])
    rows, positive = score_rows(
        Halfspace(np.ones(1)), x, item_of_row, {0: 0.1, 1: 0.1}, np.random.default_rng(0)
    )
    assert (positive[rows.argsort()] > 0.5).tolist() == [False, True, True, False]


@pytest.mark.parametrize("right", [50, 43, 10])
def test_one_stratum_gives_the_exact_interval(right):
    drawn = Drawn(np.array([10**6]), np.zeros(50, np.int64), np.ones(50, np.int8))
    found = estimate(drawn, np.where(np.arange(50) < right, 1, -1), np.random.default_rng(0)).precision
    assert (found.low, found.high) == pytest.approx(tuple(binomtest(right, 50).proportion_ci()), abs=0.006)


@pytest.mark.parametrize(("people", "flips", "runs"), [(1, 0, 60), (3, 0.15, 25)])
def test_intervals_cover_the_truth_and_estimates_are_unbiased(people, flips, runs):
    rng, covered, errors = np.random.default_rng(0), 0, []
    for _ in range(runs):
        positive, truth = population(rng)
        rows, drawn = draw_audit(np.arange(len(truth)), positive, 200, rng)
        found = judge(drawn, answers_about(truth[rows], rng, people, flips), NO_SKIPS).figures.accuracy
        real = np.mean((positive > 0.5) == (truth > 0))
        covered += found.low < real < found.high
        errors.append(found.value - real)
        assert found.high - found.low < 0.13
    assert covered >= 0.88 * runs
    assert abs(np.mean(errors)) < 0.012


@pytest.mark.parametrize(("people", "flips"), [(1, 0.15), (3, 0.5)])
def test_single_or_random_answers_give_only_agreement(people, flips):
    rng = np.random.default_rng(0)
    positive, truth = population(rng)
    rows, drawn = draw_audit(np.arange(len(truth)), positive, 200, rng)
    finding = judge(drawn, answers_about(truth[rows], rng, people, flips), NO_SKIPS)
    assert finding.basis == "agreement"
    assert finding.figures.accuracy.value < np.mean((positive > 0.5) == (truth > 0)) - 0.05


def test_skipping_the_mistakes_does_not_hide_them():
    rng = np.random.default_rng(0)
    positive, truth = population(rng)
    rows, drawn = draw_audit(np.arange(len(truth)), positive, 200, rng)
    right = np.flatnonzero(drawn.predicted == truth[rows])
    answers = Answers(right, 0 * right, drawn.predicted[right], np.ones(len(right), np.bool_))
    found = judge(drawn, answers, np.setdiff1d(np.arange(200), right)).figures.accuracy
    assert found.low < np.mean((positive > 0.5) == (truth > 0))
