"""Labels and predictions as tables. What they need is taken under the session's lock, and used after it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import polars as pl

from halfwise.app.log.entries import Entry
from halfwise.app.services.items import pool_of
from halfwise.app.services.models import classifier_of
from halfwise.app.services.workspace import Workspace
from halfwise.app.tables.write import with_columns
from halfwise.core.learners.adaptive.readouts import Hindsight

log = logging.getLogger(__name__)

_LABEL_COLUMNS = {
    "item_id": pl.String,
    "label": pl.Int8,
    "annotator": pl.String,
    "trusted": pl.Boolean,
    "purpose": pl.String,
    "at": pl.Float64,
    "id": pl.String,
    "row": pl.Int64,
}


def labels(here: Workspace, session_id: str) -> Iterator[pl.DataFrame]:
    """Classes go by name, which reads back the same whatever the names are."""
    with here.settled_session(session_id) as live:
        standing, excluded = list(live.ledger.labels.values()), list(live.ledger.excluded)
        heard, hindsight = list(live.ledger.votes.labels), None
        with _or_do_without():
            hindsight = live.hindsight()
    verdicts = _verdicts(heard, hindsight, live.classes).drop("row")
    table = _table(standing).join(verdicts, on="id", how="left", maintain_order="left")
    table = table.select(
        "item_id",
        _class_name(pl.col("label") > 0, live.classes).alias("label"),
        "annotator",
        "trusted",
        pl.col("annotator").is_in(excluded).alias("excluded"),
        "purpose",
        "consensus",
        "consensus_probability",
        "probability_wrong",
        (pl.col("at") * 1000).cast(pl.Int64).cast(pl.Datetime("ms", "UTC")).alias("created_at"),
        pl.col("id").alias("label_id"),
    )
    if live.setup.source:
        points = np.frombuffer(b"".join(label.vector or b"" for label in standing), "<f8")
        names = [f"x{place}" for place in range(live.setup.source.dimension)]
        table = table.hstack(pl.DataFrame(points.reshape(-1, len(names)), names, orient="row"))
    return table.iter_slices() if table.height else iter([table])


def predictions(here: Workspace, session_id: str) -> Iterator[pl.DataFrame]:
    with here.settled_session(session_id) as live:
        pool, classifier = pool_of(live), classifier_of(live)
        heard, hindsight = list(live.ledger.votes.labels), live.hindsight()
    verdicts = _verdicts(heard, hindsight, live.classes)
    consensus = verdicts.select("row", "consensus", "consensus_probability").unique("row")

    def frames() -> Iterator[pl.DataFrame]:
        for rows, cells in pool.batches():
            items = pool.item_of_row[rows]
            found = classifier.predict_features(pool.source.x[items])
            chances = [None] * len(rows) if found.probabilities is None else found.probabilities
            added = pl.DataFrame({"row": pool.first_row[items]}).with_columns(
                prediction=_class_name(pl.lit(pl.Series(found.labels > 0)), classifier.classes),
                probability=pl.Series(chances, dtype=pl.Float64),
            )
            added = added.join(consensus, on="row", how="left", maintain_order="left").drop("row")
            if pool.summary.id_column is None:
                added = added.insert_column(0, pl.Series("item_id", pool.row_ids(rows)))
            yield with_columns(cells, added)

    return frames()


def _table(entries: Sequence[Entry]) -> pl.DataFrame:
    return pl.DataFrame(
        {name: [getattr(e, name) for e in entries] for name in _LABEL_COLUMNS}, _LABEL_COLUMNS
    )


def _verdicts(labels: Sequence[Entry], hindsight: Hindsight | None, classes: Sequence[str]) -> pl.DataFrame:
    """For each label that counts: its item's consensus, and the chance that the label is wrong."""
    heard = _table(labels).with_columns(probability_wrong=_chances_wrong(hindsight))
    yes, wrong = pl.col("label") > 0, pl.col("probability_wrong")
    positive = pl.when(yes).then(1 - wrong).otherwise(wrong)
    # With no word from the learner, the consensus is the plain majority, and a tie has none.
    lean = pl.coalesce(positive, yes.mean().over(pl.coalesce(pl.col("row").cast(pl.String), "item_id")))
    return heard.select(
        "id",
        "row",
        "probability_wrong",
        consensus=pl.when(lean != 0.5).then(_class_name(lean > 0.5, classes)),
        consensus_probability=positive,
    )


def _chances_wrong(hindsight: Hindsight | None) -> pl.Expr:
    with _or_do_without():
        if hindsight:
            return pl.lit(pl.Series(hindsight.opinions().wrong, dtype=pl.Float64))
    return pl.lit(None, pl.Float64)


@contextmanager
def _or_do_without() -> Iterator[None]:
    """The labels must come out whatever else has failed."""
    try:
        yield
    except Exception:
        log.exception("Exporting labels without the learner's opinion.")


def _class_name(positive: pl.Expr, classes: Sequence[str]) -> pl.Expr:
    return pl.when(positive).then(pl.lit(classes[1])).otherwise(pl.lit(classes[0]))
