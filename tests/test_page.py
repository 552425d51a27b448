"""The chat page in a real headless Chromium. TEST_SCREENSHOTS names a folder for pictures of it."""

import os
import shutil
import socket
import subprocess
from importlib.util import find_spec
from pathlib import Path

import httpx
import psutil
import pytest

from researcher.cli import main

from .conftest import ROOT, need, until
from .pages import FILM_PAGES, QUESTION, TWO_STEPS


@pytest.fixture
def server(command, web, monkeypatch):
    for path, page in FILM_PAGES.items():
        web.add(path, *page)
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    (settings := Path(os.environ["XDG_CONFIG_HOME"], ".streamlit")).mkdir(parents=True)
    (settings / "config.toml").write_text("[server]\naddress = '0.0.0.0'\nheadless = true")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    with subprocess.Popen([*command, "web", "--port", str(port)], cwd=settings.parent) as process:
        process.url = f"http://127.0.0.1:{port}"
        until(lambda: any(one.status == "LISTEN" for one in psutil.Process(process.pid).net_connections()), 60)
        yield process
        process.terminate()
        assert process.wait(20) == 0


@pytest.fixture
def page(server):
    need(find_spec("playwright") and shutil.which("chromium"), "Playwright and Chromium aren't installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page = browser.new_page(viewport={"width": 1100, "height": 850})
        page.set_default_timeout(60_000)
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(server.url)
        yield page
        assert [url for url in asked if not url.startswith((server.url, "data:", "blob:"))] == []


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


def test_the_whole_journey(page, server, web, tmp_path):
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
    see(page, f"{web.url}/film")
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
    press(page, "Pause")
    see(page, "Paused: cycle")
    press(page, "Stop and sum up")
    see(page, "What remains unknown")
    ask(page, "Which country has the oldest population?", "Quick")
    page.get_by_text("Written by").nth(1).wait_for()
    [session] = (tmp_path / "sessions").glob("*.txt")
    assert [seen.query["q"] for seen in web.hits("/search")].count(QUESTION) == 1

    press(page, "New chat")
    see(page, "Every sentence of the answer")
    press(page, "Reopen")
    see(page, "What remains unknown")
    picture(page, "report")
    with page.expect_download() as download:
        press(page, "Download the session file")
    assert Path(download.value.path()).read_bytes() == session.read_bytes()

    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "AAAAAAAAAAAAAAAAAAAAAA=="
    for foreign in ({"Host": "evil.example", "Origin": "http://evil.example"}, {"Origin": "http://evil.example"}):
        assert httpx.get(f"{server.url}/_stcore/stream", headers=upgrade | foreign).status_code == 403


def test_a_port_in_use(cli, web):
    assert "Choose another with --port" in cli("web", "--port", web.server_port, status=2).stderr


@pytest.mark.parametrize("name", ["web", "mcp"])
def test_without_the_extra_it_says_how_to_install_it(name, monkeypatch, capsys):
    monkeypatch.setattr("researcher.util.extras.find_spec", lambda name: None)
    assert main([name]) == 2 and f'pip install ".[{name}]"' in capsys.readouterr().err
