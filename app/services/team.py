"""Each annotator's record, and the labels that are most likely wrong."""

from dataclasses import asdict

import numpy as np

from halfwise.app.log.entries import Entry
from halfwise.app.schemas.team import Annotator, AnnotatorChange, Annotators, Suspect, Suspects
from halfwise.app.services.asking import release_all
from halfwise.app.services.history import label_views
from halfwise.app.services.live import LiveSession
from halfwise.core.errors import Conflict, NotFound
from halfwise.core.learners.adaptive.learner import Adaptive


def annotators(live: LiveSession) -> Annotators:
    ledger = live.ledger
    learner = live.learner() if ledger.labels else None
    estimates = {found.name: found for found in learner.annotators()} if isinstance(learner, Adaptive) else {}

    def view(name: str) -> Annotator:
        rates = {}
        if found := estimates.get(name):
            rates = {
                "error_rate": found.error_rate.value,
                "error_interval": (found.error_rate.low, found.error_rate.high),
                "on_negatives": asdict(found.on_negatives),
                "on_positives": asdict(found.on_positives),
            }
        return Annotator(
            name=name,
            labels=ledger.labels_by_annotator[name],
            skips=len(ledger.skips.get(name, ())),
            excluded=name in ledger.excluded,
            **rates,
        )

    return Annotators(annotators=[view(name) for name in sorted(_names(live))])


def change_annotator(live: LiveSession, change: AnnotatorChange) -> None:
    """An excluded annotator's labels stay in the log, so the decision can be reversed."""
    with live.appending() as append:
        if change.name not in _names(live):
            raise NotFound(f"Nobody named {change.name!r} has answered in this session.")
        if change.excluded != (change.name in live.ledger.excluded):
            append(Entry("excluded" if change.excluded else "included", change.name))
        if change.excluded:
            release_all(live, append, change.name)


def suspects(live: LiveSession, limit: int) -> Suspects:
    learner = live.learner()
    if not isinstance(learner, Adaptive):
        raise Conflict("Only the adaptive learner judges labels. Import them into a session that uses it.")
    wrong, labels = learner.opinions().wrong, live.ledger.votes.labels
    # To correct just those of an audit's answers that the model doubts would flatter the model.
    open_to_doubt = np.flatnonzero([not label.trusted and label.purpose != "audit" for label in labels])
    worst = open_to_doubt[np.argsort(-wrong[open_to_doubt], kind="stable")[:limit]].tolist()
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
