import io

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from halfwise.app.classifier.classifier import Classifier
from halfwise.app.cli.main import app
from halfwise.app.pools.prepared import load_pool
from halfwise.app.tables import delimited
from halfwise.core.errors import InvalidInput
from halfwise.core.models.halfspace import Halfspace


@pytest.fixture
def predict(classifier, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(delimited, "BLOCK", 3000)
    classifier.save("model")
    return lambda *words: CliRunner().invoke(app, ["predict", "model", *words], catch_exceptions=False)


def test_every_row_is_scored_in_order(predict, classifier, orders):
    orders.write_csv("rows.csv", separator=";", decimal_comma=True)
    scored = pl.read_csv(io.StringIO(predict("rows.csv").stdout), schema_overrides={"id": pl.String})
    assert scored.columns == [*orders.columns, "prediction", "probability"]
    assert scored["id"].equals(orders["id"])
    assert scored["prediction"].to_list() == classifier.predict(orders).tolist()
    np.testing.assert_allclose(scored["probability"], classifier.predict_proba(orders)[:, 1], atol=1e-5)


def test_a_folder_gives_the_same_on_a_cluster(predict, orders, tmp_path):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "parts").mkdir()
    for number, part in enumerate([orders[:150], orders[:0], orders[150:, ::-1].cast({"km": pl.Float32})]):
        part.write_parquet(f"parts/{number}.parquet")
    predict("parts", "-o", "here.parquet", "--keep", "ID")
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **options) as cluster:
        predict("parts", "-o", "there.parquet", "--keep", "id", "--cluster", cluster.scheduler_address)
    here = pl.read_parquet("here.parquet")
    assert here.columns == ["id", "prediction", "probability"]
    assert here["id"].equals(orders["id"])
    assert here.equals(pl.read_parquet("there.parquet"))


def test_a_late_fault_names_its_row_and_leaves_no_output(predict, orders, tmp_path):
    orders.with_columns(orders["km"].clone().scatter(350, np.inf)).write_csv("rows.csv")
    with pytest.raises(InvalidInput, match=r"In 'rows.csv': 'inf' in row 351 of column 'km'"):
        predict("rows.csv", "-o", "out.csv")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "rows.csv"]
    assert "overwrite" in predict("rows.csv", "-o", "rows.csv").output


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Report\n\nDAY;KM;KG\n01/02/2024;1,250;2,5\n13/02/2024;2,750;1,5\n", []),
        ("day;km;kg\n02/01/2024;1.250;2.5\n02/13/2024;2.750;1.5\n", []),
        ("day;km;kg\n01/02/2024;1,250;2,500\n13 Feb 2024;2,750;1,500\n", ["--day-first", "--decimal", ","]),
    ],
)
def test_a_new_file_may_write_numbers_and_dates_in_another_way(predict, tmp_path, text, options):
    days = ["01/01/2024", "02/01/2024", "02/13/2024", "03/30/2024"]
    rows = pl.DataFrame({"day": days, "km": [0.5, 1.25, 2.75, 9], "kg": [0.5, 2.5, 1.5, 9]})
    encoder = load_pool(rows).encoder
    model = Classifier(encoder, Halfspace(np.arange(1.0, len(encoder.kinds) + 1), 0))
    (tmp_path / "rows.csv").write_text(text)
    scores = model.decision_function(rows[1:3])
    # A threshold just below each score and one just above pin it down.
    for row, score in enumerate(scores):
        for shift, expected in ((1e-3, "positive"), (-1e-3, "negative")):
            Classifier(encoder, Halfspace(model.model.weights, shift - score)).save("model")
            assert predict("rows.csv", *options).stdout.splitlines()[1 + row].endswith(f"{expected},")


def test_cells_that_count_as_missing_are_pointed_out(predict, tmp_path):
    encoder = load_pool(pl.DataFrame({"km": ["0.5", "1.5", "2.5", "3.5", "refused"]})).encoder
    Classifier(encoder, Halfspace(np.ones(2), 0)).save("model")
    (tmp_path / "rows.csv").write_text("KM\n1.5\n3 miles\n")
    assert "such as '3 miles' count as missing: 1 in" in predict("rows.csv").stderr
