"""Checks against the real model, services and sites. Each returns what it saw, or raises the cause and the remedy."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..client import Researcher
from ..config import Settings
from ..errors import ResearchError
from ..events import Event, Notice
from ..search.services import DEFAULT_CHAIN
from ..util.http import NEEDS_CONTACT
from ..util.text import count

QUERY = "world population growth"
PAGES = {  # each with a word that its text has
    "https://en.wikipedia.org/wiki/Lighthouse": "lighthouse",
    "https://docs.python.org/3/library/json.html": "json",
    "https://arxiv.org/pdf/1706.03762": "attention",
}
REMEDIES = {
    "contact": NEEDS_CONTACT,
    "private": "Your DNS gives a private address for a public name. Check your VPN, proxy or hosts file.",
    "network": "Check the connection. Behind a proxy, set HTTPS_PROXY and put its certificate in the system's store.",
    "timeout": "Check the connection, and HTTPS_PROXY if you need one.",
}


def live_checks(settings: Settings) -> dict[str, Callable[[], str]]:
    fresh = replace(settings, cache=False, only_sites=(), exclude_sites=(), recency="")
    plain = replace(fresh, model="none", embeddings=False)
    checks: dict[str, Callable[[], str]] = (
        {"answer": partial(_answer, fresh)} if settings.model.lower() != "none" else {}
    )
    if settings.uses_web:
        checks |= {name: partial(_service, replace(plain, search=(name,))) for name in settings.search or DEFAULT_CHAIN}
        checks |= {url.split("/")[2]: partial(_page, plain, url, word) for url, word in PAGES.items()}
    return checks


def _answer(settings: Settings) -> str:
    heard: list[Event] = []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "note.txt").write_text("The Skerry lighthouse was first lit in 1874. Its tower is 31 m tall.")
        with Researcher(settings=replace(settings, docs=(folder,), web=False), on_event=heard.append) as researcher:
            result = researcher.quick_search("When was the Skerry lighthouse first lit?")
    if warnings := [event.text for event in heard if isinstance(event, Notice) and event.warning]:
        raise ResearchError(warnings[0])
    if not any(claim.kind == "written" and "1874" in claim.text for claim in result.lead):
        raise ResearchError("The model couldn't answer from a note of two sentences. Choose another with --model.")
    return f"{result.written_by} answered a test question in {result.stats.seconds:.1f} s."


def _service(settings: Settings) -> str:
    with Researcher(settings=settings) as researcher:
        results = researcher.web_search(QUERY)
    if not results:
        raise ResearchError(f"It found nothing for “{QUERY}”. Leave it out of --search.")
    return f"{count(len(results), 'result')} in {results[0].seconds:.1f} s; the first is {results[0].url}"


def _page(settings: Settings, url: str, word: str) -> str:
    with Researcher(settings=settings) as researcher:
        [page] = researcher.open_url(url)
    if page.error:
        remedy = REMEDIES.get(page.error.kind, "Research passes over such pages.")
        raise ResearchError(f"Can't read {url}: {page.error}. {remedy}")
    if word not in page.text.lower():
        raise ResearchError(f"{url} gave another page. Check for a network's sign-in page or filter.")
    return f"Read {count(len(page.text.split()), 'word')}."
