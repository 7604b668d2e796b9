"""How quickly a server with 2 GB of memory refuses what is too large, and whether it goes on. Linux only.

uv run python -m benchmarks.refusals
"""

import gzip
import io
import json
import time
from itertools import count

import numpy as np

from benchmarks.serving import databases, megabytes, print_header, print_row
from tests.support.server import Server

CAP = 2 * 2**30
OGD = {"kind": "ogd", "noise": {"model": "massart", "eta": 0.4999}, "epsilon": 0.001}


def as_json(body):
    content = json.dumps(body) if isinstance(body, dict) else body
    return {"content": content, "headers": {"Content-Type": "application/json"}}


def as_upload(name, content):
    return {"files": {"file": (name, content)}}


def npy_that_claims(shape):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return header.getvalue() + bytes(800)


def too_much(session):
    label = {"query_id": "q", "label": 1}
    wide = ",".join(f"c{place}" for place in range(200_000)) + "\n" + "1," * 199_999 + "1\n"
    return [
        ("a 100 MB label", f"{session}/labels", as_json(b" " * 10**8)),
        ("JSON nested 500,000 deep", f"{session}/labels", as_json("[" * 500_000)),
        ("a batch of 200,000 labels", f"{session}/labels/batch", as_json({"labels": [label] * 200_000})),
        ("5M rows to predict", f"{session}/predict", as_json({"rows": [{}] * 5_000_000})),
        ("a billion dimensions", "/sessions", as_json({"source": {"dimension": 10**9}})),
        ("a schedule of billions", "/sessions", as_json({"source": {"dimension": 20}, "learner": OGD})),
        ("an upload past the limit", "/pools", as_upload("rows.csv", bytes(101 * 2**20))),
        ("200,000 columns", "/pools", as_upload("rows.csv", wide.encode())),
        ("1 GB packed into 1 MB", "/pools", as_upload("rows.csv.gz", gzip.compress(b"1,2\n" * 2**28))),
        ("a .npy that claims 8 TB", "/pools", as_upload("rows.npy", npy_that_claims((10**9, 1000)))),
    ]


def timed(http, path, request):
    whole = http.build_request("POST", path, **request)
    body = io.BytesIO(whole.read())  # httpx takes seconds to send a large body as one piece
    start = time.perf_counter()
    status = http.post(path, content=body, headers=whole.headers).status_code
    return status, f"{1000 * (time.perf_counter() - start):,.0f}"


def main():
    print_header("Database", "Request", "Status", "Milliseconds", "MB afterwards")
    for name, folder, url in databases():
        capped = Server(folder, database_url=url, max_upload_mb=100, prefix=["prlimit", f"--data={CAP}"])
        with capped as server, server.client() as client, server.http() as http:
            session = client.create_session(source={"dimension": 20})
            for what, path, request in too_much(f"/sessions/{session.id}"):
                print_row(name, what, *timed(http, path, request), f"{megabytes(server):,.0f}")
            busy = (client.create_session(source={"dimension": 20}, seed=seed) for seed in count())
            jobs = (
                timed(http, f"/sessions/{each.id}/simulations", as_json({"labels": 10**5})) for each in busy
            )
            place, refusal = next((place, reply) for place, reply in enumerate(jobs, 1) if reply[0] != 202)
            print_row(name, f"job {place} of a flood", *refusal, f"{megabytes(server):,.0f}")
            assert session.run(lambda query: query.data["x"][0] > 0, limit=20) == 20


if __name__ == "__main__":
    main()
