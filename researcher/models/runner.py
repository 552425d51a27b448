"""The one runner for the small models: ONNX Runtime on the CPU, with each model loaded once in a process."""

import atexit
import os
import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import ModelError
from ..util.text import one_line, shorten
from . import download
from .catalogue import ALL, SmallModel

GRAPHS = Path(__file__).with_name("graphs")  # made by scripts/export_graphs.py
MAX_THREADS = 4
BLOCK = 128  # weights that share one scale. One scale for a whole row changes the checking model's verdicts.
_WORDS = "embeddings.word_embeddings.weight"
_loaded: dict[SmallModel, "Network"] = {}
_locks = {model: threading.Lock() for model in ALL}
_building = threading.Lock()
atexit.register(_building.acquire)  # the runtime aborts the process if it ends while a model is half built


def load(model: SmallModel, progress: download.Progress = lambda done, total: None) -> "Network":
    """Downloads it the first time. Raises ModelError."""
    with _locks[model]:
        if model not in _loaded:
            tokenizer, weights = (download.fetch(model, name, progress) for name in (download.TOKENIZER, model.weights))
            try:
                with _building:
                    _loaded[model] = Network(model, tokenizer, weights)
            except Exception as error:  # the runtime, the tokenizer and the weights' reader have no common error
                cause, remedy = (
                    shorten(one_line(str(error)), 90),
                    f"Delete {tokenizer.parents[2]} to download it again.",
                )
                raise ModelError(f"The {model.purpose} can't be loaded ({cause}). {remedy}") from error
        return _loaded[model]


class Network:
    def __init__(self, model: SmallModel, tokenizer_file: Path, weights_file: Path) -> None:
        import onnxruntime
        from safetensors import safe_open
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(tokenizer_file))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self.model = model
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(MAX_THREADS, os.cpu_count() or 1)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the language model needs the cores
        options.log_severity_level = 3
        if model.graph:
            weights = prepared_weights(weights_file)
            values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values()))
            options.add_external_initializers(list(weights), values)
            stored: Any = safe_open(weights_file, "numpy")
            self._words = stored.get_slice(next(name for name in stored.keys() if name.endswith(_WORDS)))  # noqa: SIM118
        graph = GRAPHS / model.graph if model.graph else weights_file
        self._session: Any = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._wanted = [given.name for given in self._session.get_inputs()]

    def fits(self, text: str | tuple[str, str]) -> bool:
        """Whether `run` would read all of it."""
        return len(self._tokenizer.encode(text)) <= self.model.max_tokens

    def run(self, text: str | tuple[str, str]) -> NDArray[np.float32]:
        """The output for one text or pair. What doesn't fit is cut from the end."""
        tokens = self._tokenizer.encode(text)
        ids, types = ([*row[:-1][: self.model.max_tokens - 1], row[-1]] for row in (tokens.ids, tokens.type_ids))
        rows = {"input_ids": ids, "token_type_ids": types, "attention_mask": [1] * len(ids)}
        inputs: dict[str, NDArray[Any]] = {name: np.array([row], dtype=np.int64) for name, row in rows.items()}
        if "words" in self._wanted:
            inputs["words"] = np.concatenate([self._words[n : n + 1] for n in ids], dtype=np.float32)[None]
        output: NDArray[np.float32] = self._session.run(None, {name: inputs[name] for name in self._wanted})[0][0]
        return output


def prepared_weights(file: Path) -> dict[str, NDArray[Any]]:
    """A graph's initializers. The layers' matrices become 8-bit, which takes a third less time and far less memory."""
    from safetensors import safe_open

    weights: dict[str, NDArray[Any]] = {}
    with safe_open(file, "numpy") as stored:
        for name in (name for name in stored.keys() if not name.endswith((_WORDS, "_ids"))):  # noqa: SIM118
            weights[name] = values = stored.get_tensor(name).astype(np.float32)
            if values.ndim == 2 and ".layer." in name:
                blocks = values.reshape(len(values), -1, BLOCK)
                weights[f"{name}.scales"] = scales = np.abs(blocks).max(axis=2) / 127 + 1e-12
                weights[name] = (blocks / scales[..., None] + 128.5).astype(np.uint8)
    return weights
