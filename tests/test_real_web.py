"""What real sites and networks do to a fetch, played by loopback servers and a stand-in resolver."""

import asyncio
import json
import socket
import ssl
import threading
from contextlib import suppress

import h2.config
import h2.connection
import h2.events
import pytest
import trustme

from researcher import PageError, UsageError
from researcher.cli import main
from researcher.util.http import tls
from researcher.web.guard import WITNESS, Guard

from .conftest import notices
from .pages import QUESTION
from .servers import html

TEXT = "The lighthouse keeper trimmed the wick every evening before the boats came home."


def speak_http2(listener, context):
    def answer(client):
        link = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        link.initiate_connection()
        with suppress(OSError), context.wrap_socket(client, server_side=True) as wire:
            while data := wire.recv(65536):
                for event in link.receive_data(data):
                    if isinstance(event, h2.events.RequestReceived):
                        link.send_headers(event.stream_id, [(":status", "200"), ("content-type", "text/html")])
                        link.send_data(event.stream_id, html("Keeper", TEXT).encode(), end_stream=True)
                wire.sendall(link.data_to_send())

    with suppress(OSError):
        while True:
            threading.Thread(target=answer, args=(listener.accept()[0],), daemon=True).start()


def test_http2_with_a_root_that_only_the_system_trusts(make, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "root.pem")
    context.set_alpn_protocols(["h2"])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=speak_http2, args=(listener, context), daemon=True).start()
        url = f"https://127.0.0.1:{listener.getsockname()[1]}/"
        assert "certificate" in str(make().open_url(url)[0].error)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))  # where OpenSSL finds the system's roots
        tls.cache_clear()
        assert TEXT in make().open_url(url)[0].text
        tls.cache_clear()


def test_cookies_last_for_one_fetch(make, web):
    def gate(request):
        if "seen=1" in request.headers.get("Cookie", ""):
            return request.reply(html("Keeper", TEXT))
        return request.reply("", 302, Location="/gate", Set_Cookie="seen=1")

    web.routes["/gate"] = gate
    researcher = make()
    assert TEXT in researcher.open_url(f"{web.url}/gate")[0].text
    assert researcher.open_url(f"{web.url}/peak")[0].text and "Cookie" not in web.hits("/peak")[0].headers


def test_wikimedia_refusal_is_told_once_and_mended_on_the_spot(make, web, events, monkeypatch):
    def article(request):
        known = "me@example.org" in request.headers["User-Agent"]
        request.reply(html("Keeper", TEXT)) if known else request.reply("Please set a user-agent", 403)

    monkeypatch.setattr("researcher.web.fetch.WIKIMEDIA", ["127.0.0.1"])
    web.routes["/a"] = web.routes["/b"] = article
    researcher = make()
    assert [researcher.open_url(web.url + path)[0].error.kind for path in ("/a", "/b")] == ["contact"] * 2
    assert notices(events).count("/contact ADDRESS") == 1 and not web.hits("/b")
    assert "@" not in web.seen[0].headers["User-Agent"] and "Mozilla" not in web.seen[0].headers["User-Agent"]
    with pytest.raises(UsageError, match="e-mail address"):
        researcher.set_contact("me\r\nX-Other: 1")
    researcher.set_contact("me@example.org")
    assert TEXT in researcher.open_url(f"{web.url}/a")[0].text


@pytest.mark.parametrize(
    ("host", "address", "vpn", "allowed"),
    [
        ("news.example.org", "198.18.0.7", True, True),
        ("news.example.org", "198.18.0.7", False, False),
        ("news.example.org", "192.168.1.1", True, False),
        ("198.18.0.7", "198.18.0.7", True, False),
        ("router.lan", "198.18.0.7", True, False),
        ("printer", "198.18.0.7", True, False),
    ],
)
def test_behind_a_fake_ip_vpn_only_public_names_pass(host, address, vpn, allowed):
    async def resolver(name):
        return [address] if name != WITNESS else ["198.18.0.2" if vpn else "93.184.216.34"]

    if allowed:
        assert asyncio.run(Guard(resolver=resolver).addresses(host)) == [address]
    else:
        with pytest.raises(PageError, match="not a public address"):
            asyncio.run(Guard(resolver=resolver).addresses(host))


@pytest.mark.parametrize("refusal", ["robots", 403])
def test_a_page_that_shuts_us_out_is_cited_as_a_snippet(make, web, refusal):
    if refusal == "robots":
        web.routes["/robots.txt"] = "User-agent: *\nDisallow: /peak"
    else:
        web.routes["/peak"] = lambda request: request.reply("", refusal)
    result = make().quick_search(QUESTION)
    assert "2084" in result.answer and "Search snippet only: World population outlook" in result.render()


def test_a_robots_txt_that_hangs_is_named(make, web, monkeypatch):
    monkeypatch.setattr("researcher.web.fetch.ROBOTS_DEADLINE", 0.3)
    web.routes["/robots.txt"] = lambda request: web.closing.wait(30)
    pages = make().open_url([f"{web.url}/peak", f"{web.url}/china"])
    assert all("robots.txt" in str(page.error) for page in pages) and len(web.seen) == 1


def test_doctor_live_tries_everything_and_gives_remedies(services, web, ollama, monkeypatch, capsys):
    pages = {f"{web.url}/peak": "2084", f"http://localhost:{web.server_port}/gone": "x"}
    monkeypatch.setattr("researcher.ui.live.PAGES", pages)
    web.routes["/duckduckgo"] = lambda request: request.reply("", 202)
    options = ["--search", "searxng,duckduckgo", "--searxng-url", web.url, "--ollama-url", ollama.url]
    assert main(["doctor", "--live", "--json", "--allow-private-hosts", *options]) == 1
    rows = {row["check"]: row for row in json.loads(capsys.readouterr().out)}
    assert [name for name, row in rows.items() if not row["ok"]] == ["duckduckgo", f"localhost:{web.server_port}"]
    assert "answered a test question" in rows["answer"]["detail"] and "results in" in rows["searxng"]["detail"]
    assert "blocking us" in rows["duckduckgo"]["detail"] and "--search" in rows["duckduckgo"]["detail"]
