import json
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from researcher.answer.actions import Choice, Mistake, parse
from researcher.events import StepStarted

from .pages import FILM_PAGES, QUESTION, TWO_STEPS
from .servers import faithful, html, purpose

UNKNOWN = "How many dentists work in South Korea?"


@pytest.fixture(autouse=True)
def films(web):
    for path, page in FILM_PAGES.items():
        web.add(path, *page)


@pytest.fixture
def acts(ollama):
    """Scripts a model that finds no answer until it is shown `sought`, and takes these actions, the last for ever."""

    def acts(*actions, sought="28,000"):
        ollama.says["action"] = [{"action": kind, "input": target} for kind, target in actions]

        def script(body):
            lines = re.findall(rf"[A-Z][^.:\n]*{sought}.*", body["messages"][-1]["content"])
            return (lines or ["NOT FOUND"])[0] if purpose(body) == "answer" else ollama.scripted(body)

        ollama.script = script

    return acts


def queries(web):
    return [seen.query["q"] for seen in web.hits("/search")]


def test_it_follows_the_parts_of_a_question_and_shows_both_links_of_the_chain(make, web, ollama, events, tmp_path):
    ollama.says |= {
        "steps": {"steps": ["Who directed Blue Harbour?", "Where was #1 born?"]},
        "name": {"name": "Ingrid Valdemar"},
    }
    result = make().agentic_search(TWO_STEPS)
    assert result.answered and "Kirkenes" in result.answer and "directed by Ingrid Valdemar" in result.answer
    assert "Where was Ingrid Valdemar born?" in queries(web) and result.question == TWO_STEPS
    assert [step.action for step in (result.steps[0], result.steps[-1])] == ["search", "answer"]
    assert len([event for event in events if isinstance(event, StepStarted)]) == len(result.steps)
    assert f"{web.url}/film" in result.steps[0].pages and not (tmp_path / "sessions").exists()


def test_a_hop_finds_the_second_link_and_the_answer_is_marked_as_a_conclusion(make, web, ollama):
    ollama.says["short_answer"] = {"short_answer": "Kirkenes"}
    result = make().agentic_search(TWO_STEPS)
    assert result.answer.startswith("Kirkenes. (inference)") and "Ingrid Valdemar" in queries(web)
    assert [claim.quotes[0].url.removeprefix(web.url) for claim in result.lead[1:]] == ["/film", "/valdemar"]
    assert not ollama.prompts("steps")
    ollama.says["short_answer"] = {"short_answer": "Tromsø"}
    assert "Tromsø" not in make().agentic_search(TWO_STEPS).report


def test_a_name_that_no_page_gives_is_not_followed(make, web, ollama):
    ollama.says |= {
        "steps": {"steps": ["Who directed Blue Harbour?", "Where was #1 born?"]},
        "name": {"name": "Otto Preminger"},
    }
    make().agentic_search(TWO_STEPS)
    assert "Preminger" not in str(queries(web))


@pytest.mark.parametrize("model", ["tiny:1b", "none"])
def test_what_one_search_answers_takes_one_search(make, model):
    result = make(model=model).agentic_search(QUESTION)
    assert "2084" in result.answer and result.stats.searches == 1


def test_the_model_searches_in_other_words(make, web, acts):
    web.routes["/teeth"] = html("Dental care", "About 28,000 dentists work in South Korea, most of them in cities.")
    web.listed["/teeth"] = ("Dental care", "orthodontics")
    acts(("search", "orthodontics statistics"))
    result = make().agentic_search(UNKNOWN)
    assert "28,000" in result.answer and ("search", "model") in [(step.action, step.by) for step in result.steps]


def test_the_model_opens_a_link_that_a_page_gave(make, web, acts):
    link = '<p>South Korea has many clinics, and <a href="/teeth">its dentists</a> are counted each year.</p>'
    web.add("/health", "Health in South Korea", link)
    web.routes["/teeth"] = html("Dental care", "About 28,000 dentists work in South Korea, most of them in cities.")
    acts(("open", "1, 2, 3"))
    assert "28,000" in make().agentic_search(UNKNOWN).answer


def test_the_model_reads_on_and_that_reaches_the_answer(make, web, ollama, acts):
    filler = "The weather there is mild for most of the year, " * 6 + "and wet."
    web.add(
        "/health",
        "Health",
        f"Dentists work hard in South Korea. {filler} {filler.replace('mild', 'cold')}",
        "There are 28,000 of them.",
    )
    acts(("read on", "1"))
    result = make().agentic_search(UNKNOWN)
    assert [step.pages for step in result.steps if step.action == "read on"] == [(f"{web.url}/health",)]
    assert ["28,000" in prompt for prompt in ollama.prompts("answer")][:2] == [False, True]


@pytest.mark.parametrize("kind", ["open", "search"])
def test_an_address_of_the_models_own_is_never_used(make, web, acts, kind):
    acts((kind, f"{web.url}/secret"))
    result = make().agentic_search(UNKNOWN)
    assert not result.answered and "secret" not in str(web.seen)


def test_its_mistakes_go_back_to_it_three_times(make, web, ollama, acts):
    acts(("search", "tooth clinics"))
    result = make(evidence_tokens=900).agentic_search(UNKNOWN)
    assert "3 times" in result.steps[-1].reason and queries(web).count("tooth clinics") == 1
    assert "searched already" in ollama.prompts("action")[-1]


def test_steps_and_tokens_are_limited_and_no_prompt_grows(make, ollama, acts):
    acts(*(("search", f"clinic{letter} ward{letter}") for letter in "abcdefghijklmnopqrstuvwxyz"))
    assert "steps allowed" in make(agent_steps=2).agentic_search(UNKNOWN).steps[-1].reason
    assert "tokens allowed" in make(agent_steps=100).agentic_search(UNKNOWN).steps[-1].reason
    assert max(map(len, ollama.prompts("action"))) < 2500


def test_when_time_is_up_it_answers_from_what_it_has(make, ollama):
    ollama.script = lambda body: (ollama.closing.wait(30) and "") if purpose(body) == "answer" else faithful(body)
    result = make(agent_seconds=3).agentic_search(QUESTION)
    assert "seconds allowed" in result.steps[-1].reason and "2084" in result.answer


def test_an_address_in_the_question_is_opened_and_never_searched_for(make, web):
    result = make().agentic_search(f"Who directed Blue Harbour? See {web.url}/film.")
    assert "Valdemar" in result.answer and not queries(web)


def test_no_word_from_the_documents_enters_a_web_query(make, web, ollama, acts, tmp_path):
    (tmp_path / "memo.txt").write_text("The auditor of Project Heron is Quentin Zanzibar, as agreed in March.")
    ollama.says |= {
        "steps": {"steps": ["Who audits Project Heron?", "Where was #1 born?"]},
        "name": {"name": "Quentin Zanzibar"},
    }
    acts(("search", "Zanzibar birthplace town"), ("give up", ""))
    result = make(docs=tmp_path / "memo.txt", web=True).agentic_search("Where was the auditor of Project Heron born?")
    assert "Zanzibar" in str(result.steps) and "Zanzibar" not in str(queries(web))


def test_it_follows_parts_within_a_session_offline(make, web, ollama, cli):
    with make().new_session(TWO_STEPS) as research:
        research.ask(f"Who directed Blue Harbour? {web.url}/film {web.url}/valdemar")
    web.seen.clear()
    ollama.says |= {
        "steps": {"steps": ["Who directed Blue Harbour?", "Where was #1 born?"]},
        "name": {"name": "Ingrid Valdemar"},
    }
    again = json.loads(cli("ask", "--deep", TWO_STEPS, "--session", research.path, "--json").stdout)
    assert "Kirkenes" in again["answer"] and again["steps"] and not web.seen
    cli("audit", research.path)


JSON = st.recursive(st.none() | st.integers() | st.text("12 9,ab"), lambda inner: st.lists(inner), max_leaves=4)


@given(st.text() | st.builds(lambda *pair: json.dumps(dict(zip(("action", "input"), pair, strict=True))),
                             st.sampled_from(["search", "open", "read on", "give up"]) | JSON, JSON))  # fmt: skip
def test_any_reply_is_a_valid_action_or_a_mistake(reply):
    choices = [Choice("http://a", "A", True), Choice("http://b", "B", False)]
    with suppress(Mistake):
        action = parse(reply, choices)
        assert action.pages == {"open": (choices[1],), "read on": (choices[0],)}.get(action.kind, ())
        assert bool(action.query) == (action.kind == "search")
