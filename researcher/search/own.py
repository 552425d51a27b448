"""A search object of the user's own."""

from collections.abc import Awaitable, Iterable
from typing import Protocol

from ..errors import SearchError, UsageError
from ..results import SearchResult
from ..util.text import one_line
from ..util.threads import call_either, in_daemon_thread


class Searcher(Protocol):
    """It may also have a `name`, an `interval` in seconds between queries, and `paid = False` if it costs nothing."""

    def search(self, query: str, limit: int) -> Iterable[SearchResult] | Awaitable[Iterable[SearchResult]]: ...


class OwnSearch:
    def __init__(self, searcher: Searcher) -> None:
        if not callable(getattr(searcher, "search", None)):
            raise UsageError("search must name services, or be an object with a search(query, limit) method.")
        self.name = one_line(str(getattr(searcher, "name", None) or type(searcher).__name__))
        self.interval = float(getattr(searcher, "interval", 0))
        self.paid = bool(getattr(searcher, "paid", True))
        self._searcher = searcher

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        results: list[SearchResult]
        try:
            results = await in_daemon_thread(list, await call_either(self._searcher.search, query, limit))
        except SearchError:
            raise
        except Exception as error:  # its message may hold a key, so only its kind is told
            raise SearchError(f"failed with {type(error).__name__}") from error
        if not all(isinstance(result, SearchResult) for result in results):
            raise SearchError("must return a list of SearchResult", lasting=True)
        return results
