"""Download a page politely, within limits of time, size and redirects."""

import asyncio
import time
import zlib
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx
from cachetools import TTLCache
from protego import Protego
from tenacity import RetryCallState, retry, retry_if_exception, stop_after_attempt

from ..errors import PageError
from ..events import Notice, emit
from ..util.http import AGENT, NEEDS_CONTACT, retry_after, user_agent
from ..util.text import one_line
from ..util.urls import on_sites
from .guard import Guard, GuardedTransport

DEADLINE = 20  # seconds for a page, with its robots.txt, redirects and retries
ROBOTS_DEADLINE = 8
ROBOTS_REST = 60  # seconds for which a robots.txt that hung isn't asked for again
MAX_BYTES = 20 * 2**20  # after decompression
MAX_ROBOTS_BYTES = 2**19
MAX_REDIRECTS = 5
GAP = 0.25  # seconds between requests to one site, unless it asks for more
WIKIMEDIA = [f"wiki{name}.org" for name in "pedia media data books quote source news versity voyage".split()]
WIKIMEDIA += ["wiktionary.org", "mediawiki.org"]


@dataclass(frozen=True)
class Download:
    url: str  # after redirects
    content_type: str
    body: bytes


@dataclass
class _Site:
    slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(3))
    robots_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    robots: Protego | None = None
    robots_hung_until: float = 0.0
    next_request: float = 0.0


def _worth_retrying(error: BaseException) -> bool:
    return isinstance(error, PageError) and error.passing and (error.retry_after or 0) < DEADLINE / 2


def _backoff(state: RetryCallState) -> float:
    asked = getattr(state.outcome and state.outcome.exception(), "retry_after", None)
    return asked or 0.3 * state.attempt_number


class Fetcher:
    def __init__(self, guard: Guard, contact: str = "") -> None:
        self._sites: TTLCache[tuple[str, bytes], _Site] = TTLCache(2000, ttl=3600)
        self._client = httpx.AsyncClient(
            transport=GuardedTransport(guard),
            headers={"Accept-Encoding": "gzip"},
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            timeout=10,
        )
        self.identify(contact)

    def identify(self, contact: str) -> None:
        """Give sites this contact address from now on."""
        self._client.headers["User-Agent"] = user_agent(contact)
        self._contact, self._wikimedia_refuses = contact, False

    async def get(self, url: str, *, as_part: bool = False) -> Download:
        """`as_part` is for the scripts and data of a page being rendered, which aren't spaced out."""
        try:
            async with asyncio.timeout(DEADLINE):
                return await self._try(url, as_part)
        except TimeoutError:
            raise PageError("timeout", f"it took more than {DEADLINE} seconds") from None

    def _check_contact(self, url: httpx.URL, status: int = 0) -> None:
        """Once Wikimedia has refused us for want of a contact address, say so, and ask it nothing more."""
        if not self._contact and (status == 403 or self._wikimedia_refuses) and on_sites(str(url), WIKIMEDIA):
            if not self._wikimedia_refuses:
                self._wikimedia_refuses = True
                emit(Notice(NEEDS_CONTACT, warning=True))
            raise PageError("contact", "the site wants a contact address, which --contact gives")

    @retry(retry=retry_if_exception(_worth_retrying), stop=stop_after_attempt(3), wait=_backoff, reraise=True)
    async def _try(self, address: str, as_part: bool) -> Download:
        cookies = httpx.Cookies()  # some sites set one in a redirect, and loop without it
        for _ in range(MAX_REDIRECTS + 1):
            url = _parse(address)
            self._check_contact(url)
            site = self._sites.setdefault((url.scheme, url.netloc), _Site())
            robots = await self._robots(site, url)
            if not robots.can_fetch(str(url), AGENT):
                raise PageError("robots", "the site's robots.txt forbids it")
            async with site.slots:
                while not as_part and (wait := site.next_request - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                site.next_request = time.monotonic() + max(GAP, robots.crawl_delay(AGENT) or 0)
                try:
                    reply = await self._request(url, MAX_BYTES, cookies)
                except PageError as error:
                    self._check_contact(url, error.status)
                    site.next_request = max(site.next_request, time.monotonic() + (error.retry_after or 0))
                    raise
            if isinstance(reply, Download):
                return reply
            address = reply
        raise PageError("redirects", f"it redirects more than {MAX_REDIRECTS} times")

    async def _robots(self, site: _Site, url: httpx.URL) -> Protego:
        """As RFC 9309 says: a missing file allows everything, and a failing server nothing."""
        async with site.robots_lock:
            if site.robots is None and time.monotonic() > site.robots_hung_until:
                with suppress(TimeoutError):
                    site.robots = Protego.parse(await asyncio.wait_for(self._robots_text(url), ROBOTS_DEADLINE))
                site.robots_hung_until = time.monotonic() + ROBOTS_REST
            if site.robots is None:
                raise PageError("timeout", "the site doesn't send its robots.txt, which must be read first")
            return site.robots

    async def _robots_text(self, url: httpx.URL) -> str:
        reply: Download | str = str(url.join("/robots.txt"))
        cookies = httpx.Cookies()
        try:
            for _ in range(MAX_REDIRECTS + 1):
                if isinstance(reply, str):
                    reply = await self._request(_parse(reply), MAX_ROBOTS_BYTES, cookies, cut=True)
        except PageError as error:
            if error.passing or error.kind != "http":
                error.args = (f"{error}{' for its robots.txt' * (error.kind == 'http')}",)
                raise
        return reply.body.decode("utf-8-sig", "replace") if isinstance(reply, Download) else ""

    async def _request(
        self, url: httpx.URL, limit: int, cookies: httpx.Cookies, *, cut: bool = False
    ) -> Download | str:
        """The body, or the address that it redirects to."""
        try:
            request = self._client.build_request("GET", url)
            cookies.set_cookie_header(request)
            async with aclosing(await self._client.send(request, stream=True)) as response:
                cookies.extract_cookies(response)
                status = response.status_code
                if response.next_request:
                    return str(response.next_request.url)
                if not response.is_success:
                    passing = status in (408, 429) or status >= 500
                    reason = f"the site answered HTTP {status}"
                    raise PageError("http", reason, passing=passing, retry_after=retry_after(response), status=status)
                body = await _read(response, limit)
        except httpx.TimeoutException as error:
            raise PageError("timeout", "the site stopped answering", passing=True) from error
        except (httpx.HTTPError, httpx.InvalidURL, zlib.error, ValueError) as error:
            cause = one_line(str(error)) or type(error).__name__
            raise PageError("network", f"the connection failed: {cause}", passing=True) from error
        if len(body) > limit and not cut:
            raise PageError("too_large", f"it is larger than {limit // 2**20} MB")
        return Download(str(url), response.headers.get("Content-Type", ""), body)

    async def close(self) -> None:
        await self._client.aclose()


def _parse(address: str) -> httpx.URL:
    try:
        url = httpx.URL(address)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) <= 65535:
            return url.copy_with(fragment=None)
    except (httpx.InvalidURL, ValueError):
        pass
    raise PageError("address", "it is not a valid http or https address")


async def _read(response: httpx.Response, limit: int) -> bytes:
    """Stops just past the limit. httpx's own decoder has no bound, so a compression bomb would get through it."""
    encoding = response.headers.get("Content-Encoding", "").lower()
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if "gzip" in encoding or "deflate" in encoding else None
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += inflater.decompress(chunk, limit + 1 - len(body)) if inflater else chunk
        if len(body) > limit or (inflater and inflater.eof):
            break
    return bytes(body)
