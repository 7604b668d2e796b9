"""What a server does besides answering requests."""

import time
from functools import partial

from halfwise.app.services import pools, simulations
from halfwise.app.services.scratch import sweep_scratch
from halfwise.app.services.workspace import Workspace
from halfwise.app.storage import pools as stored_pools

_TIDY_SECONDS = 10
_IDLE_SECONDS = 120
_ABANDONED_SECONDS = 300


def start_background_work(here: Workspace) -> None:
    here.runner.serve(pools.PREPARE, partial(pools.prepare, here), at_once=3)
    here.runner.serve(simulations.SIMULATE, partial(simulations.simulate, here), at_once=2)
    here.runner.repeat(partial(_tidy, here), _TIDY_SECONDS)


def _tidy(here: Workspace) -> None:
    """Finish what a crash cut off, and drop what another replica has deleted."""
    with here.database.reading() as db:
        abandoned = stored_pools.abandoned(db, time.time() - _ABANDONED_SECONDS)
    for pool_id in abandoned:
        stored_pools.purge(here.database, pool_id)
    here.forget_deleted_sessions()
    here.forget_idle_sessions(_IDLE_SECONDS)
    here.pools.sweep()
    sweep_scratch(here.settings)
