"""The features of text. All text columns of a row make one document, such as a title and its abstract."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from halfwise.app.encoding.cells import UNSPACED
from halfwise.app.encoding.columns import Column
from halfwise.app.encoding.sentence_model import SentenceModel, load_sentence_model
from halfwise.app.tables.frames import tidy
from halfwise.app.tables.names import listed
from halfwise.core.arrays import Features, Floats, State
from halfwise.core.errors import InvalidInput
from halfwise.core.sources.pool import FeatureKind

MOST_CHARACTERS = 20_000  # of a document; the rest is shown and searched, but gives no features
_TOKEN = rf"[{UNSPACED}]|[\w--{UNSPACED}]+|[^\w\s]"


def documents(frame: pl.DataFrame, columns: Sequence[Column]) -> pl.Series:
    texts = pl.DataFrame([tidy(frame[column.name]).replace("", None) for column in columns])
    joined = texts.select(pl.concat_str(pl.all(), separator="\n", ignore_nulls=True)).to_series()
    return joined.str.head(MOST_CHARACTERS)


@dataclass(frozen=True, eq=False)
class Words:
    """The tf-idf of words and pairs of words, reduced to its main directions."""

    columns: Sequence[Column]
    terms: pl.Series
    idf: Features
    directions: Features  # (terms, features)

    TERMS, FEATURES = 20_000, 256
    FIT_BYTES = 10_000_000  # of text

    @classmethod
    def fit(cls, sample: pl.DataFrame, columns: Sequence[Column]) -> Self:
        from sklearn.utils.extmath import randomized_svd

        texts = documents(sample, columns)
        texts = texts.gather_every(1 + int(texts.str.len_bytes().sum()) // cls.FIT_BYTES)
        counts = _terms(texts).unique().group_by("term").len().sort("len", "term", descending=[True, False])
        if counts.is_empty():
            raise InvalidInput(
                f"There is no text in {listed([each.name for each in columns])}. Choose another role."
            )
        shared = counts.filter(pl.col("len") > 1)
        counts = (shared if shared.height >= cls.FEATURES else counts).head(cls.TERMS)
        idf = (np.log((1 + len(texts)) / (1 + counts["len"].to_numpy())) + 1).astype(np.float32)
        matrix = _tf_idf(texts, counts["term"], idf)
        directions = randomized_svd(matrix, min(cls.FEATURES, *matrix.shape), n_iter=3, random_state=0)[2]
        # Rounded as it will be stored.
        return cls(
            columns, counts["term"], idf, directions.T.astype(np.float16).astype(np.float32, order="C")
        )

    @property
    def kinds(self) -> list[FeatureKind]:
        return ["embedding"] * len(self.directions.T)

    def apply(self, frame: pl.DataFrame, first_row: int) -> Features:
        reduced = _tf_idf(documents(frame, self.columns), self.terms, self.idf) @ self.directions
        unit: Features = reduced / np.maximum(np.linalg.norm(reduced, axis=1, keepdims=True), 1e-3)
        return unit

    def name_weights(self, weights: Floats, *, per_unit: bool) -> dict[str, float]:
        """The 50 terms that count most."""
        by_term = self.directions @ weights * self.idf
        name = " + ".join(column.name for column in self.columns)
        return {
            f"{name}: {self.terms[at]}": float(by_term[at]) for at in np.argsort(-abs(by_term))[:50].tolist()
        }

    def state(self) -> State:
        terms = np.array(self.terms.to_list())
        return {"terms": terms, "idf": self.idf, "directions": self.directions.astype(np.float16)}

    @classmethod
    def from_state(cls, columns: Sequence[Column], state: State) -> Self:
        return cls(
            columns, pl.Series(state["terms"].tolist()), state["idf"], state["directions"].astype(np.float32)
        )


def _terms(texts: pl.Series) -> pl.DataFrame:
    """A row for each word, sign and pair of neighbours in each text."""
    tokens = texts.str.to_lowercase().str.replace_all("\0", " ").str.extract_all(_TOKEN)
    words = pl.DataFrame({"term": tokens}).with_row_index("row").explode("term").drop_nulls()
    words = words.with_columns(pl.col("term").str.head(30))
    pairs = words.with_columns(pl.col("term") + " " + pl.col("term").shift(-1))
    return pl.concat([words, pairs.filter(pl.col("row") == pl.col("row").shift(-1))])


def _tf_idf(texts: pl.Series, terms: pl.Series, idf: Features) -> sparse.csr_array:
    found = _terms(texts).join(pl.DataFrame({"term": terms}).with_row_index("place"), on="term")
    entries = (found["row"].to_numpy(), found["place"].to_numpy())
    matrix = sparse.csr_array(
        (np.ones(found.height, dtype=np.float32), entries), shape=(len(texts), len(terms))
    )
    matrix.data = (1 + np.log(matrix.data)) * idf[matrix.indices]
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix


@dataclass(frozen=True, eq=False)
class Sentences:
    """The embedding of a pretrained model, which is loaded when it is first needed."""

    columns: Sequence[Column]
    model_name: str
    fingerprint: str
    dimension: int

    @classmethod
    def fit(cls, columns: Sequence[Column], model_name: str) -> Self:
        model = load_sentence_model(model_name)
        return cls(columns, model_name, model.fingerprint, model.dimension)

    @property
    def kinds(self) -> list[FeatureKind]:
        return ["embedding"] * self.dimension

    def apply(self, frame: pl.DataFrame, first_row: int) -> Features:
        return self._model().embed(documents(frame, self.columns).to_list())

    def _model(self) -> SentenceModel:
        model = load_sentence_model(self.model_name)
        if model.fingerprint != self.fingerprint:
            raise InvalidInput(
                f"The text model {self.model_name!r} is not the one that these features were made with. "
                f"Provide the one whose model.onnx has the SHA-256 {self.fingerprint}."
            )
        return model

    def name_weights(self, weights: Floats, *, per_unit: bool) -> dict[str, float]:
        name = " + ".join(column.name for column in self.columns)
        return {f"{name}[{place}]": weight for place, weight in enumerate(weights.tolist())}

    def state(self) -> State:
        return {name: np.array(getattr(self, name)) for name in ("model_name", "fingerprint", "dimension")}

    @classmethod
    def from_state(cls, columns: Sequence[Column], state: State) -> Self:
        return cls(columns, str(state["model_name"]), str(state["fingerprint"]), int(state["dimension"]))
