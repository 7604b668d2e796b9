"""Brings columns of raw numbers to one scale."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from halfwise.core.arrays import Features, Floats, State

HEAVY_TAILED = 10.0  # kurtosis: 3 for a Gaussian, 6 for a Laplace, 9 for an exponential
WIDEST_RANGE = 8.0  # about a Gaussian sample's, so that no rare value outweighs the other columns
ROUNDING = 1e-13  # a range this small beside the values themselves is no range
KNOT_QUANTILES = np.r_[0, ndtr(np.linspace(-3.5, 3.5, 57)), 1]


@dataclass(frozen=True, eq=False)
class Scaling:
    """One monotone map for each column, to mean 0 and a spread of at most 1.

    The map is a straight line, unless the column is heavy-tailed: then it makes the ranks Gaussian. A value
    outside the sample's range counts as the nearest one inside. NaN stands for a missing value, and maps to
    the centre.
    """

    knots: Floats  # (columns, knots): raw values, rising
    levels: Floats  # what each knot maps to
    straight: np.ndarray[tuple[int], np.dtype[np.bool_]]

    @classmethod
    def fit(cls, sample: Floats) -> Self:
        """From a sample of rows, shape (n, k)."""
        knots, levels = np.zeros((2, sample.shape[1], len(KNOT_QUANTILES)))
        straight = np.ones(sample.shape[1], dtype=np.bool_)
        for j, column in enumerate(sample.T):
            values = np.sort(column[np.isfinite(column)]).astype(np.float64)
            if len(values):
                knots[j], levels[j], straight[j] = _fit_column(values)
        return cls(knots, levels, straight)

    def apply(self, numbers: Floats) -> Features:
        low, high = self.knots[:, 0], self.knots[:, -1]
        scaled = np.clip(numbers, low, high)
        scaled *= self._slopes()
        scaled += self.levels[:, 0] - low * self._slopes()
        for j in np.flatnonzero(~self.straight):
            scaled[:, j] = np.interp(numbers[:, j], self.knots[j], self.levels[j])
        scaled[np.isnan(scaled)] = 0
        return scaled.astype(np.float32, order="C")

    def affine(self) -> tuple[Floats, Floats]:
        """Slope and offset of each column's map within the pool's range; NaN where it is curved."""
        slopes = np.where(self.straight, self._slopes(), np.nan)
        return slopes, self.levels[:, 0] - self.knots[:, 0] * slopes

    def _slopes(self) -> Floats:
        # Halved, so that the range of the largest floats does not overflow.
        rise, run = (ends[:, -1] / 2 - ends[:, 0] / 2 for ends in (self.levels, self.knots))
        return np.asarray(np.divide(rise, run, out=np.zeros_like(run), where=rise > 0))

    def state(self) -> State:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(*(state[field.name] for field in fields(cls)))


def _fit_column(values: Floats) -> tuple[Floats, Floats, bool]:
    """Knots, their levels, and whether these lie on a line, from sorted values."""
    places = np.round(KNOT_QUANTILES * (len(values) - 1)).astype(np.int64)
    knots = values[places]
    size = max(abs(values[0]), abs(values[-1]))
    if size < 1e-290 or values[-1] / size - values[0] / size < ROUNDING:
        return knots, np.zeros_like(knots), True

    mapped = values / size
    mapped -= mapped.mean()
    two_valued = np.all((values == values[0]) | (values == values[-1]))
    straight = bool(two_valued or np.mean((mapped**2) ** 2) <= HEAVY_TAILED * mapped.var() ** 2)
    if not straight:
        ranks = np.searchsorted(values, values, "left") + np.searchsorted(values, values, "right")
        mapped = ndtri(ranks / (2 * len(values)))
        mapped -= mapped.mean()
    return knots, mapped[places] / max(mapped.std(), np.ptp(mapped) / WIDEST_RANGE), straight
