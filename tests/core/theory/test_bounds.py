import math

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import entropy

from halfwise.core.theory import bounds


def test_the_excess_risk_of_the_two_point_example():
    assert bounds.excess_risk([0.6, 0.4], [0.9, 0.65], [1, -1]) == pytest.approx(0.12)
    assert bounds.excess_risk([0.6, 0.4], [0.9, 0.65], [1, 1]) == 0


def test_the_finite_class_example():
    assert bounds.finite_class_bound(20, 1000, 0.25, 0.05) == pytest.approx(0.0624, abs=5e-5)


@pytest.mark.parametrize(("gap", "rate"), [(0.5, 0.1123), (0.25, 0.2246)])
def test_the_example_of_two_gaps(gap, rate):
    dimension = brentq(lambda d: d * math.log(math.e * 600 / d) - 30, 1, 600)
    assert bounds.erm_rate(dimension, 600, gap, 0.05) == pytest.approx(rate, abs=5e-5)


@pytest.mark.parametrize(("gap", "epsilon"), [(1, 0.49), (0.6, 0.01), (0.01, 1e-9)])
def test_erm_labels_inverts_the_rate(gap, epsilon):
    labels = bounds.erm_labels(20, gap, epsilon, 0.05)
    assert bounds.erm_rate(20, labels, gap, 0.05) / gap == pytest.approx(epsilon)


@pytest.mark.parametrize("eta", [0, 0.2, 0.45])
def test_the_information_limit_and_its_inverse(eta):
    labels = bounds.information_limit(20, eta, 0.01)
    assert labels * (math.log(2) - entropy([eta, 1 - eta])) == pytest.approx(19 * 3.4606, rel=1e-4)
    assert bounds.limit_error(20, eta, labels) == pytest.approx(0.01)


def test_the_bounds_under_instance_dependent_noise():
    """By hand, at δ/4 = 0.01: 3·4·0.1 = 1.2, plus 4G."""
    assert bounds.linear_bound(0.1, 400, 2, 0.04) == pytest.approx(1.2 + 4 * (0.2 + 0.15174), abs=1e-4)
    assert bounds.kernel_bound(0.1, 400, 2, 0.04) == pytest.approx(1.2 + 4 * (0.2 + 0.32552), abs=1e-4)


@pytest.mark.parametrize("rho", [0.05, 0.4, 0.95])
def test_no_classifier_beats_the_floor_in_both_worlds(rho):
    worlds = bounds.floor_worlds(rho)
    np.testing.assert_allclose(worlds[0].answers, worlds[1].answers)
    for middle in 1, -1:
        risks = [bounds.excess_risk(world.masses, world.truth, [1, middle, -1]) for world in worlds]
        assert min(risks) == 0
        assert np.mean(risks) >= bounds.worst_case_floor(rho) == rho / 16
