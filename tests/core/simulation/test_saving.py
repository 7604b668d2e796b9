import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from halfwise.core.simulation import saving
from halfwise.core.simulation.peers import PEERS

STOCK = {"margin-lr": LogisticRegression(), "margin-lr-0.1": LogisticRegression(C=0.1), "margin-svm": SVC()}


@pytest.mark.parametrize("columns", [4, 300])
@pytest.mark.parametrize("name", STOCK)
def test_a_peer_is_margin_sampling_with_the_stock_classifier(name, columns):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((60, columns)) * np.r_[np.ones(4), np.full(columns - 4, 0.01)]
    answers = np.where(x[:, 0] + rng.standard_normal(60) > 0, 1, -1)
    asked = np.random.default_rng(1).permutation(60)[:10].tolist()
    for _ in range(10):
        margins = np.abs(STOCK[name].fit(x[asked], answers[asked]).decision_function(x))
        margins[asked] = np.inf
        asked.append(margins.argmin())
    (scorer,) = PEERS[name].run(x, answers, [20], np.random.default_rng(1), warm_up=10)
    np.testing.assert_allclose(
        scorer(x), STOCK[name].fit(x[asked], answers[asked]).decision_function(x), atol=0.01
    )


@pytest.mark.parametrize(
    ("ours", "times"), [([9, 5, 3, 3], 400 / 150), ([9, 3, 5, 3], 400 / 350), ([3] * 4, 8), ([9, 3, 3, 5], 0)]
)
def test_a_saving_counts_from_where_our_curve_stays_at_or_below_the_peers_end(ours, times):
    checkpoints = (50, 100, 200, 400) if ours[1] == 5 else (50, 100, 300, 400)
    assert saving.saving(np.array(ours), np.array([20, 10, 6, 4]), checkpoints) == pytest.approx(times)


def test_the_measures_on_a_worked_example():
    truth, chances = np.array([1, -1, -1, -1]), np.array([0.25, 0.25, 0.25, 0.05])
    assert (saving.error(chances - 0.5, truth), saving.balanced_error(chances - 0.5, truth)) == (25, 50)
    assert saving.log_loss(chances, truth) == pytest.approx(-np.log(0.25 * 0.75**2 * 0.95) / 4)
    assert saving.calibration_error(chances, truth) == pytest.approx((0.25 + 0.05) / 4)
    assert saving.combine([[0], [3]]) == pytest.approx([1])
