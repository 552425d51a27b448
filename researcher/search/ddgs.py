"""DuckDuckGo and the other engines of the `ddgs` package."""

import threading
from urllib.parse import unquote

import httpx

from ..config import Settings
from ..errors import SearchError
from ..results import SearchResult
from ..util.http import proxy_for
from ..util.threads import in_daemon_thread

_one_at_a_time = threading.Lock()  # concurrent calls have deadlocked


def engine_names() -> list[str]:
    """The set changes between releases, and ddgs takes an unknown name to mean "any engine"."""
    from ddgs.engines import ENGINES

    return list(ENGINES["text"])


class DDGSEngine:
    interval = 2.0

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self._options = {
            "region": settings.region.lower() or "us-en",
            "timelimit": settings.recency[:1].lower() or None,
        }

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        return await in_daemon_thread(self._search, query[:499], limit)

    def _search(self, query: str, limit: int) -> list[SearchResult]:
        from ddgs import DDGS
        from ddgs.engines import ENGINES
        from ddgs.exceptions import DDGSException

        if not _one_at_a_time.acquire(timeout=10):
            raise SearchError("is still busy with an earlier search")
        try:
            client = DDGS(proxy=proxy_for(httpx.URL(ENGINES["text"][self.name].search_url)), timeout=8)
            items = client.text(query, backend=self.name, max_results=limit, **self._options)
        except DDGSException as error:
            empty = "No results" in str(error)  # a block looks the same
            raise SearchError("gave no results, and may be blocking us" if empty else "can't be reached") from error
        finally:
            _one_at_a_time.release()
        return [SearchResult(item["title"], _address(item["href"]), item["body"]) for item in items]


def _address(href: str) -> str:
    """Addresses taken out of DuckDuckGo's redirect links can still be percent-encoded whole."""
    return href if "://" in href else unquote(href)
