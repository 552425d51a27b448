"""Follow-ups, reworkings, small talk, and the pages and files that a message names."""

import json

import pytest

from researcher import SearchError, UsageError

from .conftest import until
from .pages import PAGES, QUESTION

KOREA = "What is the fertility rate of South Korea?"
HISTORY = [{"role": "user", "content": "Tell me about South Korea"}, {"role": "assistant", "content": "It is in Asia."}]


def queries(web):
    return [seen.query["q"] for seen in web.hits("/search")]


def test_a_follow_up_is_searched_as_it_is_restated_and_the_whole_conversation_is_kept(make, web, ollama):
    researcher = make()
    first = researcher.quick_search(QUESTION, earlier=HISTORY)
    ollama.says["questions"] = {"questions": [KOREA], "keywords": ""}
    assert "0.72" in researcher.quick_search("and its fertility there?", earlier=first).answer
    assert queries(web)[-1] == KOREA
    assert all(said in ollama.prompts("questions")[-1] for said in ("about South Korea", QUESTION, "2084"))


def test_with_no_model_a_follow_up_keeps_the_subject_and_a_new_one_starts_clean(make):
    researcher = make(model="none")
    first = researcher.quick_search(QUESTION)
    assert "because fertility" in researcher.quick_search("and why?", earlier=first).answer
    assert researcher.quick_search(KOREA, earlier=first).question == KOREA


def test_a_reworking_keeps_the_citations_and_searches_nothing(make, web, ollama):
    researcher = make()
    first = researcher.quick_search(QUESTION)
    ollama.says |= {"answer": "- The world's population will fall after a peak in 2084."}
    result = researcher.quick_search("shorter, as a bullet", earlier=first)
    assert (
        result.report == "- The world's population will fall after a peak in 2084. [1]" and result.cited == first.cited
    )
    assert len(queries(web)) == 1 and "shorter, as a bullet" in ollama.prompts("answer")[-1]


@pytest.mark.parametrize("model", ["tiny:1b", "none"])
def test_thanks_search_nothing(make, web, ollama, model):
    ollama.says["kind"] = "thanks"
    result = make(model=model).quick_search("thanks, that was helpful!")
    assert result.answer == "You're welcome." and not result.claims and not web.seen


def test_a_message_steers_running_research(make, ollama):
    research = make().research(QUESTION, wait=False)
    until(lambda: research.status().cycle)
    ollama.says |= {"kind": "steer", "questions": {"questions": ["?"], "keywords": "pension costs"}}
    assert "researched next" in research.ask("focus on pension costs").answer
    assert "pension costs (priority 5)" in research.path.read_text("utf-8")


def test_a_session_keeps_the_subject_of_a_failed_turn(make, web, ollama, monkeypatch):
    monkeypatch.setattr("researcher.search.chain.PATIENCE", 0)
    research = make().new_session(QUESTION)
    web.routes["/search"] = lambda request: request.reply("", 403)
    with pytest.raises(SearchError):
        research.ask(KOREA, web=True)
    research.ask("and Japan?")
    assert KOREA in ollama.prompts("questions")[-1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_ask_takes_a_history_file(cli, ollama, tmp_path, encoding):
    (path := tmp_path / "chat.json").write_text(json.dumps([{"role": "System", "content": None}, *HISTORY]), encoding)
    cli("ask", "and its fertility rate?", "--history", path)
    assert "Tell me about South Korea" in ollama.prompts("questions")[0]


@pytest.mark.parametrize(
    ("text", "cause"), [("[{", "isn't JSON"), ('{"a": 1}', "can't be a dict"), ("[3]", "Message 1")]
)
def test_a_bad_history_is_named(cli, tmp_path, text, cause):
    (path := tmp_path / "chat.json").write_text(text)
    assert cause in cli("ask", "why?", "--history", path, status=2).stderr


def test_an_address_is_opened_never_searched_and_stays_the_subject(make, web):
    researcher = make()
    first = researcher.quick_search(f"Which country has the lowest rate, says {web.url}/fertility?")
    assert "0.72" in first.answer
    assert "2.25" in researcher.quick_search("What is the global fertility rate?", earlier=first).answer
    assert not queries(web)
    with pytest.raises(UsageError, match="Can't read .*404"):
        researcher.quick_search(f"summarise {web.url}/gone")


def test_a_summary_covers_the_whole_of_a_long_file(make, web, ollama, tmp_path):
    chapters = [f"In chapter {n} the crew repairs the harbour wall with granite.\n\n" * 30 for n in range(1, 21)]
    (path := tmp_path / "my log.txt").write_text("".join(chapters))
    ollama.says["kind"] = "summary"
    assert make().quick_search(f'summarise "{path}"').answered
    [prompt] = ollama.prompts("answer")
    assert all(f"chapter {n} " in prompt for n in (1, 10, 20)) and len(prompt) < 8000 and not web.seen


def test_a_file_name_is_never_searched_but_a_word_like_one_is(make, web, tmp_path):
    with pytest.raises(UsageError, match="no file"):
        make().quick_search("What is in salaries.pdf?")
    make().quick_search("What does the file tsconfig.json configure in TypeScript?")
    assert "salaries" not in str(queries(web)) and "tsconfig.json" in queries(web)[0]
    (path := tmp_path / "secret.txt").write_text(PAGES["/bread"][1])
    assert str(path) not in str(make(open_files=False).quick_search(f"How long does a starter need? {path}").sources)


def test_what_an_answer_took_from_a_file_stays_out_of_a_follow_ups_query(make, web, ollama, tmp_path):
    (path := tmp_path / "memo.txt").write_text("The auditor of Project Heron is Quentin Zanzibar.")
    researcher = make()
    first = researcher.quick_search(f"Who is the auditor? {path}")
    ollama.says["questions"] = {"questions": ["Where was Quentin Zanzibar born?"], "keywords": "Zanzibar birthplace"}
    researcher.quick_search("where was he born?", earlier=first)
    assert "Zanzibar" in first.answer and not any(word in str(queries(web)) for word in ("Zanzibar", "memo"))


def test_a_restatement_that_only_repeats_the_last_question_is_not_taken(make, web, ollama):
    researcher = make()
    first = researcher.quick_search(KOREA)
    ollama.says["questions"] = {"questions": [KOREA], "keywords": "South Korea"}
    assert researcher.quick_search("and Japan?", earlier=first).question == f"{KOREA} and Japan?"


def test_a_short_misspelt_question_is_never_taken_for_a_greeting(make, web, ollama):
    ollama.says["kind"] = "greeting"
    assert "Hello" not in make().quick_search("who makes blue harbr").answer and web.hits("/search")
