import os
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from ddgs.http_client import HttpClient
from hypothesis import settings

from researcher import Researcher
from researcher.models import catalogue, download
from researcher.search.keyed import Brave, OllamaSearch, Serper, Tavily
from researcher.search.scholarly import ArXiv, OpenAlex, PubMed
from researcher.search.wikipedia import Wikipedia

from .pages import PAGES
from .servers import Ollama, Web

ROOT = Path(__file__).resolve().parent.parent
settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def small_models():
    """Tests use the real small models, which are downloaded once."""
    for model in catalogue.ALL:
        for name in (download.TOKENIZER, model.weights):
            download.fetch(model, name)


@pytest.fixture(autouse=True)
def private_environment(tmp_path, monkeypatch):
    """No test sees the user's settings, cache, proxy or Ollama."""
    for name in list(os.environ):
        if name.startswith(("WEB_LLM_", "OPENAI_", "ANTHROPIC_", "OLLAMA_HOST")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("WEB_LLM_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("WEB_LLM_SESSIONS_DIR", str(tmp_path / "sessions"))
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")  # so that no test can reach the real ones
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:1")
    monkeypatch.setattr("researcher.web.fetch.GAP", 0)


@pytest.fixture
def web():
    with Web(PAGES) as server:
        yield server


@pytest.fixture
def services(web, monkeypatch):
    """Points every search service at the loopback server, under its name."""
    send = HttpClient.request

    def to_loopback(client, method, url, **options):  # some engines make their address afresh for each search
        return send(client, method, f"{web.url}/{urlsplit(url).hostname.split('.')[-2]}", **options)

    monkeypatch.setattr(HttpClient, "request", to_loopback)
    monkeypatch.setattr(Wikipedia, "site", web.url + "/{language}")
    for service in (ArXiv, OpenAlex, PubMed, Serper, Brave, Tavily, OllamaSearch):
        monkeypatch.setattr(service, "url", f"{web.url}/{service.name}")
        monkeypatch.delenv(f"{service.name.upper()}_API_KEY", raising=False)
    monkeypatch.setattr("researcher.search.chain.PATIENCE", 1.5)


@pytest.fixture
def ollama():
    with Ollama() as server:
        yield server


@pytest.fixture
def events():
    return []


@pytest.fixture
def make(web, ollama, events):
    """Makes Researchers that use the loopback web and the scripted model."""
    made = []

    def make(**options):
        defaults = {"searxng_url": web.url, "ollama_url": ollama.url, "allow_private_hosts": True}
        made.append(Researcher(on_event=events.append, **{**defaults, **options}))
        return made[-1]

    yield make
    for researcher in made:
        researcher.close()


@pytest.fixture
def command(web, ollama):
    options = ["--searxng-url", web.url, "--ollama-url", ollama.url, "--allow-private-hosts"]
    return [sys.executable, "-c", "import sys; from researcher.cli import main; sys.exit(main())", *options]


@pytest.fixture
def cli(command):
    def cli(*arguments, status=0, input=""):
        done = subprocess.run(
            [*command, *map(str, arguments)], cwd=ROOT, input=input, capture_output=True, encoding="utf-8", timeout=90
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    return cli


def notices(events):
    return " ".join(event.text for event in events if type(event).__name__ == "Notice")


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def need(thing, reason):
    """Skip a test that lacks a real part, except in CI, which must have it."""
    if not thing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
