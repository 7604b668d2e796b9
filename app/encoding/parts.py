"""The features of numbers, dates, categories and embeddings. Each part takes all columns of its kind."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
import polars as pl

from halfwise.app.encoding.cells import read_numbers, read_vectors, to_levels
from halfwise.app.encoding.columns import Column
from halfwise.app.tables.frames import as_text
from halfwise.core.arrays import Features, Floats, State, nest, unnest
from halfwise.core.features.scaling import Scaling
from halfwise.core.sources.pool import FeatureKind

INTERCEPT = "(intercept)"


class Part(Protocol):
    @property
    def kinds(self) -> list[FeatureKind]:
        """One for each of its features."""

    def apply(self, frame: pl.DataFrame, first_row: int) -> Features:
        """`first_row` is only for messages."""

    def name_weights(self, weights: Floats, *, per_unit: bool) -> dict[str, float]:
        """A linear model's weights on its features, by name. It may hold a share of the `INTERCEPT`."""

    def state(self) -> State: ...


@dataclass(frozen=True, eq=False)
class Numbers:
    """Numbers and dates, scaled, and a mark of a missing value for each column that has gaps."""

    columns: Sequence[Column]
    scaling: Scaling
    gaps: np.ndarray  # the places of the columns that have any

    @classmethod
    def fit(cls, sample: pl.DataFrame, columns: Sequence[Column]) -> Self:
        numbers = read_numbers(sample, columns)
        scaling = Scaling.fit(_with_calendar(numbers, columns))
        return cls(columns, scaling, np.flatnonzero(np.isnan(numbers).any(axis=0)))

    @property
    def kinds(self) -> list[FeatureKind]:
        scaled: list[FeatureKind] = ["number"] * len(self._scaled_names())
        return scaled + ["indicator"] * len(self.gaps)

    def apply(self, frame: pl.DataFrame, first_row: int) -> Features:
        numbers = read_numbers(frame, self.columns, first_row)
        scaled = self.scaling.apply(_with_calendar(numbers, self.columns))
        return np.hstack([scaled, np.isnan(numbers[:, self.gaps])]) if len(self.gaps) else scaled

    def name_weights(self, weights: Floats, *, per_unit: bool) -> dict[str, float]:
        names = self._scaled_names()
        scaled, marks = np.split(weights, [len(names)])
        named = {}
        if per_unit:
            slopes, offsets = self.scaling.affine()
            bent = np.isnan(slopes)
            named[INTERCEPT] = float(scaled[~bent] @ offsets[~bent])
            names = [f"{name} (rank)" if is_bent else name for name, is_bent in zip(names, bent, strict=True)]
            scaled = np.where(bent, scaled, scaled * slopes)
        names += [f"{self.columns[place].name} is missing" for place in self.gaps]
        return named | dict(zip(names, [*scaled.tolist(), *marks.tolist()], strict=True))

    def _scaled_names(self) -> list[str]:
        dates = [column.name for column in self.columns if column.kind == "date"]
        calendar = [f"{name} ({part})" for part in ("month", "weekday", "hour") for name in dates]
        return [column.name for column in self.columns] + calendar

    def state(self) -> State:
        return {"gaps": self.gaps, **nest("scaling", self.scaling.state())}

    @classmethod
    def from_state(cls, columns: Sequence[Column], state: State) -> Self:
        return cls(columns, Scaling.from_state(unnest("scaling", state)), state["gaps"])


def _with_calendar(numbers: Floats, columns: Sequence[Column]) -> Floats:
    """Beside each date, its place in the year, the week and the day."""
    days = numbers[:, [column.kind == "date" for column in columns]] / 86_400
    if not days.shape[1]:
        return numbers
    return np.hstack([numbers, days % 365.2425 / 30.44, (np.floor(days) + 3) % 7, days % 1 * 24])


@dataclass(frozen=True, eq=False)
class Categories:
    """An indicator for each common level, and one for all the rare and unseen ones."""

    columns: Sequence[Column]
    levels: Sequence[list[str]]  # for each column, the most common first
    has_rare: Sequence[bool]

    # A few hundred labels teach nothing about a level that under 0.2% of the rows have.
    ALWAYS_KEPT, SMALLEST_SHARE = 50, 0.002

    @classmethod
    def fit(cls, sample: pl.DataFrame, columns: Sequence[Column]) -> Self:
        levels, has_rare = [], []
        for column in columns:
            counts = _count_levels(sample[column.name])
            fewest = max(2, cls.SMALLEST_SHARE * sample.height)
            kept = [
                level
                for rank, (level, count) in enumerate(counts)
                if rank < cls.ALWAYS_KEPT or count >= fewest
            ]
            levels.append(kept)
            has_rare.append(len(kept) < len(counts))
        return cls(columns, levels, has_rare)

    @property
    def kinds(self) -> list[FeatureKind]:
        return ["indicator"] * (sum(map(len, self.levels)) + sum(self.has_rare))

    def apply(self, frame: pl.DataFrame, first_row: int) -> Features:
        features, start = np.zeros((frame.height, len(self.kinds)), dtype=np.float32), 0
        for column, levels, has_rare in zip(self.columns, self.levels, self.has_rare, strict=True):
            cells = as_text(frame[column.name]).fill_null("")
            distinct = cells.unique()
            exact = {level: place for place, level in enumerate(levels)}
            loose = {_loosely(level): place for level, place in reversed(exact.items())}
            found = [exact.get(each, loose.get(_loosely(each), len(levels))) for each in to_levels(distinct)]
            places = cells.replace_strict(distinct, found, return_dtype=pl.Int64).to_numpy()
            rows = np.flatnonzero(places < len(levels) + has_rare)
            features[rows, start + places[rows]] = 1
            start += len(levels) + has_rare
        return features

    def name_weights(self, weights: Floats, *, per_unit: bool) -> dict[str, float]:
        names = []
        for column, levels, has_rare in zip(self.columns, self.levels, self.has_rare, strict=True):
            names += [
                f"{column.name} = {level}" if level else f"{column.name} is missing" for level in levels
            ]
            names += [f"{column.name} is rare"] * has_rare
        return dict(zip(names, weights.tolist(), strict=True))

    def state(self) -> State:
        levels = {str(place): np.array(levels) for place, levels in enumerate(self.levels)}
        return {"has_rare": np.array(self.has_rare), **nest("levels", levels)}

    @classmethod
    def from_state(cls, columns: Sequence[Column], state: State) -> Self:
        levels = [state[f"levels.{place}"].tolist() for place in range(len(columns))]
        return cls(columns, levels, state["has_rare"].tolist())


def _loosely(level: str) -> str:
    return level.lower().rstrip(".") or level


def _count_levels(cells: pl.Series) -> list[tuple[str, int]]:
    """A rare `Clerk.` beside a common `clerk` is a slip. The genotypes `AA` and `Aa` are two levels."""
    counts: Counter[str] = Counter()
    commonest: dict[str, str] = {}
    for level, count in Counter(to_levels(cells).to_list()).most_common():
        usual = commonest.setdefault(_loosely(level), level)
        counts[usual if count == 1 or count < counts[usual] / 10 else level] += count
    return counts.most_common()


@dataclass(frozen=True, eq=False)
class Embeddings:
    """The user's own vectors. One factor brings each to about unit length, and keeps its angles."""

    columns: Sequence[Column]
    factors: Floats

    @classmethod
    def fit(cls, sample: pl.DataFrame, columns: Sequence[Column]) -> Self:
        lengths = [np.linalg.norm(vectors, axis=1) for vectors in _spaces(sample, columns, 0)]
        return cls(
            columns, np.array([1 / np.median(each[each > 0]) if each.any() else 1 for each in lengths])
        )

    @property
    def kinds(self) -> list[FeatureKind]:
        return ["embedding"] * sum(column.places for column in self.columns)

    def apply(self, frame: pl.DataFrame, first_row: int) -> Features:
        spaces = zip(_spaces(frame, self.columns, first_row), self.factors, strict=True)
        return np.hstack([np.clip(vectors * factor, -10, 10) for vectors, factor in spaces], dtype=np.float32)

    def name_weights(self, weights: Floats, *, per_unit: bool) -> dict[str, float]:
        spaces = [
            [f"{each.name}[{place}]" for place in range(each.places)]
            for each in self.columns
            if each.places > 1
        ]
        spaces += filter(None, [[each.name for each in self.columns if each.places == 1]])
        if per_unit:
            weights = weights * np.repeat(self.factors, [len(space) for space in spaces])
        return dict(zip((name for space in spaces for name in space), weights.tolist(), strict=True))

    def state(self) -> State:
        return {"factors": self.factors}

    @classmethod
    def from_state(cls, columns: Sequence[Column], state: State) -> Self:
        return cls(columns, state["factors"])


def _spaces(frame: pl.DataFrame, columns: Sequence[Column], first_row: int) -> list[Floats]:
    """Each column of lists is a space, and the columns of single numbers make one more."""
    spaces = [read_vectors(frame[each.name], each.places, first_row) for each in columns if each.places > 1]
    if single := [each for each in columns if each.places == 1]:
        spaces.append(np.nan_to_num(read_numbers(frame, single, first_row)))
    return spaces
