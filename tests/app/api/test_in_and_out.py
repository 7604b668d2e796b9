"""Warm starts, search, exports and simulations."""

import numpy as np
import polars as pl
import pytest

import halfwise
from halfwise.core.errors import Conflict, InvalidInput
from tests.support.tables import people


def test_a_label_column_is_a_free_start_and_is_never_asked_again(client, upload):
    rows = people(30).with_columns(
        truth=pl.when(pl.int_range(30) < 20).then(pl.col("truth").str.to_uppercase())
    )
    pool = upload(rows, id_column="key", label_column="truth")
    session = client.create_session(pool.id, classes=["yes", "no"], budget=10)
    assert [label.label for label in session.labels()] == [
        1 if cell == "NO" else -1 for cell in rows["truth"][:20]
    ]
    asked = session.queries(30).queries
    assert {query.item_id for query in asked} == set(rows["key"][20:])
    assert "truth" not in asked[0].data
    assert (session.status().labels_imported, session.status().labels_used) == (20, 0)
    with pytest.raises(InvalidInput, match="not the classes"):
        client.create_session(pool.id, classes=["cat", "dog"])


def test_a_file_of_labels_reports_unknown_ids_and_can_be_sent_twice(session, tmp_path):
    (file := tmp_path / "labels.csv").write_text("id;label;annotator\np0001;Yes;a\nq9;no;a\np0002;0;\n")
    first, second = session.import_labels(file), session.import_labels(file)
    assert (first.imported, first.unknown_ids, second.imported, second.already_there) == (2, ["q9"], 0, 2)
    assert [(label.annotator, label.label) for label in session.labels()] == [("a", 1), ("imported", -1)]
    file.write_text("id,label,annotator\np0003,yes,a\np0001,no,a\n")
    with pytest.raises(Conflict, match="p0001"):
        session.import_labels(file)
    assert len(session.labels()) == 2


def test_labels_from_another_session_follow_the_names_of_the_classes(client, pool, session, truth, upload):
    session.run(truth, limit=5)
    swapped = client.create_session(pool.id, classes=["yes", "no"])
    assert swapped.import_labels(session).imported == 5
    assert [label.label for label in swapped.labels()] == [-label.label for label in session.labels()]
    with pytest.raises(InvalidInput, match="id_column"):
        client.create_session(upload(people()).id).import_labels(session)


@pytest.mark.parametrize("classes", [("1", "2"), ("no", "yes")])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_exported_labels_import_again(client, upload, tmp_path, classes, suffix):
    ids = ["007", "7", "a/b", 'ü,"x"']
    pool = upload(people(4).drop("truth").with_columns(key=pl.Series(ids)), id_column="key")
    source, target = (client.create_session(pool.id, classes=classes) for _ in range(2))
    assert source.save_labels(tmp_path / f"none.{suffix}").stat().st_size > 0
    source.label_many(
        {"item_id": key, "label": label} for key, label in zip(ids, [1, -1, -1, 1], strict=True)
    )
    target.import_labels(source.save_labels(tmp_path / f"labels.{suffix}"))
    assert [(label.item_id, label.label) for label in target.labels()] == [
        *zip(ids, [1, -1, -1, 1], strict=True)
    ]


def test_the_export_has_a_consensus_and_keeps_formulas_as_text(session, truth, tmp_path):
    session.run(truth, limit=40, annotator="=1+1")
    item = session.labels()[0]
    session.label_item(item.item_id, item.label, annotator="b")
    session.label_item(item.item_id, -item.label, annotator="c")
    table = pl.read_csv(session.save_labels(tmp_path / "labels.csv"))
    assert table["annotator"][0] == "'=1+1"
    votes = table.filter(item_id=item.item_id)
    assert set(votes["consensus"]) == {"yes" if item.label > 0 else "no"}
    assert (votes["probability_wrong"] > 0.5).to_list() == [False, False, True]


def test_the_model_file_and_the_exported_rows_agree_with_the_server(session, truth, tmp_path):
    session.run(truth, limit=30)
    rows = [*people().to_dicts(), {"age": 200, "income": None, "job": "unheard of", "hours": 1}]
    served = [each.probability for each in session.predict(rows)]
    model = halfwise.load(session.save_model(tmp_path / "model.halfwise"))
    np.testing.assert_allclose(model.predict_proba(rows)[:, 1], served, atol=1e-6)
    table = pl.read_parquet(session.save_predictions(tmp_path / "rows.parquet"))
    np.testing.assert_allclose(table["probability"], served[:-1], atol=1e-6)
    assert set(table.drop_nulls("consensus")["key"]) == {label.item_id for label in session.labels()}
    assert "truth" not in table.columns


def test_a_linear_model_names_its_weights(client, pool, truth):
    session = client.create_session(pool.id, learner={"features": "linear"})
    session.run(truth, limit=60)
    weights = session.model().weights_by_column
    assert min(weights["age"], weights["income"]) > 2 * abs(weights["hours"])


def test_search_by_words_and_by_example(session):
    pilots = session.search("PILOT", limit=5)
    assert [item.data["job"] for item in pilots] == ["pilot"] * 5
    [nearest] = session.search(like=pilots[0].item_id, limit=1)
    session.label_item(nearest.item_id, 1)
    assert (nearest.labelled, session.search(like=pilots[0].item_id, limit=1)[0].labelled) == (False, True)


def test_roles_can_be_overridden_at_upload_or_afterwards(http, upload):
    pool = upload(people(50), roles={"hours": "ignored"}, ignore_columns=["key", "truth"])
    assert [column.name for column in pool.columns if column.kind == "ignored"] == ["key", "hours", "truth"]
    copy = http.post(f"/pools/{pool.id}/copies", json={"label_column": "truth"}).json()
    assert (copy["id"] != pool.id, copy["label_column"], copy["rows"]) == (True, "truth", 50)


def test_a_simulated_oracle_records_the_learning_curve(client, session, upload):
    session.simulate(20, {"model": "massart", "eta": 0.1})
    curve = session.simulate(60, {"model": "massart", "eta": 0.1})
    assert (curve[-1].labels, {label.annotator for label in session.labels()}) == (80, {"simulated oracle"})
    assert curve[-1].error < min(0.12, curve[0].error)
    with pytest.raises(InvalidInput, match="truth_column"):
        client.create_session(upload(people(9)).id).simulate(5)


def test_the_planner_agrees_with_the_session(client, http):
    promise = {"noise": {"model": "massart", "eta": 0.2}, "epsilon": 0.01, "delta": 0.05}
    session = client.create_session(source={"dimension": 20}, learner={"kind": "ogd", **promise})
    assert (
        http.post("/plan", json={"dimension": 20, **promise}).json()["ogd_labels"]["value"]
        == session.status().labels_planned
    )
