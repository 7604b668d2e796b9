"""Puts the routes, the gate and the background work together."""

import ctypes
import gc
import platform
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, FastAPI
from fastapi_offline import FastAPIOffline
from threadpoolctl import threadpool_limits

from halfwise.app import limits
from halfwise.app.api.envelope import Envelope
from halfwise.app.api.gate import Gate
from halfwise.app.api.problems import DOCUMENTED, handle_problems
from halfwise.app.api.routes import (
    backups,
    demo,
    labels,
    loop,
    models,
    operations,
    picture,
    pools,
    quality,
    sessions,
    simulations,
    team,
)
from halfwise.app.api.turns import Turns
from halfwise.app.services.answering import take_answers
from halfwise.app.services.background import start_background_work
from halfwise.app.services.learners import warm_up
from halfwise.app.services.workspace import Workspace
from halfwise.app.settings import ServerSettings
from halfwise.app.web.site import add_page

_M_ARENA_MAX = -8


def create_app() -> FastAPI:
    settings = ServerSettings()

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[dict[str, Any]]:
        _share_one_heap()
        workspace = Workspace(settings)
        _tune_process()
        start_background_work(workspace)
        yield {"workspace": workspace, "turns": Turns(partial(take_answers, workspace), at_once=2)}
        workspace.close()

    app = FastAPIOffline(
        title="Halfwise",
        version=version("halfwise"),
        summary="A good binary classifier out of few, unreliable labels.",
        lifespan=lifespan,
        responses=DOCUMENTED,
        redoc_url=None,
        static_url="/docs/assets",
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    uploads = settings.max_upload_mb * 2**20
    routers: list[APIRouter] = [
        loop.router,  # first, because routes are tried in order
        pools.router,
        demo.router,
        sessions.router,
        labels.router,
        models.router,
        picture.router,
        team.router,
        quality.router,
        simulations.router,
        backups.router,
        operations.router,
        operations.public,
    ]
    for router in routers:
        app.include_router(router, max_body_size=limits.JSON_BYTES)
    for router in (pools.uploads, labels.uploads, backups.uploads):
        app.include_router(router, max_body_size=uploads)
    add_page(app)
    handle_problems(app)
    app.add_middleware(Gate, settings=settings)
    app.add_middleware(Envelope)
    return app


def _share_one_heap() -> None:
    """glibc gives each thread a heap, and each keeps what its largest refit took: 350 MB under load."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _tune_process() -> None:
    warm_up()
    threadpool_limits(1)  # The matrices of one label are small, and threads only get in each other's way.
    sys.setswitchinterval(0.002)  # A request waits this long for the GIL at each step while a job computes.
    to_thread.current_default_thread_limiter().total_tokens = 200  # Many may be waiting for one session.
    gc.freeze()  # Spare each full collection the walk through every imported module.
    # By default the requests in flight set off a full collection every few seconds. It walks every log in
    # memory, and all labellers wait.
    gc.set_threshold(25_000)
