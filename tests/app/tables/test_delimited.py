import csv
import io

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halfwise.app.tables import delimited
from halfwise.app.tables.options import Reading, ReadOptions
from halfwise.app.tables.read import read_table
from halfwise.core.errors import InvalidInput

CLEAN = 'id,job,age\n007,clerk,39\n7,"café, bar",50\na/b,nurse,\n'
ROWS = [("007", "clerk", "39"), ("7", "café, bar", "50"), ("a/b", "nurse", None)]


def read(folder, text, expected=(), **options):
    path = folder / "table.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    reading = Reading(ReadOptions(**options), expected=expected)
    return pl.concat(read_table(path, None, reading)), " ".join(reading.notes)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (CLEAN, ""),
        (CLEAN.replace("\n", "\r\n"), ""),
        (CLEAN.replace("\n", "\r"), ""),
        (CLEAN.replace("\n", "\r\n", 1).rstrip(), ""),
        (CLEAN.encode("utf-8-sig"), ""),
        (CLEAN.encode("utf-16"), ""),
        (CLEAN.encode("cp1252"), "cp1252"),
        ("id;job;age\n007;clerk;39\n7;café, bar;50\na/b;nurse;\n", ""),
        ("id\tjob\tage\n007\tclerk\t39\n7\tcafé, bar\t50\na/b\tnurse\t\n", ""),
        ('id, job, age\n007, clerk, 39\n7, "café, bar", 50\na/b, nurse, \n', ""),
        ("sep=|\nid|job|age\n007|clerk|39\n7|café, bar|50\na/b|nurse|\n", "Skipped above"),
        ("Staff report\n\n" + CLEAN, "Skipped above the table: 'Staff report'"),
        ("Staff report,,\nExported,2024-01-31,\n,,\n" + CLEAN, "Skipped above"),
        ("# made by a script\n" + CLEAN, "Skipped above"),
        (CLEAN.replace("39\n", "39\n,,\n  \n") + ",,\n\n", "2 empty row(s)"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, note):
    frame, notes = read(tmp_path, text)
    assert (frame.columns, frame.rows()) == (["id", "job", "age"], ROWS)
    assert note in notes
    assert bool(note) == bool(notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id;risk\n0;low\n1;"Big" risk\n2;low\n', "Line 3 opens a quotation mark that does not close"),
        ('id,text\n1,"abc\n2,low\n3,x\n', "Line 2 opens a quotation mark that is never closed"),
        ('id,text\n1,"abc\n2,low\n3,"x"\n', "Line 2 opens a quotation mark"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", r"Line 3 \('4,5'\) has 2 cell"),
        ("a,b,c\n1,2,3\n4,5,6,7\n6,7,8,9\n", "Line 3 .* has 4 cell"),
        ("a,b\n1,2,3\n4,5,6\n7,8,9\n", "Line 2 .* has 3 cell"),
        ('a,b\n1,"two\nlines"\n3\n', "Line 4 "),
        ("", "no rows"),
        ("a,b\n", "no rows"),
        (b"\0\1\2\3" * 100, "not text"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(InvalidInput, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "cell", ['5" nail', "#1", "'tis", " padded ", "NA", "1e5", "\\", "斥讳讥罚", "Leë Nôtî"]
)
def test_a_cell_stays_as_typed(tmp_path, cell):
    frame, _ = read(tmp_path, f"a,b\n{cell},1\nx,2\n{cell},3\n")
    assert frame["a"].to_list() == [cell, "x", cell]


def test_quotation_marks_can_be_ordinary_characters(tmp_path):
    frame, _ = read(tmp_path, 'id;risk\n1;"Big" risk\n2;"open\n', quotes=False)
    assert frame["risk"].to_list() == ['"Big" risk', '"open']


@pytest.mark.parametrize(
    "lines",
    [
        ["hello, there", "foo bar", "well; ok, fine, yes"],
        ["one, two", "three, four", "five, six"],
        ["3 apples", "4 pears"],
        ["1,5", "2,5", "3"],
    ],
)
def test_one_column_of_text_is_not_split(tmp_path, lines):
    frame, _ = read(tmp_path, "\n".join(["text", *lines]))
    assert frame.to_dict(as_series=False) == {"text": lines}


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        ("2,?,38.5\n1,4,39.2\n1,?,?\n", ["column_1", "column_2", "column_3"], 3),
        ("0.5 1.5\n2.5 3.5\n", ["column_1", "column_2"], 2),
        ("ham\tsee you\nspam\twin now\nham\tok\nham\tlater\n", ["column_1", "column_2"], 4),
        ("It was a fine film, I think\nNot for me\nA long, dull, slow evening\n", ["column_1"], 3),
        ("0,1\n0.5,1.5\n2.5,3.5\n", ["0", "1"], 2),
        ("land,2019,2020\nPeru,1.5,2.5\nChad,3.5,4\n", ["land", "2019", "2020"], 2),
        (",text\na,hello\nb,world\n", ["column_1", "text"], 2),
        ("a,a, b ,,*\n1,2,3,4,5\n", ["a", "a_2", "b", "column_4", "*_"], 1),
        ("Person,,Work,\nname,age,job,pay\nAl,3,x,4\nBo,5,y,6\n", ["name", "age", "job", "pay"], 2),
    ],
)
def test_the_header_is_found(tmp_path, text, columns, rows):
    frame, _ = read(tmp_path, text)
    assert (frame.columns, frame.height) == (columns, rows)


def test_a_name_that_the_user_gave_shows_the_header(tmp_path):
    text = "name,2024\nAl,12\nBo,13\n"
    assert read(tmp_path, text)[0].height == 3
    assert read(tmp_path, text, expected=["name"])[0].columns == ["name", "2024"]


def test_a_row_of_totals_is_kept_and_pointed_out(tmp_path):
    frame, notes = read(tmp_path, "name,pay\nAl,1\nBo,2\nTotal,3\n")
    assert frame.height == 3
    assert "'Total'" in notes


def test_a_late_byte_of_another_encoding_is_found(tmp_path):
    frame, _ = read(tmp_path, b"a,b\n" + b"1234567,plain text\n" * 60_000 + "2,Müller\n".encode("cp1252"))
    assert frame["b"][-1] == "Müller"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text('ab,"\n ', max_size=4), min_size=1, max_size=2), max_size=5), st.booleans())
def test_blocks_of_any_size_read_as_the_standard_library_reads_the_whole(tmp_path_factory, rows, escaped):
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    text = "x,y\n" + (buffer.getvalue() if escaped else "".join(",".join(row) + "\n" for row in rows))
    try:
        parsed = [row for row in csv.reader(io.StringIO(text), strict=True) if "".join(row).strip()]
        fitting = all(len(row) >= 2 and not "".join(row[2:]).strip() for row in parsed)
        expected = [tuple(cell or None for cell in row[:2]) for row in parsed] if fitting else None
    except csv.Error:
        expected = None
    for block in (3, 1000):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(delimited, "BLOCK", block)
            patch.setattr(delimited, "_is_padded", lambda head, separator: False)
            try:
                found = read(tmp_path_factory.getbasetemp(), text, separator=",", header=False, skip_rows=0)[
                    0
                ].rows()
            except InvalidInput:
                found = None
        assert found == expected


@pytest.mark.parametrize(
    ("above", "expected"),
    [("", ()), ("Reviews of May\n\n", ()), ("Reviews\n\n\n", ()), ("Reviews of May\n", ["Text"])],
)
def test_a_title_above_one_column_is_not_its_header(tmp_path, above, expected):
    texts = ["it broke within a week", "works well", "would buy it again"]
    frame, notes = read(tmp_path, above + "\n".join(["text", *texts]), expected)
    assert frame.to_dict(as_series=False) == {"text": texts}
    assert ("Skipped above" in notes) == bool(above)


def test_an_empty_row_under_the_header_of_one_column_costs_no_item(tmp_path):
    frame, _ = read(tmp_path, "first name\n\nAda\nGrace\nEdsger\n")
    assert frame.to_dict(as_series=False) == {"first name": ["Ada", "Grace", "Edsger"]}
