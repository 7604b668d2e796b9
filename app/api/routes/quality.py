from fastapi import Response

from halfwise.app.api.inputs import Here, RequestKey, owner_router
from halfwise.app.api.transfers import AS_FILE, download
from halfwise.app.classifier.classifier import SUFFIX
from halfwise.app.schemas.quality import Audit, Audits, NewAudit, Progress
from halfwise.app.services import audits, findings, progress, reports

router = owner_router("Quality")


@router.get("/sessions/{session_id}/progress")
def get_progress(here: Here, session_id: str) -> Progress:
    """How the model has settled as the labels grew."""
    return progress.progress_of(here, session_id)


@router.post("/sessions/{session_id}/audits", status_code=201)
def begin_audit(here: Here, session_id: str, body: NewAudit, key: RequestKey = None) -> Audit:
    """Freeze the model, and mix randomly drawn rows into the queries to measure it. They cost no budget."""
    return get_audit(here, session_id, audits.begin(here, session_id, body, key))


@router.get("/sessions/{session_id}/audits")
def list_audits(here: Here, session_id: str) -> Audits:
    return Audits(audits=findings.audits_of(here, session_id))


@router.get("/sessions/{session_id}/audits/{audit_id}")
def get_audit(here: Here, session_id: str, audit_id: str) -> Audit:
    """How far it has got and, once it has ended, what it found."""
    return findings.audits_of(here, session_id, audit_id)[0]


@router.post("/sessions/{session_id}/audits/{audit_id}/cancel")
def cancel_audit(here: Here, session_id: str, audit_id: str) -> Audit:
    """Ask no more of its rows. The answers so far give wider intervals."""
    with here.session(session_id) as live:
        audits.cancel(live, audit_id)
    return get_audit(here, session_id, audit_id)


@router.get("/sessions/{session_id}/audits/{audit_id}/model", **AS_FILE)
def export_audited_model(here: Here, session_id: str, audit_id: str) -> Response:
    """The frozen model that this audit measures, for `halfwise.load` and `halfwise predict`."""
    classifier = audits.frozen_classifier(here, session_id, audit_id)
    return download([classifier.to_bytes()], f"audited-model{SUFFIX}", "application/octet-stream")


@router.get("/sessions/{session_id}/report", **AS_FILE)
def export_report(here: Here, session_id: str) -> Response:
    """One HTML file for a colleague: the advice, the audits, the curve, the team and the data."""
    return download([reports.report_of(here, session_id).encode()], "report.html", "text/html")
