import json
import os
import shutil

import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from halfwise.app.encoding.columns import Column
from halfwise.app.encoding.encoder import Encoder
from halfwise.app.encoding.sentence_model import load_sentence_model
from halfwise.core.errors import InvalidInput

WORDS = ["[UNK]", "good", "bad", "film", "plot"]
TEXTS = pl.DataFrame({"text": ["good film", "bad bad plot", "good plot good film", "bad film"]})
COLUMNS = [Column(name="text", kind="text")]


def message(*fields):
    """Protocol Buffers from (number, value) pairs, enough to write a small ONNX file without its library."""

    def varint(number):
        return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)

    def field(number, value):
        if isinstance(value, int):
            return varint(number * 8) + varint(value)
        data = value.encode() if isinstance(value, str) else value
        return varint(number * 8 + 2) + varint(len(data)) + data

    return b"".join(field(*each) for each in fields)


def write_model(folder, table):
    """A model whose state for a token is that token's row of the table."""

    def tensor(name, dtype):
        return message((1, name), (2, message((1, message((1, dtype))))))

    weights = message(
        *((1, size) for size in table.shape), (2, 1), (8, "table"), (9, table.astype("<f4").tobytes())
    )
    gather = message((1, "table"), (1, "input_ids"), (2, "states"), (4, "Gather"))
    graph = message(
        (1, gather), (2, "test"), (5, weights), (11, tensor("input_ids", 7)), (12, tensor("states", 1))
    )
    folder.mkdir(exist_ok=True)
    (folder / "model.onnx").write_bytes(message((1, 8), (7, graph), (8, message((2, 13)))))
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return str(folder)


def test_reduced_tf_idf_keeps_the_similarities_of_a_small_corpus():
    x = Encoder.fit(TEXTS, COLUMNS).transform(TEXTS)
    full = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(TEXTS["text"]).toarray()
    np.testing.assert_allclose(x @ x.T / (x[0] @ x[0]), full @ full.T, atol=2e-3)


def test_forms_of_a_word_and_long_numbers_are_one_term():
    texts = ["Reminders: call 5550123!", "reminder call 5559876 !", "reminder call 404!", "other words"]
    x = Encoder.fit(pl.DataFrame({"text": texts}), COLUMNS).transform(texts)
    np.testing.assert_array_equal(x[0], x[1])
    assert np.linalg.norm(x[0] - x[2]) > 0.3


def test_text_without_spaces_is_split_into_characters():
    texts = pl.DataFrame({"text": ["质量很好", "质量很差", "快递太慢"]})
    x = Encoder.fit(texts, COLUMNS).transform(texts)
    assert x[0] @ x[1] > 0.4 > abs(x[0] @ x[2])


def test_a_sentence_model_averages_its_tokens(tmp_path):
    model = load_sentence_model(write_model(tmp_path, np.eye(5)))
    x = model.embed(["bad bad plot", "", "good", "film " * 5000])
    np.testing.assert_allclose(
        x, [[0, 0, 2 / 5**0.5, 0, 1 / 5**0.5], [0] * 5, np.eye(5)[1], np.eye(5)[3]], atol=1e-6
    )
    assert os.environ["ORT_DISABLE_TELEMETRY"] == os.environ["HF_HUB_DISABLE_TELEMETRY"] == "1"


def test_a_model_may_move_but_not_change(tmp_path):
    encoder = Encoder.fit(TEXTS, COLUMNS, text_model=write_model(tmp_path / "first", np.eye(5)))
    moved = encoder.with_text_model(str(shutil.copytree(tmp_path / "first", tmp_path / "moved")))
    np.testing.assert_array_equal(
        Encoder.from_state(moved.state()).transform(TEXTS), encoder.transform(TEXTS)
    )
    with pytest.raises(InvalidInput, match="is not the one that these features were made with"):
        encoder.with_text_model(write_model(tmp_path / "other", np.eye(5)[::-1])).transform(TEXTS)


@pytest.mark.parametrize("folder", ["", "absent"])
def test_a_model_that_cannot_be_loaded_is_an_error(tmp_path, folder):
    with pytest.raises(InvalidInput, match="cannot be loaded"):
        Encoder.fit(TEXTS, COLUMNS, text_model=str(tmp_path / folder))
