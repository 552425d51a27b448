"""Similarity of meaning, from a small English embedding model that runs on the CPU."""

import logging
import os
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
MAX_TOKENS = 128
Vectors = NDArray[np.float32]


class Embedder:
    def __init__(self) -> None:
        """Downloads 23 MB the first time. Raises whatever the download or the runtime does."""
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        model, vocabulary = (model_file(REPOSITORY, name) for name in FILES)
        tokenizer = Tokenizer.from_file(vocabulary)
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(4, os.cpu_count() or 1)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the language model needs the cores
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        self._session: Any = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._known: LRUCache[str, Vectors] = LRUCache(5000)
        self._lock = threading.Lock()

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text."""
        return np.array([self._vector(text) for text in texts], dtype=np.float32).reshape(len(texts), 384)

    def similarity(self, query: str, texts: Sequence[str]) -> list[float]:
        return [float(value) for value in self.vectors(texts) @ self._vector(query)]

    def _vector(self, text: str) -> Vectors:
        # One text at a time: the model is quantised per batch, so in a batch a vector would depend on its company.
        with self._lock:
            if (known := self._known.get(text)) is not None:
                return known
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        vector: Vectors = mean / np.linalg.norm(mean)
        with self._lock:
            self._known[text] = vector
        return vector


def model_file(repository: str, name: str) -> str:
    """The network is used only if the file isn't here already."""
    from huggingface_hub import try_to_load_from_cache

    if isinstance(path := try_to_load_from_cache(repository, name), str):
        return path
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    with disable_progress_bars():
        return str(hf_hub_download(repository, name))
