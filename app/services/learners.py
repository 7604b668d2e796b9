"""Makes the learner that a session's settings call for."""

import os
from concurrent.futures import ThreadPoolExecutor

from halfwise.app.log.entries import Entry
from halfwise.app.pools.prepared import PreparedPool
from halfwise.app.schemas.sessions import Setup
from halfwise.core.learners.adaptive import learner as adaptive
from halfwise.core.learners.adaptive.background import Background
from halfwise.core.learners.ogd import learner as ogd
from halfwise.core.learners.ogd.schedule import Schedule
from halfwise.core.learners.protocol import Learner
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream import Stream

_THREADS = max((os.cpu_count() or 1) // 2, 1)  # The other cores are for serving.
BACKGROUND = Background(ThreadPoolExecutor(_THREADS, "refit"), ThreadPoolExecutor(_THREADS, "draw"))


def source_of(setup: Setup, pool: PreparedPool | None) -> Pool | Stream:
    if pool is not None:
        return pool.source
    assert setup.source is not None
    return setup.source


def new_learner(setup: Setup, pool: PreparedPool | None, start: Entry) -> Learner:
    source = source_of(setup, pool)
    if setup.learner.kind == "ogd":
        return ogd.Ogd(source, setup.learner, seed=setup.seed, schedule=Schedule.model_validate(start.detail))
    return adaptive.Adaptive(source, setup.learner, seed=setup.seed, background=BACKGROUND)


def warm_up() -> None:
    adaptive.warm_up()
    ogd.warm_up()
