"""Starts the server's processes."""

import os
import socket
import tempfile

import uvicorn

from halfwise.app.logs import log_config
from halfwise.app.loopback import is_loopback
from halfwise.app.settings import ServerSettings
from halfwise.app.storage.database import Database
from halfwise.app.storage.migrate import migrate
from halfwise.core.errors import InvalidInput


def run(host: str, port: int, workers: int) -> None:
    settings = ServerSettings()
    if settings.token is None and not is_loopback(host):
        raise InvalidInput(
            f"On {host!r} other machines could read and delete everything. Set HALFWISE_TOKEN to a long "
            "random secret, such as the output of: python -c 'import secrets; print(secrets.token_urlsafe())'"
        )
    # Fail here, with one plain message, and not in every worker.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family) as trial:
        port = trial.getsockname()[1]
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = Database(settings.database())
    migrate(database)
    database.close()

    address = f"[{host}]" if ":" in host else host
    print(f"Halfwise is starting at http://{address}:{port} with its data in {settings.data_dir}", flush=True)
    with tempfile.TemporaryDirectory(prefix="halfwise-metrics-") as shared_metrics:
        if workers > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared_metrics
        uvicorn.run(
            "halfwise.app.api.application:create_app",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            ws="none",
            lifespan="on",
            log_config=log_config(settings.log_level),
            access_log=False,
            server_header=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=20,
            timeout_worker_healthcheck=60,
        )
