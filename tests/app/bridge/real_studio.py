"""The real Label Studio, offline and on a free loopback port."""

import os
import secrets
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx

from tests.support.server import free_port

OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",  # Unset, these two mean the vendor's address.
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}


@contextmanager
def real_studio(program, folder):
    """Gives its address, and its owner's legacy token."""
    port, token = free_port(), secrets.token_hex(20)
    settings = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LABEL_STUDIO_BASE_DATA_DIR": str(folder),
        "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
        "OMP_NUM_THREADS": "1",
    }
    command = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
    command += ["--username", "owner@example.org", "--password", secrets.token_hex(10)]
    command += ["--user-token", token, "--enable-legacy-api-token"]
    url, log = f"http://127.0.0.1:{port}", folder / "studio.log"
    with log.open("wb") as file:
        process = subprocess.Popen(command, env=settings | OFFLINE, cwd=folder, stdout=file, stderr=file)
    try:
        deadline = time.monotonic() + 600
        while not _is_up(url):
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.5)
        yield url, token
    finally:
        process.kill()
        process.wait()


def _is_up(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", timeout=60, trust_env=False).is_success
    return False


def sign_up(url, email):
    """Gives the new user's legacy token. No page's scripts run, since they make the server call GitHub."""
    with httpx.Client(base_url=url, timeout=120, trust_env=False) as http:
        form = {"email": email, "password": secrets.token_hex(10), "how_find_us": "Other"}
        form["csrfmiddlewaretoken"] = http.get("/user/signup/").cookies["csrftoken"]
        assert http.post("/user/signup/", data=form).is_redirect
        return http.get("/api/current-user/token").raise_for_status().json()["token"]
