"""Write an area's section as soon as its pages are read."""

import asyncio
from collections.abc import Sequence

from ..answer.draft import Draft, quoted
from ..answer.notebook import Focus, Notebook
from ..answer.tools import Tools
from ..answer.weighing import weigh_into
from ..render.result import Result
from ..results import NO_MODEL
from ..retrieve.digest import Digest
from ..retrieve.rank import Passage, pack
from . import prompts

SHARE = 0.3  # of the evidence budget
REMEMBERED = 10  # sections whose facts aren't taken again


async def choose_facts(tools: Tools, notebook: Notebook, focus: Focus) -> list[Passage]:
    embedder, budget = await tools.meaning(), tools.budget * SHARE
    others = [other for other in notebook.areas.values() if other is not focus and (other.section or other.facts)]
    said = [text for other in others[-REMEMBERED:] for text in _said(other)]

    def choose() -> list[Passage]:
        digest = Digest(notebook.question, [focus.title], notebook.index, embedder)
        if not digest.has_sources(focus.title):
            return []
        return [Passage((one,)) for one in digest.answers(focus.title, said, tools.reranker, min(8, int(budget) // 25))]

    passages = pack(await asyncio.to_thread(choose), budget)
    focus.facts = tuple(passage.sentences[0].text for passage in passages)
    return passages


def _said(focus: Focus) -> Sequence[str]:
    return [quote.text for claim in focus.section.lead for quote in claim.quotes] if focus.section else focus.facts


async def write_section(tools: Tools, notebook: Notebook, area: str, passages: Sequence[Passage]) -> Result:
    question = notebook.question
    result = Result(area, answered=bool(passages))
    draft = Draft(tools, passages, question.language)
    if passages:
        await draft.write(lambda shown: prompts.section(question, shown), f"write “{area}”")
        result.written_by = tools.writer_name if draft.claims else NO_MODEL
    for passage in passages[:6]:
        await draft.keep(quoted(passage.sentences[0]))
    result.left_out = draft.left_out
    result.lead = [await weigh_into(result, claim, tools, notebook, question.language) for claim in draft.claims]
    return notebook.cite(result)
