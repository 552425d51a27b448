"""The protocol against a real Ollama and llama.cpp, and ranking with the real embedding model."""

import asyncio
import json
import os

import pytest

from researcher import ModelError
from researcher.config import Settings
from researcher.errors import ContextOverflow
from researcher.models.base import Request, Usage
from researcher.models.discover import choose
from researcher.models.ollama import OllamaServer
from researcher.models.openai import Server

from .conftest import need
from .pages import QUESTION

MODEL = "smollm2:135m"


@pytest.fixture
def real_url():
    url = os.environ.get("TEST_OLLAMA_URL")
    need(url, f"set TEST_OLLAMA_URL to an Ollama that has {MODEL}")
    return url


def reply(url, request):
    async def collect():
        server = OllamaServer(url)
        try:
            model = await choose(server, Settings(model=MODEL, n_ctx=2048))
            await model.load()
            return [piece async for piece in model.stream(request)]
        finally:
            await server.close()

    return asyncio.run(collect())


def test_a_reply_streams_and_is_capped(real_url):
    *text, usage = reply(real_url, Request("Be thorough.", "Write a long story about a lighthouse.", 12))
    assert isinstance(usage, Usage) and "".join(text).strip()
    assert (usage.output_tokens, usage.cut_short) == (12, True) and usage.prompt_tokens > 10


def test_an_overlong_prompt_is_refused_and_not_cut(real_url):
    with pytest.raises(ContextOverflow):
        reply(real_url, Request("", "lighthouse keeper " * 3000, 5))


def test_a_missing_model(make, real_url):
    with pytest.raises(ModelError, match="isn't installed"):
        make(ollama_url=real_url, model="no-such-model").connect()


def test_research_with_a_weak_model_is_still_grounded(make, real_url, cli):
    result = make(ollama_url=real_url, model=MODEL, evidence_tokens=300).research(QUESTION, cycles=1)
    assert result.answered and result.stats.model_calls >= 3 and result.stats.output_tokens > 20
    assert "2084" in result.report
    cli("audit", result.session_file)


@pytest.fixture
def llama_url():
    url = os.environ.get("TEST_LLAMA_URL")
    need(url, "set TEST_LLAMA_URL to a llama.cpp server with two slots of 2,048 tokens")
    return url


@pytest.fixture(params=["real_url", "llama_url"])
def openai_settings(request):
    return {"llm_type": "openai", "base_url": f"{request.getfixturevalue(request.param)}/v1", "model": MODEL}


def openai_reply(settings, request):
    async def collect():
        server = Server(Settings(**settings))
        try:
            model = await server.model(Settings(**settings))
            return model, [piece async for piece in model.stream(request)]
        finally:
            await server.close()

    return asyncio.run(collect())


def test_openai_protocol_replies_are_capped_counted_and_shaped(openai_settings):
    _, (*_, usage) = openai_reply(openai_settings, Request("Be thorough.", "Write a long story about a ship.", 12))
    assert (usage.output_tokens, usage.cut_short) == (12, True) and usage.prompt_tokens > 10
    shape = {"type": "object", "properties": {"sky": {"enum": ["green"]}}, "required": ["sky"]}
    shape["additionalProperties"] = False
    _, (*text, _) = openai_reply(openai_settings, Request("Reply as JSON.", "What colour is the sky?", 40, shape))
    assert json.loads("".join(text)) == {"sky": "green"}


def test_the_agent_over_the_openai_protocol(make, openai_settings):
    result = make(**openai_settings, evidence_tokens=300).agentic_search(QUESTION)
    assert result.stats.output_tokens > 0 and result.stats.paid_tokens == 0
    # So small a model answers or gives up by chance. Either way the user is shown the sentence with the answer.
    assert "2084" in result.evidence[0].text and any("2084" in str(claim.quotes) for claim in result.claims)


def test_llama_cpp_tells_its_slots_and_refuses_an_overlong_prompt(llama_url):
    settings = {"llm_type": "openai", "base_url": f"{llama_url}/v1"}
    assert openai_reply(settings, Request("", "Hello", 3))[0].parallel == 2
    with pytest.raises(ContextOverflow):
        openai_reply(settings, Request("", "lighthouse keeper " * 3000, 5))


def test_meaning_finds_what_words_alone_rank_lower(make, web):
    web.add("/kit", "Sourdough baking kit", "Our sourdough loaf tins are hot sellers.", "<h2>Method</h2>",
            "Bake the sourdough loaf in an oven heated to 240 degrees.")  # fmt: skip
    researcher = make(model="none")
    assert "240" in researcher.quick_search("What temperature for a sourdough loaf?").evidence[0].text


def test_pages_that_only_share_the_questions_words_are_not_passed_off_as_a_report(make, web):
    web.add("/star", "The Daily Star", "The Daily Star is a tabloid known for its football gossip and its bingo games.",
            "Its editor opposed the move to colour photographs of pop singers in 1987.", "<h2>Works</h2>",
            "A change of owner in 1994 moved its printing to a press in Leeds.",
            "It sells few copies in Europe.")  # fmt: skip
    web.add("/south", "Southern Europe", "Olives and vines grow in the dry summers. A press makes the oil.")
    researcher = make(model="none")
    result = researcher.research("How did the printing press change Europe, and who opposed it?", cycles=1)
    assert not result.answered and "bingo" not in result.report and "Olives" not in result.report
    assert result.note.startswith("Not found. No page on this subject has been stored")
