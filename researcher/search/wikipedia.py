"""Wikipedia's full-text search."""

import html
import re
from urllib.parse import quote

from ..config import Settings
from ..errors import SearchError
from ..results import SearchResult
from ..util.http import NEEDS_CONTACT
from .base import parsing, request


class Wikipedia:
    name = "wikipedia"
    interval = 6.0  # ten requests a minute is its limit for a client that gives no contact
    knows_sites = False
    site = "https://{language}.wikipedia.org"

    def __init__(self, settings: Settings) -> None:
        self._site = self.site.format(language=settings.region.lower()[3:] or "en")
        self._contact = settings.contact

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        words = " ".join(re.findall(r"\w+", query))[:300]  # `?` is a wildcard there, and 300 the longest query
        params = {"action": "query", "list": "search", "format": "json", "srsearch": words, "srlimit": limit}
        refused = {403: "refuses us" if self._contact else f"refuses us. {NEEDS_CONTACT.rstrip('.')}"}
        response = await request("GET", f"{self._site}/w/api.php", refused, contact=self._contact, params=params)
        with parsing():
            reply = response.json()
            if "error" in reply:
                raise SearchError(f"reported an error ({reply['error']['code']})")
            return [
                SearchResult(
                    item["title"],
                    f"{self._site}/wiki/{quote(item['title'].replace(' ', '_'))}",
                    html.unescape(re.sub(r"<[^>]*>", "", item.get("snippet", ""))),
                )
                for item in reply["query"]["search"]
            ]
