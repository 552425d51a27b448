"""The chat page in a real headless Chromium. TEST_SCREENSHOTS names a folder for pictures of it."""

import os
import shutil
import socket
import subprocess
import threading
from importlib.util import find_spec
from pathlib import Path

import httpx
import psutil
import pytest

from researcher.cli import main

from .conftest import ROOT, need, until
from .pages import FILM_PAGES, QUESTION, TWO_STEPS


@pytest.fixture
def serve(command, web, monkeypatch):
    """Starts the page's server, ending the last one, and returns its process. `address` is the one that it prints."""
    for path, page in FILM_PAGES.items():
        web.add(path, *page)
    (settings := Path(os.environ["XDG_CONFIG_HOME"], ".streamlit")).mkdir(parents=True)
    (settings / "config.toml").write_text("[server]\naddress = '0.0.0.0'\nheadless = true")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("BROWSER", "true")  # a program that opens nothing
    running = []

    def end():
        for process in running:
            process.terminate()
            assert process.wait(20) == 0

    def serve():
        end()
        with socket.create_server(("127.0.0.1", 0)) as reserved:
            port = reserved.getsockname()[1]
        arguments = [*command, "web", "--port", str(port)]
        running.append(process := subprocess.Popen(arguments, cwd=settings.parent, stdout=subprocess.PIPE, text=True))
        process.url = f"http://127.0.0.1:{port}"
        process.address = next(line for line in process.stdout if process.url in line).split()[-1]
        return process

    yield serve
    end()


@pytest.fixture
def page(request):
    need(find_spec("playwright") and shutil.which("chromium"), "Playwright and Chromium aren't installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        context = browser.new_context(viewport={"width": 1100, "height": 850})
        context.set_default_timeout(60_000)
        asked = []
        context.on("request", lambda request: asked.append(request.url))
        yield (page := context.new_page())
        picture(page, request.node.name)
        assert [url for url in asked if not url.startswith(("http://127.0.0.1:", "data:", "blob:"))] == []


def warned(place, text):
    place.get_by_role("alert").filter(has_text=text).locator("visible=true").first.wait_for()


def down(request):
    request.close_connection = True


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return Path(download.value.path()).read_bytes()


def choose(page, box, option):
    page.get_by_test_id("stSelectbox").filter(has_text=box).get_by_role("combobox").click()
    page.get_by_role("option", name=option).click()


def see(page, text):
    page.get_by_text(text).locator("visible=true").first.wait_for()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def ask(page, question, depth):
    page.get_by_test_id("stRadio").get_by_text(depth, exact=True).click()
    page.get_by_role("radio", name=depth, checked=True).wait_for(state="attached")
    page.get_by_test_id("stChatInputTextArea").fill(question)
    page.get_by_test_id("stChatInputSubmitButton").click()


def picture(page, name):
    if folder := os.environ.get("TEST_SCREENSHOTS"):
        page.wait_for_timeout(1500)
        page.screenshot(path=Path(folder, f"{name}.png"))


def test_the_whole_journey(page, serve, web, tmp_path):
    server = serve()
    for address in (server.url, f"{server.url}/?token=wrong"):
        page.goto(address)
        see(page, "no valid token")
        assert not page.get_by_test_id("stChatInput").count()
    page.goto(server.address)
    listening = [one.laddr.ip for one in psutil.Process(server.pid).net_connections() if one.status == "LISTEN"]
    assert listening == ["127.0.0.1"]

    evil = f"![x]({web.url}/pixel) <img src='{web.url}/pixel' onerror='document.title=1'> :red[y]"
    title = evil.replace("<", "&lt;")
    web.add("/evil", f"Blue Harbour {title}", f"Blue Harbour is a film that the director called {title} at first.")
    ask(page, TWO_STEPS, "Agent")
    see(page, "Written by")
    press(page, "[1]")
    assert "Open at this text" in page.locator(":popover-open").inner_text()
    picture(page, "quote")
    page.keyboard.press("Escape")
    page.get_by_text("Steps", exact=True).click()
    page.get_by_text(f"Searched for “{TWO_STEPS}”").click()
    with page.context.expect_page() as tab:
        page.get_by_role("link", name=f"{web.url}/film").first.click()
    see(tab.value, "1974 drama film")
    tab.value.close()
    picture(page, "steps")
    ask(page, f"How many pictures did she make? {evil.replace(web.url, '')}", "Quick")
    page.get_by_text("Written by").nth(1).wait_for()
    assert not page.get_by_test_id("stChatMessageContent").locator("img, script").count()
    assert not web.hits("/pixel") and page.title() == "web-llm"

    press(page, "New chat")
    see(page, "Every sentence of the answer")
    ask(page, QUESTION, "Research")
    see(page, "Planned cycle 1")
    page.reload()
    see(page, "Planned cycle 1")
    picture(page, "running")
    press(page, "New chat")
    press(page, "Keep it running")
    page.get_by_role("dialog").wait_for(state="detached")
    [session] = (tmp_path / "sessions").glob("*.txt")
    until(lambda: b"Japan has the oldest population" in session.read_bytes(), 90)
    press(page, "Pause")
    see(page, "Paused: cycle")
    press(page, "Stop and sum up")
    see(page, "What remains unknown")
    ask(page, "Which country has the oldest population?", "Quick")
    page.get_by_text("Written by").nth(1).wait_for()
    assert [seen.query["q"] for seen in web.hits("/search")].count(QUESTION) == 1

    press(page, "New chat")
    see(page, "Every sentence of the answer")
    press(page, "Reopen")
    see(page, "What remains unknown")
    picture(page, "report")
    see(page, "Japan has the oldest population")
    assert downloaded(page, "Download the session file") == session.read_bytes()

    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "AAAAAAAAAAAAAAAAAAAAAA=="
    for foreign in ({"Host": "evil.example", "Origin": "http://evil.example"}, {"Origin": "http://evil.example"}):
        assert httpx.get(f"{server.url}/_stcore/stream", headers=upgrade | foreign).status_code == 403


def test_failures_are_in_view_and_it_recovers(page, serve, web, ollama, monkeypatch):
    monkeypatch.setenv("PATH", "")  # so that no real Ollama is started
    working, sidebar = dict(ollama.routes), page.get_by_test_id("stSidebar")
    ollama.routes = dict.fromkeys(working, down)
    page.goto(serve().address)
    warned(sidebar, "isn't answering")
    ask(page, QUESTION, "Quick")
    warned(page.get_by_test_id("stChatMessage"), "no model")

    ollama.routes, ollama.models = dict(working), {"tiny:1b": {}, "other:2b": {}}
    sidebar.get_by_role("alert").wait_for(state="detached")
    ask(page, QUESTION, "Quick")
    see(page, "Written by tiny:1b")

    ollama.routes["/api/chat"] = lambda request: request.reply({"error": "out of memory"}, 500)
    ask(page, "Which country has the lowest fertility rate?", "Quick")
    warned(page, "out of memory. Quoting")
    ollama.routes["/api/chat"] = lambda request: ollama.closing.wait(60)
    ask(page, "When did China's population begin its decline?", "Quick")
    see(page, "for tiny:1b to read the question")
    press(page, "Cancel")
    warned(page, "Cancelled")

    ollama.routes = dict.fromkeys(working, down)
    choose(page, "Model", "other:2b")
    warned(sidebar, "Can't switch to other:2b")
    picture(page, "failures")

    ollama.routes = working
    press(page, "New chat")
    see(page, "Every sentence of the answer")
    web.routes["/search"] = lambda request: request.reply("", 500)
    ask(page, "How do migration flows change populations?", "Research")
    warned(page, "HTTP 500")
    web.routes["/search"] = lambda request: web.closing.wait(60)
    see(page, "for a search")


def test_nothing_asked_is_lost(page, serve, web, make, tmp_path):
    for topic in ("How is sourdough baked?", QUESTION):
        make().research(topic, cycles=1)
    server = serve()
    page.goto(server.address)
    (other := page.context.new_page()).goto(server.address)
    gate = threading.Event()
    web.routes["/search"] = lambda request: gate.wait(60) and web.search(request)
    ask(page, "Which country has the lowest fertility rate?", "Quick")
    see(other, "for a search")
    other.locator("input[type=file]").first.set_input_files(
        {"name": "Tom's rent.txt", "mimeType": "text/plain", "buffer": b"The rent of the flat is 730 euros a month."}
    )
    see(other, "rent.txt")
    ask(other, "What is the rent of the flat?", "Quick")
    see(page, "Queued")
    gate.set()
    page.get_by_text("Written by").nth(1).wait_for()
    assert not any("rent" in seen.query["q"] for seen in web.hits("/search"))
    other.close()

    page.goto(serve().address)
    press(page, "Reopen")
    for kept in ("South Korea", "730 euros", "Ageing societies"):
        see(page, kept)
    choose(page, "Past research", "1. How is sourdough baked?")
    page.wait_for_timeout(1000)
    assert b"<h1>How is sourdough baked?" in downloaded(page, "Download the report")
    assert not (tmp_path / "sessions" / ".page").stat().st_mode & 0o077

    press(page, "Continue")
    see(page.get_by_test_id("stChatMessage").last, "Planned cycle 2")
    press(page, "Pause")
    ask(page, "Who directed the film Blue Harbour?", "Quick")
    press(page, "Research this instead")
    see(page, "Read Blue Harbour")
    assert len(list((tmp_path / "sessions").glob("*.txt"))) == 3


def test_a_port_in_use(cli, web):
    assert "Choose another with --port" in cli("web", "--port", web.server_port, status=2).stderr


@pytest.mark.parametrize("name", ["web", "mcp"])
def test_without_the_extra_it_says_how_to_install_it(name, monkeypatch, capsys):
    monkeypatch.setattr("researcher.util.extras.find_spec", lambda name: None)
    assert main([name]) == 2 and f'pip install ".[{name}]"' in capsys.readouterr().err
