import polars as pl
import pytest

from halfwise.app.pools.classes import default_classes, parse_label
from halfwise.app.pools.label_files import read_labels
from halfwise.app.tables.write import save_table
from halfwise.core.errors import InvalidInput

SPAM = ("ham", "spam")


@pytest.mark.parametrize(
    ("classes", "negatives", "positives"),
    [
        (SPAM, [-1, 0, False, "0", "-1", "FALSE", "ham", " Ham "], [1, 1.0, True, "1", "+1", "true", "SPAM"]),
        (("1", "2"), ["1", "1.0", -1], ["2", 1, True]),
        (("1", "0"), ["1", 0], ["0", 1]),
    ],
)
def test_a_label_may_be_written_in_many_ways(classes, negatives, positives):
    assert {parse_label(value, classes) for value in negatives} == {-1}
    assert {parse_label(value, classes) for value in positives} == {1}


@pytest.mark.parametrize("value", [2, 0.5, None, "", "eggs", [1], float("nan")])
def test_anything_else_is_refused(value):
    with pytest.raises(InvalidInput, match="'ham', 'spam'"):
        parse_label(value, SPAM)


@pytest.mark.parametrize(
    "classes",
    [
        ("0", "1"),
        ("-1", "1"),
        ("2", "10"),
        ("No", "Yes"),
        SPAM,
        ("not fraud", "fraud"),
        ("legit", "fraud"),
        ("cat", "dog"),
    ],
)
def test_the_negative_class_comes_first(classes):
    assert default_classes(classes) == default_classes(classes[::-1]) == classes


def test_one_class_implies_the_other():
    found = [default_classes([value]) for value in ("Yes", "0", "fraud", "legit", "not fraud")]
    assert found == [
        ("no", "Yes"),
        ("0", "1"),
        ("not fraud", "fraud"),
        ("legit", "not legit"),
        ("not fraud", "fraud"),
    ]


def test_a_file_of_labels(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("ID;Label;annotator\n007;Spam;ann\n7;0;\n8;;bo\n")
    found = read_labels(path, None, SPAM)
    assert (found.ids, found.labels, found.annotators) == (["007", "7"], [1, -1], ["ann", None])
    assert "1 row(s) have no label" in found.notes[0]
    for text, message in [
        ("id,label\n1,ham\n2,eggs\n", "Row 2: 'eggs' is no label"),
        ("id,label\n1,ham\n,ham\n", "Row 2 has a label, but no id"),
        ("id,x,y\n1,a,ham\n", "needs the columns id and label"),
    ]:
        path.write_text(text)
        with pytest.raises(InvalidInput, match=message):
            read_labels(path, None, SPAM)


def test_the_only_other_column_holds_the_labels(tmp_path):
    (path := tmp_path / "labels.csv").write_text("verdict,key,annotator\nspam,a,ann\0\nham,b,ann\n")
    found = read_labels(path, None, SPAM, "key")
    assert (found.ids, found.labels, found.annotators) == (["a", "b"], [1, -1], ["ann", "ann"])
    assert "'verdict'" in found.notes[0]


@pytest.mark.parametrize("name", ["labels.csv", "labels.parquet"])
def test_an_export_reads_back_as_it_was(tmp_path, name):
    ids = ["=1", "'=1", "'a", "-7", "gone"]
    export = pl.DataFrame({"item_id": ids, "trusted": [True, *[False] * 4]}).with_columns(
        label=pl.lit("spam"),
        annotator=pl.lit("@ann"),
        excluded=pl.col("item_id") == "gone",
        created_at=pl.datetime(2024, 1, 31),
        label_id="item_id",
    )
    save_table([export], tmp_path / name)
    found = read_labels(tmp_path / name, None, SPAM)
    assert (found.ids, found.annotators) == (ids[:4], ["@ann"] * 4)
    assert found.trusted == [True, False, False, False]
