import json
import os
import signal
import socket
import sys

import pytest

from benchmarks.synthetic import paragraphs
from researcher import ModelError
from researcher.events import WaitStarted
from researcher.models.ollama import server_url

from .conftest import ROOT, notices
from .pages import QUESTION
from .servers import Ollama, purpose


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        return reserved.getsockname()[1]


def test_requests_never_truncate_and_keep_one_context_size(make, ollama):
    make(n_ctx=55000, stop=["User:", "\n\n", "population"]).research(QUESTION, cycles=1)
    bodies = [seen.body for seen in ollama.hits("/api/chat")]
    assert {(body["truncate"], body["options"]["num_ctx"]) for body in bodies} == {(False, 4096)}
    assert all(body["think"] is False and body["options"]["num_predict"] for body in ollama.chats)
    assert not any("stop" in body["options"] or body["options"]["presence_penalty"] for body in ollama.chats)


def test_only_stop_words_that_are_words_reach_an_answer(make, ollama):
    make(stop=["User:", "\n\n"]).quick_search(QUESTION)
    assert [body["options"]["stop"] for body in ollama.chats if "stop" in body["options"]] == [["User:"]]


def test_cloud_embedding_and_ocr_models_are_never_picked(make, ollama):
    remote = {"remote_host": "https://example.com"}
    ollama.models = {"big:cloud": {}, "big:120b-cloud": {}, "alias": remote, "embed-small": {}, "glm-ocr:latest": {}}
    ollama.models["chat:4b"] = {}
    assert make().connect() == "chat:4b"


def test_a_named_model_that_is_missing_is_an_error(make):
    with pytest.raises(ModelError, match="ollama pull nope.*Installed: tiny:1b"):
        make(model="nope").quick_search(QUESTION)


def test_with_no_ollama_it_says_how_to_get_it_and_quotes(make, events, closed_port, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = make(ollama_url=f"127.0.0.1:{closed_port}").quick_search(QUESTION)
    assert "ollama.com/download" in notices(events)
    assert "2084" in result.answer and result.written_by == "rules (no model)"


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in program is a script")
def test_an_installed_ollama_is_started(make, closed_port, tmp_path, monkeypatch):
    program = tmp_path / "ollama"
    program.write_text(
        f"#!{sys.executable}\nimport os, sys, time\nsys.path.insert(0, {str(ROOT)!r})\n"
        f"open({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid()))\nfrom tests.servers import Ollama\n"
        "Ollama(int(os.environ['OLLAMA_HOST'].rpartition(':')[2]))\ntime.sleep(30)\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    try:
        assert make(ollama_url=f"127.0.0.1:{closed_port}").connect() == "tiny:1b"
    finally:
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGTERM)


def failures(ollama):
    def broken(**last):
        def reply(request):
            request.begin()
            ollama.say(request, "The world's population will start to")
            if last:
                ollama.send(request, **last)

        return reply

    return {
        "broke off": broken(),
        "out of memory": broken(error="out of memory"),
        "server busy": lambda request: request.reply({"error": "server busy"}, 503),
        "empty reply": "<think>Let me see.</think>",
    }


@pytest.mark.parametrize("cause", ["broke off", "out of memory", "server busy", "empty reply"])
def test_a_failed_reply_is_reported_and_never_a_short_answer(make, ollama, events, cause):
    ollama.script = lambda body: failures(ollama)[cause]
    result = make().quick_search(QUESTION)
    assert cause in notices(events)
    assert {claim.kind for claim in result.claims} == {"quoted"} and "2084" in result.answer


@pytest.mark.parametrize(
    "message",
    ["the input length exceeds the context length", "request (9000 tokens) exceeds the available context size (8192)"],
)
def test_a_prompt_that_overflows_is_sent_again_with_less(make, ollama, message):
    def script(body):
        if purpose(body) == "answer" and len(ollama.prompts("answer")) == 1:
            return lambda request: request.reply({"error": message}, 400)
        return ollama.scripted(body)

    ollama.script = script
    ollama.says["kind"] = "explanation"
    assert make().quick_search("How is the population changing?").lead[0].kind == "written"
    first, second = ollama.prompts("answer")
    assert len(second) < len(first)


@pytest.mark.parametrize(("reads", "ample"), [(5000, True), (90, False)])
def test_a_model_that_reads_and_writes_fast_gets_room(make, web, ollama, reads, ample):
    for n in range(8):
        web.add(f"/ice{n}", f"Why glaciers move and shrink, part {n}", *paragraphs(n))
    ollama.tokens_per_second, ollama.reads_per_second, ollama.context = 120, reads, 32768
    ollama.says["kind"] = "explanation"
    make().quick_search("Why do glaciers move and shrink?")
    [body] = [body for body in ollama.chats if purpose(body) == "answer"]
    assert (len(body["messages"][-1]["content"]) > 8000) == (body["options"]["num_predict"] > 600) == ample


def test_ollama_is_not_reached_through_a_proxy(make, monkeypatch, closed_port):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{closed_port}")
    assert make().quick_search(QUESTION).written_by == "tiny:1b"


@pytest.mark.parametrize("host", ["::1", "[::1]", "[::1]:11434", "http://[::1]:11434"])
def test_an_ipv6_host(host):
    assert str(server_url(host)) == "http://[::1]:11434"


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_a_model_that_always_thinks_is_given_room(make, ollama, events, opening):
    def muse(body):
        """Some templates open the thinking themselves, so the reply has only its end mark."""
        words = f"{opening}{'Hmm, is it NOT FOUND? ' * 60}</think> {ollama.scripted(body)}".split(" ")
        cap = body["options"]["num_predict"]

        def reply(request):
            request.begin()
            for word in words[:cap]:
                ollama.say(request, f"{word} ")
            ollama.say(request, "", done=True, done_reason="length" if len(words) > cap else "stop", eval_count=cap)

        return reply

    ollama.models, ollama.script = {"thinker:4b": {}}, muse
    result = make().quick_search(QUESTION)
    assert result.lead[0].kind == "written" and "2084" in result.answer and "Hmm" not in result.render("json")
    assert notices(events).count("thinks before every reply") == 1
    assert any(isinstance(event, WaitStarted) and "to think" in event.what for event in events)


def test_thinking_is_turned_on_only_for_plans_and_conclusions(make, ollama):
    ollama.models = {"thinker:4b": {}}
    make(think=True).research(QUESTION, cycles=1)
    thought = {purpose(body) for body in ollama.chats if body["think"]}
    assert "areas" in thought and not thought & {"section", "opinion"}


def test_a_server_that_ignores_the_schema_is_asked_in_words(make, ollama):
    def script(body):
        asked = json.dumps(body.get("format")) in body["messages"][-1]["content"]
        return ollama.scripted(body) if asked or not body.get("format") else "Sure! Here is my plan."

    ollama.script = script
    assert "Ageing societies" in make().research(QUESTION, cycles=1).report


def test_an_ollama_that_comes_up_later_is_used(make, events, closed_port, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("researcher.models.finder.LOOK_AGAIN", 0)
    researcher = make(ollama_url=f"127.0.0.1:{closed_port}")
    assert researcher.connect() is None and "isn't answering" in researcher.model_problem
    with Ollama(closed_port):
        assert researcher.quick_search(QUESTION).written_by == "tiny:1b" and not researcher.model_problem
