"""What the chain needs from a search service."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import httpx

from ..errors import SearchError
from ..results import SearchResult
from ..util.http import USER_AGENT, proxy_for, retry_after, tls


class Service(Protocol):
    """It may also have `paid = True`, and a `deadline` in seconds if it is slow by nature."""

    name: str
    interval: float  # the least time between two queries, in seconds

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        """Best first. Raises SearchError; an empty list means that nothing matches."""


async def request(method: str, url: str, refused: str = "", **arguments: Any) -> httpx.Response:
    """One call to a service's API. `refused` says what a 401 or 403 means there, if it is lasting."""
    try:
        transport = httpx.AsyncHTTPTransport(verify=tls(), proxy=proxy_for(httpx.URL(url)))
        async with httpx.AsyncClient(transport=transport, headers={"User-Agent": USER_AGENT}, timeout=12) as client:
            response = await client.request(method, url, **arguments)
    except httpx.InvalidURL as error:
        raise SearchError(f"its address is not valid ({error})", lasting=True) from error
    except httpx.HTTPError as error:
        raise SearchError(f"can't be reached ({type(error).__name__})") from error
    status = response.status_code
    if refused and status in (401, 403):
        raise SearchError(refused, lasting=True)
    if response.is_redirect:  # following it would send the query, and any key, to somewhere not chosen
        raise SearchError(f"has moved to {response.headers['Location'].partition('?')[0]}", lasting=True)
    if status != 200:
        reason = "is limiting our searches" if status == 429 else "failed"
        raise SearchError(f"{reason} (HTTP {status})", retry_after=retry_after(response))
    return response


@contextmanager
def parsing() -> Iterator[None]:
    """A reply of the wrong shape is a failed search."""
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError, SyntaxError) as error:
        raise SearchError("sent a reply that isn't search results") from error
