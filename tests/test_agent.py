import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from researcher import UsageError
from researcher.answer.actions import Choice, parse
from researcher.answer.hops import rest_of
from researcher.events import StepStarted
from researcher.results import Page
from researcher.retrieve.language import language
from researcher.retrieve.passages import page_sentences
from researcher.retrieve.question import Question

from .pages import FILM_PAGES, QUESTION, TWO_STEPS
from .servers import faithful, html

UNKNOWN = "How many dentists work in South Korea?"


@pytest.fixture(autouse=True)
def films(web):
    for path, page in FILM_PAGES.items():
        web.add(path, *page)


@pytest.fixture
def acts(ollama):
    """Scripts the model's actions. The last one is repeated."""

    def acts(*actions):
        replies = [json.dumps({"action": kind, "input": target}) for kind, target in actions]

        def script(body):
            return (replies.pop(0) if len(replies) > 1 else replies[0]) if body.get("format") else faithful(body)

        ollama.script = script

    return acts


def queries(web):
    return [seen.query["q"] for seen in web.hits("/search")]


@pytest.mark.parametrize("model", ["tiny:1b", "none"])
def test_it_follows_a_name_and_shows_both_links_of_the_chain(make, web, events, tmp_path, model):
    result = make(model=model).agentic_search(TWO_STEPS)
    assert result.answered and "Kirkenes" in result.answer and "directed by Ingrid Valdemar" in result.answer
    assert "Where was Ingrid Valdemar born?" in queries(web)
    assert [step.action for step in (result.steps[0], result.steps[-1])] == ["search", "answer"]
    assert len([event for event in events if isinstance(event, StepStarted)]) == len(result.steps)
    assert f"{web.url}/film" in result.steps[0].pages and not (tmp_path / "sessions").exists()


def test_what_one_search_answers_costs_no_more_than_a_quick_answer(make):
    deep, quick = make(cache=False).agentic_search(QUESTION).stats, make(cache=False).quick_search(QUESTION).stats
    assert (deep.searches, deep.model_calls) == (1, 1) and deep.prompt_tokens <= quick.prompt_tokens


def test_a_follow_up_keeps_the_context(make):
    researcher = make(model="none")
    first = researcher.agentic_search("Who directed Blue Harbour?")
    assert "Kirkenes" in researcher.agentic_search("Where was she born?", earlier=first).answer


def test_a_follow_up_may_be_answered_by_a_sentence_already_quoted(make):
    researcher = make(model="none")
    again = researcher.agentic_search("and when was she born?", earlier=researcher.agentic_search(TWO_STEPS))
    assert again.answered and "1931" in again.answer


def test_a_question_that_describes_nothing_sends_no_names_to_search(make, web):
    make(model="none").agentic_search(UNKNOWN)
    assert set(queries(web)) <= {UNKNOWN, "South Korea"}


def test_the_model_searches_in_other_words(make, web, acts):
    web.routes["/teeth"] = html("Dental care", "About 28,000 dentists work in South Korea, most of them in cities.")
    web.listed["/teeth"] = ("Dental care", "orthodontics")
    acts(("search", "orthodontics statistics"), ("answer", ""))
    result = make().agentic_search(UNKNOWN)
    assert "28,000" in result.answer and ("search", "model") in [(step.action, step.by) for step in result.steps]


def test_the_model_opens_a_link_that_a_page_gave(make, web, ollama):
    link = '<p>South Korea has many clinics, and <a href="/teeth">its dentists</a> are counted each year.</p>'
    web.add("/health", "Health in South Korea", link)
    web.routes["/teeth"] = html("Dental care", "About 28,000 dentists work in South Korea, most of them in cities.")

    def script(body):
        if not body.get("format"):
            return faithful(body)
        number = body["messages"][-1]["content"].partition(". its dentists")[0][-1]
        return json.dumps({"action": "open", "input": number})

    ollama.script = script
    assert "28,000" in make().agentic_search(UNKNOWN).answer


def test_the_model_reads_on(make, web, ollama, acts):
    filler = "The weather there is mild for most of the year, " * 6 + "and wet."
    web.add("/health", "Health", f"Dentists work hard in South Korea. {filler}", "Gums matter too.")
    acts(("read on", "1"), ("answer", ""))
    result = make().agentic_search(UNKNOWN)
    assert [step.pages for step in result.steps if step.action == "read on"] == [(f"{web.url}/health",)]
    assert ["Gums matter" in str(body) for body in ollama.chats] == [False, True]


def test_what_the_model_reads_on_to_reaches_the_answer(make, web, ollama, acts):
    filler = "The weather there is mild for most of the year, " * 6 + "and wet."
    web.add(
        "/quay", "Quay", f"The harbour master of the town of Vik keeps the tide tables. {filler}", "Gulls nest there."
    )
    acts(("read on", "1"), ("answer", ""))
    make(evidence_tokens=700).agentic_search("Which of the tide tables does the harbour master of Vik keep secret?")
    assert (
        "Gulls" not in str(ollama.chats[0]) and "Gulls" in str(ollama.chats[-1]) and not ollama.chats[-1].get("format")
    )


@pytest.mark.parametrize("kind", ["open", "search"])
def test_an_address_of_the_models_own_is_never_used(make, web, acts, kind):
    acts((kind, f"{web.url}/secret"))
    result = make().agentic_search(UNKNOWN)
    assert not result.answered and "secret" not in str(web.seen)


def test_it_notices_that_it_repeats_itself(make, web, acts):
    acts(("search", "tooth clinics"))
    result = make().agentic_search(UNKNOWN)
    assert not result.answered and "repeat" in result.steps[-1].reason and queries(web).count("tooth clinics") == 1


def test_steps_and_tokens_are_limited_and_no_prompt_grows(make, ollama, acts):
    acts(*(("search", f"clinic{letter} ward{letter}") for letter in "abcdefghijklmnopqrstuvwxyz"))
    assert "steps allowed" in make(agent_steps=2).agentic_search(UNKNOWN).steps[-1].reason
    result = make(agent_steps=100).agentic_search(UNKNOWN)
    assert "tokens allowed" in result.steps[-1].reason and result.stats.prompt_tokens < 2000


def test_when_time_is_up_it_answers_from_what_it_has(make, web, ollama):
    ollama.script = lambda body: ollama.closing.wait(30) and ""
    result = make(agent_seconds=3).agentic_search(UNKNOWN)
    assert "seconds allowed" in result.steps[-1].reason and result.answer.startswith("Not found")


def test_an_address_in_the_question_is_opened_and_never_searched_for(make, web):
    result = make().agentic_search(f"Who directed Blue Harbour? See {web.url}/film.")
    assert "Valdemar" in result.answer and not queries(web)
    with pytest.raises(UsageError, match="Add a question"):
        make().agentic_search(f"{web.url}/film")


def test_no_word_from_the_documents_enters_a_web_query(make, web, acts, tmp_path):
    (tmp_path / "memo.txt").write_text("The auditor of Project Heron is Quentin Zanzibar, as agreed in March.")
    acts(("search", "Quentin Zanzibar birthplace town"), ("search", "Zanzibar auditor"), ("answer", ""))
    result = make(docs=tmp_path / "memo.txt", web=True).agentic_search("Where was the auditor of Project Heron born?")
    assert "Zanzibar" in str(result.steps) and "Zanzibar" not in str(queries(web))


def test_research_follows_names_too_and_its_session_answers_offline(make, web, cli):
    result = make(model="none").research(TWO_STEPS, cycles=1)
    assert "Kirkenes" in result.answer
    web.seen.clear()
    again = json.loads(cli("ask", "--deep", TWO_STEPS, "--session", result.session_file, "--json").stdout)
    assert "Kirkenes" in again["answer"] and again["steps"] and not web.seen
    cli("audit", result.session_file)


@pytest.mark.parametrize(
    ("question", "bridge", "rest"),
    [
        (TWO_STEPS, "Blue Harbour was directed by Ada Holm.", "Where was Ada Holm born?"),
        ("Where was the author of Moon Road born?", "Ada Holm wrote Moon Road.", "Where was Ada Holm born?"),
        ("When did Per Lund's mother die?", "Per Lund is a son of Ada Holm.", "When did Ada Holm die?"),
        ("Who is the wife of the owner of Zed?", "The owner of Zed is Ada Holm.", "Who is the wife of Ada Holm?"),
    ],
)
def test_what_is_left_to_ask(question, bridge, rest):
    [sentence] = page_sentences(Page("", "", bridge), language("en"))
    assert rest_of(Question(question), sentence, "Ada Holm").text == rest


JSON = st.recursive(st.none() | st.integers() | st.text("12 9,ab"), lambda inner: st.lists(inner), max_leaves=4)


@given(st.text() | st.builds(lambda *pair: json.dumps(dict(zip(("action", "input"), pair, strict=True))),
                             st.sampled_from(["search", "open", "read on", "answer"]) | JSON, JSON))  # fmt: skip
def test_any_reply_is_a_valid_action_or_none(reply):
    choices = [Choice("http://a", "A", True), Choice("http://b", "B", False)]
    if action := parse(reply, choices):
        assert action.pages == {"open": (choices[1],), "read on": (choices[0],)}.get(action.kind, ())
        assert bool(action.query) == (action.kind == "search")
