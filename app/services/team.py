"""Each annotator's record, and the labels that are most likely wrong."""

from dataclasses import asdict

import numpy as np

from halfwise.app.log.entries import Entry
from halfwise.app.schemas.team import Annotator, AnnotatorChange, Annotators, Suspect, Suspects
from halfwise.app.services.asking import release_all
from halfwise.app.services.history import label_views
from halfwise.app.services.live import LiveSession
from halfwise.app.services.workspace import Workspace
from halfwise.core.errors import Conflict, NotFound


def annotators(here: Workspace, session_id: str) -> Annotators:
    with here.settled_session(session_id) as live:
        ledger, hindsight = live.ledger, live.hindsight()
        people = {
            name: Annotator(
                name=name,
                labels=ledger.labels_by_annotator[name],
                skips=len(ledger.skips.get(name, ())),
                excluded=name in ledger.excluded,
            )
            for name in sorted(_names(live))
        }
    for found in hindsight.annotators() if hindsight else ():
        rates = {
            "error_rate": found.error_rate.value,
            "error_interval": (found.error_rate.low, found.error_rate.high),
            "on_negatives": asdict(found.on_negatives),
            "on_positives": asdict(found.on_positives),
        }
        people[found.name] = Annotator(**dict(people[found.name]) | rates)
    return Annotators(annotators=[*people.values()])


def change_annotator(live: LiveSession, change: AnnotatorChange) -> None:
    """An excluded annotator's labels stay in the log, so the decision can be reversed."""
    with live.appending() as append:
        if change.name not in _names(live):
            raise NotFound(f"Nobody named {change.name!r} has answered in this session.")
        if change.excluded != (change.name in live.ledger.excluded):
            append(Entry("excluded" if change.excluded else "included", change.name))
        if change.excluded:
            release_all(live, append, change.name)


def suspects(here: Workspace, session_id: str, limit: int) -> Suspects:
    with here.settled_session(session_id) as live:
        if live.setup.learner.kind != "adaptive":
            raise Conflict(
                "Only the adaptive learner judges labels. Import them into a session that uses it."
            )
        hindsight, labels = live.hindsight(), list(live.ledger.votes.labels)
    if hindsight is None:
        return Suspects(suspects=[])
    wrong = hindsight.opinions().wrong
    # To correct just those of an audit's answers that the model doubts would flatter the model.
    open_to_doubt = np.flatnonzero([not label.trusted and label.purpose != "audit" for label in labels])
    worst = open_to_doubt[np.argsort(-wrong[open_to_doubt], kind="stable")[:limit]].tolist()
    with here.session(session_id) as live:
        views = label_views(live, [labels[place] for place in worst], with_data=True)
    return Suspects(
        suspects=[
            Suspect(**dict(view), probability_wrong=wrong[place])
            for view, place in zip(views, worst, strict=True)
        ]
    )


def _names(live: LiveSession) -> set[str]:
    ledger = live.ledger
    return {*+ledger.labels_by_annotator, *ledger.skips, *ledger.excluded}
