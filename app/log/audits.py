"""What the log says of one audit: its drawn rows, and who has answered or skipped each."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from halfwise.app.log.entries import Entry
from halfwise.core.errors import NotFound
from halfwise.core.settings import Settings

_SPARE_SKIPS = 2  # after this many, a row is passed round no further


class Terms(Settings):
    """The `detail` of the entry that begins an audit."""

    name: str
    request_key: str | None
    answers_per_item: int = Field(ge=1)
    expert: str
    share: float = Field(gt=0, le=1)
    model_kind: str
    model_labels: int
    strata: list[Annotated[int, Field(ge=1, lt=2**31)]] = Field(max_length=100)
    """How many rows each stratum holds."""


class Place(Settings):
    """The `detail` of a drawn row."""

    stratum: int = Field(ge=0)
    predicted: Literal[1, -1]
    """By the frozen model or, if that has learned from this row, by the same model without it."""


@dataclass(eq=False)
class Draw:
    entry: Entry
    place: Place
    labels: dict[str, str] = field(default_factory=dict)  # annotator → label id
    skipped_by: set[str] = field(default_factory=set)


class AuditLog:
    def __init__(self, entry: Entry, excluded: Collection[str]) -> None:
        self.entry = entry._replace(vector=None)  # The model is large, and stays in the database.
        self.terms = Terms.model_validate(entry.detail)
        self.draws: dict[str, Draw] = {}
        self.cancelled = False
        self._excluded = excluded
        self._short: dict[str, Draw] = {}  # those that lack answers
        self._open: set[str] = set()  # those that lack some even if a skip counts as one

    @property
    def running(self) -> bool:
        return bool(self._open) and not self.cancelled

    def add(self, entry: Entry) -> None:
        place = Place.model_validate(entry.detail)
        if place.stratum >= len(self.terms.strata):
            raise ValueError("a drawn row is in no stratum")
        self.draws[entry.id] = Draw(entry, place)
        self.review(self.draws[entry.id])

    def hears(self, annotator: str) -> bool:
        return annotator not in self._excluded and self.terms.expert in ("", annotator)

    def label_ids(self, draw: Draw) -> list[str]:
        return [label_id for annotator, label_id in draw.labels.items() if self.hears(annotator)]

    def skips(self, draw: Draw) -> int:
        return sum(map(self.hears, draw.skipped_by - draw.labels.keys()))

    def lacking(self, draw: Draw) -> int:
        return self.terms.answers_per_item - len(self.label_ids(draw))

    def answers_left(self) -> int:
        return sum(self.lacking(self.draws[key]) - self.skips(self.draws[key]) for key in self._open)

    def review(self, draw: Draw) -> None:
        """Call this whenever the row's answers or skips change, or whose of them count."""
        key, beyond_skips = draw.entry.id, self.lacking(draw) - self.skips(draw)
        if beyond_skips > 0:
            self._open.add(key)
        else:
            self._open.discard(key)
        if self.lacking(draw) > 0 and beyond_skips > -_SPARE_SKIPS:
            self._short[key] = draw
        else:
            self._short.pop(key, None)

    def wanted_from(self, annotator: str, leases: Sequence[Entry]) -> Iterator[Entry]:
        """The drawn rows to ask this annotator about, in their random order."""
        if not (self.running and self.hears(annotator)):
            return
        holders: dict[str | None, list[str]] = {}
        for query in leases:
            holders.setdefault(query.about, []).append(query.annotator)
        for key, draw in self._short.items():
            if annotator not in draw.labels and annotator not in draw.skipped_by:
                out = holders.get(key, ())
                if annotator not in out and len(out) < self.lacking(draw):
                    yield draw.entry


class Audits:
    """A session's audits, oldest first."""

    def __init__(self, excluded: Collection[str]) -> None:
        self._excluded = excluded
        self._by_id: dict[str, AuditLog] = {}
        self._by_draw: dict[str, AuditLog] = {}

    def __iter__(self) -> Iterator[AuditLog]:
        return iter(self._by_id.values())

    def __len__(self) -> int:
        return len(self._by_id)

    def running(self) -> list[AuditLog]:
        return [audit for audit in self if audit.running]

    def get(self, audit_id: str | None) -> AuditLog:
        if audit_id not in self._by_id:
            raise NotFound(f"This session has no audit {audit_id!r}. GET .../audits lists them.")
        return self._by_id[audit_id]

    def of(self, draw_id: str) -> AuditLog:
        return self._by_draw[draw_id]

    def apply(self, entry: Entry) -> None:
        match entry.kind:
            case "froze":
                self._by_id[entry.id] = AuditLog(entry, self._excluded)
            case "drew":
                self._by_draw[entry.id] = self.get(entry.about)
                self._by_draw[entry.id].add(entry)
            case "cancelled":
                self.get(entry.about).cancelled = True
            case "excluded" | "included":
                for audit in self:
                    for draw in audit.draws.values():
                        audit.review(draw)

    def note_label(self, draw_id: str, annotator: str, label_id: str | None) -> None:
        """None when the label is taken back."""
        draw = self.of(draw_id).draws[draw_id]
        if label_id:
            draw.labels[annotator] = label_id
        else:
            draw.labels.pop(annotator, None)
        self.of(draw_id).review(draw)

    def note_skip(self, draw_id: str, annotator: str) -> None:
        draw = self.of(draw_id).draws[draw_id]
        draw.skipped_by.add(annotator)
        self.of(draw_id).review(draw)
