"""Search dependably: pace each service, back off from one that fails, and go on to the next."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..config import Settings
from ..errors import SearchError
from ..events import Notice, Searched, Spent, emit, waiting
from ..results import SearchResult
from ..util.cache import HOUR, Cache
from ..util.text import one_line
from ..util.urls import is_web, on_sites, page_key
from .base import Service

DEADLINE = 15  # seconds for one service to answer
PATIENCE = 10  # seconds of backing off before a search fails
MAX_BACKOFF = 300
REMEMBERED = 60  # a rest of this many seconds holds for later runs too
BURST = 10  # queries before a service's sustained pace applies


@dataclass
class _Link:
    service: Service
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    next_query: float = 0.0
    paid_off: float = 0.0  # when the queries so far would all have been sent at the sustained pace
    down_until: float = 0.0
    failures: int = 0
    error: SearchError | None = None


class SearchChain:
    def __init__(self, services: Sequence[Service], settings: Settings, cache: Cache) -> None:
        self._cache = cache
        self._announced = False
        self.use(services, settings)

    def use(self, services: Sequence[Service], settings: Settings) -> None:
        self._links, self._settings = [_Link(service) for service in services], settings

    def describe(self) -> str:
        first, *others = (link.service.name for link in self._links)
        if not others:
            return f"Queries go to {first} alone."
        if self._settings.merge:
            return f"Queries go to {', '.join([first, *others])}."
        return f"Queries go to {first}, and if it fails to {', then '.join(others)}."

    async def search(self, query: str, limit: int = 10, *, fresh: bool = False) -> list[SearchResult]:
        if not self._announced:
            self._announced = True
            emit(Notice(self.describe()))
        settings = self._settings
        names = [link.service.name for link in self._links]
        key = ("search", query, limit, names, settings.searxng_url, settings.merge, settings.region, settings.recency)
        key_with_sites = (*key, settings.only_sites)
        if not fresh and (cached := self._cache.get(*key_with_sites)):
            results = [SearchResult(**result) for result in cached]
        else:
            with waiting(f"a search for “{query}”"):
                results = await self._search_patiently(query, limit)
            self._cache.put(*key_with_sites, value=[asdict(result) for result in results], seconds=HOUR)
        results = [result for result in results if self.allows(result.url)]
        results.sort(key=lambda result: not on_sites(result.url, settings.prefer_sites))
        results = [replace(result, rank=rank) for rank, result in enumerate(results[:limit], 1)]
        emit(Searched(query, len(results), tuple(results)))
        return results

    def allows(self, url: str) -> bool:
        only, exclude = self._settings.only_sites, self._settings.exclude_sites
        return not on_sites(url, exclude) and (not only or on_sites(url, only))

    async def _search_patiently(self, query: str, limit: int) -> list[SearchResult]:
        give_up = time.monotonic() + PATIENCE
        while True:
            if self._settings.merge:
                replies = await asyncio.gather(*(self._ask(link, query, limit) for link in self._links))
                if any(reply is not None for reply in replies):
                    return _merge([reply or [] for reply in replies])
            else:
                for link in self._links:
                    if (reply := await self._ask(link, query, limit)) is not None:
                        return _merge([reply])
            soonest = min(link.down_until for link in self._links)
            lasting = all(link.error and link.error.lasting for link in self._links)
            if lasting or soonest > give_up:
                causes = "; ".join(f"{link.service.name} {link.error}" for link in self._links)
                wait = max(0.0, soonest - time.monotonic())
                again = f" The next try is in {_in_words(wait)}." * (wait >= REMEMBERED)
                remedy = "" if lasting else f"{again} Check the connection, or choose another service with --search."
                raise SearchError(f"Search failed: {causes}.{remedy}", retry_after=wait, lasting=lasting)
            await asyncio.sleep(soonest - time.monotonic())

    async def _ask(self, link: _Link, query: str, limit: int) -> list[SearchResult] | None:
        """None if the service is down."""
        service = link.service
        if self._settings.only_sites and getattr(service, "knows_sites", True):
            query += " " + " OR ".join(f"site:{site}" for site in self._settings.only_sites)
        async with link.turn:
            self._recall_rest(link)
            if time.monotonic() < link.down_until:
                return None
            await asyncio.sleep(link.next_query - time.monotonic())
            start, pace = time.monotonic(), getattr(service, "sustained", 0)
            link.paid_off = max(link.paid_off, start) + pace
            link.next_query = max(start + service.interval, link.paid_off - BURST * pace)
            try:
                async with asyncio.timeout(getattr(service, "deadline", DEADLINE)):
                    results = await service.search(query, limit)
            except SearchError as error:
                self._back_off(link, error)
                return None
            except TimeoutError:  # it may be charged for all the same
                self._back_off(link, SearchError("timed out"))
                results = None
        if getattr(service, "paid", False):
            emit(Spent(searches=1))
        if results is None:
            return None
        link.failures = 0
        seconds = round(time.monotonic() - start, 3)
        return [
            replace(_on_one_line(item), service=service.name, seconds=seconds)
            for item in results
            if is_web(one_line(item.url))
        ]

    def _back_off(self, link: _Link, error: SearchError) -> None:
        link.failures += 1
        link.error = error
        backoff = min(MAX_BACKOFF, max(1.0, link.service.interval) * 2 ** min(link.failures - 1, 10))
        delay = max(min(24 * HOUR, error.retry_after or 0), backoff)
        link.down_until = time.monotonic() + delay
        asked_to_wait = (error.retry_after or 0) >= REMEMBERED
        if asked_to_wait:
            self._cache.put(*self._rest_key(link), value=[time.time() + delay, str(error)], seconds=delay)
        if (link.failures == 1 or asked_to_wait) and (not error.lasting or len(self._links) > 1):
            rest = "" if error.lasting else f"; leaving it for {_in_words(delay)}"
            emit(Notice(f"{link.service.name} {one_line(str(error))}{rest}.", warning=True))

    def _rest_key(self, link: _Link) -> tuple[str, ...]:
        return "rest", link.service.name, self._settings.searxng_url * (link.service.name == "searxng")

    def _recall_rest(self, link: _Link) -> None:
        """Keep to a rest that another run began."""
        if time.monotonic() >= link.down_until and (rest := self._cache.get(*self._rest_key(link))):
            left = rest[0] - time.time()
            link.down_until, link.error = time.monotonic() + left, SearchError(rest[1])
            if left >= 1:
                emit(Notice(f"{link.service.name} {rest[1]}; leaving it for {_in_words(left)} more.", warning=True))


def _in_words(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} minutes"


def _on_one_line(result: SearchResult) -> SearchResult:
    texts: dict[str, Any] = {name: one_line(value) for name, value in vars(result).items() if isinstance(value, str)}
    return replace(result, **texts)


def _merge(replies: list[list[SearchResult]]) -> list[SearchResult]:
    """Reciprocal rank fusion, with each page once."""
    scores: dict[str, float] = defaultdict(float)
    first: dict[str, SearchResult] = {}
    for reply in replies:
        for rank, result in enumerate(reply):
            key = page_key(result.url)
            first.setdefault(key, result)
            scores[key] += 1 / (10 + rank)
    return [first[key] for key in sorted(scores, key=lambda key: -scores[key])]
