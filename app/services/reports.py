"""Gathers what a session's report says."""

from datetime import UTC, datetime

from halfwise.app.report.page import Report, render
from halfwise.app.services import pools, sessions, team
from halfwise.app.services.findings import audits_of
from halfwise.app.services.progress import progress_of
from halfwise.app.services.workspace import Workspace

_PATIENCE_SECONDS = 20  # A file cannot fill in later, as a page can.


def report_of(here: Workspace, session_id: str) -> str:
    progress = progress_of(here, session_id, _PATIENCE_SECONDS)
    session = sessions.describe(here, session_id)
    annotators = team.annotators(here, session_id).annotators
    with here.session(session_id) as live:
        labels = [label.label for label in live.ledger.votes.labels]
    report = Report(
        session,
        pools.get(here, session.pool_id) if session.pool_id else None,
        annotators,
        (labels.count(-1), labels.count(1)),
        progress,
        audits_of(here, session_id),
        datetime.now(UTC),
    )
    return render(report)
