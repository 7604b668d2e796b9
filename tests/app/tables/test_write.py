import csv
import io

import polars as pl
import pytest

from halfwise.app.tables.write import save_table, with_columns, write_table
from halfwise.core.errors import InvalidInput


def csv_rows(*frames):
    return list(csv.reader(io.StringIO(b"".join(write_table(frames, "csv")).decode(), newline="")))


@pytest.mark.parametrize("cell", ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1", "'=1"])
def test_a_formula_stays_text_in_a_cell_and_in_the_header(cell):
    assert csv_rows(pl.DataFrame({cell: [cell]})) == [[f"'{cell}"], [f"'{cell}"]]


def test_other_cells_are_written_as_they_are():
    cells = ["007", "7", "a/b", "-1", "+1.5e3", "-2,5", "-", "a=b", "'tis", 'say "hi",\nthen go']
    assert csv_rows(pl.DataFrame({"a": cells, "b": -1})) == [["a", "b"], *([cell, "-1"] for cell in cells)]


def test_frames_are_streamed_as_one_file():
    frame = pl.DataFrame({"text": ["=1", None], "vector": [[1.0, 2.0], None]})
    assert csv_rows(frame[:0], frame, frame[:1]) == [
        ["text", "vector"],
        *[["'=1", "[1.0, 2.0]"], ["", ""]],
        ["'=1", "[1.0, 2.0]"],
    ]
    pieces = list(write_table([frame, frame], "parquet"))
    assert all(pieces)
    assert pl.read_parquet(b"".join(pieces)).equals(pl.concat([frame, frame]))


def test_added_columns_displace_none_of_the_users():
    joined = with_columns(pl.DataFrame({"label": [1], "label_original": [2]}), pl.DataFrame({"label": [3]}))
    assert joined.to_dicts() == [{"label_original_": 1, "label_original": 2, "label": 3}]


def test_a_failure_leaves_no_partial_file(tmp_path):
    def frames():
        yield pl.DataFrame({"a": [1]})
        raise InvalidInput("late")

    with pytest.raises(InvalidInput):
        save_table(frames(), tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())
