"""The small trained models that rank and check, each pinned to one revision on huggingface.co."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SmallModel:
    purpose: str  # as the user is told it
    repository: str
    revision: str
    sha256: str  # of the weights
    max_tokens: int
    graph: str = ""  # in graphs/, if the weights come without one
    weights: str = "model.safetensors"


EMBEDDER = SmallModel(
    "embedding model",
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    max_tokens=128,
    weights="onnx/model_quantized.onnx",
)
RERANKER = SmallModel(
    "ranking model",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    max_tokens=256,
    graph="minilm.onnx",
)
MULTILINGUAL_RERANKER = SmallModel(
    "multilingual ranking model",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "1427fd652930e4ba29e8149678df786c240d8825",
    "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
    max_tokens=256,
    graph="xlm-roberta.onnx",
)
CHECKER = SmallModel(
    "checking model",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
    max_tokens=512,
    graph="deberta.onnx",
)
MULTILINGUAL_CHECKER = SmallModel(
    "multilingual checking model",
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541",
    max_tokens=512,
    graph="deberta.onnx",
)
ALL = (EMBEDDER, RERANKER, MULTILINGUAL_RERANKER, CHECKER, MULTILINGUAL_CHECKER)
