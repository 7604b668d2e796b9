"""A real server process on a free loopback port. The benchmarks use it too."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx

from halfwise import Client

HALFWISE = str(Path(sys.executable).with_name("halfwise"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def clean_environment(**settings):
    """The environment without the developer's own Halfwise settings, and with these."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HALFWISE_")}
    return inherited | {f"HALFWISE_{name.upper()}": str(value) for name, value in settings.items() if value}


class Server:
    """`settings` become HALFWISE_ variables. `prefix` is a command to run it under, such as prlimit."""

    def __init__(self, folder, *, workers=1, prefix=(), **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data_dir = Path(settings.setdefault("data_dir", self.folder / "data"))
        settings.setdefault("text_model", "tfidf")  # which needs no download
        self.log = self.folder / "server.log"
        self.settings = settings
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.command = [*prefix, HALFWISE, "serve", "--port", str(port), "--workers", str(workers)]
        self.process = None

    def launch(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                env=clean_environment(**self.settings),
                cwd=self.folder,
                stdout=log,
                stderr=log,
                process_group=0,
            )
        return self

    def await_ready(self):
        deadline = time.monotonic() + 300  # The first start compiles the kernels.
        with self.http() as http:
            while self.process.poll() is None and time.monotonic() < deadline:
                with suppress(httpx.TransportError):
                    if http.get("/healthz").status_code == 200:
                        return self
                time.sleep(0.02)
        self.kill()
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def start(self):
        return self.launch().await_ready()

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(40)
        finally:
            self.kill()

    def kill(self):
        """SIGKILL for the server and all its workers."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def client(self, **options):
        return Client(self.url, **{"token": self.settings.get("token"), **options})

    def http(self, token=None):
        token = token or self.settings.get("token")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=300, trust_env=False)

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()
