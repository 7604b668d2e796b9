"""The features that a pool suggests before any label: its columns, main directions, bumps and clusters."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from scipy import linalg

from halfwise.core.arrays import Features, Floats, Indices, State, nest, unnest
from halfwise.core.features.graph import AnchorGraph
from halfwise.core.sources.pool import FeatureKind

COLUMN, COMPONENT, BUMP, CLUSTER = range(4)  # the blocks of features, in their order

COMPONENTS = 30
EMBEDDING_COMPONENTS = 128
NUMBER_RANGE = 4.0
BUMP_QUANTILES = (1 / 6, 1 / 2, 5 / 6)
MOST_BUMPY_COLUMNS = 64


@dataclass(frozen=True, eq=False)
class Expansion:
    """Maps rows of a pool to centred features, in blocks that each have a total variance of 1.

    The first two blocks are linear in the row. Embeddings count as columns once reduced to their main
    directions.
    """

    centre: Features
    scale: Features  # of each column that is kept as it is
    embedded: Indices
    reduction: Features  # (embedded, components)
    components: Features  # (columns, components)
    bumpy: Indices  # the column of each bump
    bump_centres: Features
    bump_widths: Features
    offsets: Features  # of the bumps and clusters
    gains: Features
    graph: AnchorGraph | None

    @classmethod
    def identity(cls, dimension: int) -> Self:
        """For isotropic points, which suggest nothing."""
        none, nowhere = np.zeros(0, np.float32), np.zeros(0, np.int64)
        return cls(
            centre=np.zeros(dimension, np.float32),
            scale=np.full(dimension, dimension**-0.5, np.float32),
            embedded=nowhere,
            reduction=none.reshape(0, 0),
            components=none.reshape(dimension, 0),
            bumpy=nowhere,
            bump_centres=none,
            bump_widths=none,
            offsets=none,
            gains=none,
            graph=None,
        )

    @classmethod
    def fit(
        cls, sample: Features, kinds: tuple[FeatureKind, ...], *, linear: bool, fine: bool = False
    ) -> Self:
        """From rows in random order. `fine` keeps twice as many directions of the embeddings."""
        fitted = cls.identity(len(kinds))._with_columns(
            sample, np.array(kinds), EMBEDDING_COMPONENTS * (1 + fine)
        )
        columns = fitted._columns(sample)
        directions, variances = _main_directions(columns, COMPONENTS)
        components = directions * np.sqrt(variances / max(np.sum(variances**2), 1e-30))
        fitted = replace(fitted, components=components.astype(np.float32))
        return fitted if linear else fitted._with_curves(columns)

    def _with_columns(self, sample: Features, kinds: np.ndarray, directions: int) -> Self:
        centre = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        plain, embedded = np.flatnonzero(kinds != "embedding"), np.flatnonzero(kinds == "embedding")
        ranges = np.ptp(sample, axis=0)[plain]
        scale = np.where(kinds[plain] == "number", NUMBER_RANGE / np.maximum(ranges, NUMBER_RANGE), 1.0)
        # A category of two levels has two indicators, and the evidence for it would be split between them.
        left = np.flatnonzero((kinds[:-1] == "indicator") & (kinds[1:] == "indicator"))
        left = np.searchsorted(plain, left[np.all(sample[:, left] + sample[:, left + 1] == 1, axis=0)])
        scale[left + 1] = np.sqrt(2)
        scale[left] = 0
        plain_variance = float(sample.var(axis=0)[plain] @ scale**2)
        reduction, variances = _main_directions((sample - centre)[:, embedded], directions)
        # Text and the other columns start out with equal shares.
        parts = max(int(plain_variance > 0) + int(variances.sum() > 0), 1)
        return replace(
            self,
            centre=centre,
            scale=(scale / np.sqrt(parts * plain_variance or 1)).astype(np.float32),
            embedded=embedded,
            reduction=(reduction / np.sqrt(parts * variances.sum() or 1)).astype(np.float32),
        )

    def _with_curves(self, columns: Features) -> Self:
        ordered = np.sort(columns[:1000, : len(self.scale)], axis=0)
        continuous = np.flatnonzero(np.count_nonzero(np.diff(ordered, axis=0), axis=0) > 3)
        continuous = continuous[: 0 if len(continuous) > MOST_BUMPY_COLUMNS else None]
        centres = ordered[(np.array(BUMP_QUANTILES) * len(ordered)).astype(np.int64)][:, continuous]
        bumpy = np.tile(continuous, len(BUMP_QUANTILES))
        fitted = replace(
            self,
            bumpy=bumpy,
            bump_centres=centres.ravel(),
            bump_widths=columns[:, bumpy].std(axis=0),
            graph=AnchorGraph.fit(columns),
        )
        curves = fitted._curves(columns)
        is_bump = np.arange(curves.shape[1]) < len(bumpy)
        variances = curves.var(axis=0)
        totals = np.where(is_bump, variances[is_bump].sum(), variances[~is_bump].sum())
        return replace(fitted, offsets=curves.mean(axis=0), gains=1 / np.sqrt(totals + 1e-6))

    @property
    def blocks(self) -> Indices:
        """The block of each feature."""
        sizes = [*self.components.shape, len(self.bumpy), len(self.gains) - len(self.bumpy)]
        return np.repeat([COLUMN, COMPONENT, BUMP, CLUSTER], sizes)

    def apply(self, x: Features | Floats) -> Features:
        columns = self._columns(np.asarray(x, dtype=np.float32))
        return np.hstack(
            [columns, columns @ self.components, (self._curves(columns) - self.offsets) * self.gains]
        )

    def _columns(self, x: Features) -> Features:
        centred = x - self.centre
        if len(self.embedded) == 0:
            return centred * self.scale
        plain = np.delete(centred, self.embedded, axis=1)
        return np.hstack([plain * self.scale, centred.take(self.embedded, axis=1) @ self.reduction])

    def _curves(self, columns: Features) -> Features:
        bumps = np.exp(-(((columns[:, self.bumpy] - self.bump_centres) / self.bump_widths) ** 2))
        return bumps if self.graph is None else np.hstack([bumps, self.graph.apply(columns)])

    def on_rows(self, weights: Floats) -> tuple[Floats, float]:
        """Weights on the two linear blocks, as weights and a bias on the pool's own features."""
        columns, components = self.components.shape
        on_columns = weights[:columns] + self.components @ weights[columns : columns + components]
        result = np.empty(len(self.centre))
        result[np.delete(np.arange(len(result)), self.embedded)] = on_columns[: len(self.scale)] * self.scale
        result[self.embedded] = self.reduction @ on_columns[len(self.scale) :]
        return result, -float(result @ self.centre)

    def state(self) -> State:
        arrays = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "graph"}
        return arrays | (nest("graph", vars(self.graph)) if self.graph else {})

    @classmethod
    def from_state(cls, state: State) -> Self:
        graph = unnest("graph", state)
        arrays = {field.name: state[field.name] for field in fields(cls) if field.name != "graph"}
        return cls(**arrays, graph=AnchorGraph(**graph) if graph else None)


def _main_directions(centred: Features, count: int) -> tuple[Floats, Floats]:
    """Principal directions as columns, and the variance along each, by subspace iteration."""
    width = centred.shape[1]
    if width == 0:
        return np.zeros((0, 0)), np.zeros(0)
    span = np.eye(width, dtype=np.float32) if width <= 2 * count else centred[: count + 10].T
    for _ in range(0 if width <= 2 * count else 3):
        span = linalg.qr(centred.T @ (centred @ span), mode="economic")[0]
    inside = (centred @ span).astype(np.float64)
    variances, rotation = linalg.eigh(inside.T @ inside / len(inside), driver="evd")
    return (span @ rotation)[:, ::-1][:, :count], np.maximum(variances[::-1][:count], 0)
