"""The answer that opens a report: checked facts, and marked conclusions from what its sections say."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, zip_longest

from ..answer import evidence
from ..answer.compose import Composer
from ..answer.draft import Draft
from ..answer.notebook import Brief, Notebook
from ..answer.tools import Tools
from ..answer.understand import Wish
from ..errors import ModelError
from ..events import ClaimWritten, emit, waiting
from ..models.base import Request
from ..render.result import Result
from ..results import Claim, Section, cells_of
from ..retrieve.language import Language, words
from ..retrieve.rank import Passage, likeness, tokens
from . import prompts

ROOM = 1.5  # in evidence budgets. The user waits for the model to read it after pressing q.
SECTIONS = 12  # the most that it draws on
BASIS = 4  # statements that a conclusion is judged by
NEW_WORDS = 0.3  # the share of a conclusion's words that they may lack
ADVICE_WORDS = 4.0  # the weight of a few more, such as "best choice", for a recommendation


async def lead_notes(tools: Tools, notebook: Notebook, sections: Sequence[Section]) -> dict[Claim, list[Passage]]:
    """What the answer is written from, each with its sources: the passage that best answers the question, and then
    each section's statements in turn, the most to the point first.
    """
    question, language = notebook.question, notebook.question.language
    with waiting("the best evidence"):
        wish = Wish(question.text, language, (question.text,))
        ranked, embedder = await evidence.ranked(tools, notebook.index, wish), await tools.meaning()

    def nearest(section: Section) -> list[Claim]:
        claims = [claim for claim in section.claims if claim.quotes]
        near = likeness(f"{section.title}. {question.text}", list(map(_as_fact, claims)), language, embedder)
        return [claims[place] for place in sorted(range(len(claims)), key=lambda place: -near[place])]

    def choose() -> dict[Claim, list[Passage]]:
        notes = {Claim(one.text, "framing"): [one] for one in ranked[: 1 if sections else 4]}
        room = tools.room(ROOM) - sum(tokens(claim.text) for claim in notes)
        for claim in filter(None, chain(*zip_longest(*map(nearest, sections[:SECTIONS])))):
            if (room := room - tokens(_as_fact(claim))) < 0:
                break
            found = (notebook.index.sentence(quote, language) for quote in claim.quotes)
            notes[claim] = [Passage((one,)) for one in found if one]
        return notes

    return await asyncio.to_thread(choose)


async def write_lead(
    tools: Tools, notebook: Notebook, brief: Brief, sections: Sequence[Section], *, use_model: bool
) -> Result:
    """If the model writes nothing that stands, the best passages are quoted, or the question is not answered."""
    question, notes = notebook.question, await lead_notes(tools, notebook, sections)
    passages, language = [one for sources in notes.values() for one in sources], brief.language
    result = Result(question.text, True, evidence=[one.quote for one in passages], written_by=tools.writer_name)
    said = {_as_fact(claim): claim for section in sections for claim in section.claims if claim.quotes}

    async def publish(claim: Claim) -> Claim:
        result.lead.append(claim)
        emit(ClaimWritten(notebook.cite(Result(question.text, lead=list(result.lead))), claim))
        return claim

    async def mend(text: str) -> Claim | None:
        """It may stand as a conclusion from the report's statements. If not, the nearest of those takes its place."""
        verifier, basis = await draft.verifier(), _basis(text, list(said), language)
        own = {term: weight for term, weight in language.weights(text).items() if term not in question.weights}
        known = set(language.terms(" ".join(basis)))
        new = sum(weight for term, weight in own.items() if term not in known)
        grounded = new < NEW_WORDS * sum(own.values()) + ADVICE_WORDS * advises
        if verifier and basis and grounded and await verifier.follows(text, question.text, " ".join(basis)):
            return Claim(text, "inference", sites=0)
        return next((said[one] for one in basis if said[one].shape == "sentence"), None)

    draft = Draft(tools, passages, language, publish, mend=mend, as_prose=not brief.wishes)
    if use_model and tools.model and not evidence.is_hopeless(passages[:1]):
        advises = await _wants_advice(tools, question.text)

        def request(shown: Sequence[Passage]) -> Request:
            fitting = [_as_fact(claim) for claim, sources in notes.items() if set(sources) & set(shown)]
            return prompts.lead(question, brief, fitting, tools.length(170), advises=advises)

        await draft.write(request, "answer")
    if not any(claim.kind != "framing" for claim in result.lead):
        wish = Wish(question.text, question.language, (question.text,), "explanation", broad=True)
        result = await Composer(tools, notebook, wish).answer(passages, use_model=False)
    result.left_out = draft.left_out
    return result


async def _wants_advice(tools: Tools, question: str) -> bool:
    with suppress(ModelError):  # the next call reports it
        reply = await tools.model.reply(prompts.wants_advice(question), "read the question") if tools.model else ""
        return words(reply)[:1] == ["decide"]
    return False


def _as_fact(claim: Claim) -> str:
    parts = cells_of(claim.text) if claim.shape == "row" else [claim.about, claim.text]
    return ": ".join(filter(None, parts))


def _basis(conclusion: str, said: Sequence[str], language: Language) -> list[str]:
    """The statements that between them have most of a conclusion's words."""
    weights, terms = language.weights(conclusion), {text: set(language.terms(text)) for text in said}
    missing, chosen = dict(weights), list[str]()

    def gain(text: str) -> float:
        return sum(missing.get(term, 0.2 * weights.get(term, 0)) for term in terms[text])

    while terms and len(chosen) < BASIS and gain(best := max(terms, key=gain)):
        chosen.append(best)
        for term in terms.pop(best):
            missing.pop(term, None)
    return chosen
