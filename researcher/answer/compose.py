"""Write one answer from chosen evidence: checked facts, then any calculation or conclusion that rests on them."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..events import ClaimWritten, emit
from ..models.base import Request
from ..models.metered import AMPLE
from ..render.result import Result
from ..results import NO_MODEL, Claim, Section
from ..retrieve.figures import figures
from ..retrieve.passages import Sentence
from ..retrieve.question import Question
from ..retrieve.rank import Passage
from ..util.text import count, shorten
from ..verify.calculate import ARITHMETIC, OPERATIONS, looks_worked_out
from ..verify.check import DENIED, NOT_ALL
from ..verify.support import premise_of, with_neighbours
from ..verify.verifier import UNCONFIRMED, Verifier
from . import evidence, fallback, prompts, understand
from .draft import Draft, quoted
from .kinds import AT_LENGTH, SEVERAL, WORKED
from .notebook import Notebook
from .tools import Tools
from .understand import Wish
from .weighing import weigh_into
from .working import worked_out

DETAILS = 3  # failed sentences


class Composer:
    """`last` is the answer that a reworking starts from. `concludes` lets any answer open with a conclusion."""

    def __init__(
        self, tools: Tools, notebook: Notebook, wish: Wish, *, last: str = "", concludes: bool = False
    ) -> None:
        self._tools, self._notebook, self._wish, self._last = tools, notebook, wish, last
        self._concludes = concludes or wish.kind in ("comparison", "rework")
        self._question = Question(wish.question, wish.language)
        self._result = Result(wish.question, dated=wish.kind == "latest")

    async def answer(self, passages: Sequence[Passage], *, use_model: bool = True) -> Result:
        result, wish = self._result, self._wish
        result.evidence = [passage.quote for passage in passages]
        if evidence.is_hopeless(passages):
            return await self._not_found(passages, "none of them is about this")
        most = evidence.form_for(wish, passages).most * len(wish.questions) * (1 if self._tools.budget < AMPLE else 3)
        yes_or_no = wish.kind == "yes/no"
        draft = self._draft = Draft(
            self._tools, passages, wish.language, self._publish, question=wish.question, yes_or_no=yes_or_no, most=most
        )
        verifier = await draft.verifier() if use_model else None
        if not (verifier and await self._write(draft, verifier)):
            await self._show_best(draft)
        result.left_out = draft.left_out
        if not result.lead:
            return await self._not_found(passages, "none of them answers this")
        result.answered = True
        result.written_by = self._tools.writer_name if any(one.kind != "quoted" for one in result.lead) else NO_MODEL
        return self._notebook.cite(result, evidence=True)

    async def _write(self, draft: Draft, verifier: Verifier) -> bool:
        """False if the model failed."""
        if self._wish.look_ups and await self._calculate(draft.passages, verifier, OPERATIONS):
            return True
        if written := await draft.write(self._request, "answer"):
            await self._settle(draft, verifier)
        return written

    async def _show_best(self, draft: Draft) -> None:
        """Quote, when nothing is written."""
        passages = draft.passages
        if self._wish.kind in ("summary", "rework"):
            for passage in passages[:: 1 + len(passages) // 8]:
                await draft.keep(replace(quoted(passage.sentences[0]), shape="item"))
        elif not evidence.is_stray(passages[0]) if self._wish.broad else fallback.could_answer(passages):
            for sentence in (await self._best_sentences(passages))[:2]:
                await draft.keep(quoted(sentence))

    def _request(self, passages: Sequence[Passage]) -> Request:
        wish, form = self._wish, evidence.form_for(self._wish, passages)
        tokens = self._tools.length(form.tokens * len(wish.questions))
        if wish.kind == "rework":
            return prompts.rework(wish.question, passages, self._last, wish.message, wish.language, tokens)
        dates = {url: date for url, (_, date) in self._notebook.index.titles.items()} if wish.kind == "latest" else None
        instruction = AT_LENGTH if self._tools.budget >= AMPLE and form.wide else form.instruction
        instruction = SEVERAL if len(wish.questions) > 1 and not form.wide else instruction
        start = prompts.asking(wish.question, passages, dates)
        request = prompts.answer(start, instruction, wish.language, tokens, stoppable=wish.kind == "fact")
        return replace(request, think=self._concludes)

    async def _publish(self, claim: Claim) -> Claim:
        result = self._result
        claim = await weigh_into(result, claim, self._tools, self._notebook, self._wish.language)
        result.lead.append(claim)
        if not self._draft.failed_opening:  # or else something may yet be put before it
            so_far = Result(result.question, lead=list(result.lead), sources=result.sources, dated=result.dated)
            emit(ClaimWritten(self._notebook.cite(so_far), claim))
        return claim

    async def _settle(self, draft: Draft, verifier: Verifier) -> None:
        """Add what the reply's failed sentences still allow: a calculation, their sources' words or a conclusion."""
        lead, opening = self._result.lead, draft.failed_opening
        # A model that opens with a figure of its own may have been calculating, though it wasn't asked to.
        own_figure = figures(opening, self._wish.language) and not verifier.adds_nothing(opening)
        said = " ".join(claim.text for claim in lead if claim.quotes)
        worked = any(looks_worked_out(text, said, self._wish.language) for text, _ in draft.failed)
        if (own_figure or worked) and not self._wish.look_ups:
            self._wish = await understand.divide(self._tools, self._wish)
            cited = {quote for claim in lead for quote in claim.quotes}
            used = [Passage((one,)) for passage in draft.passages for one in passage.sentences if one.quote in cited]
            if await self._calculate(used if worked and used else draft.passages, verifier, ARITHMETIC):
                return
        meant = self._meant(draft)
        nearest = meant or await self._stand_ins(draft)
        facts = said or premise_of(nearest)
        conclusion = await self._conclusion(draft, verifier, facts) if facts and opening else ""
        doubtful = not lead or (opening and not conclusion)
        if facts and doubtful and not (meant or await self._still_answers(draft, verifier, facts)):
            lead.clear()
            self._result.sections.clear()
            return
        if doubtful or self._wish.follows_up:
            draft.drop_framing()
            passed = len(lead)
            # In a conversation the details are wanted too, so each that failed gives way to its source's words.
            details = (draft.drawn_from(text) for text, _ in draft.failed[:DETAILS] if self._wish.follows_up)
            for sentence in dict.fromkeys([*nearest, *(one for one in details if one and fallback.tells(one))]):
                await draft.keep(quoted(fallback.titled(sentence)))
            if opening and not conclusion:  # the main point still goes first
                lead[:] = [*lead[passed:], *lead[:passed]]
        if conclusion and lead and lead[0].kind != "inference":
            lead.insert(0, Claim(conclusion, "inference", sites=0))
            draft.left_out = [one for one in draft.left_out if one.text != conclusion]

    def _meant(self, draft: Draft) -> list[Sentence]:
        """The source's words for an opening that has its measure right, and is only worded too freely."""
        check = draft.opening_check
        if not check or check.verdict != "partial" or check.reason not in (NOT_ALL, UNCONFIRMED):
            return []
        one_point = self._wish.kind in ("fact", "explanation", "latest")
        return fallback.holding_the_measure(draft.failed_opening, self._question, check.support) * one_point

    async def _stand_ins(self, draft: Draft) -> list[Sentence]:
        """The sources' own words for what the model tried to say, as far as they bear on the question."""
        check = draft.opening_check
        if check and check.reason == DENIED and not draft.yes_or_no:  # the denial may be in the sentence beside it
            return list(filter(fallback.tells, with_neighbours(check.support[:1])))
        stray = {one for passage in draft.passages if evidence.is_stray(passage) for one in passage.sentences}
        nearest = [one for _, support in draft.failed[:3] for one in support[:2] if one not in stray]
        nearest = [one for one in dict.fromkeys(nearest) if fallback.tells(one) and len(one.terms) > 1][:3]
        if not nearest or self._wish.look_ups:
            return nearest
        others = draft.passages if draft.failed_opening or not draft.claims else []
        return (await self._best_sentences([Passage(tuple(nearest)), *others]))[:2]

    async def _still_answers(self, draft: Draft, verifier: Verifier, facts: str) -> bool:
        """Whether what is left of a reply whose opening failed is an answer, and not only background."""
        wish, passages = self._wish, draft.passages
        plain = evidence.is_plain(passages) if wish.follows_up else evidence.is_certain(passages)
        exacting = wish.kind in (*WORKED, "yes/no", "list") or wish.look_ups or draft.abstained
        return (plain and not exacting) or await verifier.answers(facts, wish.question)

    async def _conclusion(self, draft: Draft, verifier: Verifier, facts: str) -> str:
        """What of a failed opening may stand as a conclusion from the facts: its yes or no, all of it, or nothing."""
        if draft.yes_or_no:
            again = await verifier.yes_or_no(facts, self._wish.question)
            return f"{draft.yes_or_no}." if again == draft.yes_or_no.lower() else ""
        # Of things compared, each needs a fact of its own.
        sides = [set(self._wish.language.terms(query)) for query in self._wish.look_ups]
        known = set(self._wish.language.terms(facts))
        if any(side - set.intersection(*sides) and known.isdisjoint(side - set.intersection(*sides)) for side in sides):
            return ""
        follows = self._concludes and await verifier.follows(draft.failed_opening, self._wish.question, facts)
        return draft.failed_opening if follows else ""

    async def _calculate(self, passages: Sequence[Passage], verifier: Verifier, allowed: Mapping[str, int]) -> bool:
        """Answer with what code makes of figures in the evidence, in place of all else. False if it can't."""
        _, reranker = await self._tools.rankers(self._question)
        claims = await worked_out(self._wish, passages, verifier, reranker, allowed)
        if claims is None:
            return False
        self._concludes = False  # what code couldn't work out from figures, the model may not either
        if claims:
            self._result.lead.clear()
        for claim in claims:
            await self._publish(claim)
        return bool(claims)

    async def _best_sentences(self, passages: Sequence[Passage]) -> list[Sentence]:
        _, reranker = await self._tools.rankers(self._question)
        return await asyncio.to_thread(fallback.best_sentences, self._question, passages, reranker)

    async def _not_found(self, passages: Sequence[Passage], why: str) -> Result:
        result, notebook = self._result, self._notebook
        pages = count(len(notebook.index), "page")
        if queries := ", ".join(f"“{shorten(query, 120)}”" for query in list(dict.fromkeys(notebook.queries))[:3]):
            looked = f"Searched for {queries} and read {pages}"
        elif notebook.file and not len(notebook.index):
            looked = "No page on this subject has been stored in this session"
        else:
            looked = f"Looked through this session's {pages}" if notebook.file else f"Read {pages}"
        result.note = f"Not found. {looked}" + (f", but {why}." if len(notebook.index) else ".")
        if passages:
            result.sections.append(Section("Nearest finding", [quoted((await self._best_sentences(passages))[0])]))
        return notebook.cite(result, evidence=True)
