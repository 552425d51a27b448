"""Read pages or files for a caller who wants the text itself."""

import asyncio
from collections.abc import Sequence
from contextlib import closing

from ..errors import PageError
from ..render.result import Opened
from ..results import Page, Quote
from ..retrieve.embed import Embedder
from ..retrieve.index import Index
from ..retrieve.question import Question
from ..retrieve.rank import rank
from ..retrieve.rerank import Reranker
from ..util.paths import user_path
from .tools import Tools

EXCERPTS = 3


async def open_all(tools: Tools, names: Sequence[str], question: str, *, local: bool) -> list[Opened]:
    async def one(name: str) -> Opened:
        try:
            page = await (tools.reader.read_file(user_path(name)) if local else tools.reader.read_url(name))
        except PageError as error:
            return Opened(name, error=error)
        excerpts = (
            await asyncio.to_thread(_excerpts, page, question, *await tools.rankers(Question(question)))
            if question
            else ()
        )
        return Opened(page.url, page.title, page.text, page.published, excerpts=excerpts)

    return await asyncio.gather(*map(one, names))


def _excerpts(page: Page, question: str, embedder: Embedder | None, reranker: Reranker | None) -> tuple[Quote, ...]:
    with closing(Index([page])) as index:
        return tuple(one.quote for one in rank(Question(question), index, embedder, reranker, 2 * EXCERPTS)[:EXCERPTS])
