"""Whether to stop labelling, in plain words."""

import math
from collections.abc import Sequence

from halfwise.app.log.entries import Entry
from halfwise.app.schemas.quality import Advice
from halfwise.app.services.checking import begin_checks
from halfwise.app.services.pool_cache import Preparing
from halfwise.app.services.progress import PATIENCE_SECONDS, trail_of
from halfwise.app.services.standing import end_of_learning
from halfwise.app.services.workspace import Workspace
from halfwise.core.quality.readings import Reading
from halfwise.core.quality.stopping import LEAST_CHOSEN, LEAST_OF_EACH, Outlook, hunt, outlook
from halfwise.core.quality.terms import Verdict

_FRESH = 0.7  # While readings are due, an older one serves if it has seen this share of their labels.
_RESTLESS = 0.11  # So much change smells of coin flips.
_TO_TELL = 100  # With fewer labels, it means little that no signal was found.

_ENDS = {"schedule_done": "The schedule is complete.", "pool_exhausted": "Every item has a label."}
_AUDIT = "An audit measures how good the model is."
_EARLY = f"It is too early to tell. Advice starts at {LEAST_CHOSEN} answers to the session’s own queries."
_SEARCH = "If you know examples, search for them and label them."
_NO_SIGNAL = (
    "The answers carry no signal that it can find: the model foresees them no better than chance. Check that "
    "the question is clear, and that the columns hold what it takes to answer it."
)
_NO_SIGNAL_YET = "So far the answers carry no signal that it can find."


def advise(here: Workspace, session_id: str, *, wait: bool = True) -> Advice:
    """Call it without the session's lock."""
    try:
        with here.session(session_id) as live:
            end, planned = _ENDS.get(end_of_learning(live) or ""), live.asker().progress().planned
            if live.hunts:
                return _on_hunt(live.ledger.votes.labels, live.classes[1], end)
            agreed, items = list(live.ledger.votes.checks), len(live.pool.source) if live.pool else math.inf
        readings, due = trail_of(here, session_id, PATIENCE_SECONDS if wait else 0)
    except Preparing:
        return _advice("pending", "The pool is being prepared.")
    found, labels = outlook(readings, agreed, items), readings[-1].labels if readings else 0

    if found.needs_checks and not (end or planned):
        with here.session(session_id) as live:
            begin_checks(live)
    if found.verdict == "no_signal":
        return _advice("no_signal", _NO_SIGNAL, labels)
    if labels < due * (1 if end else _FRESH):
        return _advice("pending", "The advice is being worked out. Look again shortly.")
    if found.verdict == "one_class" and (found.has_signal or not end):
        return _advice("one_class", _one_class(found, readings[-1], live.classes), labels)
    if end and found.has_signal:
        return _advice("exhausted", f"{end} {_AUDIT}", labels)
    if end and labels < _TO_TELL:
        return _advice("too_early", f"{end} The answers are too few to tell from chance.", labels)
    if end:
        return _advice("no_signal", f"{end} {_NO_SIGNAL}", labels)
    if planned:
        why = f"Keep going. The schedule takes {planned:,} labels in all, and aims at its target only then."
        return _advice("improving" if found.has_signal else "too_early", why, labels)
    if found.gain_next_100 is None:
        return _advice("too_early", _EARLY, labels)
    return _advice(found.verdict, _forecast(found, readings[-1]), labels, gain_next_100=found.gain_next_100)


def _advice(verdict: Verdict, why: str, labels: int = 0, **forecasts: float | None) -> Advice:
    stop = verdict in ("settled", "exhausted")
    return Advice(stop=stop, why=why, verdict=verdict, labels=labels, **forecasts)


def _one_class(found: Outlook, now: Reading, classes: tuple[str, str]) -> str:
    if now.rarer_answers < LEAST_OF_EACH:
        rarer = classes[now.rarer_answers == now.positive_answers]
        count = f"{now.rarer_answers} of the first {now.labels:,} answers"
        return f"There is too little of “{rarer}” to learn it or to judge by: {count}. {_SEARCH}"
    blind = f"The model calls almost nothing “{classes[now.predicted_positive < 0.5]}”. {_SEARCH}"
    return blind if found.has_signal else f"{_NO_SIGNAL_YET} {blind}"


def _forecast(found: Outlook, now: Reading) -> str:
    points = 100 * (found.gain_next_100 or 0)
    amount = "less than 0.1" if points < 0.1 else f"about {points:.1f}"
    changed = f"The later half of the answers changed {now.changed:.1%} of the predictions."
    forecast = f"next 100 labels would probably add {amount} points of accuracy"
    if found.verdict == "settled":
        fourfold = f"the next {3 * now.chosen:,} less than 1 point"
        return f"You can stop. {changed} The {forecast}, and {fourfold}. {_AUDIT}"
    if found.verdict == "improving":
        return f"Keep going. {changed} The {forecast}."
    doubt = (
        f"{_NO_SIGNAL_YET} That is common early on, since it asks the hardest items."
        if (now.changed or 0) > _RESTLESS
        else "It asks the hardest items, so it cannot yet tell the answers from chance."
    )
    if found.needs_checks:
        return f"Keep going. {doubt} A few easy items among the next queries will decide."
    return f"Keep going. {doubt} If they are sound, the {forecast}."


def _on_hunt(labels: Sequence[Entry], positive: str, end: str | None) -> Advice:
    firsts: dict[object, Entry] = {}
    for label in labels:
        firsts.setdefault(label.vector or label.row, label)
    found = sum(label.label > 0 for label in firsts.values())
    state = hunt([label.label for label in firsts.values() if label.purpose == "asked"], found)
    so_far = f"Items answered “{positive}”: {found:,}"
    if end:
        return _advice("exhausted", f"{end} {so_far}.", len(labels))
    lately = f"{so_far}, with {state.found_lately:,} among the last {state.window:,} queries."
    why = {
        "too_early": f"{so_far}. {_EARLY}",
        "one_class": f"{so_far}, too few to judge by. {_SEARCH}",
        "improving": f"Keep going. {lately} At the latest rate, the next 100 would hold "
        f"{state.positives_next_100 or 0:.0f} more.",
        "settled": f"You can stop. {lately} The next 100 would probably hold next to none. Some that are "
        "unlike those found may remain.",
    }[state.verdict]
    return _advice(state.verdict, why, len(labels), positives_next_100=state.positives_next_100)
