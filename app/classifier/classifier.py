"""A trained model that runs without the server."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from halfwise.app.encoding.archive import pack, unpack
from halfwise.app.encoding.encoder import Encoder
from halfwise.app.encoding.parts import INTERCEPT
from halfwise.app.pools.classes import DEFAULT_CLASSES
from halfwise.app.tables.options import BATCH_CELLS
from halfwise.core.arrays import Features, Floats, Labels, nest, unnest
from halfwise.core.errors import Conflict, InvalidInput
from halfwise.core.models.kinds import restore_model
from halfwise.core.models.protocol import Model

FORMAT = 1
SUFFIX = ".halfwise"


@dataclass(frozen=True, eq=False)
class Predictions:
    labels: Labels
    scores: Floats
    probabilities: Floats | None  # of the positive class


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """A model with its preprocessing, used as a fitted scikit-learn classifier is.

    Rows are a pandas or Polars frame, a list of {column: value}, or a matrix of the feature columns.
    With no encoder, as for a synthetic stream, they are a matrix or a list of {"x": [...]}.
    """

    encoder: Encoder | None
    model: Model
    classes: Sequence[str] = DEFAULT_CLASSES  # negative, positive

    @property
    def classes_(self) -> NDArray[Any]:
        """The negative and the positive class, as numbers or truth values if they are such."""
        if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in self.classes):
            return np.array([int(name) for name in self.classes])
        if {name.lower() for name in self.classes} == {"false", "true"}:
            return np.array([name.lower() == "true" for name in self.classes])
        return np.array(self.classes)

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        return np.array(
            [column.name for column in self.encoder.columns] if self.encoder else ["x"], dtype=object
        )

    def predict(self, rows: Any) -> NDArray[Any]:
        """Shape (n,): one of `classes_` for each row."""
        return self.classes_[(self.predictions(rows).labels > 0).astype(np.intp)]

    def predict_proba(self, rows: Any) -> Floats:
        """Shape (n, 2): the chance of each of `classes_`."""
        positive = self.predictions(rows).probabilities
        if positive is None:
            raise Conflict("This model gives no probabilities. Use predict or decision_function.")
        return np.column_stack([1 - positive, positive])

    def decision_function(self, rows: Any) -> Floats:
        """Shape (n,): above zero for the positive class."""
        return self.predictions(rows).scores

    def predictions(self, rows: Any, *, first_row: int = 0) -> Predictions:
        """Labels (1 or -1), scores and probabilities from one pass. `first_row` is only for messages."""
        if self.encoder is None:
            return self.predict_features(self._points(rows))
        # The features may be far wider than the rows.
        step = max(1, 8 * BATCH_CELLS // len(self.encoder.kinds))
        parts = [
            self.predict_features(
                self.encoder.transform(rows[start : start + step], first_row=first_row + start)
            )
            for start in range(0, max(1, len(rows)), step)
        ]
        chances = [part.probabilities for part in parts if part.probabilities is not None]
        return Predictions(
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate(chances) if chances else None,
        )

    def predict_features(self, x: Features | Floats) -> Predictions:
        """For rows that are encoded already, such as a pool's."""
        scores = self.model.scores(x)
        return Predictions(np.where(scores > 0, 1, -1).astype(np.int8), scores, self.model.probabilities(x))

    def _points(self, rows: Any) -> Floats:
        halfspace = self.model.halfspace()
        dimension = None if halfspace is None else len(halfspace.weights)
        shape = f'Give each row as {{"x": [...]}}, with {dimension or "the same count of"} finite numbers.'
        try:
            if "x" in getattr(rows, "columns", ()):
                rows = rows["x"].to_list()
            elif isinstance(rows, list | tuple):
                rows = [row["x"] if isinstance(row, dict) else row for row in rows]
            x = np.asarray(rows, dtype=np.float64) if len(rows) else np.empty((0, dimension or 0))
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InvalidInput(shape) from None
        if x.ndim != 2 or x.shape[1] != (dimension or x.shape[1]) or not (np.abs(x) < 1e100).all():
            raise InvalidInput(shape)
        return x

    def weights(self, *, per_unit: bool = False) -> dict[str, float] | None:
        """A linear model's weights by column name, with the intercept; None for any other model.

        They are per standard deviation, so that they can be compared, or else `per_unit` of the raw column.
        """
        halfspace = self.model.halfspace()
        if halfspace is None:
            return None
        if self.encoder is not None:
            return self.encoder.name_weights(halfspace, per_unit=per_unit)
        named = {f"x[{place}]": weight for place, weight in enumerate(halfspace.weights.tolist())}
        return named | {INTERCEPT: float(halfspace.bias)}

    def to_bytes(self) -> bytes:
        state = {
            "format": np.array(FORMAT),
            "classes": np.array(self.classes),
            "kind": np.array(self.model.kind),
        }
        encoder = nest("encoder", self.encoder.state()) if self.encoder else {}
        return pack(state | nest("model", self.model.state()) | encoder)

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self.to_bytes())

    @classmethod
    def from_bytes(cls, data: bytes, *, text_model: str | None = None) -> Self:
        state = unpack(data)
        try:
            if (version := int(state["format"])) > FORMAT:
                raise InvalidInput(
                    f"The model has format {version}, and this Halfwise reads {FORMAT}. Upgrade it."
                )
            stored = unnest("encoder", state)
            encoder = Encoder.from_state(stored) if stored else None
            model = restore_model(str(state["kind"]), unnest("model", state))
            negative, positive = state["classes"].tolist()
        except InvalidInput:
            raise
        except (KeyError, TypeError, ValueError) as error:
            raise InvalidInput(
                f"The file is no Halfwise model, or is damaged ({error!r}). Export it again."
            ) from None
        if encoder and text_model:
            encoder = encoder.with_text_model(text_model)
        return cls(encoder, model, (negative, positive))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, text_model: str | None = None) -> Self:
        """`text_model` is where the model's sentence-embedding model is now, if that has moved."""
        if not Path(path).is_file():
            raise InvalidInput(f"There is no model file {str(path)!r}.")
        return cls.from_bytes(Path(path).read_bytes(), text_model=text_model)

    def __sklearn_tags__(self) -> Any:
        """For scikit-learn's scorers and plots. Inheriting this would import it with every model."""
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        binary = ClassifierTags(multi_class=False)
        return Tags("classifier", TargetTags(required=False), classifier_tags=binary, requires_fit=False)

    def __repr__(self) -> str:
        return f"Classifier({self.model.kind}, classes={list(self.classes)})"


load = Classifier.load
