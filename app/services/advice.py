"""Whether to stop labelling, in plain words."""

import math
from collections.abc import Sequence

from halfwise.app.log.entries import Entry
from halfwise.app.schemas.quality import Advice
from halfwise.app.services.pool_cache import Preparing
from halfwise.app.services.progress import PATIENCE_SECONDS, Trail, trail_of
from halfwise.app.services.standing import end_of_learning
from halfwise.app.services.workspace import Workspace
from halfwise.core.quality import checks
from halfwise.core.quality.readings import Reading
from halfwise.core.quality.stopping import LEAST_CHOSEN, Outlook, hunt, outlook
from halfwise.core.quality.terms import Verdict

_MOST_BEHIND = 2  # readings, beyond which the advice from older ones is withheld
_AUDIT = "An audit measures how good the model is."
_NO_SIGNAL = (
    "The answers carry no signal that it can find: the model foresees them no better than chance. Check that "
    "the question is clear, and that the columns hold what it takes to answer it."
)


def advise(here: Workspace, session_id: str, patience: float = PATIENCE_SECONDS) -> Advice:
    """Call it without the session's lock."""
    try:
        with here.session(session_id) as live:
            end, planned, classes = end_of_learning(live), live.learner().progress().planned, live.classes
            items = len(live.pool.source) if live.pool else math.inf
            agreed = list(live.ledger.votes.checks)
            if live.hunts:
                return _on_hunt(live.ledger.votes.labels, classes[1], exhausted=end == "pool_exhausted")
        trail = trail_of(here, session_id, patience)
    except Preparing:
        return _advice("pending", "The pool is being prepared.")
    if trail.missing > _MOST_BEHIND or (trail.missing and end):
        return _advice("pending", "The advice is being worked out. Look again shortly.")
    found = outlook(trail.readings, agreed, items)
    labels = trail.readings[-1].labels if trail.readings else 0
    if end in ("schedule_done", "pool_exhausted") and found.verdict != "one_class":
        return _at_the_end(
            trail, found, "The schedule is complete." if end == "schedule_done" else _ALL_LABELLED
        )
    if planned and found.verdict != "one_class":
        why = f"The schedule takes {planned:,} labels in all, and aims at its target only at the end."
        return _advice("improving" if found.proven else "too_early", why, labels)
    why = _why(found, trail.readings[-1] if trail.readings else None, classes)
    return _advice(found.verdict, why, labels, gain_next_100=found.gain_next_100)


_ALL_LABELLED = "Every item has a label."


def _advice(verdict: Verdict, why: str, labels: int = 0, **forecasts: float | None) -> Advice:
    return Advice(
        stop=verdict in ("settled", "exhausted"), why=why, verdict=verdict, labels=labels, **forecasts
    )


def _at_the_end(trail: Trail, found: Outlook, end: str) -> Advice:
    labels = trail.readings[-1].labels if trail.readings else 0
    if found.proven:
        return _advice("exhausted", f"{end} {_AUDIT}", labels)
    return _advice("no_signal", f"{end} {_NO_SIGNAL}", labels)


def _why(found: Outlook, now: Reading | None, classes: tuple[str, str]) -> str:
    if now is None or (found.verdict == "too_early" and now.chosen < LEAST_CHOSEN):
        return (
            f"It is too early to tell. Advice starts at {LEAST_CHOSEN} answers to the session's own queries."
        )
    if found.verdict == "one_class":
        count, name = min((now.labels - now.positive_answers, classes[0]), (now.positive_answers, classes[1]))
        return (
            f"Only {count} of the first {now.labels:,} answers say “{name}”, too few to learn that class or to "
            "judge by. If you know examples of it, search for them and label them."
        )
    if found.verdict == "no_signal":
        return _NO_SIGNAL
    if found.gain_next_100 is None:
        return (
            "It has found no signal in the answers so far. That is common early on, since it asks the hardest "
            f"items. From {checks.FIRST_AT} labels on, a few easy ones will tell the answers from chance."
        )
    changed = f"The later half of the answers changed {now.changed:.1%} of the predictions"
    forecast = f"The next 100 labels would probably add {_points(found.gain_next_100)} of accuracy."
    if found.verdict == "settled":
        return (
            f"You can stop. {changed}, and four times as many labels would probably add less than 1 point. "
            f"{forecast} {_AUDIT}"
        )
    return f"Keep going. {changed}. {forecast}"


def _points(share: float) -> str:
    return "less than 0.1 points" if share < 0.001 else f"about {100 * share:.1f} points"


def _on_hunt(labels: Sequence[Entry], positive: str, *, exhausted: bool) -> Advice:
    firsts = {label.vector or label.row: label for label in reversed(labels)}.values()
    asked = [label.label for label in sorted(firsts, key=lambda label: label.seq) if label.purpose == "asked"]
    state = hunt(asked, found=sum(label.label > 0 for label in firsts))
    found = f"Items answered “{positive}”: {state.found:,}"
    if exhausted:
        return _advice("exhausted", f"{_ALL_LABELLED} {found}.", len(labels))
    if state.verdict == "too_early":
        why = f"{found}. Advice starts at {LEAST_CHOSEN} answers to the session's own queries."
    elif state.verdict == "one_class":
        why = f"{found}, too few to judge by. If you know examples, search for them and label them."
    else:
        why = f"{found}, with {state.found_lately:,} among the last {state.window:,} queries. "
        why += (
            "You can stop: the next 100 would probably hold one at most. Some that resemble none of those found "
            "may remain."
            if state.verdict == "settled"
            else f"Keep going: the next 100 would probably hold about {state.positives_next_100:.0f}."
        )
    return _advice(state.verdict, why, len(labels), positives_next_100=state.positives_next_100)
