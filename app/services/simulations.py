"""A simulated oracle that answers a session's queries like any other annotator, as a job."""

import time

import numpy as np

from halfwise.app.ids import request_key
from halfwise.app.schemas.jobs import Curve, CurvePoint, Job, NewSimulation
from halfwise.app.schemas.labels import NewLabel
from halfwise.app.services import asking, labelling
from halfwise.app.services.learners import source_of
from halfwise.app.services.live import LiveSession
from halfwise.app.services.runner import Run
from halfwise.app.services.trainer import query_of
from halfwise.app.services.workspace import Workspace
from halfwise.app.storage import jobs, pools, sessions
from halfwise.app.storage.jobs import JobRecord
from halfwise.core.errors import Conflict, InvalidInput
from halfwise.core.simulation.oracle import SimulatedOracle

SIMULATE = "simulate"
ORACLE = "simulated oracle"

_PATIENCE_SECONDS = 2.0


def start(here: Workspace, session_id: str, new: NewSimulation, key: str | None) -> Job:
    key = request_key(key, session_id, new)
    with here.session(session_id) as live, here.database.writing() as db:
        sessions.get(db, session_id, lock=True)
        if key and (same := jobs.find(db, request_key=key)):
            return _view(same[0])
        if live.record.pool_id and not pools.get(db, live.record.pool_id).summary["truth_column"]:
            raise InvalidInput("A simulated oracle needs the answers. Upload the file with a truth_column.")
        if any(job.status in ("queued", "running") for job in jobs.find(db, session_id=session_id)):
            raise Conflict("A simulation is running in this session. Wait until it is done.")
        jobs.check_room(db)
        arguments = {
            "request": new.model_dump(mode="json"),
            "before": live.ledger.labels_by_annotator[ORACLE],
        }
        job_id = jobs.add(
            db, JobRecord(SIMULATE, session_id=session_id, arguments=arguments, request_key=key)
        )
    return _view(here.runner.wait_for(job_id, _PATIENCE_SECONDS))


def simulate(here: Workspace, run: Run) -> None:
    """What is done is counted in the log, so after a restart it goes on where it was."""
    request, session_id = NewSimulation.model_validate(run.job.arguments["request"]), str(run.job.session_id)
    points: list[dict[str, float]] = run.job.result or []
    with here.session(session_id) as live:
        oracle = _oracle(live, request)
    while True:
        with here.session(session_id) as live:
            done = live.ledger.labels_by_annotator[ORACLE] - run.job.arguments["before"]
            pause = _answer_one(live, oracle) if done < request.labels else None
            labels, last = len(live.ledger.votes.labels), points[-1]["labels"] if points else 0
            if labels > last and (pause is None or labels >= max(last + 5, 1.05 * last)):
                points = [*points, {"labels": labels, "error": oracle.error(live.learner().model())}]
        run.report(max(done, 0) / request.labels, "Labelling", points)
        if pause is None:
            return
        time.sleep(pause)


def _oracle(live: LiveSession, request: NewSimulation) -> SimulatedOracle:
    truth = None
    if pool := live.pool:
        by_row = pool.truth(live.classes)
        truth = np.sign(np.bincount(pool.item_of_row, by_row))  # Identical rows may disagree.
        truth = np.where(truth == 0, by_row[pool.first_row], truth)
    return SimulatedOracle(source_of(live.setup, pool), request.noise, seed=live.setup.seed, truth=truth)


def _answer_one(live: LiveSession, oracle: SimulatedOracle) -> float | None:
    """How long to wait before the next, or None at the end."""
    following = asking.next_query(live, ORACLE)
    if following.query is None:
        return min(following.retry_after, 1) if following.retry_after else None
    query = query_of(live.ledger.query(following.query.id), live.pool)
    if query.item is not None and not oracle.truth[query.item]:
        labelling.skip(live, following.query.id)
    else:
        labelling.give(live, [NewLabel(query_id=following.query.id, label=int(oracle.answer(query)))])
    return 0


def curve(here: Workspace, session_id: str) -> Curve:
    with here.database.reading() as db:
        sessions.get(db, session_id)
        runs = jobs.find(db, session_id=session_id)
    errors = {point["labels"]: point["error"] for run in runs for point in run.result or ()}
    points = [CurvePoint(labels=labels, error=error) for labels, error in sorted(errors.items())]
    return Curve(curve=points, jobs=[*map(_view, runs)])


def job(here: Workspace, job_id: str) -> Job:
    with here.database.reading() as db:
        return _view(jobs.get(db, job_id))


def _view(record: JobRecord) -> Job:
    return Job(**record._asdict())
