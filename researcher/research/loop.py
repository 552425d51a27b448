"""The research loop: plan five areas, gather and write each, and plan again from what was found."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from ..answer.gather import Gatherer
from ..answer.notebook import Brief, Focus, Notebook
from ..answer.tools import Tools
from ..errors import SearchError
from ..events import AreaFinished, Event, Meter, Notice, Planned, Spent, emit, listening, waiting
from ..render.result import Result
from ..results import NO_MODEL, Area
from ..session.records import SECTION, Plan, Skipped, Writing
from ..util.text import count
from . import table
from .brief import brief_for
from .planner import Planner, with_subject
from .sections import choose_facts, write_section
from .turns import Turns

OPENING_PAGES = 6
AREA_PAGES = 4
LITTLE = 3  # a cycle with fewer new pages than this has added little
FIRST_REST, LONGEST_REST = 30, 1800  # seconds


@dataclass(frozen=True)
class Limits:
    cycles: int | None = None
    minutes: float | None = None
    until_dry: bool = False  # stop when a cycle adds little
    patient: bool = True  # wait for a search service that is down, even before anything is found


class ResearchLoop:
    def __init__(self, tools: Tools, notebook: Notebook, turns: Turns, limits: Limits) -> None:
        self._tools = tools
        self._notebook = notebook
        self._turns = turns
        self._limits = limits
        self._gatherer = Gatherer(tools, notebook, choosy=True)
        self._choosing = asyncio.Lock()  # sections choose their facts in turn, so that no two take the same
        self._model_slots = asyncio.Semaphore()
        self._spent = Meter()
        self._cut_short_by = "The time is up."
        self.wake = asyncio.Event()  # set when an area joins the queue

    async def run(self) -> str:
        """Returns why it stopped. With no limits it goes on until cancelled."""
        minutes = self._limits.minutes
        try:
            async with self._gatherer, asyncio.timeout(minutes and minutes * 60) as deadline:
                with listening(self._spent, lambda event: self._keep_to_ceilings(event, deadline)):
                    await self._tools.prepare()
                    return await self._cycles()
        except TimeoutError:
            return self._cut_short_by
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            for focus in self._notebook.areas.values():
                focus.state = "done" if focus.section else "queued"

    def _keep_to_ceilings(self, event: Event, deadline: asyncio.Timeout) -> None:
        if isinstance(event, Spent) and not deadline.expired():
            spent, settings = self._spent.read(), self._tools.settings
            for used, ceiling, what, option in (
                (spent.paid_tokens, settings.token_limit, "paid token", "--token-limit"),
                (spent.paid_searches, settings.search_limit, "paid search", "--search-limit"),
            ):
                if used >= ceiling:
                    self._cut_short_by = f"Stopped at the ceiling of {count(ceiling, what)}. {option} raises it."
                    with suppress(RuntimeError):  # the loop has ended already
                        deadline.reschedule(0)

    async def _cycles(self) -> str:
        notebook, limits = self._notebook, self._limits
        for skipped in [] if notebook.cycle else self._tools.unreadable:
            notebook.add(Skipped(skipped.url, skipped.reason))
        done = dry = 0
        while True:
            before, resumed = len(notebook.index), bool(notebook.queue)
            await self._cycle()
            done, new = done + 1, len(notebook.index) - before
            dry = dry + 1 if new < LITTLE and not resumed else 0
            if done == limits.cycles:
                return f"Finished {count(done, 'cycle')}."
            if dry and limits.until_dry:
                return f"Cycle {notebook.cycle} added little ({count(new, 'new page')})."
            if dry and not limits.cycles:
                await self._rest(min(LONGEST_REST, FIRST_REST * 2 ** min(dry - 1, 10)), new)

    async def _cycle(self) -> None:
        """One area is gathered while the model writes the one before, so the model never waits for the network."""
        self._gatherer.forgive()
        await self._tools.connect()
        parallel = self._tools.model.parallel if self._tools.model else 1
        self._model_slots = asyncio.Semaphore(parallel)
        writing: set[asyncio.Task[None]] = set()
        async with asyncio.TaskGroup() as tasks:
            opening = planning = None
            if not len(self._notebook.index):
                opening = tasks.create_task(self._gather(self._notebook.topic, OPENING_PAGES))
            if not self._notebook.queue:
                planning = tasks.create_task(self._plan(opening))
                planning.add_done_callback(lambda _: self.wake.set())
            while focus := await self._next_area(planning):
                focus.state = "searching"
                if opening:
                    await opening
                focus.query = focus.query or with_subject(focus.title, self._notebook)
                await self._gather(focus.query, AREA_PAGES, focus)
                focus.state = "gathered"
                if len(writing) >= parallel:
                    _, writing = await asyncio.wait(writing, return_when=asyncio.FIRST_COMPLETED)
                writing.add(tasks.create_task(self._write(focus)))
        await self._turns.background(self._fill_table)

    async def _fill_table(self) -> None:
        tools, notebook = self._tools, self._notebook
        if len(notebook.index) and (
            filled := await table.fill_table(tools, notebook, await brief_for(tools, notebook))
        ):
            notebook.add(Writing(SECTION, filled))

    async def _next_area(self, planning: asyncio.Task[None] | None) -> Focus | None:
        await self._turns.wait()
        while not self._notebook.queue and planning and not planning.done():
            self.wake.clear()
            await self.wake.wait()
        return next(iter(self._notebook.queue), None)

    async def _plan(self, opening: asyncio.Task[None] | None) -> None:
        notebook = self._notebook
        notebook.cycle += 1

        def on_area(area: Area) -> None:
            notebook.focus(area, notebook.cycle)
            self.wake.set()

        planner = Planner(self._tools, notebook, on_area)
        if not opening:
            await planner.look_back()
            planner.follow_up(table.gaps(notebook))
        by_rules = len(planner.areas)
        if self._tools.model:
            async with self._model_slots:
                await self._turns.background(planner.ask_model)
        by_model = len(planner.areas) - by_rules
        if opening and by_model < 5:
            await opening
            await planner.look_back()
        planner.fill_by_rules()
        mixed = f"{self._tools.writer_name}{' and rules' * (by_model < len(planner.areas))}"
        plan = Plan(notebook.cycle, tuple(planner.areas), mixed if by_model else NO_MODEL)
        notebook.add(plan)
        emit(Planned(plan.cycle, plan.areas, plan.planned_by))

    async def _gather(self, query: str, pages: int, focus: Focus | None = None) -> None:
        title, web = (focus.title, not focus.private) if focus else ("", True)
        for last_try in (False, True):
            await self._turns.wait()
            try:
                await self._gatherer.gather(query, pages, title, web_query=query * web)
                return
            except SearchError as error:
                if last_try:
                    emit(Notice(f"{error} Going on without “{query}”.", warning=True))
                else:
                    await self._wait_for_search(error)

    async def _wait_for_search(self, error: SearchError) -> None:
        """Return once the question itself can be searched again. An unattended run with no end in sight fails."""
        warned = False
        while True:
            unattended = not self._limits.patient and not (self._limits.minutes and len(self._notebook.index))
            if error.lasting or (unattended and (warned or not len(self._notebook.index))):
                raise error
            if not warned:
                emit(Notice(f"{error} Research goes on as soon as a service answers.", warning=True))
            with waiting("a search service to come back"):
                await asyncio.sleep(min(max(1, error.retry_after or 0), 15 if unattended else 300))
            warned = True
            try:
                await self._tools.search.search(self._notebook.topic, fresh=True)
            except SearchError as again:
                error = again
            else:
                emit(Notice("Search is back."))
                return

    async def _write(self, focus: Focus) -> None:
        async def write() -> Result:
            tools, notebook = self._tools, self._notebook
            brief = await brief_for(tools, notebook) if len(notebook.index) else Brief(notebook.question.language)
            async with self._choosing:
                passages = await choose_facts(tools, notebook, brief, focus)
            return await write_section(tools, notebook, brief, focus.title, passages)

        if focus.priority:  # unless it was dropped meanwhile
            focus.state = "writing"
            async with self._model_slots:
                section = await self._turns.background(write)
            self._notebook.add(Writing(SECTION, section, (focus.query,)))
            emit(AreaFinished(focus.title, focus.sources))
        else:
            focus.state = "queued"

    async def _rest(self, seconds: int, new: int) -> None:
        cycle = self._notebook.cycle
        emit(Notice(f"Cycle {cycle} added little ({count(new, 'new page')}). Trying other angles in {seconds} s."))
        self.wake.clear()
        with waiting(f"the next cycle, after a rest of {seconds} s"), suppress(TimeoutError):
            await asyncio.wait_for(self.wake.wait(), seconds)
