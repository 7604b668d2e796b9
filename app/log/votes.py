"""The labels that count, in the order in which the learner hears them."""

from collections import defaultdict
from collections.abc import Iterable

from halfwise.app.log.entries import Entry


class Votes:
    """This only grows. When a label is changed, taken back or excluded, the ledger starts a new one."""

    def __init__(self, labels: Iterable[Entry], overlap: int) -> None:
        self.labels: list[Entry] = []
        self.on_row: defaultdict[int, list[Entry]] = defaultdict(list)
        self.settled: set[int] = set()  # rows with all the answers that they need
        self.short: dict[int, Entry] = {}  # rows with some of them, oldest first
        self.checks: list[bool] = []  # whether each easy query got the answer that the model expected
        self._overlap = overlap
        for label in labels:
            self.add(label)

    def add(self, label: Entry) -> None:
        if label.purpose == "audit" and not self._teaches(label):
            return
        self.labels.append(label)
        if label.detail and label.row not in self.on_row:
            self.checks.append(label.label == label.detail.get("expected"))
        if label.row is None:
            return
        votes = self.on_row[label.row]
        votes.append(label)
        if len(votes) >= self._overlap or label.trusted or label.purpose == "imported":
            self.settled.add(label.row)
            self.short.pop(label.row, None)
        elif label.row not in self.settled:
            self.short.setdefault(label.row, label)

    def _teaches(self, label: Entry) -> bool:
        """An audit may ask someone twice, which is no second opinion.

        On a stream, its points from outside the band would void the promise of `ogd`.
        """
        return label.row is not None and (label.trusted or not self.has_voted(label.annotator, label.row))

    def has_voted(self, annotator: str, row: int) -> bool:
        return any(vote.annotator == annotator for vote in self.on_row.get(row, ()))
