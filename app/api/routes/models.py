from fastapi import Response

from halfwise.app import limits
from halfwise.app.api.inputs import Here, owner_router
from halfwise.app.api.transfers import AS_FILE, download
from halfwise.app.classifier.classifier import SUFFIX
from halfwise.app.schemas.models import ModelDescription, Predictions, Rows
from halfwise.app.services import exports, models
from halfwise.app.tables.write import MEDIA_TYPES, Format, write_table

router = owner_router("Model")


@router.post("/sessions/{session_id}/predict", max_body_size=limits.PREDICT_JSON_BYTES)
def predict(here: Here, session_id: str, body: Rows) -> Predictions:
    """Classify raw rows with the model as of now."""
    with here.settled_session(session_id) as live:
        classifier = models.classifier_of(live)
    return models.predict(classifier, body.rows)


@router.get("/sessions/{session_id}/model")
def get_model(here: Here, session_id: str) -> ModelDescription:
    with here.settled_session(session_id) as live:
        classifier, labels = models.classifier_of(live), len(live.ledger.votes.labels)
    return models.describe(classifier, labels)


@router.get("/sessions/{session_id}/model/file", **AS_FILE)
def export_model(here: Here, session_id: str) -> Response:
    """The model with its preprocessing, for `halfwise.load` and `halfwise predict`."""
    with here.settled_session(session_id) as live:
        classifier = models.classifier_of(live)
    return download([classifier.to_bytes()], f"model{SUFFIX}", "application/octet-stream")


@router.get("/sessions/{session_id}/exports/predictions", **AS_FILE)
def export_predictions(here: Here, session_id: str, format: Format = "csv") -> Response:
    """Every row of the pool, with its prediction, its probability and any consensus label."""
    frames = exports.predictions(here, session_id)
    return download(write_table(frames, format), f"predictions.{format}", MEDIA_TYPES[format])
