"""The session's model. It is frozen under the session's lock, and used outside it."""

import math
from typing import Any

from halfwise.app.classifier.classifier import Classifier
from halfwise.app.schemas.models import ModelDescription, Prediction, Predictions
from halfwise.app.services.live import LiveSession
from halfwise.core.errors import Conflict, InvalidInput


def classifier_of(live: LiveSession) -> Classifier:
    if not live.ledger.votes.labels:
        raise Conflict("There is no model before the first label. Label an item first.")
    return Classifier(live.pool.encoder if live.pool else None, live.learner().model(), live.classes)


def predict(classifier: Classifier, rows: list[dict[str, Any]]) -> Predictions:
    for place, row in enumerate(rows):
        for column, cell in row.items():
            if isinstance(cell, float) and not math.isfinite(cell):
                raise InvalidInput(
                    f"rows.{place}: {column!r} is {cell}. Send a finite number, or null for none."
                )
    if not rows:
        return Predictions(predictions=[])
    found = classifier.predictions(rows)
    chances = [None] * len(rows) if found.probabilities is None else found.probabilities.tolist()
    pairs = zip(found.labels.tolist(), chances, strict=True)
    return Predictions(predictions=[Prediction(label=label, probability=chance) for label, chance in pairs])


def describe(classifier: Classifier, labels: int) -> ModelDescription:
    halfspace = classifier.model.halfspace()
    return ModelDescription(
        kind=classifier.model.kind,
        classes=tuple(classifier.classes),
        labels=labels,
        weights=halfspace.weights.tolist() if halfspace else None,
        bias=halfspace.bias if halfspace else None,
        weights_by_column=classifier.weights() if classifier.encoder else None,
        parameters={name: array.tolist() for name, array in classifier.model.state().items()},
    )
