"""The picture of a session's pool. It is drawn from a sample, so its cost does not grow with the pool."""

import numpy as np

from halfwise.app.schemas.picture import LabelledDots, PoolPicture
from halfwise.app.services.learners import source_of
from halfwise.app.services.models import classifier_of
from halfwise.app.services.trainer import query_of
from halfwise.app.services.workspace import Workspace
from halfwise.core.arrays import Floats
from halfwise.core.quality.picture import picture
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream_band import draw

_ITEMS, _LABELS, _LEAST = 1_500, 500, 300
_NUMBERS = 1_000_000  # fewer items where they are wide


def picture_of(here: Workspace, session_id: str) -> PoolPicture:
    with here.settled_session(session_id) as live:
        model, source = classifier_of(live).model, source_of(live.setup, live.pool)
        size = min(_ITEMS, max(_NUMBERS // source.dimension, _LEAST))
        heard = len(live.ledger.votes.labels)
        labels = live.ledger.votes.labels[-min(_LABELS, size) :]
        queries = [query_of(label, live.pool) for label in labels]
    if isinstance(source, Pool):
        sample = source.x[source.sample(size)].astype(np.float64)
        labelled = source.x[np.array([query.item for query in queries])].astype(np.float64)
    else:
        sample = draw(source, size, np.random.default_rng(0))
        labelled = np.array([query.x for query in queries])
    drawn = picture(model, sample, labelled)
    return PoolPicture(
        sample=_dots(drawn.sample),
        labelled=LabelledDots(**_dots(drawn.labelled), labels=[label.label for label in labels]),
        band=drawn.band,
        in_band=drawn.in_band,
        labels=heard,
    )


def _dots(points: Floats) -> dict[str, list[float]]:
    across, along = points.round(4).T.tolist()
    return {"across": across, "along": along}
