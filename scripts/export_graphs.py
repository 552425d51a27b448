"""Make the graphs in researcher/models/graphs: each small model's network, without its weights.

It needs an environment of its own, with torch, transformers, onnx, httpx and filelock. Users never run it.
"""

import io
import sys
from pathlib import Path

import numpy as np
import onnx
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from researcher.models import catalogue, download, runner

PAIR = ("The bridge opened in 1998, and is 1,200 metres long.", "The bridge is over a kilometre long.")


class Logits(torch.nn.Module):
    """Takes word vectors and not ids, so that the vocabulary's large table stays on disk."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, words: torch.Tensor, token_type_ids: torch.Tensor) -> torch.Tensor:
        return self.model(inputs_embeds=words, token_type_ids=token_type_ids).logits


def export(model: torch.nn.Module, weights: dict[str, np.ndarray]) -> onnx.ModelProto:
    """The graph, with an empty initializer for each of `weights` and 8-bit products where those are quantised."""
    example = (torch.rand(1, 9, model.config.hidden_size), torch.zeros(1, 9, dtype=torch.long))
    names, file = ["words", "token_type_ids"], io.BytesIO()
    axes = {name: {1: "tokens"} for name in names}
    torch.onnx.export(
        Logits(model).eval(), example, file, dynamo=False, do_constant_folding=False, opset_version=17,
        input_names=names, dynamic_axes=axes,
    )  # fmt: skip
    whole = onnx.load_from_string(file.getvalue())
    graph = whole.graph
    for node in graph.node:
        node.input[:] = [name.removeprefix("model.") for name in node.input]
        node.name = node.doc_string = ""
    transposes = {node.output[0]: node for node in graph.node if f"{''.join(node.input)}.scales" in weights}
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in transposes:
            name = transposes[node.input[1]].input[0]
            rows, blocks, size = weights[name].shape
            node.op_type, node.domain, node.input[1:] = "MatMulNBits", "com.microsoft", [name, f"{name}.scales"]
            settings = {"N": rows, "K": blocks * size, "bits": 8, "block_size": size, "accuracy_level": 4}
            node.attribute.extend(onnx.helper.make_attribute(*setting) for setting in settings.items())
    for node in transposes.values():
        graph.node.remove(node)
    for tensor in list(graph.initializer):
        tensor.name = tensor.name.removeprefix("model.")
        if tensor.name in weights:
            graph.initializer.remove(tensor)
    for name, values in weights.items():
        kind = onnx.helper.np_dtype_to_tensor_dtype(values.dtype)
        tensor = graph.initializer.add(name=name, data_type=kind, dims=values.shape, data_location="EXTERNAL")
        tensor.external_data.add(key="location", value="given at run time")
    whole.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    return whole


def main() -> None:
    """Models of one architecture share a graph. tests/test_small_models.py expects the logits printed."""
    made = set()
    for spec in (spec for spec in catalogue.ALL if spec.graph):
        original = AutoModelForSequenceClassification.from_pretrained(
            spec.repository, revision=spec.revision, dtype=torch.float32, attn_implementation="eager"
        )
        if spec.graph not in made:
            weights = runner.prepared_weights(download.fetch(spec, spec.weights))
            onnx.save(export(original, weights), runner.GRAPHS / spec.graph)
            made.add(spec.graph)
        tokens = AutoTokenizer.from_pretrained(spec.repository, revision=spec.revision)(*PAIR, return_tensors="pt")
        print(spec.repository, original(**tokens).logits[0].tolist())


if __name__ == "__main__":
    main()
