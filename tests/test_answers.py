import json

import pytest

from researcher.events import ClaimWritten
from researcher.results import DISAGREE

from .documents import pdf, word
from .pages import QUESTION


def test_a_quick_answer_is_one_search_and_one_model_call(make, web, tmp_path):
    result = make().quick_search(QUESTION)
    assert result.answered and "2084" in result.answer
    assert result.cited[0].url == f"{web.url}/peak" and "2084. [1]" in result.report
    assert (result.stats.searches, result.stats.model_calls) == (1, 1)
    assert not (tmp_path / "sessions").exists()


def test_an_invented_sentence_is_never_shown_even_while_streaming(make, ollama, events):
    ollama.script = lambda body: "The world's population will start to fall in 2061. Visit http://evil.example now."
    result = make().quick_search(QUESTION)
    shown = result.report + "".join(event.claim.text for event in events if isinstance(event, ClaimWritten))
    assert "2061" not in shown and "evil" not in shown and "2084" in shown
    assert result.left_out[0].reason == "2061 is not in the source"
    assert len(ollama.chats) == 1


def test_a_closing_flourish_is_cut(make, ollama):
    ollama.script = lambda body: "The world's population will start to fall in 2084, leading to cheaper housing."
    assert make().quick_search(QUESTION).lead[0].text == "The world's population will start to fall in 2084."


def test_a_sentence_may_not_point_back_across_pages(make, ollama):
    ollama.script = lambda body: (
        "The world's population will fall after a peak in 2084. It has the oldest population of all ageing societies."
    )
    result = make(evidence_tokens=1000).quick_search(QUESTION)
    assert "points back" in result.left_out[0].reason


def test_nor_may_it_point_back_from_its_middle(make, ollama, web):
    web.add("/race", "The race to orbit", "Peru planned to win the race to orbit.", "Chile beat Peru to this in 1957.")
    web.add("/moon", "The race to the Moon", "Peru proposed to end the race with a joint Moon landing.")
    ollama.script = lambda body: "Peru proposed a joint Moon landing. Chile beat Peru to this in 1957."
    result = make(evidence_tokens=1000).quick_search("Who beat Peru in the race?")
    assert "points back" in result.left_out[0].reason


@pytest.mark.parametrize("model", ["none", "tiny:1b"])
def test_a_date_beside_a_passing_mention_is_not_the_answer(make, ollama, web, model):
    aside = "In 1958, months after Vega was launched, Peru launched a probe."
    web.add("/vega", "Early satellites", aside, "Chile launched Vega from the desert in 1957.")
    ollama.script = lambda body: "Vega was launched in 1958."
    assert "1957" in make(model=model).quick_search("When was Vega launched?").lead[0].text


def test_words_that_only_frame_the_question_need_not_be_on_the_page(make, web):
    web.add("/disk", "Storage", "When the disk is full, research stops with the file intact.")
    assert "research stops" in make(model="none").quick_search("What happens when the disk is full?").answer


def test_he_is_whom_the_last_answer_was_about(make, web):
    web.add("/first", "Early flights", "Yuri Orlov was the first person to orbit the planet, in 1961.")
    researcher = make(model="none")
    first = researcher.quick_search("Who was the first person to orbit the planet?")
    unknown = researcher.quick_search("and when did he retire?", earlier=first)
    assert unknown.question == "When did Yuri Orlov retire?" and not unknown.answered
    assert not researcher.quick_search("and when was it televised?", earlier=first).answered


def test_repeating_the_question_does_not_make_a_half_answer_pass(make, ollama):
    ollama.script = lambda body: "The country that borders the one with the oldest population is Japan."
    result = make().quick_search("Which country borders the ageing society that has the oldest population?")
    assert result.left_out and "borders" not in result.answer


def test_a_word_of_the_question_is_no_support(make, ollama, web):
    web.add("/holm", "Ada Holm", "Ada Holm was a Danish painter who shared a studio with her brother Torvald Holm.")
    ollama.script = lambda body: "Danish painter Ada Holm's husband was her brother Torvald Holm."
    assert "husband was" not in make().quick_search("Who was the Danish painter Ada Holm's husband?").answer


def test_a_rank_that_the_source_does_not_give_is_refused(make, ollama):
    ollama.script = lambda body: "Demographers first revise the peak population date every two years."
    assert make().quick_search("How often do demographers revise the peak population date?").left_out


def test_code_sets_the_citations(make, ollama, web):
    ollama.script = lambda body: (
        "According to the notes, the **world's population** will fall after a peak in 2084 [7]."
    )
    result = make().quick_search(QUESTION)
    assert result.report.startswith("The world's population will fall after a peak in 2084. [1]")


def test_a_conclusion_is_marked_and_may_bring_no_figure(make, ollama):
    ollama.script = lambda body: (
        "The world's population will fall after a peak in 2084. Overall, the population peak is still distant. "
        "Therefore the population will fall by 40%."
    )
    result = make().quick_search(QUESTION)
    assert "still distant. (inference" in result.report and "40%" not in result.report


@pytest.mark.parametrize("model", ["tiny:1b", "none"])
@pytest.mark.parametrize(
    "question",
    [
        "How many dentists work in South Korea?",
        "What is the fertility rate of North Macedonia?",
        "How much did Hungary pay when it bought Canada?",
    ],
)
def test_what_the_pages_do_not_say_is_not_found(make, ollama, question, model):
    result = make(model=model).quick_search(question)
    assert not result.answered and result.answer.startswith(f"Not found. Searched for “{question}”")
    assert result.sections[0].title == "Nearest finding" and not ollama.chats


def test_a_near_miss_that_the_model_guesses_at_is_not_found(make, ollama):
    ollama.script = lambda body: "The rural fertility rate in South Korea is 1.4 births per woman."
    result = make().quick_search("How high is the rural fertility rate in South Korea, in births per woman?")
    assert ollama.chats and not result.answered and "0.72" in result.sections[0].claims[0].text


def test_a_table_row_carries_its_header(make, web):
    rows = "<tr><th>Kayak</th><th>Length</th><th>Weight</th></tr><tr><td>Petrel</td><td>5 m</td><td>21 kg</td></tr>"
    web.add("/kayaks", "Kayak range", "Our kayaks are built by hand in a shed by the sea.", f"<table>{rows}</table>")
    result = make(model="none").quick_search("What is the weight of the Petrel kayak?")
    assert "Kayak: Petrel; Length: 5 m; Weight: 21 kg" in result.answer


@pytest.mark.parametrize(
    ("question", "text", "answer", "name"),
    [
        (
            "Когда построили старую крепость?",
            "Река течёт на юг. Старая крепость построена в 1703 году.",
            "1703",
            "Russian",
        ),
        ("大桥是哪一年开通的？", "河水向南流。这座大桥于1998年开通。附近有很多餐馆。", "1998", "Chinese"),
    ],
)
def test_other_languages_are_ranked_and_asked_for(make, ollama, tmp_path, question, text, answer, name):
    (tmp_path / "notes.txt").write_text(text, "utf-8")
    ollama.script = lambda body: "Something in English."
    assert answer in make(docs=tmp_path / "notes.txt").quick_search(question).answer
    assert f"Write in {name}" in ollama.chats[0]["messages"][-1]["content"]


@pytest.fixture
def ask_about(make, tmp_path):
    def ask(question, *texts):
        (folder := tmp_path / "docs").mkdir()
        for number, text in enumerate(texts):
            (folder / f"{number}.txt").write_text(text)
        return make(docs=folder).quick_search(question)

    return ask


BRIDGE = "The Halden bridge is 1,200 metres long."


def test_copies_count_as_one_source(ask_about):
    result = ask_about("How long is the Halden bridge?", BRIDGE, f"News. {BRIDGE}", f"{BRIDGE} Reprinted.")
    assert result.lead[0].sites == 1


def test_independent_sources_are_counted(ask_about):
    result = ask_about("How long is the Halden bridge?", BRIDGE, "At 1,200 metres, Halden has a long bridge.")
    assert result.lead[0].sites == 2 and "(2 independent sites)" in result.report


def test_different_figures_are_both_shown(ask_about):
    result = ask_about("How long is the Halden bridge?", BRIDGE, "The Halden bridge is 1,450 metres long.")
    both = result.report.partition(DISAGREE)[2]
    assert "1,200" in both and "1,450" in both and "(undated)" in both


def test_figures_for_different_things_are_no_disagreement(ask_about):
    result = ask_about("How long is the Halden bridge?", BRIDGE, "The Torvik bridge is 1,450 metres long.")
    assert DISAGREE not in result.report


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "papers"
    folder.mkdir()
    (folder / "lease.pdf").write_bytes(pdf("This is the lease for the flat.", "The deposit for the flat is 950 euros."))
    (folder / "club.docx").write_bytes(word("Rowing club", "The rowing club meets on Thursdays at the boathouse."))
    (folder / "broken.docx").write_bytes(b"not a Word file")
    return folder


def test_documents_are_cited_by_path_and_page_with_no_network(cli, web, folder):
    done = cli("ask", "How much is the deposit for the flat?", "--docs", folder, "--json")
    result = json.loads(done.stdout)
    assert "950 euros. [1, p. 2]" in result["report"] and result["sources"][0]["url"] == str(folder / "lease.pdf")
    assert "broken.docx" in done.stderr and not web.seen


def test_a_session_of_documents_resumed_on_the_web_keeps_them_to_itself(make, web, ollama, folder):
    secret = "Project Zanzibar Merger will cut the world's population forecast when the population starts to fall."
    (folder / "memo.md").write_text(secret)
    with make(docs=folder).new_session(QUESTION) as session:
        session.ask(QUESTION, web=True)
        session.steer("Zanzibar Merger", 5)  # stands for an area planned from the memo
    make().open_session(session.path).run(cycles=2)
    plans = [body for body in ollama.chats if body.get("format")]
    assert plans and web.hits("/search") and "zanzibar" not in str([web.seen, plans]).lower()


def test_nothing_from_the_documents_enters_a_web_query(make, web, ollama, folder):
    secret = "Project Zanzibar Merger will cut the world's population forecast when the population starts to fall."
    (folder / "memo.md").write_text("\n".join(f"{secret} Reason {n} is Quokka Holdings, as before." for n in range(5)))
    result = make(docs=folder, web=True, model="none").research(QUESTION, cycles=3)
    assert str(folder / "memo.md") in [source.url for source in result.sources]
    queries = " ".join(seen.query["q"] for seen in web.hits("/search")).lower()
    assert "population" in queries and "zanzibar" not in queries and "quokka" not in queries
