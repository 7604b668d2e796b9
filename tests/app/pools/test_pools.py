import gc
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

from halfwise.app.pools import folder as files
from halfwise.app.pools.ingest import ingest, reingest
from halfwise.app.pools.options import PoolOptions
from halfwise.app.pools.prepare import prepare
from halfwise.app.pools.prepared import PreparedPool, load_pool
from halfwise.app.tables import delimited
from halfwise.core.errors import InvalidInput

CSV = """id,age,job,note,y,truth
007,39,clerk,likes a quiet office,Yes,1
7,50.5,nurse,works the night shift,no,0
a/b,39,clerk,likes a quiet office,,1
=1,?,cook,runs a QUIET kitchen,yes ,1
x,22,cook,works in a loud kitchen,NO,
"""
OPTIONS = PoolOptions(id_column="id", label_column="y", truth_column="truth")


def upload(folder, text=CSV):
    (folder / "upload").write_text(text)
    return folder / "upload"


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    return load_pool(upload(tmp_path_factory.mktemp("upload")), OPTIONS)


def test_the_summary(pool):
    summary = pool.summary
    assert (summary.rows, summary.items, summary.classes) == (5, 4, ("no", "Yes"))
    assert [column.kind for column in summary.columns] == [
        "id",
        "number",
        "category",
        "text",
        "label",
        "label",
    ]
    assert [column.samples for column in summary.columns if column.kind == "label"] == [[], []]
    assert [column.name for column in pool.encoder.columns] == ["age", "job", "note"]


def test_identical_rows_are_one_item(pool):
    assert pool.item_of_row.tolist() == [0, 1, 0, 2, 3]
    assert pool.first_row.tolist() == [0, 1, 3, 4]
    np.testing.assert_array_equal(
        pool.source.x[pool.item_of_row], pool.encoder.transform(pool.data(range(5)))
    )


def test_ids_stay_as_typed(pool):
    assert pool.row_ids(range(5)) == ["007", "7", "a/b", "=1", "x"]
    assert pool.find_rows(["7", "007", "07", "zz", "", "\ud800", "a/b"]).tolist() == [1, 0, -1, -1, -1, -1, 2]
    assert pool.find_rows([]).tolist() == pool.row_ids([]) == []


def test_without_an_id_column_rows_go_by_number():
    pool = load_pool(pl.DataFrame({"a": [0.5, 1.5, 2.5]}))
    assert pool.row_ids([2]) == ["2"]
    assert pool.find_rows(["2", "0", "3", "02", "+1", "-1", "x", "9" * 30]).tolist() == [2, 0, *[-1] * 6]


def test_the_answers_are_never_shown_or_searched(pool):
    assert pool.data([1, 3]) == [
        {"id": "7", "age": 50.5, "job": "nurse", "note": "works the night shift"},
        {"id": "=1", "age": "?", "job": "cook", "note": "runs a QUIET kitchen"},
    ]
    assert next(pool.batches())[1].columns == ["id", "age", "job", "note"]
    assert pool.search.by_words("yes") == []


def test_labels_and_truth(pool):
    assert pool.labels().tolist() == [1, -1, 0, 1, -1]
    assert pool.labels(["yes", "no"]).tolist() == [-1, 1, 0, -1, 1]
    assert pool.truth().tolist() == [1, -1, 1, 1, 0]
    with pytest.raises(InvalidInput, match="'y' holds 'Yes', 'no', which are not the classes"):
        pool.labels(["ham", "spam"])


def test_search_by_words_and_by_example(pool):
    assert pool.search.by_words("Quiet") == [0, 2]
    assert pool.search.by_words("quiet cook") == [2]
    assert pool.search.by_words("quiet", 1) == [0]
    assert pool.search.by_words(".*") == pool.search.by_words(" ") == []
    squares, is_text = (pool.source.x - pool.source.x[3]) ** 2, np.array(pool.source.kinds) == "embedding"
    distances = squares[:, is_text].sum(axis=1) + squares[:, ~is_text].mean(axis=1)
    assert pool.search.like(3, 10) == np.argsort(distances)[1:].tolist()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CSV.replace("NO", "maybe"), OPTIONS, "more than two classes: 'Yes', 'no', 'maybe'"),
        (CSV.replace("a/b", "7"), OPTIONS, "Rows 2 and 3 have the same id '7'"),
        (CSV.replace("a/b", " "), OPTIONS, "Row 3 has no id"),
        (CSV.replace("22", "inf"), OPTIONS, "row 5 of column 'age' is infinite"),
        (CSV, PoolOptions(label_column="answer"), "no column 'answer'. The columns are 'id', "),
        (CSV, PoolOptions(label_column="y", text_columns=["Y"]), "'y' is given two roles"),
        (CSV, PoolOptions(roles={"*": "ignored"}), "No column is left"),
        (CSV + "1,2\n", OPTIONS, "Line 7"),
        ("a,b\n1.5,x\n1.5,x\n", PoolOptions(), "at least two rows that differ"),
        ("id,b\n1,\n2,\n", PoolOptions(text_columns=["b"]), "they are empty: 'b'"),
    ],
    ids=range(10),
)
def test_a_fault_is_found_at_once_and_leaves_nothing(tmp_path, text, options, message):
    with pytest.raises(InvalidInput, match=message):
        ingest(upload(tmp_path, text), "rows.csv", options, tmp_path / "pool")
    assert not (tmp_path / "pool").exists()


def test_columns_that_look_like_the_answer():
    rng = np.random.default_rng(0)
    sick = rng.random(200) < 0.3
    table = pl.DataFrame(
        {"sick": sick, "ward": np.where(sick, "A", "B"), "sex": rng.random(200) < 0.5, "target": sick}
    )
    columns = load_pool(table, PoolOptions(label_column="sick")).summary.columns
    assert [(each.kind, each.looks_like_answer) for each in columns[1:]] == [
        ("category", True),
        ("category", False),
        ("ignored", True),
    ]
    assert load_pool(table, PoolOptions(roles={"target": "number"})).summary.columns[3].kind == "number"


def test_a_pool_read_in_many_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 700)
    monkeypatch.setattr(files, "_SAMPLE_ROWS", 100)
    rng = np.random.default_rng(0)
    table = pl.DataFrame(
        {"key": [f"k{n}" for n in rng.permutation(500)], "a.b": rng.integers(300, size=500) / 4}
    )
    text = table.write_csv() + "last,unreadable\n"
    pool = load_pool(upload(tmp_path, text), PoolOptions(id_column="key"))
    assert "'unreadable' in row 501" in pool.summary.notes[0]
    assert pool.summary.items == table["a.b"].n_unique() + 1
    with ThreadPoolExecutor(4) as threads:
        cards = [card for (card,) in threads.map(pool.data, ([row] for row in range(501)))]
    assert cards[:500] == table.to_dicts()
    np.testing.assert_array_equal(pool.source.x[pool.item_of_row], pool.encoder.transform(cards))
    assert pool.search.by_words("LAST") == [pool.item_of_row[500]]
    assert pool.search.by_words("k", 1000) == list(range(pool.summary.items - 1))
    assert pool.find_rows(table["key"].to_list()).tolist() == list(range(500))
    assert np.concatenate([rows for rows, _ in pool.batches()]).tolist() == list(range(501))


def test_rows_of_any_type_are_shown_as_json():
    table = pl.DataFrame(
        {"x": [float("nan"), 1.5], "big": [2**60, 1], "v": [[1.0, 2.0], None], "day": [0, 1]}
    )
    cards = load_pool(table.cast({"day": pl.Date})).data([0])
    assert (
        json.dumps(cards)
        == '[{"x": null, "big": "1152921504606846976", "v": [1.0, 2.0], "day": "1970-01-01"}]'
    )


def test_a_replica_rebuilds_the_same_pool_from_the_durable_files(pool, tmp_path):
    for name in files.DURABLE:
        shutil.copy(pool.folder / name, tmp_path)
    shares = []
    prepare(tmp_path, lambda share, step: shares.append(share), text_model="unused, since the encoder exists")
    for name in (files.FEATURES, files.CARDS, files.IDS):
        assert (tmp_path / name).read_bytes() == (pool.folder / name).read_bytes()
    assert shares == sorted(shares)
    assert shares[-1] == 1


@pytest.mark.parametrize("name", [files.FEATURES, files.CARDS, files.IDS, files.WORDS, files.LENGTHS])
@pytest.mark.parametrize("damage", [lambda data: data[:-4], lambda data: b"\x07" + data[1:]])
def test_a_damaged_cache_is_noticed_and_made_anew(pool, tmp_path, name, damage):
    copy = shutil.copytree(pool.folder, tmp_path / "pool")
    (copy / name).write_bytes(damage((copy / name).read_bytes()))
    with pytest.raises(files.StaleCache):
        PreparedPool(copy)
    prepare(copy)
    np.testing.assert_array_equal(PreparedPool(copy).source.x, pool.source.x)


def test_preparing_can_be_stopped_and_taken_up_again(tmp_path):
    def stop(share, step):
        if share > 0:
            raise TimeoutError

    ingest(upload(tmp_path), None, OPTIONS, tmp_path)
    with pytest.raises(TimeoutError):
        prepare(tmp_path, stop)
    assert not list(tmp_path.glob("*.draft"))
    prepare(tmp_path)
    assert len(PreparedPool(tmp_path).source) == 4


def test_roles_can_be_changed_without_the_upload(pool, tmp_path):
    summary = reingest(
        pool.folder, PoolOptions(label_column="truth", ignore_columns=["age", "note"]), tmp_path
    )
    assert (summary.rows, summary.label_values) == (5, ["1", "0"])
    assert [column.kind for column in summary.columns] == [
        "id",
        "ignored",
        "category",
        "ignored",
        "ignored",
        "label",
    ]


def test_a_loaded_pool_cleans_up_after_itself():
    folder = load_pool(np.eye(3) / 2).folder
    gc.collect()
    assert not folder.exists()
