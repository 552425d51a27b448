"""A SearXNG instance, through its JSON API."""

import httpx

from ..config import Settings
from ..errors import SearchError, UsageError
from ..results import SearchResult
from ..util.http import is_loopback
from .base import parsing, request


class SearXNG:
    name = "searxng"

    def __init__(self, settings: Settings) -> None:
        if not settings.searxng_url:
            raise UsageError("Searching with searxng needs its address. Pass --searxng-url.")
        self._url = settings.searxng_url.rstrip("/").removesuffix("/search") + "/search"
        try:
            self.interval = 0.2 if is_loopback(httpx.URL(self._url).host) else 1.0
        except httpx.InvalidURL as error:
            raise UsageError(f"The SearXNG address is not valid: {error}") from error
        self._params = {"format": "json"}
        if settings.region:
            country, language = settings.region.lower().split("-")
            self._params["language"] = f"{language}-{country.replace('uk', 'gb').upper()}"
        if settings.recency:
            self._params["time_range"] = settings.recency.lower()

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        # A word that starts with one of these is a command to SearXNG: `!!` would redirect to another engine.
        words = " ".join(word.lstrip("!:<") for word in query.split())
        refused = "refuses JSON. Add `json` to `search.formats` in its settings.yml"
        response = await request("GET", self._url, {401: refused, 403: refused}, params={"q": words, **self._params})
        with parsing():
            reply = response.json()
            if not reply["results"] and reply.get("unresponsive_engines"):
                raise SearchError("got no answer from its engines")
            return [
                SearchResult(str(item.get("title") or ""), item["url"], str(item.get("content") or ""))
                for item in reply["results"]
                if isinstance(item.get("url"), str)
            ]
