"""The parts that every depth of research works with."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from ..config import Settings
from ..events import Notice, PageSkipped, emit, waiting
from ..models import catalogue
from ..models.metered import MIN_BUDGET, MeteredModel
from ..models.small import SmallModels
from ..results import NO_MODEL
from ..retrieve.embed import Embedder
from ..retrieve.index import Index
from ..retrieve.language import Language
from ..retrieve.question import Question
from ..retrieve.rank import Passage
from ..retrieve.rerank import Reranker
from ..search.chain import SearchChain
from ..session.records import Scope
from ..util.paths import user_path
from ..util.text import count
from ..verify.check import Checker, model_for
from ..web.documents import find_documents, read_documents
from ..web.reader import Reader

BY_WORDS = "Passages are ranked by their words alone."
UNCHECKED = "The model's sentences can't be checked without it, so you get the sources' own words."


class Tools:
    def __init__(
        self,
        settings: Settings,
        search: SearchChain,
        reader: Reader,
        find_model: Callable[[], Awaitable[MeteredModel | None]],
    ) -> None:
        self.settings = settings
        self.search = search
        self.reader = reader
        self._found: list[MeteredModel | None] = []  # once it has been looked for. Copies share it.
        self._remembered = False  # its documents are a session's, and may have gone since
        self.embedder: Embedder | None = None
        self.reranker: Reranker | None = None
        self.documents: Index | None = None
        self.unreadable: list[PageSkipped] = []
        self._find_model = find_model
        self._connecting = asyncio.Lock()
        self._preparing = asyncio.Lock()
        self._small = SmallModels(may_download=settings.embeddings)
        self._background: set[asyncio.Task[None]] = set()

    @property
    def model(self) -> MeteredModel | None:
        return self._found[0] if self._found else None

    @property
    def scope(self) -> Scope:
        return Scope(tuple(str(user_path(name).resolve()) for name in self.settings.docs), self.settings.uses_web)

    def within(self, scope: Scope) -> "Tools":
        """The same tools for a session that remembers where it may look. The settings can only add to that."""
        docs = tuple(dict.fromkeys([*scope.docs, *self.scope.docs]))
        web = self.settings.web or (scope.web and not self.settings.docs)
        if Scope(docs, web or not docs) == self.scope:
            return self
        find_documents(self.settings.docs)
        tools = copy(self)
        tools.settings, tools.documents, tools._remembered = replace(self.settings, docs=docs, web=web), None, True
        return tools

    @property
    def writer_name(self) -> str:
        return self.model.name if self.model else NO_MODEL

    @property
    def budget(self) -> int:
        """Tokens of evidence for one prompt."""
        return self.model.budget if self.model else self.settings.evidence_tokens or MIN_BUDGET

    def room(self, budgets: float) -> float:
        """Tokens of evidence for a question that needs this many budgets, within the model's context."""
        wanted = self.budget * (1 if self.settings.evidence_tokens else budgets)
        return min(wanted, max(self.budget, self.model.context * 0.55)) if self.model else wanted

    def length(self, tokens: int) -> int:
        """The longest reply to allow, where a slow model would get this many tokens."""
        return min(int(tokens * max(1, self.budget / MIN_BUDGET) ** 0.7), self.model.context // 4 if self.model else 0)

    async def connect(self, *, again: bool = False) -> None:
        """Find the model, unless it is found already. It loads in the background, and so do the small models."""
        async with self._connecting:
            for model in (catalogue.EMBEDDER, catalogue.RERANKER) if self.settings.embeddings else ():
                self._small.start(model)
            if again or not self.model:
                self._found[:] = [await self._find_model()]
                if self.model:
                    self._start(self.model.load())
                    self._small.start(catalogue.CHECKER)

    async def prepare(self) -> None:
        """Get ready to gather."""
        await self.reader.pool.warm()
        await self.connect()
        async with self._preparing:
            if self.settings.docs and self.documents is None:
                index = Index()
                present = [name for name in self.settings.docs if not self._remembered or os.path.exists(name)]
                for name in (name for name in self.settings.docs if name not in present):
                    emit(Notice(f"{name} is gone, so only what the session has stored of it is used.", warning=True))
                with waiting("your documents to be read"):
                    self.unreadable = await read_documents(present, self.reader, index.add) if present else []
                self.documents = index
                emit(Notice(f"Read {count(len(index), 'document')}."))

    async def meaning(self) -> Embedder | None:
        """The embedding model, if it can be had. Once it returns, `reranker` is set too, if that can."""
        if self.settings.embeddings and not (self.embedder and self.reranker):
            wanted = (self._small.get(model, BY_WORDS) for model in (catalogue.EMBEDDER, catalogue.RERANKER))
            embedding, ranking = await asyncio.gather(*wanted)
            self.embedder = Embedder(embedding) if embedding else None
            self.reranker = Reranker(ranking) if ranking else None
        return self.embedder

    async def rankers(self, *wordings: Question) -> tuple[Embedder | None, Reranker | None]:
        """Those for a question's languages. The multilingual model is fetched only when one isn't English."""
        embedder = await self.meaning()
        if all(wording.language.code == "en" for wording in wordings) or not self.settings.embeddings:
            return embedder, self.reranker
        network = await self._small.get(catalogue.MULTILINGUAL_RERANKER, BY_WORDS)
        return embedder, Reranker(network) if network else None

    async def checker(self, language: Language, passages: Sequence[Passage] = ()) -> Checker | None:
        """One for sentences in this language, written from these passages. None if it can't be had."""
        texts = [passage.block.text for passage in passages[:1]]
        model = await asyncio.to_thread(model_for, *texts) if language.code == "en" else catalogue.MULTILINGUAL_CHECKER
        network = await self._small.get(model, UNCHECKED)
        return Checker(network) if network else None

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        return task
