import pytest

from halfwise.core.learners.ogd.learner import Ogd
from halfwise.core.learners.ogd.settings import Massart, OgdSettings, Tsybakov
from halfwise.core.sources.stream import Stream
from halfwise.core.theory.planner import PlanRequest, plan


def test_the_headline_task():
    promise = {"noise": Massart(eta=0.2), "epsilon": 0.01}
    result = plan(PlanRequest(dimension=20, **promise))
    assert result.ogd_labels.value == Ogd(Stream(dimension=20), OgdSettings(**promise)).progress().planned
    assert result.information_limit.value == 341
    assert result.worst_case_floor.value == 0.4 / 16
    assert all(figure.value > 0 and figure.assumptions for _, figure in result)


def test_the_finite_class_example():
    result = plan(PlanRequest(dimension=2, noise=Massart(eta=0.375), labels=1000, classifiers=20))
    assert result.finite_class_bound.value == pytest.approx(0.0624, abs=5e-5)


def test_a_figure_that_does_not_apply_says_why():
    result = plan(PlanRequest(dimension=20, noise=Tsybakov(alpha=0.51)))
    assert (result.ogd_labels.value, result.passive_rate.value, result.linear_bound.value) == (None,) * 3
    assert "limit" in result.ogd_labels.meaning
    assert "Massart" in result.passive_rate.meaning
    assert "rho" in result.linear_bound.meaning
    assert plan(PlanRequest(dimension=20, noise=Massart(eta=0), labels=5)).passive_rate.value is None


@pytest.mark.parametrize("eta", [0, 0.49999999999999994])
@pytest.mark.parametrize(("dimension", "epsilon", "delta"), [(2, 0.499999, 0.999), (10**6, 1e-9, 1e-12)])
def test_the_extremes_give_finite_figures(eta, dimension, epsilon, delta):
    request = PlanRequest(dimension=dimension, noise=Massart(eta=eta), epsilon=epsilon, delta=delta)
    assert all(figure.value is None or 0 <= figure.value < 1e100 for _, figure in plan(request))
