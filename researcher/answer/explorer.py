"""The browsing agent's hands: it searches, opens and reads on, keeps the trails ranked, and records each step."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import dropwhile

from ..errors import SearchError
from ..events import Event, Notice, PageRead, StepStarted, emit, listening, waiting
from ..results import Step
from ..retrieve.names import name_spans
from ..retrieve.passages import Sentence, page_sentences
from ..retrieve.question import Question
from ..retrieve.rank import Passage, likeness, pack
from ..util.urls import is_web, page_key
from .actions import Choice
from .gather import Gatherer
from .hops import Hop, hops, is_named, rest_of
from .notebook import Notebook
from .tools import Tools
from .trails import Trail, follow, merged

HOPS = (3, 2)  # how many names are looked up in each round
HOP_PAGES = 3
CHOICES = 5


class Explorer:
    """With no gatherer it keeps to the pages that the notebook has."""

    def __init__(self, tools: Tools, notebook: Notebook, question: Question, gatherer: Gatherer | None) -> None:
        self.steps: list[Step] = []
        self.trails: list[Trail] = []  # best first
        self._tools = tools
        self._notebook = notebook
        self._question = question
        self._gatherer = gatherer
        self._hops = [Hop("", question)]
        self._queries: list[set[str]] = []
        self._read_on: list[Passage] = []

    @property
    def steps_left(self) -> int:
        return self._tools.settings.agent_steps - len(self.steps)

    @property
    def settled(self) -> bool:
        return bool(self.trails) and self.trails[0].settled and not self.lack

    @property
    def pages(self) -> list[str]:
        return list(self._notebook.index.titles)

    @property
    def best(self) -> list[Trail]:
        """The trails to answer from, best first. One through a name counts only if the question describes something."""
        direct = [trail for trail in self.trails if not trail.hop.name]
        allowed = [trail for trail in self.trails[:2] if self._question.is_indirect and trail.hop.name]
        first, *others = [trail for trail in self.trails if not trail.lack and trail in allowed + direct] or direct
        if self._read_on and first.passages:  # what the model asked to read stands beside the best passage
            top, *rest = first.passages
            first = replace(first, passages=[top, replace(top, sentences=self._read_on[-1].sentences), *rest])
        return [first, *others]

    @property
    def lack(self) -> str:
        """Why the question is unanswered, or "" if a trail could hold the answer."""
        return self.best[0].lack

    def evidence(self, budgets: int = 1) -> list[Passage]:
        ranked = merged(self.trails)
        return pack([*ranked[:2], *self._read_on[-1:], *ranked[2:]], self._tools.budget * budgets)

    async def rank(self) -> None:
        tools, index = self._tools, self._notebook.index
        embedder = await tools.meaning()
        with waiting("the best evidence"):
            trails = await asyncio.to_thread(
                lambda: [follow(one, index, embedder, tools.reranker) for one in self._hops]
            )
        self.trails = sorted(trails, key=lambda trail: -trail.score)

    async def follow_names(self, pause: Callable[[], Awaitable[None]] | None = None) -> None:
        """Look up the names that the best passages introduce, and then those that theirs do."""
        await self._find_named()
        plainly_direct = self._question.language.code == "en" and not self._question.is_indirect
        for most in () if plainly_direct else HOPS:
            if self.settled:
                return
            chosen = (await asyncio.to_thread(self._new_hops))[: min(most, max(0, self.steps_left))]
            if not chosen:
                return
            await (pause() if pause else asyncio.sleep(0))
            self._hops += chosen
            await asyncio.gather(*map(self._look_up, chosen))
            await self.rank()

    async def _find_named(self) -> None:
        """The other words of a question can crowd out the page on the thing that it names."""
        question = self._question
        names = (re.sub(r"['’]s$", "", name) for name in name_spans(question.text, question.language))
        name = max(names, key=lambda name: sum(question.language.weights(name).values()), default="")
        found = any(is_named(title, question) for title, _ in list(self._notebook.index.titles.values()))
        if self._gatherer and name and self.steps_left and not (found or self.settled or self.has_searched(name)):
            await self.search(Step("search", name, "no page read is about it"), HOP_PAGES)
            await self.rank()

    def _new_hops(self) -> list[Hop]:
        known, index, embedder = {hop.name for hop in self._hops}, self._notebook.index, self._tools.embedder
        open_ended = [
            trail
            for place, trail in enumerate(self.trails)
            if not trail.hop.name or (place == 0 and trail.hop.question.is_indirect)
        ]
        found = [hop for trail in open_ended for hop in hops(trail.hop, trail.passages, index, embedder)]
        best = {hop.name: hop for hop in sorted(found, key=lambda hop: hop.score) if hop.name not in known}
        return sorted(best.values(), key=lambda hop: -hop.score)

    async def _look_up(self, hop: Hop) -> None:
        public = all(is_web(bridge.block.url) for bridge in hop.bridges)
        step = Step("search", hop.question.text, f"a source names {hop.name}")
        if not self.has_searched(step.detail):
            await self.search(step, HOP_PAGES, web=public)

    def note_hop(self, query: str) -> None:
        """If the model's query has a name from the evidence, that is a trail to rank like the others."""
        language = self._question.language
        asked, known = set(language.terms(query)), {hop.name for hop in self._hops}
        for sentence in (sentence for passage in self.evidence() for sentence in passage.sentences):
            for name in name_spans(sentence.reading, language):
                terms = set(language.terms(name))
                if name not in known and terms <= asked and terms - self._question.weights.keys():
                    self._hops.append(Hop(name, rest_of(self._question, sentence, name), (sentence,)))
                    return

    def has_searched(self, query: str) -> bool:
        terms = set(self._question.language.terms(query))
        return any(len(terms & other) >= 0.8 * len(terms | other) for other in self._queries)

    async def search(self, step: Step, pages: int, *, web: bool = True) -> None:
        """Without `web`, the query holds words from the user's documents, and so goes only to them."""
        self._queries.append(set(self._question.language.terms(step.detail)))
        if self._gatherer:
            try:
                await self._take(step, self._gatherer.gather(step.detail, pages, web=web))
            except SearchError as error:
                if not len(self._notebook.index):
                    raise
                emit(Notice(f"{error} Going on without “{step.detail}”.", warning=True))

    async def open(self, step: Step, urls: Sequence[str]) -> None:
        if self._gatherer:
            await self._take(step, self._gatherer.read(urls, len(urls)))

    def read_on(self, step: Step, url: str) -> bool:
        """Add the text that follows what has been shown of a page. False at the page's end."""
        page = self._notebook.index.page(url)
        shown = [passage for passage in [*self._read_on[::-1], *self.evidence()] if passage.block.url == url]
        if not page or not shown:
            return False
        last = shown[0].sentences[-1]

        def is_before(sentence: Sentence) -> bool:
            return (sentence.block, sentence.position) != (last.block, last.position)

        rest = list(dropwhile(is_before, page_sentences(page, self._question.language)))[1:4]
        if rest:
            self._read_on.append(Passage(tuple(one for one in rest if one.block == rest[0].block)))
            self.record(replace(step, pages=(url,)))
        return bool(rest)

    def choices(self) -> list[Choice]:
        """The pages in the evidence; then the unread results and links that suit the question best."""
        read = {passage.block.url: passage.block.title for passage in self.evidence()}
        offered = self._gatherer.offered if self._gatherer else {}
        unread = {url: title for url, title in offered.items() if page_key(url) not in self._notebook.seen}
        wanted = f"{self._question.text} {self.trails[0].hop.name}"
        scores = dict(zip(unread, likeness(wanted, list(unread.values()), self._question.language, None), strict=True))
        best = sorted(unread, key=lambda url: -scores[url])[:CHOICES]
        return [
            *(Choice(url, title, True) for url, title in list(read.items())[:2]),
            *(Choice(url, unread[url], False) for url in best),
        ]

    def record(self, step: Step) -> None:
        self.steps.append(step)
        emit(StepStarted(len(self.steps), step))

    async def _take(self, step: Step, work: Awaitable[object]) -> None:
        self.record(step)
        place = len(self.steps) - 1

        def note(event: Event) -> None:
            if isinstance(event, PageRead):
                self.steps[place] = replace(self.steps[place], pages=(*self.steps[place].pages, event.url))

        with listening(note):
            await work
