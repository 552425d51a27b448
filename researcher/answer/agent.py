"""The browsing agent. The model splits the question, and for each part searches, opens and reads on until it knows.

It sees the ranked evidence, never a transcript. An action that can't be taken goes back to it with the reason.
"""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from ..errors import ModelError
from ..events import Meter, Notice, emit, listening
from ..models.base import Request
from ..models.replies import json_object, strings
from ..render.result import Result
from ..results import Claim, Step, Turn
from ..retrieve.language import words
from ..retrieve.passages import Sentence
from ..retrieve.question import Question
from ..retrieve.rank import Passage, pack
from ..util.text import count, one_line
from ..verify.support import premise_of
from . import actions, evidence, fallback, hop, quick
from .browser import Browser
from .compose import Composer
from .draft import Draft, quoted
from .inquiry import Inquiry
from .kinds import SMALL_TALK
from .notebook import Notebook
from .tools import Tools
from .understand import Wish, vetted

TOKENS = 12  # for a whole question, in evidence budgets
AT_ONCE = 7.0  # the relevance at which it tries to answer before splitting. Lower wastes a call more often.
MISTAKES = 3  # actions that can't be taken, before it has to stop
_EARLIER_PART = re.compile(r"#([1-9])")


async def deep_answer(
    tools: Tools, notebook: Notebook, message: str, history: Sequence[Turn], *, search: bool = True
) -> Result:
    """As `quick_answer`, with the steps taken."""
    async with Inquiry(tools, notebook, message, history, search=search) as inquiry:
        agent = Agent(inquiry)
        with listening(agent.used, agent.browser.note_page):
            return await agent.answer()


class Agent:
    def __init__(self, inquiry: Inquiry) -> None:
        self.used = Meter()
        self.browser = Browser(inquiry)
        self._inquiry, self._tools = inquiry, inquiry.tools
        self._mistakes = 0
        self._stopped = ""  # why it may take no more actions
        self._links: list[Sentence] = []  # the sentence that answers each earlier part

    async def answer(self) -> Result:
        inquiry, seconds = self._inquiry, self._tools.settings.agent_seconds
        wish = await self.browser.start()
        if wish.kind in SMALL_TALK:
            return Result(wish.message, True, note=SMALL_TALK[wish.kind])
        if wish.kind == "rework" and (reworked := await quick.rework(inquiry)):
            return reworked
        try:
            async with asyncio.timeout(seconds):
                result = await self._pursue(wish)
        except TimeoutError:
            self._stopped = f"the {seconds} seconds allowed are up"
            result = await self._compose(wish, use_model=False)
        why = "the evidence answers the question" if result.answered else "there is no model to look further"
        self.browser.record(Step("answer", "", self._stopped or why))
        result.question, result.steps = inquiry.wish.question, self.browser.steps
        return result

    async def _pursue(self, wish: Wish) -> Result:
        """Answer at once if a passage is plainly right. Otherwise hop, go through the parts, and then act."""
        passages = await self._evidence(wish)
        if not self._tools.model or (passages and (passages[0].relevance or 0) >= AT_ONCE):
            result = await self._compose(wish)
            if result.answered or not self._tools.model:
                return result
        if wish.kind == "fact" and (joined := await self._hop(wish)):
            return joined
        rest = await self._follow_parts(wish)
        result = await self._compose(rest)
        # A sentence that failed often names the next thing to look up.
        guess = vetted(result.left_out[0].text, rest.question) if result.left_out and not result.answered else ""
        if guess and not self._at_a_limit() and await self.browser.search(guess, from_pages=True):
            rest = replace(rest, keywords=guess)
            result = await self._compose(rest)
        while not result.answered and await self._act(rest):
            result = await self._compose(rest)
        return result

    async def _hop(self, wish: Wish) -> Result | None:
        """Look up the names in the best passages. If two links then answer, that is concluded and both are quoted."""
        tools, index, question = self._tools, self._inquiry.index, Question(wish.question, wish.language)
        ranked, (embedder, reranker) = await evidence.ranked(tools, index, wish), await tools.rankers(question)
        if not reranker or evidence.is_hopeless(ranked):
            return None
        bridges = await asyncio.to_thread(hop.bridges, question, ranked, embedder)
        for bridge in bridges:
            await self.browser.search(bridge.name, from_pages=True, reason="the best passages name it")
        chains = (await asyncio.to_thread(hop.chains, question, bridges, index, reranker))[: hop.CHAINS]
        links = (link for chain in chains for link in (Passage((chain.start,)), chain.end))
        passages = pack([*ranked[: hop.PASSAGES], *links], tools.room(1.8))
        reply = json_object(await self._ask(actions.joined_answer(wish.question, passages), "answer"))
        name = one_line(str(reply.get("short_answer") or "")).strip(".")
        sources = hop.basis(name, question, chains, passages)
        verifier = await Draft(tools, passages, wish.language).verifier() if sources else None
        if not verifier or not await verifier.follows(name, wish.question, premise_of(sources)):
            return None
        lead = [Claim(f"{name}.", "inference", sites=0), *(quoted(fallback.titled(one)) for one in sources)]
        result = Result(
            wish.question, True, lead, evidence=[one.quote for one in passages], written_by=tools.writer_name
        )
        return self._inquiry.notebook.cite(result, evidence=True)

    async def _follow_parts(self, wish: Wish) -> Wish:
        """Look up each part but the last. Returns what is then left to answer."""
        parts = await self._split(wish)
        found: dict[str, str] = {}
        for number, part in enumerate(parts, 1):
            if self._at_a_limit() or any(earlier not in found for earlier in _EARLIER_PART.findall(part)):
                break
            text = _EARLIER_PART.sub(lambda mark: found[mark[1]], part)
            asked = Wish(text, wish.language, (text,))
            await self.browser.search(asked.question, from_pages=bool(found))
            if number == len(parts) and len(set(_EARLIER_PART.findall(part))) == 1:
                return asked  # the end of a chain, which is a far easier question than the whole
            if name := await self._look_up(asked):
                found[str(number)] = name
        return wish

    async def _split(self, wish: Wish) -> list[str]:
        reply = json_object(await self._ask(actions.split(wish.question), "split the question"))
        return [part for part in (vetted(one, wish.question) for one in strings(reply.get("steps"))[:4]) if part]

    async def _look_up(self, part: Wish) -> str:
        """A part's answer in a few words that a passage has, or "". That sentence becomes a link of the chain."""
        while True:
            passages = await self._evidence(part)
            reply = json_object(await self._ask(actions.short_answer(part.question, passages), "answer a part"))
            name = one_line(str(reply.get("name") or "")).strip(".")
            said = set(words(name)) - set(words(part.question))
            having = (
                one
                for passage in passages
                for one in passage.sentences
                if said and said <= set(words(f"{one.block.title} {one.reading}"))
            )
            if link := next(having, None):
                self._links.append(link)
                return name
            if not await self._act(part):
                return ""

    async def _evidence(self, wish: Wish) -> list[Passage]:
        ranked = await evidence.ranked(self._tools, self._inquiry.index, wish)
        return [*evidence.chosen(self._tools, self._inquiry.index, wish, ranked), *self.browser.read_further]

    async def _compose(self, wish: Wish, *, use_model: bool = True) -> Result:
        """The answer, followed by any links of the chain that it doesn't cite itself."""
        whole = wish.question == self._inquiry.wish.question
        links = [Passage((link,)) for link in self._links] if whole else []
        passages = pack([*links, *await self._evidence(wish)], self._tools.room(3))
        composer = Composer(self._tools, self._inquiry.notebook, wish, concludes=bool(self._links))
        result = await composer.answer(passages, use_model=use_model)
        if result.answered:
            cited = {quote for claim in result.lead for quote in claim.quotes}
            result.lead += [quoted(link) for link in dict.fromkeys(self._links) if link.quote not in cited]
        return self._inquiry.notebook.cite(result)

    async def _act(self, wish: Wish) -> bool:
        """Let the model take one action towards an answer. False if it may not, or gives up."""
        error = ""
        while self._tools.model and self._inquiry.may_search and not self._at_a_limit():
            passages = await self._evidence(wish)
            choices = self.browser.choices(wish, passages)
            request = actions.next_action(wish.question, passages, self.browser.queries, choices, error)
            try:
                action = actions.parse(await self._ask(request, "choose a step"), choices)
                if action.kind == "give up":
                    self._stopped = "the model sees nothing more to try"
                    return False
                await self.browser.take(action, passages)
                return True
            except actions.Mistake as mistake:
                self._mistakes, error = self._mistakes + 1, str(mistake)
        return False

    def _at_a_limit(self) -> bool:
        used, steps = self.used.read(), self._tools.settings.agent_steps
        limits = {
            f"the {count(steps, 'step')} allowed are used": len(self.browser.steps) >= steps,
            "the tokens allowed are used": used.prompt_tokens + used.output_tokens > TOKENS * self._tools.budget,
            f"the model asked {MISTAKES} times for what can't be done": self._mistakes >= MISTAKES,
        }
        self._stopped = self._stopped or next((why for why, reached in limits.items() if reached), "")
        return bool(self._stopped)

    async def _ask(self, request: Request, purpose: str) -> str:
        try:
            return await self._tools.model.reply(request, purpose) if self._tools.model else ""
        except ModelError as error:
            emit(Notice(f"{error} Answering from what was found.", warning=True))
            self._stopped = "the model failed"
            return ""
