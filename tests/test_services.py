"""The keyed and scholarly services, against stand-ins that reply as their references say."""

import pytest

from researcher import SearchError, UsageError

pytestmark = pytest.mark.usefixtures("services")

HIT = {"title": "T", "url": "https://example.org", "link": "https://example.org"}
KEYED = {  # the reply, the key's header, and what is sent for a day's pages from Britain
    "serper": ({"organic": [HIT | {"snippet": "S"}]}, "X-API-KEY", {"q": "ice", "gl": "gb", "tbs": "qdr:d"}),
    "brave": (
        {"web": {"results": [HIT | {"description": "S"}]}},
        "X-Subscription-Token",
        {"q": "ice", "country": "GB", "freshness": "pd"},
    ),
    "tavily": ({"results": [HIT | {"content": "S"}]}, "Authorization", {"query": "ice", "time_range": "day"}),
    "ollama": ({"results": [HIT | {"content": "S"}]}, "Authorization", {"query": "ice", "max_results": 10}),
}
ABSTRACT = "Glaciers in the Alps lost a tenth of their ice in two years."
FEED = """<feed xmlns="http://www.w3.org/2005/Atom">{}</feed>"""
ENTRY = """<entry><id>{id}</id><title>A
 paper</title><published>2024-03-01T10:00:00Z</published><summary>{text}</summary>
<link title="pdf" href="{pdf}"/></entry>"""
PAPER = """<PubmedArticle><MedlineCitation><PMID>{}</PMID><Article><Journal><JournalIssue><PubDate><Year>2021</Year>
</PubDate></JournalIssue></Journal><ArticleTitle>Ice and <i>health</i></ArticleTitle><Abstract>
<AbstractText Label="RESULTS">Counts reached 10<sup>6</sup> a litre.</AbstractText></Abstract></Article>
</MedlineCitation></PubmedArticle>"""


@pytest.mark.parametrize("name", KEYED)
def test_a_keyed_service_needs_its_key_and_never_shows_it(make, web, monkeypatch, name):
    reply, header, sent = KEYED[name]
    with pytest.raises(UsageError, match=f"{name.upper()}_API_KEY"):
        make(search=name)
    monkeypatch.setenv(f"{name.upper()}_API_KEY", "s3cret")
    web.routes[f"/{name}"] = lambda request: request.reply(reply)
    [result] = make(search=name, recency="day", region="uk-en").web_search("ice")
    assert (result.title, result.url, result.snippet) == ("T", "https://example.org", "S")
    assert sent.items() <= (web.seen[0].body or web.seen[0].query).items()
    assert web.seen[0].headers[header].endswith("s3cret")
    web.routes[f"/{name}"] = lambda request: request.reply("bad key s3cret", 401)
    with pytest.raises(SearchError, match="refused the key") as error:
        make(search=name).web_search("other")
    assert "s3cret" not in str(error.value) and len(web.seen) == 2


def test_a_key_in_the_environment_does_not_choose_its_service(make, web, monkeypatch):
    for name in KEYED:
        monkeypatch.setenv(f"{name.upper()}_API_KEY", "s3cret")
    with pytest.raises(SearchError):
        make(searxng_url=None).web_search("ice")
    assert {seen.path for seen in web.seen} == {"/duckduckgo", "/yahoo", "/en/w/api.php"}


def test_arxiv_answers_from_abstracts_and_fetches_one_paper(make, web):
    texts = ["Sea ice is thinning in the Arctic, as buoys show.", ABSTRACT, "Snow cover is hard to model."]
    entries = (ENTRY.format(id=f"{web.url}/abs/{n}", text=t, pdf=f"{web.url}/pdf/{n}") for n, t in enumerate(texts))
    web.routes["/arxiv"] = FEED.format("".join(entries))
    result = make(search="arxiv", model="none").quick_search("How much ice have the glaciers of the Alps lost?")
    assert ABSTRACT in result.answer
    assert [(one.url, one.dated_title) for one in result.cited] == [
        (f"{web.url}/abs/1", "A paper (abstract) (2024-03-01)")
    ]
    assert web.seen[0].query["search_query"] == "all:ice OR all:glaciers OR all:alps OR all:lost"
    assert [seen.path for seen in web.seen if seen.path.startswith(("/pdf", "/abs"))] == ["/pdf/0"]
    web.routes["/arxiv"] = FEED.format(ENTRY.format(id="http://arxiv.org/api/errors#bad", text="bad", pdf=""))
    with pytest.raises(SearchError, match="reported an error"):
        make(search="arxiv").web_search("other")


def test_openalex_puts_an_abstract_back_in_order(make, web):
    words = ABSTRACT.split()
    places = {word: [n for n, other in enumerate(words) if other == word] for word in sorted(words)}
    work = {"id": "https://openalex.org/W1", "doi": f"{web.url}/10.1/x", "display_name": "<i>Alps</i>"}
    work |= {"publication_date": "2023-09-28", "abstract_inverted_index": places}
    web.routes["/openalex"] = lambda request: request.reply({"results": [work]})
    [result] = make(search="openalex").web_search("What of the glaciers?")
    assert (result.title, result.snippet, result.published) == ("Alps", ABSTRACT, "2023-09-28")
    assert web.seen[0].query["search"] == "glaciers" and "is_retracted:false" in web.seen[0].query["filter"]


def test_pubmed_keeps_the_order_of_relevance_and_raised_figures(make, web):
    web.routes["/pubmed/esearch.fcgi"] = "<eSearchResult><IdList><Id>22</Id><Id>11</Id></IdList></eSearchResult>"
    web.routes["/pubmed/efetch.fcgi"] = f"<PubmedArticleSet>{PAPER.format(11)}{PAPER.format(22)}</PubmedArticleSet>"
    first, second = make(search="pubmed").web_search("ice")
    assert (first.url[-4:], second.url[-4:], first.title) == ("/22/", "/11/", "Ice and health")
    assert (first.snippet, first.published) == ("Results: Counts reached 10^6 a litre.", "2021")
