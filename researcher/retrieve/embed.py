"""Similarity of meaning, from a small English embedding model."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..models.runner import Network

Vectors = NDArray[np.float32]


class Embedder:
    def __init__(self, network: Network) -> None:
        self._network = network

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text."""
        return np.array([_vector(self._network, text) for text in texts], dtype=np.float32).reshape(len(texts), 384)

    def similarity(self, query: str, texts: Sequence[str]) -> list[float]:
        return [float(value) for value in self.vectors(texts) @ _vector(self._network, query)]


@lru_cache(maxsize=5000)
def _vector(network: Network, text: str) -> Vectors:
    # One text at a time: the model is quantised per batch, so in a batch a vector would depend on its company.
    mean = network.run(text).mean(axis=0)
    vector: Vectors = mean / np.linalg.norm(mean)
    return vector
