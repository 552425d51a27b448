"""A calculation: the model names the operation and the figures, the check finds them, and code does the rest."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..errors import ModelError
from ..models.replies import items, json_object
from ..results import Claim
from ..retrieve.figures import figures
from ..retrieve.rank import Passage
from ..retrieve.rerank import Reranker
from ..util.text import one_line, shorten
from ..verify.calculate import OPERATIONS, calculate
from ..verify.verifier import Verifier
from ..web.formats.data import COMPUTED
from . import fallback, prompts
from .draft import quoted
from .understand import Wish

FOR_ONE_FIGURE = 2  # passages


async def worked_out(
    wish: Wish, passages: Sequence[Passage], verifier: Verifier, reranker: Reranker | None, allowed: Mapping[str, int]
) -> list[Claim] | None:
    """The result with its working, then the sentences that give its figures.

    Empty if the figures named can't be borne out, and None if the question isn't a matter of figures.
    `allowed` are the operations, each with the most operands that it takes.
    """

    async def named(question: str, shown: Sequence[Passage], most: int) -> list[tuple[str, str]]:
        reply = await verifier.model.reply(prompts.operands(question, shown, most), "name the figures")
        given = items(json_object(reply).get("operands"), dict)[:most]
        pairs = ((shorten(one_line(str(one.get("name"))), 60), one_line(str(one.get("figure")))) for one in given)
        return [(name, text) for name, text in pairs if figures(text, wish.language)]

    try:
        offered = (*OPERATIONS, "opinion", "other")
        for request in (prompts.operation(wish.question), prompts.operation(wish.question, offered)):
            if operation := await verifier.model.choice(request, offered, "read the question"):
                break
        if operation not in allowed:
            return None
        given = await named(wish.question, passages, allowed[operation])
        operands = await verifier.operands(given, wish.question)
        if not calculate(operation, list(operands)) and reranker and 1 < len(wish.look_ups) <= allowed[operation]:
            # A small model that muddles several figures can still find each by itself.
            singly = []
            for query in wish.look_ups:
                singly += await named(query, await asyncio.to_thread(_about, query, passages, reranker), 1)
            operands = await verifier.operands(singly, wish.question) if len(singly) == len(wish.look_ups) else {}
    except ModelError:
        return None
    if not (text := calculate(operation, list(operands))):
        return [] if len(given) > 1 else None
    sources = list(dict.fromkeys(operands.values()))
    if operation == "sum" and any(one.text.startswith(COMPUTED) for one in sources):
        return None  # a table's totals overlap, so adding them counts rows twice
    working = [replace(quoted(fallback.titled(sentence)), shape="item") for sentence in sources]
    return [Claim(text, "calculation", tuple(one.quote for one in sources)), *working]


def _about(query: str, passages: Sequence[Passage], reranker: Reranker) -> list[Passage]:
    return sorted(passages, key=lambda one: -reranker.relevance(query, one.titled))[:FOR_ONE_FIGURE]
