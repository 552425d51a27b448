"""From a query to stored findings: search, choose the best results, and read them side by side."""

import asyncio
import re
import time
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Self

from ..errors import PageError, UsageError
from ..events import PageRead, PageSkipped, Searched, emit, waiting
from ..results import SNIPPET, Page, SearchResult
from ..retrieve.index import Index
from ..retrieve.passages import addresses_model, blocks
from ..retrieve.question import Question
from ..retrieve.rank import by_meaning, likeness, shortlist
from ..session.records import Finding, Skipped
from ..util.text import count, one_line, shorten
from ..util.urls import is_web, page_key
from .notebook import Notebook
from .tools import Tools

PATIENCE = 4.5  # seconds before the next result takes a slow page's place
# The likeness to the question and the query that a result needs in research, and its share of the best result's.
ON_TOPIC, NEAR_THE_BEST = 0.27, 0.62
NEAR_ENOUGH = 0.65  # a best likeness above this raises the bar no further
ON_SUBJECT = 0.37  # the same for the page itself. Higher stores fewer stray pages, and loses some background.
SHUT_OUT = ("robots", "bot_wall", "cookie_notice", "login", "contact")  # the page is there, so its snippet may serve
REFUSALS = (401, 402, 403, 451)
SHORTEST_SNIPPET = 60  # characters


class Gatherer:
    """Leaving its `async with` block gives up on the pages still on their way."""

    def __init__(self, tools: Tools, notebook: Notebook, *, note_offers: bool = False, choosy: bool = False) -> None:
        """A `choosy` one keeps only the web's pages that are on the subject."""
        self._choosy, self._nearest = choosy, 0.0
        self.offered: dict[str, str] = {}  # with `note_offers`: the title of each search result and link, by address
        self._note_offers = note_offers
        self._tools = tools
        self._notebook = notebook
        self._tried: set[str] = set()  # being read, or failed in a way that may pass
        self._results: dict[str, SearchResult] = {}  # of the last few searches, by address
        self._reading: set[asyncio.Task[bool]] = set()

    async def gather(self, query: str, pages: int, focus: str = "", *, web_query: str | None = None) -> int:
        """Store up to `pages` new pages from each of the documents and the web, and return how many.

        `web_query` is what the web is asked, if that isn't `query`; "" keeps to the documents.
        """
        web_query = query if web_query is None else web_query
        self._notebook.queries = [*self._notebook.queries[-19:], query]
        stored = await self._from_documents(query, pages, focus)
        if web_query and self._tools.settings.uses_web:
            results = await self._tools.search.search(web_query)
            self._offer({result.url: result.title for result in results})
            if self._choosy:
                results = await self._choose(results, query)
            self._results = dict(list(self._results.items())[-100:]) | {result.url: result for result in results}
            stored += await self._store_abstracts(results, focus, query)
            # Of the papers only the first is read whole, since their sites ask for long gaps between requests.
            papers = [one.url for one in results if one.abstract_url not in ("", one.url)][:1]
            stored += await self.read(
                [*papers, *(one.url for one in results if not one.abstract_url)], pages, focus, query
            )
        return stored

    async def _store_abstracts(self, results: Sequence[SearchResult], focus: str, query: str) -> int:
        papers = [
            one for one in results if is_web(one.abstract_url) and page_key(one.abstract_url) not in self._notebook.seen
        ]
        pages = (Page(one.abstract_url, f"{one.title} (abstract)", one.snippet, one.published) for one in papers)
        return sum([await self._store(page, page.url, focus, query) for page in pages])

    async def open(self, places: Sequence[str]) -> Index:
        """Store the pages and files that the user names, and return an index of them alone.

        Raises UsageError if none can be read.
        """
        reader, errors = self._tools.reader, []

        async def one(place: str) -> Page | None:
            try:
                page = await (reader.read_url(place) if is_web(place) else reader.read_file(Path(place)))
            except PageError as error:
                errors.append(f"Can't read {place}: {error}.")
                self.skip(place, str(error))
                return None
            await self._store(page, place, "", "")
            return page

        pages = [page for page in await asyncio.gather(*map(one, places)) if page]
        if not pages:
            raise UsageError(" ".join(errors))
        return await asyncio.to_thread(Index, pages)

    def _offer(self, titles: dict[str, str]) -> None:
        if self._note_offers:
            allows = self._tools.search.allows
            self.offered |= {url: title for url, title in titles.items() if allows(url) and not addresses_model(title)}

    async def _from_documents(self, query: str, pages: int, focus: str) -> int:
        documents = self._tools.documents
        if not documents:
            return 0
        found = await asyncio.to_thread(documents.search, query, Question(query).language, 4 * pages)
        paths = list(dict.fromkeys(block.url for block in found))[:pages]
        emit(Searched(query, len(paths)))
        return sum([await self._store(page, "", focus, query) for page in map(documents.page, paths) if page])

    async def _choose(self, results: list[SearchResult], query: str) -> list[SearchResult]:
        """Drop the results that have drifted from the question and the query. The service's order stands."""
        question, embedder = self._notebook.question, await self._tools.meaning()
        texts = [f"{result.title}. {result.snippet}" for result in results]

        def suits() -> list[bool]:
            whole, own = (likeness(one, texts, question.language, embedder) for one in (question.text, query))
            scores = [(to_whole + to_query) / 2 for to_whole, to_query in zip(whole, own, strict=True)]
            least = max([ON_TOPIC, *(NEAR_THE_BEST * min(score, NEAR_ENOUGH) for score in scores)])
            # Words alone can't rule a page out, above all one in another language.
            return [score >= least or not by_meaning(embedder, question.language) for score in scores]

        # Some services give only an address, and that says too little to judge by.
        return [one for one, fit in zip(results, await asyncio.to_thread(suits), strict=True) if fit or not one.snippet]

    async def read(self, urls: Iterable[str], wanted: int, focus: str = "", query: str = "") -> int:
        """Read `wanted` new pages. One that fails or is slow gives its place to the next; it may come late."""
        spare = (url for url in urls if self._claim(url))
        started: dict[asyncio.Task[bool], float] = {}
        stored = 0
        while True:
            now = time.monotonic()
            awaited = [start for start in started.values() if now < start + PATIENCE]
            for url in islice(spare, max(0, wanted - stored - len(awaited))):
                task = asyncio.create_task(self._read_one(url, focus, query))
                self._reading.add(task)
                task.add_done_callback(self._forget)
                started[task] = now
                awaited.append(now)
            if not started or (not awaited and len(self._notebook.index)):
                return stored
            with waiting(count(len(started), "page")):
                timeout = min(awaited) + PATIENCE - now if awaited else None
                done, _ = await asyncio.wait(started, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                del started[task]
                stored += task.result()

    def _forget(self, task: asyncio.Task[bool]) -> None:
        self._reading.discard(task)
        if not task.cancelled():
            task.exception()  # if a late page can't be stored, the next write meets the same fault and reports it

    def _claim(self, url: str) -> bool:
        key = page_key(url)
        new = key not in self._notebook.seen and key not in self._tried
        self._tried.add(key)
        return new

    async def _read_one(self, url: str, focus: str, query: str) -> bool:
        try:
            page = await self._tools.reader.read_url(url)
            if not self._tools.search.allows(page.url):
                raise PageError("excluded", "it leads to a site that the settings rule out")
        except PageError as error:
            self.skip(url, str(error))
            if error.kind in SHUT_OUT or error.status in REFUSALS:
                await self._store_snippet(url, focus, query)
            if not error.passing and error.kind not in ("timeout", "contact"):
                self._notebook.seen.add(page_key(url))
            return False
        return await self._store(page, url, focus, query)

    async def _store_snippet(self, url: str, focus: str, query: str) -> None:
        """A snippet joins pieces from all over its page, so each gets a paragraph, and a mark where it was cut."""
        result = self._results.get(url)
        if result and len(result.snippet) >= SHORTEST_SNIPPET and url not in self._notebook.index.titles:
            text = re.sub(r" ?(?:\.\.\.|…) ?", "…\n\n", result.snippet).strip().removeprefix("…").strip()
            await self._store(Page(url, SNIPPET + result.title, text), url, focus, query)

    def skip(self, address: str, reason: str) -> None:
        self._notebook.add(Skipped(address, reason))
        emit(PageSkipped(address, reason))

    async def _store(self, page: Page, address: str, focus: str, query: str) -> bool:
        notebook = self._notebook
        key_passages = await asyncio.to_thread(_key_passages, page, query or notebook.topic) if notebook.file else ()
        if self._choosy and address and not await self._is_on_subject(page, query, key_passages):
            self._tried.discard(page_key(address))  # it may suit another area
            self.skip(address, "it is on another subject")
            return False
        if page_key(page.url) in notebook.seen:  # it redirected to a page that we have
            notebook.seen.add(page_key(address or page.url))
            return False
        notebook.add(Finding(page, focus or notebook.topic, query, key_passages, address * (address != page.url)))
        self._offer({url: text for text, url in page.links.items()})
        emit(PageRead(page.url, page.title, next(iter(key_passages), shorten(one_line(page.text[:400]), 300))))
        return True

    async def _is_on_subject(self, page: Page, query: str, key_passages: Sequence[str]) -> bool:
        """By its opening and its best passage. A snippet can't tell, since it is chosen to look like the query."""
        question, embedder = self._notebook.question, await self._tools.meaning()
        if not by_meaning(embedder, question.language):
            return True
        texts = [f"{page.title}. {page.text[:350]}", *key_passages]
        alike = await asyncio.to_thread(lambda: [embedder.similarity(one, texts) for one in (question.text, query)])
        score, *_ = scores = [(opening + max(rest, default=opening)) / 2 for opening, *rest in alike]
        self._nearest = max(self._nearest, min(score, NEAR_ENOUGH))
        return max(scores) >= max(ON_SUBJECT, NEAR_THE_BEST * self._nearest)

    def forgive(self) -> None:
        """Let pages whose failure may have passed be tried again."""
        if not self._reading:
            self._tried.clear()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        tasks: Sequence[asyncio.Task[bool]] = list(self._reading)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _key_passages(page: Page, query: str) -> tuple[str, ...]:
    question = Question(query)
    stems = [term[:5] for term in question.weights]
    likely = sorted(blocks(page), key=lambda block: -sum(map(block.text.lower().__contains__, stems)))[:4]
    return tuple(passage.text for passage in shortlist(question, likely, 2))
