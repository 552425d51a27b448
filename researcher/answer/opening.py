"""Read pages or files for a caller who wants the text itself."""

import asyncio
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from ..errors import PageError
from ..render.result import Opened
from ..results import Page, Quote
from ..retrieve.embed import Embedder
from ..retrieve.index import Index
from ..retrieve.question import Question
from ..retrieve.rank import rank
from ..retrieve.rerank import Reranker
from .tools import Tools

EXCERPTS = 3


async def open_all(tools: Tools, names: Sequence[str], question: str, *, local: bool) -> list[Opened]:
    async def one(name: str) -> Opened:
        page = await tools.reader.attempt(name, local=local)
        if isinstance(page, PageError) or not question:
            return Opened.of(name, page)
        excerpts = await asyncio.to_thread(_excerpts, page, question, *await tools.rankers(Question(question)))
        return replace(Opened.of(name, page), excerpts=excerpts)

    return await asyncio.gather(*map(one, names))


def _excerpts(page: Page, question: str, embedder: Embedder | None, reranker: Reranker | None) -> tuple[Quote, ...]:
    with closing(Index([page])) as index:
        return tuple(one.quote for one in rank(Question(question), index, embedder, reranker, 2 * EXCERPTS)[:EXCERPTS])
