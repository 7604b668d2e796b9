import io
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

from halfwise.app.encoding.archive import pack, unpack
from halfwise.app.encoding.describe import describe_columns
from halfwise.app.encoding.encoder import Encoder
from halfwise.app.tables.frames import as_frame
from halfwise.app.tables.options import Reading
from halfwise.core.errors import InvalidInput
from halfwise.core.models.halfspace import Halfspace

RNG = np.random.default_rng(0)
ROWS = 200
TABLE = pl.DataFrame(
    {
        "age": pl.Series(RNG.integers(18, 90, ROWS)).scatter([3, 4], None),
        "pay": RNG.lognormal(0, 3, ROWS).round(3),
        "job": pl.Series(RNG.choice(["clerk", "nurse", "cook"], ROWS)).scatter(5, None),
        "shop_id": pl.Series(RNG.integers(3, size=ROWS)).scatter(6, None),
        "member": RNG.random(ROWS) < 0.5,
        "day": [date(2024, 1, 1) + timedelta(int(days)) for days in RNG.integers(400, size=ROWS)],
        "note": [
            " ".join(RNG.choice(["good", "bad", "film", "plot", "very", "not"], 6)) for _ in range(ROWS)
        ],
    }
)


def fit(table, given=None):
    frame = as_frame(table)
    return Encoder.fit(frame, describe_columns(frame, given or {}, Reading()))


@pytest.fixture(scope="module")
def encoder():
    return fit(TABLE)


FORMS = {
    "pandas": lambda: TABLE.to_pandas(),
    "pandas from a CSV file": lambda: pd.read_csv(io.StringIO(TABLE.write_csv())),
    "pandas of objects": lambda: TABLE.to_pandas().astype(object),
    "arrow": lambda: TABLE.to_arrow(),
    "records": lambda: TABLE.to_dicts(),
    "records of strings": lambda: TABLE.cast(pl.String).to_dicts(),
    "records of both": lambda: TABLE[:50].to_dicts() + TABLE[50:].cast(pl.String).to_dicts(),
    "other order and case": lambda: TABLE[:, ::-1].rename(str.upper).with_columns(extra=1),
    "padded": lambda: TABLE.select(pl.all().cast(pl.String) + " "),
}


@pytest.mark.parametrize("form", FORMS)
def test_rows_give_the_same_features_in_any_form(encoder, form):
    np.testing.assert_array_equal(encoder.transform(FORMS[form]()), encoder.transform(TABLE))


def test_a_row_does_not_depend_on_its_company_or_on_storage(encoder):
    stored = Encoder.from_state(unpack(pack(encoder.state())))
    alone = np.vstack([stored.transform([row]) for row in TABLE[:8].to_dicts()])
    np.testing.assert_array_equal(alone, encoder.transform(TABLE)[:8])
    assert stored.kinds == encoder.kinds


def test_unseen_and_missing_values_give_finite_features(encoder):
    rows = [
        dict.fromkeys(TABLE.columns),
        TABLE.row(0, named=True) | {"job": "pilot", "pay": 1e300, "note": "zzz"},
    ]
    x = encoder.transform(rows)
    assert np.abs(x).max() < 10
    assert encoder.transform([]).shape == (0, x.shape[1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pay": float("inf")}, "row 2 of column 'pay' is infinite"),
        ({"pay": "1e999"}, "row 2 of column 'pay' is infinite"),
        ({"pay": 10**400}, "row 2 of column 'pay' is infinite"),
        ({"pay": "much"}, "'much' in row 2 of column 'pay' is no number"),
        ({"pay": [1, 2]}, "column 'pay' is no number"),
        ({"pay": {"net": 1}}, "Row 2 has no column 'pay'"),
        ({"day": "soon"}, "column 'day' is no date"),
    ],
)
def test_a_bad_cell_is_named(encoder, change, message):
    with pytest.raises(InvalidInput, match=message):
        encoder.transform([row := TABLE.row(0, named=True), row | change])


def test_a_missing_column_is_named(encoder):
    for rows in (TABLE.drop("job"), TABLE.drop("job").to_dicts()):
        with pytest.raises(InvalidInput, match="no column 'job'"):
            encoder.transform(rows)


def test_a_column_with_decimal_commas_takes_plain_numbers_too():
    encoder = fit(pl.DataFrame({"a": ["0,5", "1,234", "2,5", "2.000,5"]}))
    expected = encoder.transform([{"a": "1,234"}, {"a": "2,5"}])
    for rows in (
        [{"a": 1.234}, {"a": "2,5"}],
        pl.DataFrame({"a": [1.234, 2.5]}),
        [{"a": "1.234"}, {"a": "2.5"}],
    ):
        np.testing.assert_array_equal(encoder.transform(rows), expected)


def test_slips_of_case_are_one_level_but_distinct_codes_are_not():
    encoder = fit(pl.DataFrame({"job": ["clerk"] * 59 + ["Clerk"], "genes": ["AA", "Aa", "aa"] * 20}))
    names = list(encoder.name_weights(Halfspace(np.zeros(4))))
    assert names == ["job = clerk", "genes = AA", "genes = Aa", "genes = aa", "(intercept)"]
    assert encoder.transform([{"job": "CLERK ", "genes": "Aa"}]).tolist() == [[1, 0, 1, 0]]


def test_a_category_with_thousands_of_levels_keeps_its_common_ones():
    shops = pl.DataFrame({"shop": [f"s{rank % 10_000}" for rank in RNG.zipf(1.1, 20_000)]})
    encoder = fit(shops)
    x = encoder.transform([{"shop": name} for name in ("s1", "s2", "s9999", "unseen")])
    assert x.shape[1] < 100
    assert x.argmax(axis=1).tolist() == [0, 1, x.shape[1] - 1, x.shape[1] - 1]


def test_an_embedding_keeps_its_angles():
    vectors = 7 * RNG.normal(size=(50, 16))
    encoder = fit(pl.DataFrame({"v": vectors}))
    x = encoder.transform([{"v": row} for row in vectors.tolist()])
    np.testing.assert_allclose(x, vectors / np.median(np.linalg.norm(vectors, axis=1)), rtol=1e-5)
    np.testing.assert_array_equal(encoder.transform(vectors), x)
    assert not encoder.transform([{"v": None}]).any()
    with pytest.raises(InvalidInput, match="row 1 of column 'v' is not a list of 16"):
        encoder.transform([{"v": [1, 2]}])


def test_weights_per_unit_give_the_score_from_the_raw_columns():
    table = TABLE.select("age", "job").drop_nulls()
    encoder = fit(table)
    model = Halfspace(RNG.normal(size=len(encoder.kinds)), 0.3)
    weights = encoder.name_weights(model, per_unit=True)
    by_hand = [
        weights["(intercept)"] + weights["age"] * age + weights[f"job = {job}"] for age, job in table.rows()
    ]
    np.testing.assert_allclose(by_hand, model.scores(encoder.transform(table)), atol=1e-5)


def test_a_pool_of_iso_dates_gives_no_ground_to_guess_the_order():
    encoder = fit(TABLE.select("day"))
    expected = encoder.transform(["2024-02-01", "2024-02-13"])
    for cells in (["01/02/2024", "13/02/2024"], ["02/01/2024", "02/13/2024"], ["1.2.2024", "13 Feb 2024"]):
        np.testing.assert_array_equal(encoder.transform(cells), expected)
    with pytest.raises(InvalidInput, match=r"'01/02/2024' in row 2 .* the day or the month first"):
        encoder.transform(["2024-02-01", "01/02/2024"])


def test_a_stray_full_stop_makes_no_new_level():
    encoder = fit(pl.DataFrame({"job": ["clerk"] * 5 + ["Clerk.", "cook", "cook"]}))
    assert encoder.transform(["clerk", "CLERK.", "cook."]).tolist() == [[1, 0], [1, 0], [0, 1]]
