"""A sentence-embedding model, run through ONNX Runtime."""

import hashlib
import json
import os
from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from halfwise.core.arrays import Features
from halfwise.core.errors import InvalidInput

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
_BATCH_TOKENS = 1024  # small batches stay in the processor's cache
_FILES = ["onnx/model.onnx", "tokenizer.json", "1_Pooling/config.json"]


def default_text_model() -> str | None:
    """The default model where the `text` extra is installed, and otherwise None, which stands for tf-idf."""
    installed = all(find_spec(name) for name in ("onnxruntime", "tokenizers", "huggingface_hub"))
    return DEFAULT_MODEL if installed else None


class SentenceModel:
    """From a folder with tokenizer.json and model.onnx (or onnx/model.onnx). Threads may share it."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        weights = folder / "model.onnx" if (folder / "model.onnx").exists() else folder / "onnx/model.onnx"
        with weights.open("rb") as file:
            self.fingerprint = hashlib.file_digest(file, "sha256").hexdigest()
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        self._tokenizer = tokenizer.compile()

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = max(1, (os.cpu_count() or 1) - 1)  # one core is left for labelling
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        pooling = folder / "1_Pooling/config.json"
        self._first_token = pooling.exists() and json.loads(pooling.read_bytes()).get(
            "pooling_mode_cls_token"
        )
        self.dimension: int = self._run([self._tokenizer.encode("a").ids]).shape[1]

    def embed(self, texts: Sequence[str]) -> Features:
        """Shape (n, dimension), with rows of unit length, or of zeros for a text with no tokens."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch(list(texts))]
        lengths = np.array([len(ids) for ids in tokens])
        vectors = np.zeros((len(tokens), self.dimension), dtype=np.float32)
        # Texts of one length go together, so that no time is spent on padding.
        for length in np.unique(lengths[lengths > 0]):
            alike = np.flatnonzero(lengths == length)
            for rows in np.array_split(alike, -(-len(alike) * length // _BATCH_TOKENS)):
                vectors[rows] = self._run([tokens[row] for row in rows])
        return vectors

    def _run(self, tokens: list[list[int]]) -> Features:
        ids = np.array(tokens, dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(
            None, {each.name: known[each.name] for each in self._session.get_inputs()}
        )[0]
        if states.ndim == 3:
            states = states[:, 0] if self._first_token else states.mean(axis=1)
        unit: Features = states / np.maximum(np.linalg.norm(states, axis=1, keepdims=True), 1e-12)
        return unit


@lru_cache(maxsize=2)
def load_sentence_model(name: str) -> SentenceModel:
    """The model in a folder, or the one of that name on Hugging Face."""
    # Both libraries read these when they are first imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        return SentenceModel(Path(name) if Path(name).is_dir() else _download(name))
    except ImportError as error:
        raise InvalidInput(
            f"The text model {name!r} needs an extra: pip install 'halfwise[text]'."
        ) from error
    except Exception as error:  # the hub, the tokenizer and the runtime share no narrower class
        raise InvalidInput(
            f"The text model {name!r} cannot be loaded: {error} Give a folder or a Hugging Face name "
            "with onnx/model.onnx and tokenizer.json, or choose tf-idf, which needs no download."
        ) from error


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    # A copy at hand is used as it is: no network is needed, and a new revision cannot change the features.
    weights, tokenizer = (try_to_load_from_cache(name, file) for file in _FILES[:2])
    if isinstance(weights, str) and isinstance(tokenizer, str):
        return Path(tokenizer).parent
    return Path(snapshot_download(name, allow_patterns=_FILES))
