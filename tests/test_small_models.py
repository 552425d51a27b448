"""The real small models, and their download from a stand-in hub."""

import hashlib
import json
from dataclasses import replace

import numpy as np
import pytest
from huggingface_hub import constants

from researcher import ModelError, check_claim
from researcher.models import catalogue, download, runner

from .conftest import notices
from .pages import QUESTION
from .servers import Server

PAIR = ("The bridge opened in 1998, and is 1,200 metres long.", "The bridge is over a kilometre long.")
WEIGHTS = bytes(range(256)) * 400
MODEL = replace(catalogue.RERANKER, sha256=hashlib.sha256(WEIGHTS).hexdigest())
PATH = f"/{MODEL.repository}/resolve/{MODEL.revision}/{MODEL.weights}"


@pytest.mark.parametrize(
    ("model", "logits"),
    [
        (catalogue.RERANKER, [0.0]),
        (catalogue.MULTILINGUAL_RERANKER, [-2.87]),
        (catalogue.CHECKER, [3.67, -1.39, -2.17]),
        (catalogue.MULTILINGUAL_CHECKER, [0.28, -1.38, 0.68]),
    ],
)
def test_each_graph_gives_what_pytorch_does(model, logits):
    network = runner.load(model)
    np.testing.assert_allclose(network.run(PAIR), logits, atol=0.4)
    assert abs(network.run((PAIR[0], "Penguins huddle for warmth."))[0] - logits[0]) > 1


def test_the_embedding_model_tells_near_from_far():
    from researcher.retrieve.embed import Embedder

    near, far = Embedder(runner.load(catalogue.EMBEDDER)).similarity("a doctor", ["the physician", "a gearbox"])
    assert near > 0.6 > 0.3 > far


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty hub, an empty cache, and no model loaded."""
    with Server() as server:
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(runner, "_loaded", {})
        yield server


def test_a_broken_off_download_goes_on_where_it_stopped(hub):
    def breaks_off(request):
        request.begin(Content_Length=len(WEIGHTS))
        request.wfile.write(WEIGHTS[:30_000])

    hub.routes[PATH] = breaks_off
    with pytest.raises(ModelError, match="next start goes on"):
        download.fetch(MODEL, MODEL.weights)
    hub.routes[PATH] = lambda request: request.reply(WEIGHTS[int(request.headers["Range"][6:-1]) :], 206)
    told = []
    assert download.fetch(MODEL, MODEL.weights, lambda *sizes: told.append(sizes)).read_bytes() == WEIGHTS
    assert hub.seen[-1].headers["Range"] == "bytes=30000-" and told[-1] == (len(WEIGHTS), len(WEIGHTS))


def test_damaged_weights_are_never_kept(hub):
    hub.routes[PATH] = WEIGHTS[::-1]
    with pytest.raises(ModelError, match="damaged"):
        download.fetch(MODEL, MODEL.weights)
    hub.routes[PATH] = WEIGHTS
    assert download.fetch(MODEL, MODEL.weights).read_bytes() == WEIGHTS


@pytest.mark.parametrize("silent", [False, True])
def test_with_no_way_to_check_it_quotes_and_says_why(hub, make, events, silent):
    for model in catalogue.ALL if silent else ():
        hub.routes[f"/{model.repository}/resolve/{model.revision}/tokenizer.json"] = lambda _: hub.closing.wait(60)
    result = make().quick_search(QUESTION)
    assert "2084" in result.answer and {claim.kind for claim in result.claims} == {"quoted"}
    assert "can't be checked" in notices(events) and "words alone" in notices(events)


def test_check_claim_without_its_model_is_an_error_and_no_verdict(hub):
    with pytest.raises(ModelError, match="checking model can't be had"):
        check_claim(*PAIR)


def test_with_embeddings_off_nothing_is_downloaded(hub, make):
    assert "2084" in make(embeddings=False).quick_search(QUESTION).answer and not hub.seen


def test_verbose_traces_an_answer_on_stderr(cli):
    done = cli("ask", QUESTION, "--verbose", "--json")
    assert json.loads(done.stdout)["answered"]
    assert all(word in done.stderr for word in ("prompt:", "reply, after", "check: entailed", "relevance"))
