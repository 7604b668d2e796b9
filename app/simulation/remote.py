"""One simulated run against a server. The oracle stays here, and answers over HTTP."""

import numpy as np

from halfwise.app.client.client import Client
from halfwise.app.simulation.streams import StreamTask
from halfwise.core.arrays import Floats, Indices
from halfwise.core.learners.adaptive.settings import AdaptiveSettings
from halfwise.core.learners.ogd.settings import OgdSettings
from halfwise.core.learners.protocol import Query
from halfwise.core.models.halfspace import Halfspace

RETRY_SECONDS = 5  # enough for a lost reply, without a long wait at a mistyped address


def on_server(
    url: str, task: StreamTask, settings: OgdSettings | AdaptiveSettings, checkpoints: Indices, seed: int
) -> Floats:
    """The error at each checkpoint, of a session that is deleted afterwards."""
    oracle, errors = task.oracle(seed), []
    with Client(url, retry_seconds=RETRY_SECONDS) as client:
        session = client.create_session(
            source=task.stream.model_dump(), learner=settings.model_dump(), seed=seed, name="simulation"
        )
        try:
            for more in np.diff(checkpoints, prepend=0).tolist():
                session.run(lambda query: oracle.answer(Query(x=np.array(query.data["x"]))), limit=more)
                model = session.model()
                errors.append(oracle.error(Halfspace(np.array(model.weights), model.bias or 0.0)))
        finally:
            session.delete()
    return np.array(errors)
