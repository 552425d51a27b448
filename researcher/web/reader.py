"""The one way from an address or a path to a Page."""

import asyncio
from dataclasses import asdict
from pathlib import Path

from .. import __version__
from ..config import Settings
from ..errors import PageError
from ..results import Page
from ..util.cache import HOUR, Cache
from ..util.paths import user_path
from ..util.urls import on_sites, page_key
from .browser import Browser
from .fetch import Fetcher
from .guard import Guard
from .pool import ExtractorPool

MAX_FILE_BYTES = 100 * 2**20


class Reader:
    def __init__(self, settings: Settings, cache: Cache, guard: Guard | None = None) -> None:
        self._settings = settings
        self._cache = cache
        self.fetcher = Fetcher(guard or Guard(settings.allow_private_hosts), settings.contact)
        self._browser = Browser(self.fetcher, settings.browser_path)
        self._downloads = asyncio.Semaphore(24)
        self.pool = ExtractorPool()

    async def attempt(self, place: str, *, local: bool) -> Page | PageError:
        try:
            return await (self.read_file(user_path(place)) if local else self.read_url(place))
        except PageError as error:
            return error

    async def read_url(self, url: str) -> Page:
        """Raises PageError. The page's `url` is the one after redirects."""
        always_render = on_sites(url, self._settings.render_sites)
        key = ("page", page_key(url), self._settings.allow_private_hosts, always_render)
        if cached := self._cache.get(*key):
            return Page(**cached)
        async with self._downloads:
            download = await self.fetcher.get(url)
            page = None
            try:
                page = await self.pool.extract(download.url, download.content_type, download.body)
            except PageError as error:
                # Only an empty page is rendered: a bot wall is the site's answer, and stands.
                if error.kind != "needs_javascript" or not (self._settings.render or always_render):
                    raise
            if page is None or (always_render and "html" in download.content_type):
                markup = await self._browser.render(download)
                page = await self.pool.extract(download.url, "text/html; charset=utf-8", markup)
        self._cache.put(*key, value=asdict(page), seconds=24 * HOUR)
        return page

    async def read_file(self, path: Path) -> Page:
        try:
            if not path.is_file():
                raise PageError("file", "it is a folder or a device" if path.exists() else "there is no such file")
            status = path.stat()
            key = ("file", __version__, str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if cached := self._cache.get(*key):
                return Page(**cached | {"url": str(path)})
            if status.st_size > MAX_FILE_BYTES:
                raise PageError("too_large", f"it is larger than {MAX_FILE_BYTES // 2**20} MB")
            body = await asyncio.to_thread(path.read_bytes)
        except OSError as error:
            raise PageError("file", f"it can't be opened: {error.strerror}") from error
        page = await self.pool.extract(str(path), "", body)
        self._cache.put(*key, value=asdict(page), seconds=30 * 24 * HOUR)
        return page

    async def close(self) -> None:
        await self._browser.close()
        await asyncio.gather(self.fetcher.close(), self.pool.close())
