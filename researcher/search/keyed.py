"""The search APIs that need a key and may charge. Each is used only when it is named."""

from typing import Any

from ..config import Settings
from ..errors import UsageError
from ..results import SearchResult
from ..util.text import shorten
from .base import key_in, parsing, request

LONGEST_QUERY = 400  # characters, at Brave and Tavily
LONGEST_SNIPPET = 600  # some give a whole page


class _Keyed:
    name: str
    url: str
    interval = 0.25
    paid = True

    def __init__(self, settings: Settings) -> None:
        variable = f"{self.name.upper()}_API_KEY"
        self._key = key_in(variable)
        if not self._key:
            raise UsageError(f"Searching with {self.name} needs its key in the {variable} environment variable.")
        self._refused = f"refused the key. Check {variable}"
        country, _, self._language = settings.region.lower().partition("-")
        self._country, self._recency = country.replace("uk", "gb"), settings.recency.lower()

    async def _call(self, method: str, lasting: dict[int, str], **arguments: Any) -> Any:
        reply = await request(method, self.url, {401: self._refused, 403: self._refused, **lasting}, **arguments)
        with parsing():
            return reply.json()


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value}


def _results(items: list[dict[str, Any]], url: str, snippet: str) -> list[SearchResult]:
    return [
        SearchResult(one.get("title") or "", one[url], shorten(one.get(snippet) or "", LONGEST_SNIPPET))
        for one in items
        if one.get(url)
    ]


class Serper(_Keyed):
    name = "serper"
    url = "https://google.serper.dev/search"

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        recent = self._recency and f"qdr:{self._recency[0]}"
        body = _given(q=query, num=limit, gl=self._country, hl=self._language, tbs=recent)
        lasting = {400: "refused the search. Check that the account has credits left"}
        reply = await self._call("POST", lasting, json=body, headers={"X-API-KEY": self._key})
        with parsing():
            return _results(reply.get("organic", []), "link", "snippet")


class Brave(_Keyed):
    name = "brave"
    url = "https://api.search.brave.com/res/v1/web/search"
    interval = 1.1  # its smallest plan allows one a second

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        words, recent = " ".join(query.split()[:50])[:LONGEST_QUERY], self._recency and f"p{self._recency[0]}"
        params = _given(q=words, count=min(limit, 20), country=self._country.upper(), freshness=recent)
        lasting = {422: f"{self._refused}, and that it knows the country in --region", 402: "has no credit left"}
        headers = {"X-Subscription-Token": self._key, "Accept": "application/json"}
        reply = await self._call("GET", lasting, params=params | {"text_decorations": "false"}, headers=headers)
        with parsing():
            return _results(reply.get("web", {}).get("results", []), "url", "description")


class Tavily(_Keyed):
    name = "tavily"
    url = "https://api.tavily.com/search"

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        body = _given(query=query[:LONGEST_QUERY], max_results=min(limit, 20), time_range=self._recency)
        lasting = dict.fromkeys((432, 433), "says that your plan's limit is reached")
        reply = await self._call("POST", lasting, json=body, headers={"Authorization": f"Bearer {self._key}"})
        with parsing():
            return _results(reply["results"], "url", "content")


class OllamaSearch(_Keyed):
    name = "ollama"
    url = "https://ollama.com/api/web_search"

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        body, lasting = {"query": query, "max_results": min(limit, 10)}, {402: "says that your plan's limit is reached"}
        reply = await self._call("POST", lasting, json=body, headers={"Authorization": f"Bearer {self._key}"})
        with parsing():
            return _results(reply["results"] or [], "url", "content")
