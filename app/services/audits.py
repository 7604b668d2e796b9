"""Beginning, cancelling and exporting an audit. Its queries go out through `asking`."""

import time
from collections.abc import Mapping
from functools import partial

import numpy as np

from halfwise.app import limits
from halfwise.app.classifier.classifier import Classifier
from halfwise.app.encoding.archive import pack, unpack
from halfwise.app.ids import new_id
from halfwise.app.log.audits import Place, Terms
from halfwise.app.log.entries import Entry
from halfwise.app.pools.prepared import PreparedPool
from halfwise.app.schemas.quality import NewAudit
from halfwise.app.services.learners import new_learner
from halfwise.app.services.live import LiveSession
from halfwise.app.services.trainer import answer_of
from halfwise.app.services.workspace import Workspace
from halfwise.app.storage import sessions
from halfwise.core.errors import Conflict, InvalidInput, TooLarge
from halfwise.core.models.kinds import restore_model
from halfwise.core.models.protocol import Model
from halfwise.core.quality.audit import draw_audit, rows_to_score, score_rows
from halfwise.core.quality.chances import held_out_chances
from halfwise.core.quality.figures import Drawn
from halfwise.core.sources.stream import Stream
from halfwise.core.sources.stream_band import draw


def begin(here: Workspace, session_id: str, new: NewAudit, key: str | None) -> str:
    """Freeze the model as of now, and draw the rows. The slow part holds no lock."""
    with here.settled_session(session_id) as live:
        if made := _made_or_allowed(live, new, key):
            return made
        labels = list(live.ledger.votes.labels)
        if not labels:
            raise Conflict("There is no model to audit before the first label. Label some items first.")
        model, hindsight = live.learner().model(), live.hindsight()
        pool, stream = live.pool, live.setup.source
        make_learner = partial(new_learner, live.setup, pool, live.start())
        rng = np.random.default_rng([live.setup.seed, live.ledger.head, len(live.ledger.audits)])

    if pool is not None:
        answers = [answer_of(label, pool) for label in labels]
        held_out = held_out_chances(hindsight, make_learner, pool.source, answers)
        subjects, drawn = _draw_rows(pool, model, held_out, new.size, rng)
    else:
        assert stream is not None
        subjects, drawn = _draw_points(stream, model, new.size, rng)
    terms = Terms(
        **new.model_dump(exclude={"size", "name"}),
        name=new.name or f"Model at {len(labels):,} labels",
        request_key=key,
        model_kind=model.kind,
        model_labels=len(labels),
        strata=drawn.strata.tolist(),
    )
    frozen = Entry("froze", vector=pack(model.state()), detail=terms.model_dump(), id=new_id())
    draws = [
        subject._replace(about=frozen.id, detail=Place(stratum=stratum, predicted=predicted).model_dump())
        for subject, stratum, predicted in zip(
            subjects, drawn.stratum.tolist(), drawn.predicted.tolist(), strict=True
        )
    ]

    with here.session(session_id) as live, live.appending() as append:
        if made := _made_or_allowed(live, new, key):
            return made
        for entry in (frozen, *draws):
            append(entry)
    return frozen.id


def _made_or_allowed(live: LiveSession, new: NewAudit, key: str | None) -> str | None:
    """The audit that this key has made already, if any."""
    audits = live.ledger.audits
    for audit in audits:
        if key and audit.terms.request_key == key:
            return audit.entry.id
    if running := audits.running():
        raise Conflict(f"The audit {running[0].entry.id} is still running. Finish it, or cancel it.")
    if len(audits) >= limits.AUDITS_IN_SESSION:
        raise TooLarge(f"A session holds at most {limits.AUDITS_IN_SESSION} audits.")
    if new.expert in live.ledger.excluded:
        raise InvalidInput(f"{new.expert!r} is excluded from this session. Include them, or name another.")
    return None


def _draw_rows(
    pool: PreparedPool, model: Model, held_out: Mapping[int, float], size: int, rng: np.random.Generator
) -> tuple[list[Entry], Drawn]:
    scored = score_rows(model, pool.source.x, pool.item_of_row, held_out, rng)
    rows, drawn = draw_audit(*scored, size, rng)
    named = zip(pool.row_ids(rows), pool.first_row[pool.item_of_row[rows]].tolist(), strict=True)
    return [Entry("drew", item_id=item_id, row=row, purpose="audit") for item_id, row in named], drawn


def _draw_points(
    stream: Stream, model: Model, size: int, rng: np.random.Generator
) -> tuple[list[Entry], Drawn]:
    points = draw(stream, rows_to_score(stream.dimension), rng)
    rows, drawn = draw_audit(*score_rows(model, points, np.arange(len(points)), {}, rng), size, rng)
    vectors = [point.astype("<f8").tobytes() for point in points[rows]]
    return [Entry("drew", item_id=new_id(), vector=vector, purpose="audit") for vector in vectors], drawn


def cancel(live: LiveSession, audit_id: str) -> None:
    """Its answers stay. An audit that is complete stays so."""
    with live.appending() as append:
        audit = live.ledger.audits.get(audit_id)
        if audit.running:
            append(Entry("cancelled", about=audit_id))
            for query in live.ledger.leases(time.time()):
                if query.about in audit.draws:
                    append(Entry("released", query.annotator, query.id))


def frozen_classifier(here: Workspace, session_id: str, audit_id: str) -> Classifier:
    with here.session(session_id) as live:
        audit = live.ledger.audits.get(audit_id)
        encoder, classes = live.pool.encoder if live.pool else None, live.classes
    with here.database.reading() as db:
        [entry] = sessions.read_log(db, session_id, audit.entry.seq - 1, audit.entry.seq)
    return Classifier(encoder, restore_model(audit.terms.model_kind, unpack(entry.vector or b"")), classes)
