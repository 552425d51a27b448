"""Write an area's section as soon as its pages are read."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from ..answer.draft import Draft, quoted
from ..answer.notebook import Brief, Focus, Notebook
from ..answer.tools import Tools
from ..answer.weighing import weigh_into
from ..render.result import Result
from ..results import Claim
from ..retrieve.facts import Facts
from ..retrieve.passages import Sentence
from ..retrieve.rank import Passage, pack, tokens
from . import prompts

FACTS = {"short": 4, "long": 10}  # for a section, by the length setting
USUAL_FACTS = 7
ROOM = 1.2  # in evidence budgets
REMEMBERED = 30  # sections whose facts aren't taken again
QUOTES = 0.25  # the share of its facts that a section may quote in place of sentences that failed
SAYS_SOMETHING = 5.0  # the weight of the words that a sentence must add to the question's and its heading's


async def choose_facts(tools: Tools, notebook: Notebook, brief: Brief, focus: Focus) -> list[Passage]:
    """Facts that no other section has, in reading order. A faster model gets more of them."""
    embedder, checker = await tools.meaning(), await tools.checker(notebook.question.language)
    others = [other for other in notebook.areas.values() if other is not focus and other.priority]
    said = [text for other in [one for one in others if one.said][-REMEMBERED:] for text in other.said]
    rivals = [other.title for other in others if not other.said and other.state != "done"][:4]
    most = round(FACTS.get(tools.settings.length, USUAL_FACTS) * min(2, max(1, tools.budget / 300) ** 0.4))

    unfit = checker.is_chatter if checker else None

    def choose() -> list[Passage]:
        facts = Facts(notebook.question, focus.query or focus.title, notebook.index, embedder)
        if not facts.has_sources(focus.title):
            return []
        chosen = facts.choose(
            focus.title, most, said, rivals, tools.reranker, narrow=focus.cycle > 1, things=brief.things, unfit=unfit
        )
        fitting = pack((Passage((one,)) for one in chosen), tools.room(ROOM * most / USUAL_FACTS))
        return [Passage((one,)) for one in facts.in_order(one.sentences[0] for one in fitting)]

    passages = await asyncio.to_thread(choose)
    focus.facts = tuple(passage.sentences[0].text for passage in passages)
    return passages


async def write_section(
    tools: Tools, notebook: Notebook, brief: Brief, area: str, passages: Sequence[Passage], *, use_model: bool = True
) -> Result:
    """Checked prose, with the source's words in place of a sentence that failed. With no model, the facts as quotes."""
    question, result = notebook.question, Result(area, answered=bool(passages))
    facts = [passage.sentences[0] for passage in passages]
    known = {*question.weights, *brief.language.terms(area)}

    def is_filler(text: str) -> bool:
        return (
            sum(weight for term, weight in brief.language.weights(text).items() if term not in known) < SAYS_SOMETHING
        )

    async def vet(claim: Claim) -> Claim | None:
        idle = claim.kind in ("inference", "framing") or (claim.kind == "written" and is_filler(claim.text))
        return None if idle and claim.shape == "sentence" else _named(claim, facts)

    async def mend(text: str) -> Claim | None:
        source = draft.drawn_from(text)
        room = sum(claim.kind == "quoted" for claim in draft.claims) < QUOTES * len(facts)
        return quoted(source) if source and room and not is_filler(text) else None

    draft = Draft(tools, passages, brief.language, vet, mend=mend, as_prose=not brief.wishes, singly=True)
    if passages and use_model:
        length = 20 + int(sum(tokens(one.reading) for one in facts) * 0.85)
        await draft.write(lambda shown: prompts.section(question, brief, area, shown, length), f"write “{area}”")
    if any(claim.kind == "written" for claim in draft.claims):
        result.written_by = tools.writer_name
    elif not draft.abstained:
        for fact in facts:
            await draft.keep(quoted(fact))
    result.left_out = draft.left_out
    result.lead = [await weigh_into(result, claim, tools, notebook, question.language) for claim in draft.claims]
    return notebook.cite(result)


def _named(claim: Claim, facts: Sequence[Sentence]) -> Claim:
    """With the name of what it is about, if only its source's heading or title gives that."""
    source = next((one for one in facts if claim.quotes[:1] == (one.quote,)), None)
    if not source or not source.about or claim.shape == "row":
        return claim
    names_it = not set(source.language.terms(source.about)).isdisjoint(source.language.terms(claim.text))
    return claim if names_it else replace(claim, about=source.about)
