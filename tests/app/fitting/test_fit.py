from typing import get_args

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import halfwise
from halfwise.app.cli import fit as command
from halfwise.app.cli.main import app
from halfwise.core.errors import InvalidInput
from halfwise.core.fitting.methods import Method
from tests.support.tables import people

FLIPPED = np.random.default_rng(7).random(300) < 0.15


@pytest.fixture
def rows(tmp_path, monkeypatch):
    """With wrong labels, and none in the last 20 rows."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HALFWISE_TEXT_MODEL", "tfidf")
    frame = people(300)
    said = pl.Series(np.where((frame["truth"] == "yes").to_numpy() != FLIPPED, "yes", "no"))
    return frame.drop("truth").with_columns(said=said.scatter(range(280, 300), None))


def run(*words):
    return CliRunner().invoke(app, ["fit", "rows.csv", "--label-column", *words], catch_exceptions=False)


def test_the_command_writes_a_model_and_safe_suspects(rows):
    rows.with_columns(consensus=pl.lit("=1+1")).write_csv("rows.csv")
    result = run("said", "--id-column", "key", "--ignore-column", "consensus")
    assert "Of 280 labels" in result.stdout
    assert "Judging the labels" in result.stderr

    fresh = people(500, seed=1)
    assert np.mean(halfwise.load("rows.halfwise").predict(fresh) == fresh["truth"].to_numpy()) > 0.9
    suspects = pl.read_csv("rows.suspects.csv")
    assert suspects.columns == ["consensus", "probability_wrong", *rows.columns, "consensus_original"]
    assert set(suspects["consensus_original"]) == {"'=1+1"}
    assert suspects["probability_wrong"].is_sorted(descending=True)
    assert (suspects["consensus"] != suspects["said"]).all()
    found, flipped = set(suspects["key"]), set(rows[:280].filter(FLIPPED[:280])["key"])
    assert len(found & flipped) > max(0.85 * len(found), 0.6 * len(flipped))


def test_a_frame_gives_a_chance_for_each_row_and_the_same_again(rows):
    first, again = (halfwise.fit(each, "said", id_column="key") for each in (rows, rows.to_pandas()))
    np.testing.assert_allclose(first.probability_wrong, again.probability_wrong)
    assert np.isnan(first.probability_wrong).tolist() == [False] * 280 + [True] * 20
    assert first.suspects(0).height == 280


def test_no_suspects_still_give_a_file_with_columns(rows):
    rows.drop("key").write_csv("rows.csv")
    run("said", "--method", "erm", "--classes", "yes", "no", "--threshold", "1", "--suspects", "none.parquet")
    assert pl.read_parquet("none.parquet").columns[:3] == ["item_id", "consensus", "probability_wrong"]
    assert pl.read_parquet("none.parquet").is_empty()
    assert halfwise.load("rows.halfwise").weights()["age"] < 0  # "no" is the positive class


def test_annotators_are_told_apart_and_are_no_feature(rows):
    truth = people(300)["truth"]
    contrary = rows.with_columns(said=truth.replace({"yes": "no", "no": "yes"}), by=pl.lit(None, pl.String))
    votes = pl.concat([rows.with_columns(by=pl.lit(name)) for name in ("ann", "bob")] + [contrary[:100]])
    fitted = halfwise.fit(votes.drop("key"), "said", annotator_column="BY", method="erm")
    assert "by" not in fitted.classifier.feature_names_in_
    assert np.mean(fitted.probability_wrong[600:] > 0.5) > 0.8


@pytest.mark.parametrize("method", get_args(Method))
def test_ten_rows_with_one_positive_are_enough(rows, method):
    few = pl.DataFrame({"size": [row + 0.5 for row in range(10)], "said": [0] * 9 + [1]})
    assert np.all(np.abs(halfwise.fit(few, "said", method=method).probability_wrong - 0.5) <= 0.5)
    assert method in get_args(command.Method)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nothing"], "There is no column 'nothing'"),
        (["job"], "more than two classes"),
        (["same"], "in 1 class"),
        (["said", "--classes", "bad", "good"], "not the classes"),
        (["said", "--annotator-column", "said"], "two roles"),
        (["said", "--suspects", "rows.csv"], "overwrite"),
        (["said", "--suspects", "rows.xlsx"], "must end in"),
        (["said", "--model", "nowhere/model"], "cannot be written"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(rows, tmp_path, words, message):
    rows.with_columns(same=pl.lit("yes")).write_csv("rows.csv")
    with pytest.raises(InvalidInput, match=message):
        run(*words)
    assert [path.name for path in tmp_path.iterdir()] == ["rows.csv"]
