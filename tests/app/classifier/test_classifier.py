import io
import pickle

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import accuracy_score, get_scorer

from halfwise.app.classifier.classifier import Classifier
from halfwise.app.encoding.archive import pack, unpack
from halfwise.core.errors import Conflict, InvalidInput
from halfwise.core.models.halfspace import Halfspace

STREAM = Classifier(None, Halfspace(np.array([1.0, -2.0]), 0.5))


def test_it_is_used_as_a_scikit_learn_classifier(classifier, orders):
    rows = orders[300:].to_pandas()
    assert classifier.classes_.tolist() == ["fine", "late"]
    assert accuracy_score(rows["state"], classifier.predict(rows)) > 0.85
    assert get_scorer("roc_auc")(classifier, rows, rows["state"]) > 0.9
    chances = classifier.predict_proba(rows)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    np.testing.assert_array_equal(classifier.classes_[chances.argmax(axis=1)], classifier.predict(rows))
    assert classifier.predict(rows[:0]).shape == classifier.predict([]).shape == (0,)


def test_the_file_gives_the_same_model(classifier, orders, tmp_path):
    classifier.save(tmp_path / "model")
    rows = [*orders[300:].to_dicts(), {"km": None, "carrier": "unseen", "note": None}]
    np.testing.assert_array_equal(
        Classifier.load(tmp_path / "model").predict_proba(rows), classifier.predict_proba(rows)
    )


def test_a_linear_model_names_its_weights(classifier):
    weights = classifier.weights()
    assert weights["km"] > 0
    assert weights["carrier = mule"] > weights["carrier = jet"]


@pytest.mark.parametrize(
    ("classes", "expected"), [(("0", "1"), 1), (("False", "True"), True), (("07", "7"), "7")]
)
def test_classes_have_the_type_of_the_users_data(classes, expected):
    (predicted,) = Classifier(None, STREAM.model, classes).predict([[1, 0]]).tolist()
    assert (predicted, type(predicted)) == (expected, type(expected))


def test_a_streams_model_takes_points():
    points = [[1.0, 1.0], [2.0, 0.0]]
    for rows in (points, np.array(points), [{"x": x} for x in points], pl.DataFrame({"x": points})):
        assert Classifier.from_bytes(STREAM.to_bytes()).decision_function(rows).tolist() == [-0.5, 2.5]
    assert STREAM.weights() == {"x[0]": 1, "x[1]": -2, "(intercept)": 0.5}
    with pytest.raises(Conflict, match="no probabilities"):
        STREAM.predict_proba(points)


@pytest.mark.parametrize(
    "row", [{"x": [1]}, {"y": [1, 2]}, {"x": [1, np.inf]}, {"x": [1, None]}, {"x": "ab"}]
)
def test_a_bad_point_is_refused(row):
    with pytest.raises(InvalidInput, match="with 2 finite numbers"):
        STREAM.predict([row])


def test_other_files_are_refused_and_never_unpickled():
    state = unpack(STREAM.to_bytes())
    pickled = io.BytesIO()
    np.savez(pickled, format=np.array([{}]))
    for data in (
        b"",
        pickle.dumps(STREAM),
        pickled.getvalue(),
        STREAM.to_bytes()[:-30],
        pack({"a": np.zeros(1)}),
    ):
        with pytest.raises(InvalidInput, match="no Halfwise model"):
            Classifier.from_bytes(data)
    with pytest.raises(InvalidInput, match=r"format 2.*Upgrade"):
        Classifier.from_bytes(pack({**state, "format": np.array(2)}))
