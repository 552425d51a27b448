"""Google's results through Serper, a paid service. It is used only when named."""

import os

from ..config import Settings
from ..errors import UsageError
from ..results import SearchResult
from .base import parsing, request


class Serper:
    name = "serper"
    interval = 0.25
    paid = True
    url = "https://google.serper.dev/search"

    def __init__(self, settings: Settings) -> None:
        self._key = os.environ.get("SERPER_API_KEY", "").strip()
        if not self._key or not (self._key.isascii() and self._key.isprintable()):
            raise UsageError("Searching with serper needs its key in the SERPER_API_KEY environment variable.")
        self._options: dict[str, str] = {}
        if settings.region:
            country, language = settings.region.lower().split("-")
            self._options |= {"gl": country.replace("uk", "gb"), "hl": language}
        if settings.recency:
            self._options["tbs"] = f"qdr:{settings.recency[0].lower()}"

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        body = {"q": query, "num": limit, **self._options}
        refused = "refused the key. Check SERPER_API_KEY"
        response = await request("POST", self.url, refused, json=body, headers={"X-API-KEY": self._key})
        with parsing():
            items = response.json().get("organic", [])
            return [SearchResult(item.get("title", ""), item["link"], item.get("snippet", "")) for item in items]
