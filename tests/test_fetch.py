import asyncio
import gzip
import shutil
from importlib.util import find_spec

import pytest

from researcher import PageError
from researcher.config import Settings
from researcher.util.cache import Cache
from researcher.util.urls import page_key
from researcher.web import guard
from researcher.web.guard import Guard, is_public
from researcher.web.reader import Reader

from .conftest import need
from .pages import QUESTION
from .servers import Server, html

TEXT = "The lighthouse keeper trimmed the wick every evening before the boats came home."


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1 fc00::1 "
    "::ffff:127.0.0.1 64:ff9b::a00:1 2002:7f00:1:: fec0::1".split(),
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_public_addresses():
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))


def test_private_hosts_are_refused_by_default_even_when_cached(make, web):
    port = web.server_port
    assert make().open_url(f"{web.url}/peak")[0].text
    web.seen.clear()
    pages = make(allow_private_hosts=False).open_url(
        [f"{web.url}/peak", f"http://localhost:{port}/", "file:///etc/hosts"]
    )
    assert [page.error.kind for page in pages] == ["private", "private", "address"]
    assert not web.seen


@pytest.fixture
def guarded(monkeypatch):
    """Reads with the guard on. Here 127.0.0.1 stands for a public address, and 127.0.0.2 for a private one."""
    monkeypatch.setattr(guard, "is_public", lambda address: address == "127.0.0.1")

    def read(url, answers=None):
        async def resolver(host):
            return [answers.pop(0)] if answers else ["127.0.0.1" if host == "public.test" else "127.0.0.2"]

        async def work():
            reader = Reader(Settings(), Cache(None), Guard(resolver=resolver))
            try:
                return await reader.read_url(url)
            finally:
                await reader.close()

        return asyncio.run(work())

    return read


def test_each_redirect_is_guarded(guarded, web):
    web.routes["/go"] = lambda request: request.reply("", 302, Location=f"http://inside.test:{web.server_port}/peak")
    assert "2084" in guarded(f"http://public.test:{web.server_port}/peak").text
    with pytest.raises(PageError, match="inside.test is not a public address"):
        guarded(f"http://public.test:{web.server_port}/go")


def test_a_name_that_changes_its_address_is_caught(guarded, web):
    with pytest.raises(PageError, match="not a public address"):
        guarded(f"http://rebound.test:{web.server_port}/peak", ["127.0.0.1", "127.0.0.2"])
    assert [seen.path for seen in web.seen] == ["/robots.txt"]


def test_a_proxy_is_used_and_the_guard_still_holds(guarded, web, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", web.url)
    assert "2084" in guarded("http://public.test/peak").text
    with pytest.raises(PageError, match="not a public address"):
        guarded("http://inside.test/peak")
    assert {seen.headers["Host"] for seen in web.seen} == {"public.test"}


def test_robots_txt_is_obeyed_and_read_once(make, web):
    web.routes["/robots.txt"] = "\ufeffUser-agent: web-llm\r\nDisallow: /pe*k\r\n"
    web.routes["/go"] = lambda request: request.reply("", 301, Location="/peak")
    pages = make().open_url([f"{web.url}{path}" for path in ("/peak", "/go", "/china")])
    assert [page.error and page.error.kind for page in pages] == ["robots", "robots", None]
    assert len(web.hits("/robots.txt")) == 1 and not web.hits("/peak")
    assert web.hits("/china")[0].headers["User-Agent"].startswith("web-llm/")


@pytest.mark.parametrize(("status", "tries"), [(503, 3), (429, 3), (403, 1), (404, 1)])
def test_only_passing_failures_are_tried_again(make, web, status, tries):
    web.routes["/bad"] = lambda request: request.reply("", status)
    assert str(status) in str(make().open_url(f"{web.url}/bad")[0].error)
    assert len(web.hits("/bad")) == tries


def test_hostile_servers_are_refused(make, web, monkeypatch):
    monkeypatch.setattr("researcher.web.fetch.DEADLINE", 4)
    bomb = gzip.compress(bytes(60 * 2**20))

    def endless(request, piece=b"x" * 2**16, pause=0):
        request.begin()
        while not web.closing.wait(pause):
            request.wfile.write(piece)

    web.routes |= {
        "/endless": endless,
        "/bomb": lambda request: request.reply(bomb, Content_Encoding="gzip"),
        "/loop": lambda request: request.reply("", 302, Location="/loop"),
        "/drip": lambda request: endless(request, b"x", 1),
        "/nested": "<div>" * 100_000 + TEXT,
        "/zipped": lambda request: request.reply(gzip.compress(html("T", TEXT).encode()), Content_Encoding="gzip"),
    }
    paths = ["/endless", "/bomb", "/loop", "/drip", "/nested", "/zipped"]
    *refused, nested, zipped = make().open_url([web.url + path for path in paths])
    assert [page.error.kind for page in refused] == ["too_large", "too_large", "redirects", "timeout"]
    assert nested.error and TEXT in zipped.text


def test_a_worker_that_overruns_is_replaced(make, web, monkeypatch):
    researcher = make()
    monkeypatch.setattr("researcher.web.pool.DEADLINE", 0)
    assert researcher.open_url(f"{web.url}/peak")[0].error.kind == "timeout"
    monkeypatch.setattr("researcher.web.pool.DEADLINE", 30)
    assert "2084" in researcher.open_url(f"{web.url}/peak")[0].text


def test_a_slow_page_gives_its_place_to_the_next(make, web, monkeypatch):
    monkeypatch.setattr("researcher.answer.gather.PATIENCE", 2)
    monkeypatch.setattr("researcher.answer.inquiry.PAGES", 1)
    web.routes["/peak"] = lambda request: web.closing.wait(30)
    result = make().quick_search(QUESTION)
    assert result.stats.pages >= 1 and web.hits("/peak")


def test_a_repeat_comes_from_the_cache(make, web):
    first = make().quick_search(QUESTION)
    web.seen.clear()
    assert make().quick_search(QUESTION).answer == first.answer and not web.seen
    make(cache=False).quick_search(QUESTION)
    assert web.hits("/peak")


def test_one_page_has_one_key():
    same = ["https://www.a.org/p/?b=2&a=1#top", "http://A.org:80/p?utm_source=x&a=1&fbclid=y&b=2"]
    assert len({*map(page_key, same)}) == 1
    assert page_key("https://a.org/p?id=1") != page_key("https://a.org/p?id=2")


@pytest.fixture
def chromium():
    need(find_spec("playwright") and shutil.which("chromium"), "Playwright and Chromium aren't installed")


def test_an_empty_page_is_rendered_under_the_guard(chromium, guarded, web):
    with Server() as inside:
        target = f"127.0.0.1:{inside.server_port}"
        web.routes["/data"] = TEXT
        web.routes["/hop"] = lambda request: request.reply("", 302, Location=f"http://{target}/hop")
        web.routes["/app"] = f"""<html><body><div id=root></div><iframe src="http://{target}/frame"></iframe><script>
            fetch("http://{target}/fetch"); fetch("/hop"); new WebSocket("ws://{target}/socket");
            navigator.sendBeacon("http://{target}/beacon"); window.open("http://{target}/popup");
            fetch("/data").then(reply => reply.text()).then(text => root.innerHTML = `<p>${{text}}</p>`)
            </script></body></html>"""
        assert TEXT in guarded(f"http://public.test:{web.server_port}/app").text
        assert not inside.seen


def test_a_named_site_is_rendered_but_a_bot_wall_is_not(chromium, make, web):
    script = f"<script>document.body.innerHTML = '<p>{TEXT}</p>'</script></body>"
    web.routes["/static"] = web.routes["/peak"].replace("</body>", script)
    web.routes["/wall"] = html("Just a moment...", "Checking your browser. Enable JavaScript.").replace(
        "</body>", script
    )
    static, wall = make(render_sites="127.0.0.1").open_url([f"{web.url}/static", f"{web.url}/wall"])
    assert TEXT in static.text and wall.error.kind == "bot_wall"
