"""Health, readiness and metrics."""

import os

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, generate_latest, multiprocess

from halfwise.app.api.inputs import Here, owner_router
from halfwise.app.services.metrics import StoredTotals

public = APIRouter(tags=["Operations"])
router = owner_router("Operations")


@public.get("/healthz")
async def health() -> dict[str, str]:
    """200 once the server has migrated its database and is taking requests."""
    return {"status": "ok"}


@public.get("/readyz")
def readiness(here: Here) -> dict[str, str]:
    """200 while the database answers, and 503 while it does not."""
    with here.database.reading() as db:
        db.exec_driver_sql("SELECT version_num FROM alembic_version")
    return {"status": "ok"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(here: Here) -> Response:
    """Prometheus metrics, over all of this server's workers."""
    registry = CollectorRegistry()
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(REGISTRY)
    registry.register(StoredTotals(here.database))
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
