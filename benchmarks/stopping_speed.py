"""How long an owner waits for a session's advice: 2 million rows, 20,000 imported labels and 100 more.

python -m benchmarks.stopping_speed
"""

import time

import polars as pl

from benchmarks.serving import as_parquet, flipped, gaussian_rows, print_header, print_row, scratch
from halfwise.app.client.session import RemoteSession
from tests.support.server import Server

ROWS, COLUMNS, IMPORTED, ASKED = 2_000_000, 8, 20_000, 100


def view(session: RemoteSession) -> tuple[float, str]:
    start = time.perf_counter()
    verdict = session.status().advice.verdict
    return time.perf_counter() - start, verdict


def main() -> None:
    x, truth = gaussian_rows(ROWS, COLUMNS)
    said = flipped(truth)
    with scratch() as folder, Server(folder) as server, server.client() as client:
        session = client.create_session(client.upload(as_parquet(x, folder / "rows.parquet")).id)
        pl.DataFrame({"id": range(IMPORTED), "label": said[:IMPORTED]}).write_csv(folder / "labels.csv")
        session.import_labels(folder / "labels.csv")
        session.run(lambda query: int(said[int(query.item_id)]), limit=ASKED)

        print_header("view", "slowest, ms", "verdict")
        start, views = time.perf_counter(), [view(session)]
        while views[-1][1] == "pending" or not session.progress().complete:
            views.append(view(session))
        title = f"while the readings are taken ({time.perf_counter() - start:.0f} s)"
        print_row(title, f"{1000 * max(views)[0]:.0f}", views[0][1])
        seconds, verdict = max(view(session) for _ in range(10))
        print_row("after that", f"{1000 * seconds:.0f}", verdict)
        server.kill()
        server.start()
        seconds, verdict = view(session)
        print_row("the first after a restart", f"{1000 * seconds:.0f}", verdict)


if __name__ == "__main__":
    main()
