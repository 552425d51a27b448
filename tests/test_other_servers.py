import json
import threading
import traceback
from pathlib import Path

import openai as sdk
import pytest

from researcher import ModelError, SearchError, UsageError
from researcher.events import ResearchEnded
from researcher.util.api import Api

from .api_servers import Anthropic, OpenAI, scripted
from .conftest import notices
from .pages import QUESTION
from .servers import purpose

KEY = "sk-very-secret"


@pytest.fixture
def openai(monkeypatch):
    with OpenAI() as server:
        server.settings = {"llm_type": "openai", "model": "big"}
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield server


@pytest.fixture
def anthropic(monkeypatch):
    with Anthropic() as server:
        server.settings = {"llm_type": "anthropic", "model": "big"}
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        yield server


@pytest.fixture(params=["openai", "anthropic"])
def hosted(request):
    return request.getfixturevalue(request.param)


def test_research_runs_and_what_it_costs_is_counted(make, hosted, events):
    result = make(**hosted.settings).research(QUESTION, cycles=1)
    assert "2084" in result.answer and result.written_by == "big" and "Fertility rates" in result.report
    assert result.stats.paid_tokens == 409 * len(hosted.chats)
    assert KEY in str(hosted.seen[-1].headers) and "may charge" in notices(events)


def test_a_paid_model_or_search_is_never_picked(make, hosted):
    assert make().quick_search(QUESTION).written_by == "tiny:1b" and not hosted.seen
    with pytest.raises(UsageError, match="never picked"):
        make(llm_type=hosted.settings["llm_type"]).connect()


def test_the_environments_key_does_not_cross_a_network_unencrypted(openai):
    keys = [Api(sdk, url).client_options()["api_key"] for url in ("http://gpu-box/v1", "https://gpu-box/v1")]
    assert keys == ["none", KEY]


@pytest.mark.parametrize(("key", "owner"), [("", "anyone"), (KEY, "library")])
def test_a_server_of_ones_own_needs_no_key_or_name(make, openai, monkeypatch, key, owner):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    openai.owner = owner
    result = make(llm_type="openai", token_limit=1).research(QUESTION, cycles=1)
    assert (result.written_by, result.stats.paid_tokens) == ("big", 0) and result.stats.model_calls > 3


def test_the_makers_own_address_needs_a_key(make, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    with pytest.raises(UsageError, match="ANTHROPIC_API_KEY"):
        make(llm_type="anthropic", model="big").connect()


def test_the_table_in_the_settings_file_reaches_the_server(cli, openai, tmp_path):
    table = {"api_key": "from-file", "base_url": f"{openai.url}/v1", "model_name": "big", "max_tokens": 20}
    options = {"temperature": 0.7, "top_p": 0.5, "frequency_penalty": 0.1, "presence_penalty": 0.3}
    (path := tmp_path / "llm_config.py").write_text(f"LLM_TYPE = 'openai'\nLLM_CONFIG_OPENAI = {table | options}")
    assert json.loads(cli("ask", QUESTION, "--config", path, "--json").stdout)["stats"]["paid_tokens"] == 3 * 409
    assert (options | {"max_tokens": 20, "store": False}).items() <= openai.chats[-1].items()
    assert "Bearer from-file" in openai.seen[-1].headers.values()


def test_options_that_a_model_refuses_are_left_out_from_then_on(make, openai):
    openai.refuses = {
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature' does not support 0.2 with this model.",
        "reasoning_effort": "Unsupported value: 'reasoning_effort' does not support 'none' with this model.",
    }
    researcher = make(**openai.settings)
    assert [researcher.quick_search(QUESTION).written_by for _ in range(2)] == ["big", "big"]
    assert len(openai.chats) == 3 + 2 * 3 and openai.chats[-1]["max_completion_tokens"] > 2000


def test_a_reply_with_no_ending_is_a_failure(make, openai, events):
    openai.ending = None
    make(**openai.settings).quick_search(QUESTION)
    assert "broke off" in notices(events)


@pytest.mark.parametrize("status", [400, 401, 429, 500])
def test_a_key_that_the_server_repeats_goes_no_further(make, hosted, events, status):
    hosted.failure = (status, f"Something is wrong with {KEY}")
    result = make(**hosted.settings).research(QUESTION, cycles=1)
    assert "2084" in result.answer and ("refused the key" if status == 401 else "wrong with [key]") in notices(events)
    assert KEY not in str(events) + Path(result.session_file).read_text("utf-8")


def test_a_key_is_in_no_traceback(make, openai, monkeypatch):
    openai.routes["/v1/models"] = lambda request: request.reply({"error": {"message": KEY}}, 403)
    with pytest.raises(ModelError) as refused:
        make(**openai.settings).connect()
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n{KEY}")
    with pytest.raises(UsageError, match="character") as mistyped:
        make(**openai.settings).connect()
    assert KEY not in "".join(traceback.format_exception(refused.value) + traceback.format_exception(mistyped.value))


def endings(events):
    return [event.reason for event in events if isinstance(event, ResearchEnded)]


def test_research_stops_at_the_token_ceiling_and_can_go_on(make, hosted, events):
    research = make(**hosted.settings, token_limit=1000).research(QUESTION, wait=False)
    research.wait()
    assert endings(events) == ["Stopped at the ceiling of 1,000 paid tokens. --token-limit raises it."]
    assert len(hosted.chats) == 3
    research.start()
    research.wait()
    assert len(hosted.chats) == 6 and "2084" in research.stop().answer


def test_sections_are_written_side_by_side_and_share_no_fact(make, openai):
    meeting = threading.Barrier(2)
    met = []

    def script(body, schema):
        if purpose(body) == "section" and len(met) < 2:
            met.append([line for line in body["messages"][-1]["content"].split("\n") if line.startswith("- ")])
            meeting.wait(20)
        return scripted(body, schema)

    openai.script, openai.owner = script, "vllm"
    make(**openai.settings).research(QUESTION, cycles=1)
    assert not meeting.broken and len(met) == 2 and set(met[0]).isdisjoint(met[1])


def test_hosted_search_gives_addresses_and_stores_nothing(make, openai, web):
    openai.found = [f"{web.url}/china", f"{web.url}/peak"]
    researcher = make(search="openai", model="none")
    assert [result.title for result in researcher.web_search("population")] == ["Cited", "127.0.0.1"]
    result = researcher.quick_search(QUESTION)
    assert "2084" in result.answer and "1999" not in result.report
    assert (result.stats.paid_searches, result.stats.paid_tokens) == (1, 900)
    assert researcher.quick_search(QUESTION).stats.paid_searches == 0  # from the cache
    assert all(seen.body["store"] is False for seen in openai.seen)


def test_research_stops_at_the_search_ceiling(make, openai, web, events):
    openai.found = [web.url + path for path in web.listed]
    assert make(search="openai", model="none", search_limit=3).research(QUESTION, cycles=5).answered
    assert len(openai.seen) == 3 and "--search-limit" in endings(events)[0]


def test_hosted_search_with_a_wrong_key(make, openai):
    openai.failure = (401, f"Incorrect API key provided: {KEY}")
    with pytest.raises(SearchError, match="refused the key. Check OPENAI_API_KEY"):
        make(search="openai").web_search("population")


def test_a_missing_extra_says_how_to_install_it(make, monkeypatch):
    monkeypatch.setattr("researcher.util.extras.find_spec", lambda name: None)
    with pytest.raises(UsageError, match=r"pip install \"\.\[anthropic\]\""):
        make(llm_type="anthropic", model="big").connect()
