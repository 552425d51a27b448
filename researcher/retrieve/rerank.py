"""How well a passage answers a question, from a small English cross-encoder.

The model is a six-layer BERT. It reads only a handful of passages for each question, so NumPy runs it fast enough.
"""

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer, Truncation

from .embed import Vectors, model_file

REPOSITORY = "cross-encoder/ms-marco-MiniLM-L6-v2"
LAYERS, HEADS, WIDTH = 6, 12, 384


class Reranker:
    def __init__(self) -> None:
        """Downloads 91 MB the first time."""
        self._weights = load_file(model_file(REPOSITORY, "model.safetensors"))
        tokenizer = Tokenizer.from_file(model_file(REPOSITORY, "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(192)
        self._tokenizer = tokenizer.compile()

    def relevance(self, question: str, passage: str) -> float:
        """From about -10 for an unrelated passage to 10 for a direct answer."""
        tokens = self._tokenizer.encode((question, passage))
        lookups = {"word": tokens.ids, "position": list(range(len(tokens))), "token_type": tokens.type_ids}
        parts = [self._weights[f"bert.embeddings.{name}_embeddings.weight"][ids] for name, ids in lookups.items()]
        state = self._normalise(np.sum(parts, axis=0), "bert.embeddings")
        for layer in range(LAYERS):
            state = self._layer(state, f"bert.encoder.layer.{layer}")
        return float(self._linear(np.tanh(self._linear(state[0], "bert.pooler.dense")), "classifier")[0])

    def _layer(self, state: Vectors, name: str) -> Vectors:
        query, key, value = (
            self._linear(state, f"{name}.attention.self.{part}").reshape(len(state), HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / (WIDTH / HEADS) ** 0.5
        attention = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = (attention / attention.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(-1, WIDTH)
        state = self._add(state, mixed, f"{name}.attention.output")
        wide = self._linear(state, f"{name}.intermediate.dense")
        gelu = 0.5 * wide * (1 + np.tanh(0.7978846 * wide * (1 + 0.044715 * wide * wide)))
        return self._add(state, gelu, f"{name}.output")

    def _add(self, state: Vectors, update: Vectors, name: str) -> Vectors:
        return self._normalise(state + self._linear(update, f"{name}.dense"), name)

    def _linear(self, values: Vectors, name: str) -> Vectors:
        result: Vectors = values @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return result

    def _normalise(self, values: Vectors, name: str) -> Vectors:
        unit = (values - values.mean(-1, keepdims=True)) / np.sqrt(values.var(-1, keepdims=True) + 1e-12)
        result: Vectors = unit * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]
        return result
