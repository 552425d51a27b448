"""The browsing agent's hands: they search, open and read on, and record each step."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

from ..events import Event, PageRead, StepStarted, emit
from ..results import Step
from ..retrieve.passages import page_sentences
from ..retrieve.rank import Passage, likeness
from ..util.urls import page_key
from .actions import SEARCHED, Action, Choice, Mistake
from .inquiry import Inquiry
from .understand import Wish

CHOICES = 5
READ_ON = 4  # sentences


class Browser:
    def __init__(self, inquiry: Inquiry) -> None:
        self.steps: list[Step] = []
        self.read_further: list[Passage] = []  # what the model last asked to read on to
        self._inquiry = inquiry
        self._opened: set[str] = set()

    @property
    def queries(self) -> list[str]:
        return [step.detail for step in self.steps if step.action == "search"]

    def record(self, step: Step) -> None:
        self.steps.append(step)
        emit(StepStarted(len(self.steps), step))

    def note_page(self, event: Event) -> None:
        """A listener that adds each page read to the step in progress."""
        if isinstance(event, PageRead) and self.steps:
            self.steps[-1] = replace(self.steps[-1], pages=(*self.steps[-1].pages, event.url))

    async def start(self) -> Wish:
        """Understand the message, and open what it names or else search it."""
        inquiry = self._inquiry
        if inquiry.places:
            self.record(Step("open", " ".join(inquiry.places), "the question names it"))
        elif inquiry.may_search:
            self.record(Step("search", inquiry.wish.message, "it is the question"))
        wish = await inquiry.understand()
        if wish.is_question:
            await inquiry.find()
        return inquiry.wish

    async def search(self, query: str, *, from_pages: bool, reason: str = "") -> bool:
        """False if it was searched before, or no step is left. With a `reason`, code chose it and not the model."""
        inquiry = self._inquiry
        if not inquiry.is_new(query) or len(self.steps) >= inquiry.tools.settings.agent_steps:
            return False
        self.record(Step("search", query, reason, by="rules" if reason else "model"))
        return await inquiry.search(query, from_pages=from_pages)

    async def take(self, action: Action, shown: Sequence[Passage]) -> None:
        """Raises Mistake if it would bring nothing new."""
        urls, titles = [page.url for page in action.pages], "; ".join(page.title for page in action.pages)
        if action.kind == "search":
            if not await self.search(action.query, from_pages=True):
                raise Mistake(SEARCHED)
        elif action.kind == "open":
            self._opened.update(urls)
            self.record(Step("open", titles, by="model"))
            await self._inquiry.gatherer.read(urls, len(urls))
        else:
            self._read_on(urls[0], [*self.read_further, *shown])
            self.record(Step("read on", titles, by="model", pages=(urls[0],)))

    def _read_on(self, url: str, shown: Sequence[Passage]) -> None:
        page = self._inquiry.index.page(url)
        last = next(passage for passage in shown if passage.block.url == url).sentences[-1]
        found = page_sentences(page, last.language) if page else []
        rest = list(dropwhile(lambda one: (one.block, one.position) != (last.block, last.position), found))[1:]
        if not rest:
            raise Mistake("That page has ended.")
        self.read_further = [Passage(tuple(one for one in rest[:READ_ON] if one.block == rest[0].block))]

    def choices(self, wish: Wish, shown: Sequence[Passage]) -> list[Choice]:
        """The pages in the evidence; then the unread results and links that suit the question best."""
        read = {passage.block.url: passage.block.title for passage in shown}
        offered, seen = self._inquiry.gatherer.offered, self._inquiry.notebook.seen
        unread = {url: title for url, title in offered.items() if page_key(url) not in seen and url not in self._opened}
        scores = dict(zip(unread, likeness(wish.question, list(unread.values()), wish.language, None), strict=True))
        return [
            *(Choice(url, title, True) for url, title in list(read.items())[:2]),
            *(Choice(url, unread[url], False) for url in sorted(unread, key=lambda url: -scores[url])[:CHOICES]),
        ]
