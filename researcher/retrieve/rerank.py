"""How well a passage answers a question, from a small cross-encoder."""

from ..models.runner import Network


class Reranker:
    def __init__(self, network: Network) -> None:
        self._network = network

    def relevance(self, question: str, passage: str) -> float:
        """From about -10 for an unrelated passage to 10 for a direct answer."""
        return float(self._network.run((question[:400], passage))[0])
