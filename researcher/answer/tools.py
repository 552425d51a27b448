"""The parts that every depth of research works with."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from ..config import Settings
from ..events import Notice, PageSkipped, emit, waiting
from ..models.metered import MIN_BUDGET, MeteredModel
from ..results import NO_MODEL
from ..retrieve.embed import Embedder
from ..retrieve.index import Index
from ..retrieve.rerank import Reranker
from ..search.chain import SearchChain
from ..util.text import count, one_line, shorten
from ..util.threads import in_daemon_thread
from ..web.documents import read_documents
from ..web.reader import Reader

DOWNLOAD_WAIT = 20  # seconds; a slower download goes on in the background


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
        self.model: MeteredModel | None = None
        self.embedder: Embedder | None = None
        self.reranker: Reranker | None = None
        self.documents: Index | None = None
        self.unreadable: list[PageSkipped] = []
        self._find_model = find_model
        self._model_found = False
        self._connecting = asyncio.Lock()
        self._preparing = asyncio.Lock()
        self._embedding: asyncio.Task[None] | None = None
        self._embedding_waited = False
        self._background: set[asyncio.Task[None]] = set()

    @property
    def writer_name(self) -> str:
        return self.model.name if self.model else NO_MODEL

    @property
    def budget(self) -> int:
        """Tokens of evidence for one prompt."""
        return self.model.budget if self.model else self.settings.evidence_tokens or MIN_BUDGET

    async def connect(self, *, again: bool = False) -> None:
        """Find the model. It loads in the background, and so does the embedding model."""
        async with self._connecting:
            self._start_embedder()
            if again or not self._model_found:
                self.model = await self._find_model()
                self._model_found = True
                if self.model:
                    self._start(self.model.load())

    async def prepare(self) -> None:
        """Get ready to gather."""
        await self.reader.pool.warm()
        await self.connect()
        async with self._preparing:
            if self.settings.docs and self.documents is None:
                index = Index()
                with waiting("your documents to be read"):
                    self.unreadable = await read_documents(self.settings.docs, self.reader, index.add)
                self.documents = index
                emit(Notice(f"Read {count(len(index), 'document')}."))

    async def meaning(self) -> Embedder | None:
        """The embedding model, if it can be had."""
        self._start_embedder()
        if self._embedding and not self._embedding.done() and not self._embedding_waited:
            with waiting("the ranking model"):
                done, _ = await asyncio.wait([self._embedding], timeout=DOWNLOAD_WAIT)
            if not done and not self._embedding_waited:
                self._embedding_waited = True
                emit(Notice("The ranking models are still downloading; until then, ranking is by words alone.", True))
        return self.embedder

    def _start_embedder(self) -> None:
        if self.settings.embeddings and not self._embedding:
            self._embedding = self._start(self._load_embedder())

    async def _load_embedder(self) -> None:
        try:
            self.embedder = await in_daemon_thread(Embedder)
            self.reranker = await in_daemon_thread(Reranker)
        except Exception as error:  # the hub client and the runtime have no common error
            cause = shorten(one_line(str(error)), 90)
            how = "without it" if self.embedder else "by words alone"
            emit(Notice(f"A ranking model can't be loaded ({cause}), so passages are ranked {how}.", warning=True))

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        return task
