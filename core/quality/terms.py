"""The names that the advice and the audit go by. A client reads them, so nothing heavy is imported."""

from typing import Literal, TypeAlias

Verdict: TypeAlias = Literal[
    "pending",  # the pool or the advice is still being prepared
    "too_early",  # too few answers, or they have not been told from chance yet
    "one_class",  # almost none of one class has been seen
    "no_signal",  # the answers cannot be told from chance
    "improving",
    "settled",  # stop: more labels would buy little
    "exhausted",  # stop: the schedule or the pool has run out
]

# What an audit compares the model with.
Basis: TypeAlias = Literal["agreement", "trusted_labels", "repeated_answers"]
