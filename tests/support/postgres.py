"""A throwaway Postgres cluster on a free loopback port. The benchmarks use it too."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.server import free_port


def find_pg_ctl():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    return shutil.which("pg_ctl") or (str(debian[-1]) if debian else None)


class Postgres:
    def __init__(self):
        self.port = free_port()
        self._password = secrets.token_hex(16)
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="halfwise-postgres-"))
        (self.folder / "password").write_text(self._password)
        if self._user:
            shutil.chown(self.folder, self._user)
        self._control("init", "-o", "-U halfwise -A scram-sha-256 --pwfile password -E UTF8 --no-sync")
        self.start()
        return self

    def __exit__(self, *error):
        self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder}"
        self._control("start", "--wait", "-l", "postgres.log", "-o", options)

    def crash(self):
        self._control("stop", "--wait", "-m", "immediate")

    def new_database(self):
        """The URL of an empty database."""
        server = f"postgresql://halfwise:{self._password}@127.0.0.1:{self.port}"
        name = f"halfwise_{secrets.token_hex(4)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _control(self, *arguments):
        command = [find_pg_ctl(), "-D", "cluster", "--silent", *arguments]
        subprocess.run(command, cwd=self.folder, user=self._user, check=True, stdout=subprocess.DEVNULL)
