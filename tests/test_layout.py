"""Imports point down the layers, and never go in a circle."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from .conftest import ROOT

LAYERS = ["cli ui", "client", "research", "answer", "verify", "retrieve", "session render", "web search models"]


def imports():
    """Each module's imports from the package, those inside functions too."""
    paths = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.glob("researcher/**/*.py")}
    found = {}
    for module, path in paths.items():
        nodes = [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.ImportFrom)]
        bases = {
            node: resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0]) for node in nodes
        }
        named = {name for node, base in bases.items() for one in node.names for name in (base, f"{base}.{one.name}")}
        found[module] = named & paths.keys()
    del found["researcher.__init__"]
    return found


def depth(module):
    return next((n for n, layer in enumerate(LAYERS) if module.split(".")[1] in layer.split()), len(LAYERS))


def test_imports_point_down_and_form_no_circle():
    found = imports()
    assert [
        (module, other) for module, others in found.items() for other in others if depth(other) < depth(module)
    ] == []
    assert len(list(TopologicalSorter(found).static_order())) == len(found)
