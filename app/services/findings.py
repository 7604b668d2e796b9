"""What an audit has found, in figures and in words."""

from dataclasses import asdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from halfwise.app.log.audits import AuditLog
from halfwise.app.log.ledger import Ledger
from halfwise.app.schemas.quality import Audit, AuditResult
from halfwise.app.services.workspace import Workspace
from halfwise.core.quality.audit import Finding, judge
from halfwise.core.quality.figures import Drawn
from halfwise.core.quality.terms import Basis
from halfwise.core.quality.true_labels import Answers

_MEASURED: dict[Basis, str] = {
    "agreement": (
        "How often the model agrees with one annotator's answer. This is not accuracy, since their mistakes "
        "count against the model, and those that it shares count for it. To measure accuracy, audit with an "
        "expert or with three answers per item."
    ),
    "trusted_labels": "Accuracy against trusted labels, which are taken to be true.",
    "repeated_answers": (
        "Accuracy against the truth, as inferred from several people's answers to each row. This assumes "
        "that they are mostly right, that they err independently of each other, and that no kind of item "
        "misleads them all. A mistake that they share goes unseen."
    ),
}


class _Evidence(NamedTuple):
    """A copy of what the figures rest on, to work with outside the session's lock."""

    strata: tuple[int, ...]
    places: tuple[tuple[int, int], ...]  # stratum and prediction
    answers: tuple[tuple[int, int, int, bool], ...]  # as in `Answers`
    skipped: tuple[int, ...]


def audits_of(here: Workspace, session_id: str, audit_id: str | None = None) -> list[Audit]:
    """Newest first, or just the one that is named."""
    with here.session(session_id) as live:
        audits = [*live.ledger.audits][::-1] if audit_id is None else [live.ledger.audits.get(audit_id)]
        # Figures that showed early would tempt the owner to stop when they look good.
        copies = [
            (_view(audit), None if audit.running else _evidence(live.ledger, audit)) for audit in audits
        ]
    return [
        view.model_copy(update={"result": _result(view, finding)})
        if evidence and (finding := _finding(evidence))
        else view
        for view, evidence in copies
    ]


def _view(audit: AuditLog) -> Audit:
    terms, draws = audit.terms, audit.draws.values()
    return Audit(
        id=audit.entry.id,
        name=terms.name,
        status="cancelled" if audit.cancelled else "running" if audit.running else "complete",
        created_at=audit.entry.at,
        model_labels=terms.model_labels,
        size=len(draws),
        answers_per_item=terms.answers_per_item,
        expert=terms.expert or None,
        answers=sum(len(audit.label_ids(draw)) for draw in draws),
        answers_left=audit.answers_left() if audit.running else 0,
        skips=sum(map(audit.skips, draws)),
        waiting_for=_waiting_for(audit) if audit.running else None,
        result=None,
    )


def _waiting_for(audit: AuditLog) -> str:
    left, terms = f"Answers still needed: {audit.answers_left():,}.", audit.terms
    if terms.expert:
        return f"{left} Only {terms.expert} is asked."
    if terms.answers_per_item > 1:
        return f"{left} Each row needs {terms.answers_per_item} different people, under their own names."
    return left


def _evidence(ledger: Ledger, audit: AuditLog) -> _Evidence:
    draws, people = list(audit.draws.values()), dict[str, int]()
    answers = [
        (
            row,
            people.setdefault(label.annotator, len(people)),
            label.label,
            label.trusted or bool(audit.terms.expert),
        )
        for row, draw in enumerate(draws)
        for label in map(ledger.label, audit.label_ids(draw))
    ]
    return _Evidence(
        tuple(audit.terms.strata),
        tuple((draw.place.stratum, draw.place.predicted) for draw in draws),
        tuple(answers),
        tuple(row for row, draw in enumerate(draws) if audit.skips(draw)),
    )


@lru_cache(maxsize=128)
def _finding(evidence: _Evidence) -> Finding | None:
    stratum, predicted = np.array(evidence.places, np.int64).reshape(-1, 2).T
    if not evidence.answers or len(set(stratum)) < len(evidence.strata):
        return None
    row, annotator, label, trusted = np.array(evidence.answers).T
    return judge(
        Drawn(np.array(evidence.strata), stratum, predicted.astype(np.int8)),
        Answers(row, annotator, label.astype(np.int8), trusted.astype(np.bool_)),
        np.array(evidence.skipped, np.int64),
    )


def _result(audit: Audit, finding: Finding) -> AuditResult:
    figures, notes = finding.figures, []
    if audit.status == "cancelled":
        notes.append(f"The audit was cancelled, with answers to {finding.answered:,} of {audit.size:,} rows.")
    if finding.unknown:
        notes.append(
            f"Rows that were skipped or not reached: {finding.unknown:,}. They may be the hard ones, so each "
            "interval allows for the model being wrong on all of them, or right."
        )
    if finding.disagreement is not None:
        notes.append(f"Two answers to the same row differ {finding.disagreement:.0%} of the time.")
    if audit.answers_per_item > 1 and finding.basis == "agreement":
        notes.append("The repeated answers are too few, or differ too often, to infer the truth from.")
    if figures.accuracy.low <= (usual := max(figures.positive_share, 1 - figures.positive_share)):
        notes.append(
            f"Always naming the commoner class would score about {usual:.1%}, and this audit does not show "
            "that the model does better. Judge it by precision and recall."
        )
    return AuditResult(
        basis=finding.basis,
        measured=_MEASURED[finding.basis],
        items=finding.answered,
        notes=notes,
        **asdict(figures),
    )
