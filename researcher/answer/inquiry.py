"""One message on its way to evidence: what it asks, the pages that it names, and the searches made for it."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Self

from ..errors import SearchError, UsageError
from ..events import Notice, emit
from ..results import Turn
from ..retrieve.rank import Passage
from ..util.urls import is_web
from . import evidence, fallback, places, understand
from .conversation import is_private
from .gather import Gatherer
from .kinds import SMALL_TALK, WORKED, Kind
from .notebook import Notebook
from .tools import Tools
from .understand import Wish

PAGES = 8  # for the first search
FURTHER_PAGES = 4  # for each one after it


class Inquiry:
    """Leaving its `async with` block gives up on the pages still on their way."""

    def __init__(
        self, tools: Tools, notebook: Notebook, message: str, history: Sequence[Turn], *, search: bool
    ) -> None:
        self.tools, self.notebook, self.history = tools, notebook, history
        self.index = notebook.index  # or only the pages that the message names
        self.gatherer = Gatherer(tools, notebook, note_offers=True)
        self.may_search = search
        self.places: list[str] = []
        self.wish: Wish
        self._message = message
        self._searched: list[frozenset[str]] = []

    async def __aenter__(self) -> Self:
        await (self.tools.prepare() if self.may_search else self.tools.connect())
        text, self.places = self._named_in(self._message)
        self.wish = await asyncio.to_thread(Wish.as_typed, text, self.history)
        self.notebook.queries = []
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.gatherer.__aexit__(*error)

    def _named_in(self, message: str) -> tuple[str, list[str]]:
        documents = self.tools.documents.titles if self.tools.documents else ()
        return places.named_in(message, documents, files=self.tools.settings.open_files)

    @property
    def is_private(self) -> bool:
        """Whether the model may have seen the user's files. Then nothing that it writes goes to the web."""
        files = not all(map(is_web, list(self.notebook.index.titles))) or is_private(self.history)
        return files or bool(self.tools.settings.docs and self.history)

    async def understand(self, *, may_steer: bool = False) -> Wish:
        """A message that stands alone is searched as typed while the model reads it."""
        if self.places:
            self.index = await self.gatherer.open(self.places)
            self.may_search = False
            if not any(map(str.isalnum, self.wish.message)):
                self.wish = replace(self.wish, kind="summary", questions=("Sum it up.",), restated=True)
                return self.wish
        also: list[Kind] = ["summary"] if self.places or self._named_earlier() else []
        also += ["steer"] if may_steer else []
        at_once = not self.history and not self.wish.is_slight
        searching = asyncio.create_task(self.search(self.wish.message) if at_once else asyncio.sleep(0))
        try:
            self.wish = await understand.classify(self.tools, self.wish, self.history, also)
            if self.wish.kind == "summary":
                self.wish, self.may_search = replace(self.wish, restated=True), False
                self.index = self.index if self.places else await self.gatherer.open(self._named_earlier())
            elif self.wish.kind not in (*SMALL_TALK, "rework") and (self.history or self.wish.asks_several):
                await self.restate()
            if self.wish.kind in ("fact", "comparison") and len(self.wish.questions) == 1:
                self.wish = await understand.by_offhand_answer(self.tools, self.wish)
            if self.wish.kind in WORKED:
                self.wish = await understand.divide(self.tools, self.wish)
            await searching
        finally:
            searching.cancel()
        return self.wish

    async def restate(self) -> None:
        self.wish = await understand.restate(self.tools, self.wish, self.history)

    async def find(self) -> list[Passage]:
        """Search for what hasn't been searched yet, and rank all that is stored."""
        if self.history and not self.wish.restated:
            await self.restate()
        if self.may_search and (passages := await self._in_pages_named_earlier()):
            return passages
        for question in (*self.wish.questions, *self.wish.look_ups):
            await self.search(question)
        passages = await evidence.ranked(self.tools, self.index, self.wish)
        if not evidence.is_plain(passages) and await self.search(self.wish.keywords):
            return await evidence.ranked(self.tools, self.index, self.wish)
        return passages

    def _named_earlier(self) -> list[str]:
        """The pages or files that the user last named, which a follow-up may be about."""
        for turn in [turn for turn in reversed(self.history) if turn.by_user][:3]:
            with suppress(UsageError):  # a file may have gone since
                if named := self._named_in(turn.text)[1]:
                    return named
        return []

    async def _in_pages_named_earlier(self) -> list[Passage]:
        with suppress(UsageError):
            if named := self._named_earlier():
                passages = await evidence.ranked(self.tools, await self.gatherer.open(named), self.wish)
                return passages if fallback.could_answer(passages) else []
        return []

    def is_new(self, query: str) -> bool:
        """Whether it may be searched, and differs from each earlier query in more than its form."""
        return self.may_search and bool(query) and self._terms(query) not in self._searched

    def _terms(self, query: str) -> frozenset[str]:
        return frozenset(self.wish.language.terms(query) or [query])

    async def search(self, query: str, *, from_pages: bool = False) -> bool:
        """False if it was searched before. `from_pages` says that the model wrote it after reading evidence."""
        if not self.is_new(query):
            return False
        pages = FURTHER_PAGES if self._searched else PAGES
        self._searched.append(self._terms(query))
        web_query = query
        if self.is_private and query != self.wish.message and (from_pages or self.history):
            typed = [replace(turn, text=places.without_any(turn.text)) for turn in self.history if turn.by_user]
            web_query = "" if from_pages or pages != PAGES else fallback.with_subject(self.wish.message, typed)
        try:
            await self.gatherer.gather(query, pages, self.wish.question, web_query=web_query)
        except SearchError as error:
            if not len(self.index):
                raise
            emit(Notice(f"{error} Going on without “{query}”.", warning=True))
        return True
