"""What theory says about learning from noisy labels, as formulas. The planner states their assumptions.

All but the information limit hold for labels drawn independently at random, never for those a learner chose.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from halfwise.core.arrays import Floats


def information_limit(dimension: int, eta: float, epsilon: float) -> float:
    """About the fewest labels, however chosen, that can locate a halfspace to a disagreement of epsilon."""
    return (dimension - 1) * -math.log(math.sin(math.pi * epsilon)) / _capacity(eta)


def limit_error(dimension: int, eta: float, labels: ArrayLike) -> Floats:
    """The information limit the other way round: about the least disagreement that the labels allow."""
    return np.asarray(np.arcsin(np.exp(-np.asarray(labels) * _capacity(eta) / (dimension - 1))) / np.pi)


def _capacity(eta: float) -> float:
    """ln 2 − H(η), the nats in a label flipped at the rate η, in a form that stays exact near 1/2."""
    h = 1 - 2 * eta
    return math.log(2) if h == 1 else h * math.atanh(h) + math.log1p(-h * h) / 2


def excess_risk(masses: ArrayLike, positive_chances: ArrayLike, predictions: ArrayLike) -> float:
    """E[|2η − 1|·1{g ≠ g*}] on finitely many points, where η is the chance of a positive label."""
    lean = 2 * np.asarray(positive_chances) - 1
    return float(np.sum(np.asarray(masses) * np.abs(lean) * (lean * np.asarray(predictions) < 0)))


def erm_rate(dimension: float, labels: float, gap: float, delta: float) -> float:
    """ERM's excess risk under a Massart gap, up to an unknown constant, for labels ≥ dimension."""
    return (dimension * math.log(math.e * labels / dimension) + math.log(2 / delta)) / (gap * labels)


def erm_labels(dimension: int, gap: float, epsilon: float, delta: float) -> float:
    """The labels at which `erm_rate` over the gap, the scale of the disagreement, comes down to epsilon."""
    labels = float(dimension)
    for _ in range(50):  # a contraction, since the labels enter through a logarithm
        labels *= erm_rate(dimension, labels, gap, delta) / (gap * epsilon)
    return labels


def finite_class_bound(classifiers: int, labels: int, gap: float, delta: float) -> float:
    """ERM's excess risk among finitely many classifiers, with explicit constants."""
    a = math.log(2 * classifiers / delta) / labels
    return 2 * a / gap + 4 * a / 3


def linear_bound(rho: float, labels: int, reach: float, delta: float) -> float:
    """ERM's excess loss under instance- and label-dependent noise. `reach` is L·max|x|·max|w|."""
    deviation = reach * (2 + math.sqrt(math.log(4 / delta) / 2)) / math.sqrt(labels)
    return _noisy_erm_bound(rho, reach, deviation)


def kernel_bound(rho: float, labels: int, reach: float, delta: float) -> float:
    """The same in a reproducing kernel Hilbert space. `reach` is L·max √k(x, x)·max‖f‖."""
    deviation = 2 * reach * (1 + math.sqrt(math.log(8 / delta) / 2)) / math.sqrt(labels)
    return _noisy_erm_bound(rho, reach, deviation)


def _noisy_erm_bound(rho: float, reach: float, deviation: float) -> float:
    """3Cρ + 4G with C = 2·reach. It fails four times as often as G does, so G is taken at δ/4."""
    return 3 * (2 * reach) * rho + 4 * deviation


def worst_case_floor(rho: float) -> float:
    """The excess risk that no learner beats on every such noise, from the noisy labels alone."""
    return rho / 16


@dataclass(frozen=True, eq=False)
class World:
    """Finitely many points: each one's mass, and its chance of a positive true label and noisy answer."""

    masses: Floats
    truth: Floats
    answers: Floats


def floor_worlds(rho: float) -> tuple[World, World]:
    """The floor's proof: two three-point worlds with the same answers, which need opposite classifiers."""

    def world(middle: float, flip_positive: float, flip_negative: float) -> World:
        answer = (1 - flip_positive) * middle + flip_negative * (1 - middle)
        return World(np.array([1 / 8, 3 / 4, 1 / 8]), np.array([1, middle, 0]), np.array([1, answer, 0]))

    return world(1 / (2 - rho), rho / 2, 0), world((1 - rho) / (2 - rho), 0, rho / 2)
