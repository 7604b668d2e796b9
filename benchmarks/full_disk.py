"""The database's disk fills up under eight simulated annotators, and is freed again. Linux only, as root.

unshare --mount uv run python -m benchmarks.full_disk
"""

import subprocess
import tempfile
import time
from contextlib import suppress

from benchmarks.serving import as_parquet, gaussian_rows, print_header, print_row, scratch
from tests.support.crowd import Crowd
from tests.support.postgres import Postgres
from tests.support.server import Server


def fill(path):
    with suppress(OSError), path.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(2**16))


def first_refusal(http, session):
    """A database writes into room that it has claimed already, so this can take some labels."""
    for row in range(20_000):
        reply = http.post(f"/sessions/{session.id}/labels?next=false", json={"item_id": row, "label": 1})
        if not reply.is_success:
            return reply
    raise AssertionError("The database never ran out of room.")


def trial(disk, folder, url):
    x, truth = gaussian_rows(30_000, 10)
    with Server(folder, database_url=url, data_dir=disk / "data") as server, server.http() as http:
        client = server.client()
        pool = client.upload(as_parquet(x, folder / "pool.parquet"))
        session, probe = client.create_session(pool.id), client.create_session(pool.id)
        seats = [(session, f"simulated {number}") for number in range(8)]
        with Crowd(seats, lambda query: int(truth[int(query.item_id)])) as crowd:
            crowd.await_labels(100)
            fill(disk / "filler")
            refusal = first_refusal(http, probe)
            time.sleep(3)
            (disk / "filler").unlink()
            freed = time.monotonic()
            crowd.await_labels(8)
            recovery = time.monotonic() - freed
            crowd.await_labels(100)
        said = f"{refusal.status_code}: {refusal.json()['detail']}"
        return said, f"{recovery:.1f}", len(crowd.acknowledged), *crowd.lost_and_doubled([session])


def main():
    print_header("Database", "While it is full", "Seconds to recover", "Labels", "Lost", "Doubled")
    with scratch() as disk, scratch() as one, scratch() as other:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", disk], check=True)
        try:
            print_row("SQLite", *trial(disk, one, None))
            tempfile.tempdir = str(disk)
            with Postgres() as postgres:
                print_row("Postgres", *trial(disk, other, postgres.new_database()))
        finally:
            subprocess.run(["umount", disk], check=True)


if __name__ == "__main__":
    main()
