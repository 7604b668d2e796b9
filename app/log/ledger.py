"""What a session's log adds up to: who holds which query, and which labels stand."""

from collections import Counter, defaultdict

from halfwise.app.log.audits import Audits
from halfwise.app.log.entries import Entry
from halfwise.app.log.votes import Votes
from halfwise.core.errors import NotFound


class Ledger:
    """It needs neither the pool nor the learner, so labels can be given and read when those fail."""

    def __init__(self, overlap: int = 1) -> None:
        self.head = 0  # the seq of the last entry
        self.start: Entry | None = None
        self.labels: dict[str, Entry] = {}  # those that stand, oldest first
        self.retracted: dict[str, Entry] = {}
        self.skips: defaultdict[str, dict[str, Entry]] = defaultdict(dict)  # by annotator and item id
        self.excluded: set[str] = set()
        self.labels_by_annotator: Counter[str] = Counter()
        self.audits = Audits(self.excluded)
        self.spent = 0  # answers to the learner's queries, which is what the budget counts
        self.imported = 0
        self.doubted_at: int | None = None  # what was spent when the advice called for checks
        self._queries: dict[str, Entry] = {}
        self._open: dict[str, Entry] = {}
        self._answer_to: dict[str, str] = {}  # query id → label id
        self._label_by: dict[tuple[str, str], str] = {}  # (annotator, topic) → label id
        self._retracted_at: dict[tuple[str, str], int] = {}  # (annotator, topic) → seq
        self._overlap = overlap
        self._votes: Votes | None = None

    @property
    def labels_used(self) -> int:
        return len(self.labels) - self.imported

    @property
    def votes(self) -> Votes:
        if self._votes is None:
            heard = (label for label in self.labels.values() if label.annotator not in self.excluded)
            self._votes = Votes(heard, self._overlap)
        return self._votes

    def query(self, query_id: str | None) -> Entry:
        if query_id not in self._queries:
            raise NotFound(f"This session has no query {query_id!r}. Ask it for a query, and answer that.")
        return self._queries[query_id]

    def label(self, label_id: str | None) -> Entry:
        if label_id not in self.labels:
            raise NotFound(f"This session has no label {label_id!r}, or it was taken back.")
        return self.labels[label_id]

    def leases(self, now: float) -> list[Entry]:
        """The open queries, oldest first."""
        self._open = {query.id: query for query in self._open.values() if query.expires > now}
        return list(self._open.values())

    def leases_on(self, row: int | None) -> list[Entry]:
        return [query for query in self._open.values() if query.row == row and row is not None]

    def answer_to(self, query: Entry) -> Entry | None:
        return self.labels.get(self._answer_to.get(query.id, ""))

    def topic(self, entry: Entry) -> str:
        """What a person answers only once: an item or, since an audit asks afresh, a row that it drew."""
        if entry.purpose != "audit":
            return entry.item_id
        if entry.kind == "drew":
            return entry.id
        return (entry if entry.kind == "asked" else self.query(entry.about)).about or ""

    def label_by(self, annotator: str, topic: str) -> Entry | None:
        return self.labels.get(self._label_by.get((annotator, topic), ""))

    def was_skipped(self, query: Entry) -> bool:
        if query.purpose == "audit":
            topic = self.topic(query)
            return query.annotator in self.audits.of(topic).draws[topic].skipped_by
        return query.item_id in self.skips.get(query.annotator, {})

    def is_void(self, query: Entry, annotator: str) -> bool:
        """Whether an answer to this query would bring back a label that was taken back."""
        retracted_since = self._retracted_at.get((annotator, self.topic(query)), 0) > query.seq
        return retracted_since or self._answer_to.get(query.id) in self.retracted

    def apply(self, entry: Entry) -> None:
        match entry.kind:
            case "asked":
                if entry.purpose == "audit":
                    self.audits.of(self.topic(entry))  # A damaged backup fails here, and not later.
                self._queries[entry.id] = self._open[entry.id] = entry
            case "answered":
                self._add_label(entry)
            case "released" | "skipped":
                query = self.query(entry.about)
                self._open.pop(query.id, None)
                if entry.kind == "skipped":
                    self.skips[entry.annotator][query.item_id] = query
                    if query.purpose == "audit":
                        self.audits.note_skip(self.topic(query), entry.annotator)
            case "changed":
                old = self.label(entry.about)
                self.labels[old.id] = old._replace(label=entry.label, trusted=entry.trusted)
                self._votes = None
            case "retracted":
                self._drop_label(self.label(entry.about), entry.seq)
            case "excluded":
                self.excluded.add(entry.annotator)
                self._votes = None
            case "included":
                self.excluded.discard(entry.annotator)
                self._votes = None
            case "doubted":
                self.doubted_at = self.spent
            case "started":
                self.start = entry
        self.audits.apply(entry)
        self.head = entry.seq

    def _add_label(self, label: Entry) -> None:
        if label.about:
            query = self.query(label.about)
            self._open.pop(query.id, None)
            self._answer_to[query.id] = label.id
            label = label._replace(vector=query.vector, detail=query.detail)
        self.labels[label.id] = label
        self._label_by[label.annotator, self.topic(label)] = label.id
        if label.purpose == "audit":
            self.audits.note_label(self.topic(label), label.annotator, label.id)
            if not self.label_by(label.annotator, label.item_id):
                self._label_by[label.annotator, label.item_id] = label.id
        self._count(label, +1)
        if self._votes is not None and label.annotator not in self.excluded:
            self._votes.add(label)

    def _drop_label(self, label: Entry, seq: int) -> None:
        self.retracted[label.id] = self.labels.pop(label.id)
        self._retracted_at[label.annotator, self.topic(label)] = seq
        if label.purpose == "audit":
            self.audits.note_label(self.topic(label), label.annotator, None)
        self._count(label, -1)
        self._votes = None

    def _count(self, label: Entry, step: int) -> None:
        self.labels_by_annotator[label.annotator] += step
        self.spent += step * (label.about is not None and label.purpose != "audit")
        self.imported += step * (label.purpose == "imported")
