"""What the chain needs from a search service."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol

import httpx

from ..errors import SearchError, UsageError
from ..results import SearchResult
from ..util.http import proxy_for, retry_after, tls, user_agent


class Service(Protocol):
    """It may also have `paid = True`, `knows_sites = False` if it has no `site:` operator, a `deadline` in seconds if
    it is slow by nature, and `sustained`: the seconds between queries once a burst of them is used up.
    """

    name: str
    interval: float  # the least time between two queries, in seconds

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        """Best first. Raises SearchError; an empty list means that nothing matches."""


def key_in(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{variable} has a character that no key has. Copy the key into it again.")
    return key


async def request(
    method: str, url: str, lasting: Mapping[int, str] | None = None, *, contact: str = "", **arguments: Any
) -> httpx.Response:
    """One call to a service's API. `lasting` says what each status means there that trying again won't mend."""
    try:
        transport = httpx.AsyncHTTPTransport(verify=tls(), proxy=proxy_for(httpx.URL(url)), http2=True)
        async with httpx.AsyncClient(
            transport=transport, headers={"User-Agent": user_agent(contact)}, timeout=12
        ) as client:
            response = await client.request(method, url, **arguments)
    except httpx.InvalidURL as error:
        raise SearchError(f"its address is not valid ({error})", lasting=True) from error
    except httpx.HTTPError as error:
        raise SearchError(f"can't be reached ({type(error).__name__})") from error
    status = response.status_code
    if lasting and status in lasting:
        raise SearchError(lasting[status], lasting=True)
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
