"""Every feature through every interface, on small and large inputs. A time over its target is in bold.

uv run python -m benchmarks.timing [--case "1,000 × 5"]
"""

import argparse
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits

import halfwise
from benchmarks import page
from benchmarks.serving import flipped, print_header, print_row, scratch
from benchmarks.timing_inputs import CASES
from tests.support.server import HALFWISE, Server, clean_environment

LABELLER, OWNER, LONG = 0.1, 1, np.inf  # seconds; what is long streams, or shows its progress
STEPS = 100


class Times(dict):
    """By feature, the seconds that it took and the seconds that it may take."""

    @contextmanager
    def of(self, feature, target):
        start = time.perf_counter()
        yield
        self[feature] = time.perf_counter() - start, target

    def steps(self, feature, step):
        seconds = np.diff([time.perf_counter(), *((step(), time.perf_counter())[1] for _ in range(STEPS))])
        self[f"{feature}, median"] = np.median(seconds), LABELLER
        self[f"{feature}, slowest of {STEPS}"] = seconds.max(), LABELLER


def command(*arguments, **settings):
    environment = clean_environment(text_model="tfidf", **settings)
    subprocess.run([*map(str, arguments)], env=environment, check=True, capture_output=True)


def await_query(session):
    while (following := session.query()).query is None:
        time.sleep(following.retry_after / 10)
    return following.query


def set_up(times, client, case, file, answer):
    with times.of("client: upload", LONG):
        pool = client.upload(file, wait=False)
    with times.of("client: the pool is ready", LONG):
        client.wait_for(pool)
    with times.of("client: a new session", OWNER):
        session = client.create_session(pool.id)
    with times.of("client: the first query", LABELLER):
        await_query(session)
    size = case.labels // max(case.annotators, 10)
    for turn in range(case.labels // size):
        batch = session.queries(size, f"simulated {turn % case.annotators}").queries
        session.label_many({"query_id": query.id, "label": answer(query)} for query in batch)
    for seed in range(1, case.sessions):
        client.create_session(pool.id, seed=seed).run(answer, limit=3)
    return session


def labelling(times, server, session, answer):
    query = await_query(session)

    def through_client():
        nonlocal query
        query = session.label(query.id, answer(query)).next.query

    def through_http():
        nonlocal query
        body = {"query_id": query.id, "label": answer(query)}
        reply = http.post(f"/sessions/{session.id}/labels", json=body).json()
        query = query.model_copy(update=reply["next"]["query"])

    times.steps("client: a label and the next query", through_client)
    with server.http() as http:
        times.steps("HTTP: a label and the next query", through_http)
    with times.of("client: skip", LABELLER):
        query = session.skip(query.id).next.query
    receipt = session.label(query.id, answer(query))
    with times.of("client: undo", LABELLER):
        query = session.undo(receipt.id).next.query
    with times.of("client: the label after an undo", LABELLER):
        through_client()
    first = session.labels()[0]
    with times.of("client: change the first label, and go on", LABELLER):
        session.relabel(first.id, -first.label)
        through_client()
    with times.of("client: a batch of 20", LABELLER):
        batch = session.queries(20).queries
    with times.of("client: its answers", LABELLER):
        session.label_many({"query_id": each.id, "label": answer(each)} for each in batch)
    with times.of("client: search by example", LABELLER):
        session.search(like=query.item_id)
    with times.of("client: search for a word that is not there", LABELLER):
        session.search("zebra")


def overview(times, server, session):
    views = ["", "/annotators", "/suspects", "/labels?limit=50&data=true", "/progress", "/picture", "/report"]
    with server.http() as http:
        with times.of("HTTP: GET /sessions", OWNER):
            http.get("/sessions").raise_for_status()
        for view in views:
            with times.of(f"HTTP: GET /sessions/{{id}}{view.partition('?')[0]}", OWNER):
                http.get(f"/sessions/{session.id}{view}").raise_for_status()
        with times.of("HTTP: start an audit", OWNER):
            http.post(f"/sessions/{session.id}/audits", json={}).raise_for_status()


def results(times, server, session, frame, file):
    folder = file.parent
    rows = frame.head(100).to_dicts()
    with times.of("client: predict 100 rows", OWNER):
        session.predict(rows)
    with times.of("client: save the model", OWNER):
        model = session.save_model(folder / "model.halfwise")
    with times.of("client: export the labels", OWNER):
        session.save_labels(folder / "labels.csv")
    with times.of("client: export all predictions", LONG):
        session.save_predictions(folder / "predictions.parquet")
    with times.of("command: predict the whole file", LONG):
        command(HALFWISE, "predict", model, file, "--output", folder / "scored.parquet")
    with times.of("command: backup", LONG):
        command(HALFWISE, "backup", session.id, folder / "backup.zip", url=server.url)
    with times.of("library: load the model and predict 100 rows", OWNER):
        halfwise.load(model).predict(rows)


def library(times, case, frame, answers):
    with times.of("library: load_pool", LONG):
        pool = halfwise.load_pool(frame)
    learner = halfwise.Adaptive(pool.source)

    def label(count=1, annotator=""):
        queries = learner.ask(count, annotator=annotator)
        labels = answers[pool.first_row[[query.item for query in queries]]].tolist()
        learner.tell(*(halfwise.Answer(*pair, annotator) for pair in zip(queries, labels, strict=True)))

    for turn in range(case.annotators):
        label(case.labels // case.annotators, str(turn))
    times.steps("library: tell and ask", label)


def measure(case):
    times, (frame, truth) = Times(), case.table()
    answers = flipped(truth)

    def answer(query):
        return int(answers[int(query.item_id)])

    with scratch() as folder, Server(folder) as server, server.client() as client:
        frame.write_parquet(file := folder / "rows.parquet")
        session = set_up(times, client, case, file, answer)
        labelling(times, server, session, answer)
        overview(times, server, session)
        for feature, seconds in page.measure(server.url, session.id).items():
            times[f"page: {feature}"] = seconds, LABELLER if feature in page.LABELLER_WAITS else OWNER
        results(times, server, session, frame, file)
        query = await_query(session)
        server.stop()
        with times.of("command: serve, until ready", 3):
            server.start()
        with times.of("client: the first label after that", OWNER):
            session.label(query.id, answer(query))
            await_query(session)
    library(times, case, frame, answers)
    return times


def without_input():
    times = Times()
    for arguments, target in [(["--help"], 0.3), (["plan", "--dimension", 20], LONG)]:
        with times.of(f"halfwise {arguments[0]}", target):
            command(HALFWISE, *arguments)
    for code, target in [("import halfwise", 0.3), ("from halfwise import Client", OWNER)]:
        with times.of(code, target):
            command(sys.executable, "-c", code)
    return times


def cell(seconds, target):
    text = f"{1000 * seconds:,.{int(seconds < 0.01)}f}"
    return f"**{text}**" if seconds > target else text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", nargs="+", choices=list(CASES), default=list(CASES))
    names = parser.parse_args().case
    threadpool_limits(1)
    columns = [measure(CASES[name]) for name in track(names, console=Console(stderr=True), transient=True)]
    print_header("Milliseconds", *names)
    for feature in columns[0]:
        print_row(feature, *(cell(*times[feature]) for times in columns))
    print()
    print_header("A new process", "Milliseconds")
    for feature, pair in without_input().items():
        print_row(f"`{feature}`", cell(*pair))


if __name__ == "__main__":
    main()
