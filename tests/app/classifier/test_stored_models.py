"""Users keep their model files, so these must give the same answers for ever. Never write them anew."""

import json
from pathlib import Path

import pytest

import halfwise
from halfwise.app.classifier.classifier import FORMAT

STORED = sorted(Path(__file__).parent.glob("format*/*.halfwise"))


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_model_gives_the_answers_that_it_gave(path):
    stored = json.loads(path.with_name("expected.json").read_text())
    model, rows, expected = halfwise.load(path), stored["rows"], stored[path.stem]
    assert model.predict(rows).tolist() == expected["classes"]
    assert model.decision_function(rows).tolist() == pytest.approx(expected["scores"], abs=1e-4)
    if expected["probabilities"]:
        assert model.predict_proba(rows)[:, 1].tolist() == pytest.approx(expected["probabilities"], abs=1e-4)


def test_the_present_format_has_stored_models():
    assert f"format{FORMAT}" in {path.parent.name for path in STORED}
