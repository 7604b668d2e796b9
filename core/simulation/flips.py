"""The noise models as kernels, for the simulated oracle and the compiled run alike."""

import math
from typing import NamedTuple, get_args

import numpy as np
from numba import njit

from halfwise.core.arrays import Floats
from halfwise.core.learners.ogd.settings import GeometricTsybakov
from halfwise.core.simulation.noise import (
    ClassConditionalFlips,
    InstanceDependentFlips,
    MassartFlips,
    MassartPattern,
    OracleNoise,
    TsybakovFlips,
)
from halfwise.core.sources.vectors import dot

BY_CLASS, ONE_CLASS, QUADRANT, ONE_SIDE, NEAR_BOUNDARY, FADING, FADING_ELSEWHERE, LEANING = range(8)
NEAR = 0.25


class Flips(NamedTuple):
    """A noise model in numbers. A rate for each class, or a gap 1 − 2η = min(1, scale·distance^power)."""

    pattern: int
    positive: float = 0.0
    negative: float = 0.0
    scale: float = 0.0
    power: float = 0.0


def as_flips(noise: OracleNoise, peak_density: float) -> Flips:
    """`peak_density` bounds the density of a margin, and so the mass within a distance of a hyperplane."""
    match noise:
        case MassartFlips():
            return Flips(get_args(MassartPattern).index(noise.pattern), noise.eta, noise.eta)
        case ClassConditionalFlips():
            return Flips(BY_CLASS, noise.rho_positive, noise.rho_negative)
        case InstanceDependentFlips():
            return Flips(LEANING, noise.rho, noise.rho)
        case GeometricTsybakov():
            return Flips(FADING, scale=2 * noise.scale, power=1 / noise.alpha - 1)
        case TsybakovFlips():
            power = 1 / noise.alpha - 1
            log_scale = 0 if noise.scale is None else math.log(2) - power * math.log(noise.scale)
            scale = math.exp(min(log_scale + power * math.log(2 * peak_density), 700))
            return Flips(
                FADING if noise.pattern == "near_boundary" else FADING_ELSEWHERE, 0.0, 0.0, scale, power
            )


@njit(cache=True, nogil=True)
def flip_rate(flips: Flips, label: int, margin: float, side: float) -> float:
    """η(x), from the true label and the signed distances to the boundary and to the unrelated hyperplane."""
    pattern = flips.pattern
    if pattern in (FADING, FADING_ELSEWHERE):
        distance = abs(margin if pattern == FADING else side)
        return (1 - min(1.0, flips.scale * math.pow(distance, flips.power))) / 2
    rate = flips.positive if label > 0 else flips.negative
    if pattern == LEANING:
        return rate * (1 + math.tanh(2 * label * side)) / 2
    spared = (
        (pattern in (ONE_CLASS, QUADRANT) and label < 0)
        or (pattern in (ONE_SIDE, QUADRANT) and side < 0)
        or (pattern == NEAR_BOUNDARY and abs(margin) > NEAR)
    )
    return 0.0 if spared else rate


@njit(cache=True, nogil=True)
def coin(key: int, x: Floats) -> float:
    """A number in [0, 1) that looks random, but follows from the key and the point: SplitMix64's mixer."""
    state = np.uint64(key)
    for coordinate in x:
        bits = np.uint64(np.int64(coordinate * 2**24))  # coarse, so that rounding does not toss the coin anew
        state = (state ^ bits) + np.uint64(0x9E3779B97F4A7C15)
        state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        state ^= state >> np.uint64(31)
    return float(state >> np.uint64(11)) / 2.0**53


@njit(cache=True, nogil=True)
def answer_point(flips: Flips, target: Floats, unrelated: Floats, key: int, x: Floats) -> int:
    margin = dot(target, x)
    label = 1 if margin > 0 else -1
    return -label if coin(key, x) < flip_rate(flips, label, margin, dot(unrelated, x)) else label
