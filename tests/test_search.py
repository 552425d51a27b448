import pytest

from researcher import SearchError, UsageError
from researcher.search.ddgs import DDGSEngine
from researcher.search.wikipedia import Wikipedia

from .conftest import notices


def duck(*addresses):
    result = (
        '<div class="links_main result__body"><h2><a href="x">Duck title</a></h2><a href="{}">Duck snippet</a></div>'
    )
    return "".join(map(result.format, addresses))


DUCK = duck("//duckduckgo.com/l/?uddg=https%3A%2F%2Fexample.org%2Fduck&rut=1")
YAHOO = """<div class="dd algo relsrch"><div class="compTitle"><a href="https://r.search.yahoo.com/_ylt=A/RV=2/RU=\
https%3a%2f%2fexample.org%2fC%252B%2b/RK=2/RS=x"><h3>Yahoo title</h3></a></div><div class="compText">Text</div></div>"""
WIKI = {"query": {"search": [{"title": "World population", "snippet": 'A <span class="searchmatch">b</span> &amp; c'}]}}


@pytest.fixture(autouse=True)
def replies(services, web):
    web.routes |= {"/duckduckgo": DUCK, "/yahoo": YAHOO, "/en/w/api.php": lambda request: request.reply(WIKI)}


def test_duckduckgo_is_the_default_and_the_user_is_told(make, web, events):
    [result] = make(searxng_url=None, region="de-de", recency="week").web_search("world population")
    assert (result.title, result.url, result.snippet) == ("Duck title", "https://example.org/duck", "Duck snippet")
    assert (result.rank, result.service) == (1, "duckduckgo") and result.seconds > 0
    assert {"q": "world population", "kl": "de-de", "df": "w"}.items() <= web.hits("/duckduckgo")[0].query.items()
    assert "Queries go to duckduckgo, and if it fails to yahoo, then wikipedia" in notices(events)


def test_addresses_are_decoded_once_and_adverts_are_dropped(make, web):
    web.routes["/duckduckgo"] = duck(
        "https://duckduckgo.com/y.js?ad_domain=shop.example",
        "//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad%3D1",
        "//duckduckgo.com/l/?uddg=https%3A%2F%2Fwww.bing.com%2Faclick%3Fld%3D1",
        "//duckduckgo.com/l/?uddg=https%3A%2F%2Fexample.org%2FC%2523%3Fq%3Da%2526b&rut=1",
        "https://example.org/100%25%20wool",
    )
    found = [result.url for result in make(search="duckduckgo").web_search("wool")]
    assert found == ["https://example.org/C%23?q=a%26b", "https://example.org/100%25%20wool"]
    [result] = make(search="yahoo", region="de-de").web_search("wool")
    assert result.url == "https://example.org/C%2B+"
    assert "vl=lang_de" in {name.lower(): value for name, value in web.hits("/yahoo")[0].headers.items()}["cookie"]


@pytest.mark.parametrize("block", [("", 202), ("", 403), ('<form id="challenge-form">', 200)])
def test_a_blocked_service_is_left_alone_in_later_runs_too(make, web, events, block):
    web.routes["/duckduckgo"] = lambda request: request.reply(*block)
    for query in ("one", "two"):
        assert make(searxng_url=None).web_search(query)[0].service == "yahoo"
    assert len(web.hits("/duckduckgo")) == 1
    assert "duckduckgo is blocking us; leaving it for 60 minutes" in notices(events)


def test_a_search_that_fails_everywhere_asks_each_service_once(make, web):
    for path in ("/duckduckgo", "/yahoo", "/en/w/api.php"):
        web.routes[path] = lambda request: request.reply("", 503)
    with pytest.raises(SearchError, match="duckduckgo failed .*; yahoo failed .*; wikipedia failed"):
        make(searxng_url=None).web_search("one")
    assert len(web.seen) == 3


def test_nothing_found_is_not_taken_for_a_block(make, web):
    web.routes["/duckduckgo"] = '<div class="no-results">No results.</div>'
    assert make(searxng_url=None).web_search("xqzzy") == [] and not web.hits("/yahoo")


def test_after_a_burst_queries_keep_to_the_sustained_pace(make, web, monkeypatch):
    monkeypatch.setattr("researcher.search.chain.BURST", 1)
    monkeypatch.setattr(DDGSEngine, "interval", 0)
    monkeypatch.setattr(DDGSEngine, "sustained", 0.4)
    researcher = make(search="duckduckgo")
    for number in range(5):
        researcher.web_search(f"query {number}")
    assert web.seen[-1].time - web.seen[0].time >= 1


def test_wikipedia_gets_the_contact_and_says_when_it_wants_one(make, web, monkeypatch):
    def api(request):
        request.reply(WIKI) if "me@example.org" in request.headers["User-Agent"] else request.reply("", 403)

    monkeypatch.setattr(Wikipedia, "interval", 0)
    web.routes["/en/w/api.php"] = api
    researcher = make(search="wikipedia")
    with pytest.raises(SearchError, match="/contact ADDRESS"):
        researcher.web_search("one")
    researcher.set_contact("me@example.org")
    for asker in (researcher, make(search="wikipedia", cache=False)):
        [result] = asker.web_search("one")
        assert (result.url, result.snippet) == (f"{web.url}/en/wiki/World_population", "A b & c")


def test_retry_after_is_honoured(make, web):
    def limited(request):
        web.search(request) if len(web.hits("/search")) > 1 else request.reply("", 429, Retry_After=1)

    web.routes["/search"] = limited
    assert make().web_search("population")
    first, second = web.hits("/search")
    assert second.time - first.time >= 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (("", 403), "search.formats"),
        (({"results": [], "unresponsive_engines": [["google", "timeout"]]},), "no answer from its engines"),
        (("<html>",), "isn't search results"),
        (("", 500), "HTTP 500"),
    ],
)
def test_searxng_failures_are_named_and_nothing_else_is_asked(make, web, reply, message):
    web.routes["/search"] = lambda request: request.reply(*reply)
    with pytest.raises(SearchError, match=message):
        make().web_search("population")
    assert {seen.path for seen in web.seen} == {"/search"}


def test_a_query_is_never_a_command_to_searxng(make, web):
    make().web_search("!!g population :fr")
    assert web.seen[0].query["q"] == "g population fr"


def listing(web, *urls):
    web.routes["/search"] = lambda request: request.reply({"results": [{"url": url, "title": "t"} for url in urls]})


def test_merging_puts_first_what_the_services_share(make, web):
    listing(web, "https://example.com/a", "https://www.example.org/duck/?utm_source=x")
    results = make(search="searxng,duckduckgo", merge=True).web_search("population")
    assert [result.url for result in results] == ["https://www.example.org/duck/?utm_source=x", "https://example.com/a"]


@pytest.mark.parametrize(
    ("options", "hosts"),
    [
        ({"prefer_sites": "C.example"}, "c a news.b notb"),
        ({"only_sites": "https://www.b.example/"}, "news.b"),
        ({"exclude_sites": ["b.example"]}, "a notb c"),
    ],
)
def test_site_settings(make, web, options, hosts):
    listing(web, *(f"https://{host}.example/" for host in ("a", "news.b", "notb", "c")), "javascript:alert(1)")
    assert [result.url for result in make(**options).web_search("x")] == [
        f"https://{h}.example/" for h in hosts.split()
    ]


def test_wrong_input_is_refused(make):
    with pytest.raises(UsageError, match="no search service called 'duckduck'"):
        make(search="duckduck")
    for query, limit in (("  ", 5), ("x" * 3000, 5), ("fine", 0)):
        with pytest.raises(UsageError):
            make().web_search(query, limit)
