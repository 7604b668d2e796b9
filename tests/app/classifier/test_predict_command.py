import io

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from halfwise.app.cli.main import app
from halfwise.app.tables import delimited
from halfwise.core.errors import InvalidInput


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
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **options) as cluster:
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
