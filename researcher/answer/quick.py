"""Answer one question from stored pages: the last step of a quick answer, and all of Q&A."""

import asyncio
from collections.abc import Sequence

from ..events import ClaimWritten, emit
from ..models.metered import AMPLE
from ..render.result import Result
from ..results import NO_MODEL, Claim, Section
from ..retrieve.passages import Sentence
from ..retrieve.question import Question
from ..retrieve.rank import SHORTLIST, Passage, best_sentence, best_sentences, contenders, pack, rank
from ..retrieve.standalone import is_filler, with_title
from ..util.text import count, shorten
from . import prompts
from .answerable import plainly_answers, why_unanswered
from .draft import Draft, OnClaim, quoted, repeats
from .follow_up import in_context, not_again
from .gather import Gatherer
from .notebook import Notebook
from .tools import Tools
from .trails import Trail, narrowed
from .weighing import weigh_into

PAGES = 8


async def quick_answer(tools: Tools, text: str, earlier: Result | None = None) -> Result:
    """One search, and one model call."""
    await tools.prepare()
    question, earlier = in_context(text, earlier)
    notebook = Notebook(question.text)
    async with Gatherer(tools, notebook) as gatherer:
        await gatherer.gather(question.text, PAGES)
    return await answer(tools, notebook, question, earlier)


async def find_evidence(tools: Tools, notebook: Notebook, question: Question) -> list[Passage]:
    size = max(SHORTLIST, tools.budget // 35)
    embedder = await tools.meaning()
    return await asyncio.to_thread(rank, question, notebook.index, embedder, tools.reranker, size)


async def answer(tools: Tools, notebook: Notebook, question: Question, earlier: Result | None = None) -> Result:
    ranked = await find_evidence(tools, notebook, question)
    lack = why_unanswered(question, ranked, notebook.index)
    return await answer_from(tools, notebook, question, earlier, pack(ranked, tools.budget), lack)


async def answer_from(
    tools: Tools,
    notebook: Notebook,
    question: Question,
    earlier: Result | None,
    passages: Sequence[Passage],
    lack: str,
    trails: Sequence[Trail] = (),
) -> Result:
    result = Result(question.text, evidence=[passage.quote for passage in passages])
    if lack:
        return decline(result, notebook, question, passages, lack)
    last_step, best = (trails[0].hop.question, trails[0].passages) if trails else (question, passages)
    sentences = await asyncio.to_thread(best_sentences, last_step, best, tools.reranker)
    told, budget = not_again(earlier, question, sentences), tools.budget
    asked, shown = narrowed(question, trails, budget) if trails else (question, contenders(passages, budget))
    draft = Draft(tools, shown, question.language, publisher(result, tools, notebook, question, told))
    length = 1 if budget < AMPLE else 3
    if await draft.write(lambda notes: prompts.answer(asked, notes, length, earlier), "answer"):
        result.written_by = tools.writer_name
    result.left_out = draft.left_out
    if draft.failed and not draft.claims and not plainly_answers(asked, shown[0]):
        return decline(result, notebook, question, passages, "the model found no answer in them")
    await _quote_best(draft, [one for one in sentences if not last_step.misleads(one.reading)] or sentences)
    await quote_bridges(draft, trails)
    if not any(claim.kind != "quoted" for claim in draft.claims):
        result.written_by = NO_MODEL
    if not draft.claims:
        return decline(result, notebook, question, passages, "they add nothing to the last answer")
    result.answered = True
    return notebook.cite(result, evidence=True)


async def _quote_best(draft: Draft, sentences: Sequence[Sentence]) -> None:
    """A source's own words cost no tokens, and show the reader what the answer stands on."""
    written = any(claim.kind == "written" for claim in draft.claims)
    for sentence in sentences[: 1 if written else 3]:
        adds = len(sentence.terms) > 3 and not draft.cites(sentence) and not is_filler(sentence)
        if not draft.claims or (len(draft.claims) < 2 and adds):
            await draft.keep(quoted(with_title(sentence)))


async def quote_bridges(draft: Draft, trails: Sequence[Trail]) -> None:
    """For each trail that the answer uses, show how it follows from the question."""
    for trail in trails:
        if any(draft.cites(sentence) for passage in trail.passages[:2] for sentence in passage.sentences):
            for bridge in reversed(trail.hop.bridges):
                if not draft.cites(bridge):
                    await draft.keep(quoted(with_title(bridge)))


def publisher(
    result: Result, tools: Tools, notebook: Notebook, question: Question, told: Sequence[Claim] = ()
) -> OnClaim:
    """Adds each checked sentence to the direct answer, weighed against the other pages, and announces it."""

    async def publish(claim: Claim) -> Claim | None:
        if repeats(claim, told, question.language, 0.9):
            return None
        claim = await weigh_into(result, claim, tools, notebook, question.language)
        result.lead.append(claim)
        emit(
            ClaimWritten(notebook.cite(Result(result.question, lead=list(result.lead), sources=result.sources)), claim)
        )
        return claim

    return publish


def decline(result: Result, notebook: Notebook, question: Question, passages: Sequence[Passage], lack: str) -> Result:
    pages = len(notebook.index)
    if notebook.file and not notebook.queries:
        looked = f"Looked through this session's {count(pages, 'page')}"
    else:
        queries = ", ".join(f"“{shorten(query, 120)}”" for query in list(dict.fromkeys(notebook.queries))[:3])
        looked = f"Searched for {queries} and read {count(pages, 'page')}"
    result.note = f"Not found. {looked}" + (f", but {lack}." if pages else ".")
    if passages:
        result.sections.append(Section("Nearest finding", [quoted(best_sentence(question, passages[0].sentences))]))
    return notebook.cite(result, evidence=True)
