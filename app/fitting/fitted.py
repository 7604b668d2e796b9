"""Training on a table whose labels exist already, with no server."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from halfwise.app.classifier.classifier import Classifier
from halfwise.app.pools.options import PoolOptions
from halfwise.app.pools.prepare import Progress
from halfwise.app.pools.prepared import PreparedPool, load_pool
from halfwise.app.settings import ServerSettings
from halfwise.app.tables.frames import as_text
from halfwise.app.tables.names import find_columns, quoted
from halfwise.app.tables.write import with_columns
from halfwise.core.arrays import Floats, Indices, Labels
from halfwise.core.errors import InvalidInput
from halfwise.core.fitting.labels import NoisyLabels
from halfwise.core.fitting.methods import FitSettings, Method, fit_labels

FEWEST_ITEMS = 10
READING = 0.3  # its share of the progress


@dataclass(frozen=True, eq=False, repr=False)
class Fitted:
    classifier: Classifier
    labels: Labels  # of each row, as given: 1, -1, or 0 for none
    probability_wrong: Floats  # of each row's label, and NaN where it has none
    _pool: PreparedPool

    @property
    def notes(self) -> list[str]:
        """All that the reader skipped, assumed or merged."""
        return self._pool.summary.notes

    def suspects(self, threshold: float = 0.5) -> pl.DataFrame:
        """The rows whose label is wrong with at least this chance, the likeliest first."""
        if not 0 <= threshold <= 1:
            raise InvalidInput(f"The threshold is a chance from 0 to 1, not {threshold:g}.")
        summary, names, frames = self._pool.summary, np.array(self.classifier.classes), []
        for rows, cells in self._pool.batches([column.name for column in summary.columns]):
            suspect = self.probability_wrong[rows] >= threshold
            rows = rows[suspect]
            wrong = self.probability_wrong[rows]
            positive = (self.labels[rows] > 0) != (wrong > 0.5)
            added = pl.DataFrame({"consensus": names[positive.astype(np.intp)], "probability_wrong": wrong})
            if summary.id_column is None:
                added = added.insert_column(0, pl.Series("item_id", rows))
            frames.append(with_columns(cells.filter(suspect), added))
        table = pl.concat(frames).sort("probability_wrong", descending=True, maintain_order=True)
        return pl.DataFrame([*table[:, -added.width :], *table[:, : -added.width]])  # ours first

    def __repr__(self) -> str:
        return f"Fitted({self.classifier!r}, suspects={np.sum(self.probability_wrong >= 0.5)})"


def fit(
    rows: Path | str | Any,
    label_column: str,
    *,
    method: Method = "adaptive",
    classes: Sequence[str] | None = None,
    annotator_column: str | None = None,
    linear: bool = False,
    seed: int = 0,
    progress: Progress = lambda share, step: None,
    **options: Any,
) -> Fitted:
    """Learn from a file or a data frame with noisy labels, and judge each label.

    `classes` is [negative, positive]. `options` are those of an upload, such as `id_column="key"`.
    """
    settings = FitSettings(method=method, linear=linear, seed=seed)
    if classes is not None and (isinstance(classes, str) or len(classes) != 2):
        raise InvalidInput("Give two classes, the negative one first.")
    roles = PoolOptions(label_column=label_column, **options)
    if annotator_column:
        roles = roles.model_copy(update={"ignore_columns": [*roles.ignore_columns, annotator_column]})
    progress(0, "Reading the rows")
    pool = load_pool(
        rows,
        roles,
        text_model=ServerSettings().sentence_model(),
        progress=lambda share, step: progress(READING * share, step),
    )
    names = pool.classes if classes is None else tuple(map(str, classes))
    given = pool.labels(names)
    labelled = np.flatnonzero(given)
    annotators = _annotators(pool, annotator_column, labelled) if annotator_column else None
    labels = NoisyLabels.of(pool.item_of_row[labelled], given[labelled], annotators)
    _check_enough(labels, label_column)

    outcome = fit_labels(
        pool.source, labels, settings, lambda share, step: progress(READING + (1 - READING) * share, step)
    )
    wrong = np.full(len(given), np.nan)
    wrong[labelled] = outcome.wrong
    progress(1, "Done")
    return Fitted(Classifier(pool.encoder, outcome.model, names), given, wrong, pool)


def _annotators(pool: PreparedPool, column: str, rows: Indices) -> Indices:
    """The number of each row's annotator. The rows that name none share one."""
    spelled = find_columns([column], [each.name for each in pool.summary.columns])
    names = pl.concat(as_text(cells.to_series()) for _, cells in pool.batches(spelled)).gather(rows)
    return names.fill_null("").str.strip_chars().rank("dense").to_numpy().astype(np.int64) - 1


def _check_enough(labels: NoisyLabels, column: str) -> None:
    classes = len(np.unique(labels.label))
    if len(labels.items) < FEWEST_ITEMS or classes < 2:
        raise InvalidInput(
            f"Column {quoted(column)} labels {len(labels.items):,} different row(s), in {classes} class(es). "
            f"Label at least {FEWEST_ITEMS}, with some of both classes."
        )
