"""Draws a stream's points from a band |direction·x| ≤ width: exactly, and at a cost that no width raises."""

from typing import get_args

import numpy as np
from numba import njit
from numpy.random import Generator

from halfwise.core.arrays import Floats
from halfwise.core.sources.stream import Distribution, Stream
from halfwise.core.sources.vectors import dot, normalise

GAUSSIAN, LAPLACE, LOGISTIC, UNIFORM_BALL = range(4)
# The scales that give a coordinate unit variance.
LAPLACE_SCALE = np.sqrt(0.5)
LOGISTIC_SCALE = np.sqrt(3) / np.pi
# A band this wide holds over half of any of the distributions, so plain rejection is quick.
WIDE = 1.0


def distribution_code(stream: Stream) -> int:
    return get_args(Distribution).index(stream.distribution)


def draw(
    stream: Stream, count: int, rng: Generator, direction: Floats | None = None, width: float = np.inf
) -> Floats:
    """Shape (count, d): points of the stream, within `width` of the hyperplane normal to `direction`."""
    unit = np.zeros(stream.dimension)
    if direction is not None:
        normalise(np.array(direction, dtype=np.float64).reshape(unit.shape), unit)
    points = np.empty((count, stream.dimension))
    _draw_all(distribution_code(stream), unit, float(width) if unit.any() else np.inf, rng, points)
    return points


@njit(cache=True, nogil=True)
def _draw_all(distribution: int, direction: Floats, width: float, rng: Generator, points: Floats) -> None:
    for row in range(len(points)):
        draw_into(distribution, direction, width, rng, points[row])


@njit(cache=True, nogil=True)
def draw_into(distribution: int, direction: Floats, width: float, rng: Generator, x: Floats) -> None:
    """Write one point to `x`. The direction has unit length, unless the band is infinite."""
    if width >= WIDE:
        _anywhere(distribution, rng, x)
        while abs(dot(direction, x)) > width:
            _anywhere(distribution, rng, x)
    elif distribution in (GAUSSIAN, UNIFORM_BALL):
        _round_band(distribution, direction, width, rng, x)
    else:
        _product_band(distribution, direction, width, rng, x)


@njit(cache=True, nogil=True)
def _anywhere(distribution: int, rng: Generator, x: Floats) -> None:
    d = len(x)
    if distribution == LAPLACE:
        for i in range(d):
            x[i] = np.copysign(LAPLACE_SCALE * rng.standard_exponential(), rng.random() - 0.5)
    elif distribution == LOGISTIC:
        for i in range(d):
            x[i] = rng.logistic(0.0, LOGISTIC_SCALE)
    else:
        for i in range(d):
            x[i] = rng.standard_normal()
    if distribution == UNIFORM_BALL:
        x *= np.sqrt((d + 2) / dot(x, x)) * rng.random() ** (1 / d)


@njit(cache=True, nogil=True)
def _round_band(distribution: int, direction: Floats, width: float, rng: Generator, x: Floats) -> None:
    """With rotation invariance: draw the margin from its own density, then the slice at that margin."""
    d = len(x)
    while True:
        margin = width * (2 * rng.random() - 1)
        if distribution == GAUSSIAN:
            density = np.exp(-(margin**2) / 2)
        else:
            density = (1 - margin**2 / (d + 2)) ** ((d - 1) / 2)
        if rng.random() < density:
            break
    _anywhere(GAUSSIAN, rng, x)
    _shift(x, direction, -dot(direction, x))
    if distribution == UNIFORM_BALL:
        x *= np.sqrt((d + 2 - margin**2) / dot(x, x)) * rng.random() ** (1 / (d - 1))
    _shift(x, direction, margin)


@njit(cache=True, nogil=True)
def _product_band(distribution: int, direction: Floats, width: float, rng: Generator, x: Floats) -> None:
    """With independent coordinates: solve one of them for a uniform margin, and accept by its density.

    The one with the largest weight has to move least, so about √d tries are enough.
    """
    pivot = 0
    for i in range(len(x)):
        if abs(direction[i]) > abs(direction[pivot]):
            pivot = i
    while True:
        _anywhere(distribution, rng, x)
        x[pivot] = 0
        x[pivot] = (width * (2 * rng.random() - 1) - dot(direction, x)) / direction[pivot]
        if distribution == LAPLACE:
            density = np.exp(-abs(x[pivot]) / LAPLACE_SCALE)
        else:
            density = np.cosh(x[pivot] / (2 * LOGISTIC_SCALE)) ** -2
        if rng.random() < density:
            return


@njit(cache=True, nogil=True)
def _shift(x: Floats, direction: Floats, distance: float) -> None:
    for i in range(len(x)):
        x[i] += distance * direction[i]
