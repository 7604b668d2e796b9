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
# Words and telling signs such as ! and £. The plain marks of a sentence only blur the topics.
_TOKEN = rf"""[{UNSPACED}]|[\w--{UNSPACED}]+|[^\w\s.,;:()\[\]'"/\-–’]"""
_STEM = 6  # letters; a cut that joins the forms of a word in any language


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
        # Beside an embedding, whose variance is about 0.8, words count the more the longer the texts are.
        variance = np.clip(np.sqrt(matrix.nnz / len(texts)) / 10, 0.4, 1.6)
        # Rows keep their lengths: a short one says that these directions know little about its text.
        directions *= np.sqrt(variance / max((matrix @ directions.T).var(axis=0).sum(), 0.01))
        as_stored = directions.T.astype(np.float16).astype(np.float32, order="C")
        return cls(columns, counts["term"], idf, as_stored)

    @property
    def kinds(self) -> list[FeatureKind]:
        return ["embedding"] * len(self.directions.T)

    def apply(self, frame: pl.DataFrame, first_row: int) -> Features:
        reduced: Features = _tf_idf(documents(frame, self.columns), self.terms, self.idf) @ self.directions
        return reduced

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
    """A row for each stem, sign and pair of neighbours in each text."""
    tokens = texts.str.to_lowercase().str.replace_all("\0", " ").str.extract_all(_TOKEN)
    words = pl.DataFrame({"term": tokens}).with_row_index("row").explode("term").drop_nulls()
    term = pl.col("term").str.head(30)
    words = words.with_columns(
        pl.when(term.str.contains(r"^\d{5,}$"))
        .then(term.str.replace_all(r"\d", "0"))  # that there is a telephone number tells more than which
        .when(term.str.contains(r"[\d_]"))
        .then(term)
        .otherwise(term.str.head(_STEM))
    )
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
