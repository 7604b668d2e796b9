"""Takes in the answers that wait for one session, and hands out the next queries.

However many wait, they share one transaction for the labels and one for the leases. So the busier a server
is, the less each label costs it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from halfwise.app.log.entries import Entry
from halfwise.app.schemas.labels import NewLabel, Receipt
from halfwise.app.services.asking import next_after_write
from halfwise.app.services.labelling import drafts_of, record
from halfwise.app.services.workspace import Workspace
from halfwise.core.errors import HalfwiseError


class Submission(NamedTuple):
    given: NewLabel
    only_as: str | None  # the annotator whom a link ties the caller to
    wants_next: bool


def take_answers(
    here: Workspace, session_id: str, answers: Sequence[Submission]
) -> list[Receipt | HalfwiseError]:
    """For each answer its receipt, or why it was refused. That spares the others."""
    drafts: dict[int, Entry] = {}
    labels: dict[int, Entry] = {}
    outcomes: dict[int, Receipt | HalfwiseError] = {}
    with here.session(session_id) as live:
        for place, answer in enumerate(answers):
            try:
                [drafts[place]] = drafts_of(live, [answer.given], "offered", answer.only_as)
            except HalfwiseError as refusal:
                outcomes[place] = refusal
        if drafts:
            with live.appending() as append:
                for place, draft in drafts.items():
                    try:
                        labels[place] = record(live, append, draft)
                    except HalfwiseError as refusal:
                        outcomes[place] = refusal
        askers = {place: drafts[place].annotator for place in labels if answers[place].wants_next}
        following = next_after_write(live, [*askers.values()])
    for place, label in labels.items():
        outcomes[place] = Receipt(id=label.id, next=following[askers[place]] if place in askers else None)
    return [outcomes[place] for place in range(len(answers))]
