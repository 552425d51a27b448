"""The browsing agent, for a question that takes a few steps.

Rules go first, since they cost no tokens: search the question, then the names that the best passages introduce. While
the answer is missing, the model chooses what to do next; a quick model is also asked when it is in doubt. It sees
the ranked evidence, never a transcript.
"""

import asyncio
import re
from collections.abc import Sequence

from ..errors import ModelError, UsageError
from ..events import Meter, Notice, emit, listening
from ..models.metered import AMPLE, MeteredModel
from ..render.result import Result
from ..results import Step
from ..retrieve.question import Question
from ..util.text import count, one_line
from ..util.urls import is_web
from . import actions, prompts
from .explorer import HOP_PAGES, Explorer
from .follow_up import in_context
from .gather import Gatherer
from .notebook import Notebook
from .quick import PAGES, answer_from
from .tools import Tools

TOKENS = 6.5  # for a whole question, in evidence budgets
_URL = re.compile(r"https?://(?:[^\s<>\"“”()]|\([^\s()]*\))+(?<![.,;:!?'’])", re.IGNORECASE)


async def deep_answer(
    tools: Tools, text: str, earlier: Result | None = None, notebook: Notebook | None = None, *, look: bool = True
) -> Result:
    """Pages go into `notebook`, if there is one. Without `look`, only the pages already in it are used."""
    await (tools.prepare() if look else tools.connect())
    urls, text = _URL.findall(text), one_line(_URL.sub("", text))
    if not any(map(str.isalnum, text)):
        raise UsageError("Add a question to the address. `read` shows a page as it is.")
    question, earlier = in_context(text, earlier)
    notebook = notebook or Notebook(question.text)
    async with Gatherer(tools, notebook, note_offers=True) as gatherer:
        agent = Agent(tools, question, earlier, Explorer(tools, notebook, question, gatherer if look else None))
        try:
            async with asyncio.timeout(tools.settings.agent_seconds):
                why = await agent.browse(urls, ask_model=look)
        except TimeoutError:
            why = f"the {tools.settings.agent_seconds} seconds allowed are up"
            await agent.explorer.rank()
    explorer = agent.explorer
    explorer.record(Step("answer", "", why, "model" if agent.model_is_ready else "rules"))
    passages = explorer.evidence(budgets=2)  # two pages' worth; the model is shown only the best trails
    result = await answer_from(tools, notebook, question, earlier, passages, explorer.lack, explorer.best)
    result.steps = list(explorer.steps)
    return result


class Agent:
    def __init__(self, tools: Tools, question: Question, earlier: Result | None, explorer: Explorer) -> None:
        self.explorer = explorer
        self.model_is_ready = False  # it chose to answer
        self._tools = tools
        self._question = question
        self._earlier = earlier
        self._used = Meter()
        self._taken: set[str] = set()  # the addresses that it has asked for

    async def browse(self, urls: Sequence[str], *, ask_model: bool) -> str:
        """Returns why it stopped looking."""
        explorer, model = self.explorer, self._tools.model
        await self._start(urls)
        await explorer.follow_names()
        while not explorer.settled:
            if explorer.steps_left < 1:
                return f"the {count(self._tools.settings.agent_steps, 'step')} allowed are used"
            if not model or not ask_model or (not explorer.lack and model.budget < AMPLE):
                return "no more names are worth following"
            if why := await self._model_step(model):
                return why
            await explorer.rank()
        return "the evidence seems to answer the question"

    async def _start(self, urls: Sequence[str]) -> None:
        explorer = self.explorer
        if urls:
            await explorer.open(Step("open", " ".join(urls), "the question gives the address"), urls)
            await explorer.rank()
        elif self._earlier and (cited := [source.url for source in self._earlier.cited if is_web(source.url)]):
            await explorer.open(Step("open", " ".join(cited[:PAGES]), "the last answer cites it"), cited[:PAGES])
        if not explorer.settled and explorer.steps_left:
            await explorer.search(Step("search", self._question.text, "it is the question"), PAGES)
        await explorer.rank()

    async def _model_step(self, model: MeteredModel) -> str:
        """Let the model choose one action, and take it. Returns why to stop, or "" to go on."""
        explorer = self.explorer
        passages, choices = explorer.evidence(), explorer.choices()
        searched = [step.detail for step in explorer.steps if step.action == "search"]
        request = prompts.action(self._question, passages, self._earlier, searched[1:][-3:], choices, not explorer.lack)
        used = self._used.read()
        if used.prompt_tokens + used.output_tokens + 2.5 * request.size > TOKENS * self._tools.budget:
            return "the tokens allowed are used"
        replies = [""]
        try:
            with listening(self._used):
                await model.write(request, "choose a step", replies.append)
        except ModelError as error:
            emit(Notice(f"{error} Answering from what was found.", warning=True))
            return "the model failed"
        action = actions.parse(replies[-1], choices)
        return await self._take(action) if action else "the model asked for nothing that can be done"

    async def _take(self, action: actions.Action) -> str:
        explorer = self.explorer
        urls = [page.url for page in action.pages]
        step = Step(action.kind, action.query or "; ".join(page.title for page in action.pages), by="model")
        match action.kind:
            case "answer":
                self.model_is_ready = True
                return "the model has enough"
            case "search" if not explorer.has_searched(action.query):
                explorer.note_hop(action.query)
                known = [*explorer.pages, *(source.url for source in (self._earlier.sources if self._earlier else []))]
                private = self._tools.settings.docs or not all(map(is_web, known))  # the model may have seen a file
                await explorer.search(step, HOP_PAGES, web=not private)
            case "open" if not self._taken.issuperset(urls):
                self._taken.update(urls)
                await explorer.open(step, urls)
            case "read on":
                return "" if explorer.read_on(step, urls[0]) else "the page that the model wanted more of has ended"
            case _:
                return "the model began to repeat itself"
        return ""
