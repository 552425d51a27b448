"""DuckDuckGo and the other engines of the `ddgs` package.

Its engines are used one by one, since its front end can't tell a block from no results and mangles addresses.
"""

import re
import threading
from types import SimpleNamespace
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import httpx

from ..config import Settings
from ..errors import SearchError
from ..results import SearchResult
from ..util.cache import HOUR
from ..util.http import proxy_for
from ..util.threads import in_daemon_thread

BLOCKED = (202, 403, 418, 429, 999)  # DuckDuckGo blocks with 202, and Yahoo with 999
BLOCK_LASTS = HOUR
PAUSE = 15  # seconds, after any other failure. It is longer than one search waits, so that search doesn't ask again.
_ADVERT = re.compile(r"//([\w.]+\.)?(duckduckgo\.com/y\.js|bing\.com/aclick)\b")
_one_at_a_time = threading.Lock()  # concurrent calls have deadlocked


def engine_names() -> list[str]:
    """The set changes between releases."""
    from ddgs.engines import ENGINES

    return list(ENGINES["text"])


class DDGSEngine:
    interval = 2.0
    sustained = 12.0  # these are pages for people, which block a client that asks all night at full speed

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self._region = settings.region.lower()
        self._timelimit = settings.recency[:1].lower() or None

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        return await in_daemon_thread(self._search, query[:499], limit)

    def _search(self, query: str, limit: int) -> list[SearchResult]:
        from ddgs.exceptions import DDGSException

        if not _one_at_a_time.acquire(timeout=10):
            raise SearchError("is still busy with an earlier search")
        try:
            engine = self._engine()
            found = engine.search(query, region=self._region or "us-en", timelimit=self._timelimit) or []
        except (DDGSException, ValueError, LookupError, SyntaxError) as error:
            raise SearchError("can't be reached", retry_after=PAUSE) from error
        finally:
            _one_at_a_time.release()
        results = [SearchResult(one.title, _address(one.href), one.body) for one in found if one.href]
        if not results and not engine.found_nothing:
            raise SearchError("gave no results, and may be blocking us", retry_after=4 * PAUSE)
        return [one for one in results if not _ADVERT.search(one.url)][:limit]

    def _engine(self) -> Any:
        from ddgs.engines import ENGINES

        base: Any = ENGINES["text"][self.name]
        name, region = self.name, self._region

        class Engine(base):  # type: ignore[misc]
            found_nothing = False  # it said so itself

            @property
            def result_type(self) -> Any:
                return lambda: SimpleNamespace(title="", href="", body="")  # the package's own decodes the address

            def request(self, *arguments: Any, **options: Any) -> str:
                if region and name == "duckduckgo":
                    options["params"]["kl"] = region
                elif region and name == "yahoo":  # it takes a language, and only from this cookie
                    options["cookies"] = {"sB": f"v=1&fl=1&vl=lang_{region[3:]}&userset=1"}
                reply = self.http_client.request(*arguments, **options)
                if reply.status_code in BLOCKED or 'id="challenge-form"' in reply.text:
                    raise SearchError("is blocking us", retry_after=BLOCK_LASTS)
                if reply.status_code != 200:
                    raise SearchError(f"failed (HTTP {reply.status_code})", retry_after=PAUSE)
                self.found_nothing = 'class="no-results"' in reply.text
                return str(reply.text)

            def post_extract_results(self, results: list[Any]) -> Any:
                return results if name in ("duckduckgo", "yahoo") else super().post_extract_results(results)

        return Engine(proxy=proxy_for(httpx.URL(base.search_url)), timeout=8)


def _address(href: str) -> str:
    """The address inside an engine's redirect link, decoded exactly once."""
    if "duckduckgo.com/l/?" in href:
        return parse_qs(urlsplit(href).query).get("uddg", [""])[0]
    wrapped = re.search(r"search\.yahoo\.com/.*?/RU=([^/]+)", href)
    return unquote(wrapped[1]) if wrapped else href
