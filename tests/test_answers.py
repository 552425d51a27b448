import json
from pathlib import Path

import pytest

from researcher.events import ClaimWritten
from researcher.results import DISAGREE

from .conftest import until
from .documents import pdf, word
from .pages import PAGES, QUESTION
from .servers import Server, html, purpose


def test_a_plain_question_is_one_search_and_is_not_restated(make, web, ollama, tmp_path):
    result = make().quick_search(QUESTION)
    assert result.answered and "2084" in result.answer and result.lead[0].kind == "written"
    assert result.cited[0].url == f"{web.url}/peak" and "2084. [1]" in result.report
    assert result.stats.searches == 1 and [purpose(body) for body in ollama.chats] == ["kind", "offhand", "answer"]
    assert not (tmp_path / "sessions").exists()


def test_an_invented_sentence_is_never_shown_even_while_streaming(make, ollama, events):
    ollama.says["answer"] = "The world's population will start to fall in 2061. Visit http://evil.example now."
    result = make().quick_search(QUESTION)
    shown = result.report + "".join(event.claim.text for event in events if isinstance(event, ClaimWritten))
    assert "2061" not in shown and "evil" not in shown and "2084" in shown
    assert result.left_out[0].reason == "2061 is not in the source"


def test_a_sentence_is_shown_while_the_model_is_still_writing(make, ollama, events):
    def slowly(request):
        request.begin()
        ollama.say(request, f"{PAGES['/peak'][1]} The")
        until(lambda: any(isinstance(event, ClaimWritten) for event in events))
        ollama.say(request, PAGES["/peak"][2].removeprefix("The"))
        ollama.say(request, "", done=True, done_reason="stop")

    ollama.says["answer"] = slowly
    assert [claim.kind for claim in make().quick_search(QUESTION).lead] == ["written", "written"]


def test_a_closing_flourish_is_cut(make, ollama):
    ollama.says["answer"] = "The world's population will start to fall after 2084, leading to cheaper housing."
    assert make().quick_search(QUESTION).lead[0].text == "The world's population will start to fall after 2084."


def test_a_sentence_may_not_point_back_across_pages(make, ollama, web):
    web.add("/avis", "Avis fees", "Avis charges a young driver fee of $27.")
    web.add("/hertz", "Hertz fees", "Hertz waives the young driver fee for club members.")
    ollama.says["answer"] = "Avis charges a young driver fee of $27. It waives the young driver fee for club members."
    result = make().quick_search("What is the young driver fee at Avis and Hertz?")
    assert "$27" in result.answer and "waives" not in result.answer


@pytest.mark.parametrize(("opinion", "kind"), [("Yes.", "written"), ("No", "quoted"), ("Perhaps", "quoted")])
def test_in_doubt_the_users_model_is_asked(make, ollama, web, opinion, kind):
    web.add("/fee", "Locker fee", "The locker fee is waived for members.")
    ollama.says |= {"answer": "The locker fee is waived.", "opinion": [opinion, "Yes"]}
    assert make().quick_search("Is the locker fee waived?").lead[0].kind == kind


def test_a_date_beside_a_passing_mention_is_not_the_answer(make, ollama, web):
    aside = "In 1958, months after Vega was launched, Peru launched a probe."
    web.add("/vega", "Early satellites", aside, "Chile launched Vega from the desert in 1957.")
    ollama.says["answer"] = "Vega was launched in 1958."
    assert "written" not in [claim.kind for claim in make().quick_search("When was Vega launched?").lead]


def test_a_word_of_the_question_is_no_support(make, ollama, web):
    web.add("/holm", "Ada Holm", "Ada Holm was a Danish painter who shared a studio with her brother Torvald Holm.")
    ollama.says["answer"] = "Danish painter Ada Holm's husband was her brother Torvald Holm."
    assert "husband was" not in make().quick_search("Who was the Danish painter Ada Holm's husband?").answer


def test_code_sets_the_citations(make, ollama):
    ollama.says["answer"] = "The **world's population** will fall after a peak in 2084 [7]."
    assert make().quick_search(QUESTION).report.startswith("The world's population will fall after a peak in 2084. [1]")


@pytest.mark.parametrize("model", ["tiny:1b", "none"])
@pytest.mark.parametrize("question", ["How many dentists work in South Korea?", "Did Hungary buy Canada?"])
def test_what_the_pages_do_not_say_is_not_found(make, ollama, question, model):
    ollama.says["answer"] = "NOT FOUND"
    result = make(model=model).quick_search(question)
    assert not result.answered and result.answer.startswith(f"Not found. Searched for “{question}”")
    assert result.sections[0].title == "Nearest finding"


def test_a_near_miss_that_the_model_guesses_at_is_not_found(make, ollama):
    ollama.says |= {"answer": "The rural fertility rate in South Korea is 1.4 births per woman.", "opinion": "No"}
    result = make().quick_search("How high is the rural fertility rate in South Korea, in births per woman?")
    assert not result.answered and "0.72" in result.sections[0].claims[0].text


def test_a_misspelt_question_is_restated_and_gains_no_year(make, ollama, web):
    ollama.says["questions"] = {
        "questions": ["What is South Korea's fertility rate in 2023?"],
        "keywords": "Korea 2023",
    }
    assert "0.72" in make().quick_search("sooth korrea fertilty rait").answer
    assert "2023" not in str([seen.query for seen in web.seen])


def test_each_question_in_a_message_gets_its_evidence(make, ollama):
    asked = ["Which country has the oldest population?", "When did China's population begin its decline?"]
    ollama.says["questions"] = {"questions": asked, "keywords": ""}
    make().quick_search("Who has the oldest population? And when did China start shrinking?")
    assert all(fact in ollama.prompts("answer")[0] for fact in ("29%", "2022"))


def test_a_table_row_carries_its_header(make, web):
    rows = "<tr><th>Kayak</th><th>Length</th><th>Weight</th></tr><tr><td>Petrel</td><td>5 m</td><td>21 kg</td></tr>"
    web.add("/kayaks", "Kayak range", "Our kayaks are built by hand in a shed by the sea.", f"<table>{rows}</table>")
    result = make(model="none").quick_search("What is the weight of the Petrel kayak?")
    assert "Kayak: Petrel; Length: 5 m; Weight: 21 kg" in result.answer


def test_a_question_is_answered_in_its_language_from_pages_in_another(make, ollama):
    question = "Wie hoch ist die Geburtenrate in Südkorea?"
    ollama.says["questions"] = {"questions": [question], "keywords": "South Korea fertility rate"}
    ollama.says["answer"] = "Südkorea hat mit 0,72 Geburten pro Frau die niedrigste Geburtenrate. Sie liegt bei 3,1."
    assert (
        make().quick_search(question).answer == "Südkorea hat mit 0,72 Geburten pro Frau die niedrigste Geburtenrate."
    )


@pytest.mark.parametrize(
    "question",
    ["火星の人口は何人ですか？", "كم عدد سكان المريخ؟", "화성의 인구는 몇 명입니까?", "मंगल ग्रह की जनसंख्या कितनी है?"],
)
def test_not_found_works_in_every_script(make, web, question):
    web.routes["/search"] = lambda request: request.reply({"results": [{"url": f"{web.url}/bread", "title": "x"}]})
    assert not make(model="none").quick_search(question).answered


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
    ollama.says["answer"] = text.replace("。", ". ").split(". ")[1]
    assert answer in make(docs=tmp_path / "notes.txt").quick_search(question).answer
    assert f"Write in {name}" in ollama.prompts("answer")[0]


@pytest.fixture
def ask_about(make, web):
    """Asks with each page on a site of its own. A page is a text, or a title and a text."""

    def ask(question, *pages):
        with Server() as site:
            for number, page in enumerate(pages):
                site.routes[f"/{number}"] = html(*(("Halden bridge", page) if isinstance(page, str) else page))
            hosts = [site.url, site.url.replace("127.0.0.1", "localhost"), site.url]
            results = [{"url": f"{hosts[n]}/{n}", "title": question} for n in range(len(pages))]
            web.routes["/search"] = lambda request: request.reply({"results": results})
            return make(model="none").quick_search(question)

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


def test_a_price_for_something_else_neither_backs_nor_disputes(ask_about):
    bathroom = ("Bathroom remodel cost", "The average project costs $9,000 with labour and materials.")
    for price in ("$9,000", "$4,000"):
        bedroom = ("Bedroom remodel cost", f"With labour and materials, the average project costs about {price}.")
        result = ask_about("What does a bathroom remodel cost on average?", bathroom, bedroom)
        assert result.lead[0].sites == 1 and DISAGREE not in result.report


def test_a_national_average_does_not_dispute_a_citys(ask_about):
    city = ("Rents", "The average monthly rent for a flat in Halden is $900.")
    nation = ("Rents", "The national average monthly rent for a flat is $1,400.")
    assert DISAGREE not in ask_about("What is the average rent for a flat in Halden?", city, nation).report


def test_the_users_files_are_one_site_but_may_disagree(make, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    for name, text in enumerate([BRIDGE, "At 1,200 metres, the Halden bridge is long.", BRIDGE.replace("200", "450")]):
        (docs / f"{name}.txt").write_text(text)
    result = make(docs=docs, model="none").quick_search("How long is the Halden bridge?")
    assert {claim.sites for claim in result.claims} == {1} and DISAGREE in result.report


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
    make(web=True).open_session(session.path).run(cycles=2)
    plans = [body for body in ollama.chats if body.get("format")]
    assert plans and web.hits("/search") and "zanzibar" not in str([web.seen, plans]).lower()


def test_nothing_from_the_documents_enters_a_web_query(make, web, ollama, folder):
    secret = "Project Zanzibar Merger will cut the world's population forecast when the population starts to fall."
    (folder / "memo.md").write_text("\n".join(f"{secret} Reason {n} is Quokka Holdings, as before." for n in range(5)))
    result = make(docs=folder, web=True, model="none").research(QUESTION, cycles=3)
    assert "Quokka Holdings" in Path(result.session_file).read_text("utf-8")
    queries = " ".join(seen.query["q"] for seen in web.hits("/search")).lower()
    assert "population" in queries and "zanzibar" not in queries and "quokka" not in queries
