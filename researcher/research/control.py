"""One piece of research as its user steers it: start, pause, ask, stop."""

import asyncio
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..answer.agent import deep_answer
from ..answer.conversation import exchange
from ..answer.notebook import Focus, Notebook
from ..answer.quick import quick_answer
from ..answer.tools import Tools
from ..errors import PageError, ResearchError, SessionError, UsageError
from ..events import Meter, Notice, ResearchEnded, emit, listening, waiting
from ..render.result import Result
from ..results import Area, Stats, Turn
from ..session import export
from ..session.records import ANSWER, ASSESSMENT, SUMMARY, Finding, Header, Scope, Writing, checksum, now
from ..util.text import one_line, shorten
from ..util.urls import is_web
from . import report
from .assess import assess
from .loop import Limits, ResearchLoop
from .turns import Turns


@dataclass(frozen=True)
class Status:
    topic: str
    state: str  # running, paused or stopped
    cycle: int
    pages: int
    stats: Stats  # since this program opened the session
    areas: list[Focus]  # this cycle's, and any still to do
    new_pages: list[int]  # for each cycle


class SessionControl:
    def __init__(self, tools: Tools, notebook: Notebook) -> None:
        self.notebook = notebook
        self.meter = Meter()
        self.error: ResearchError | None = None  # what ended the loop, if anything did
        stored = list(notebook.index.titles)
        # One that doesn't say where it looked, and holds nothing from the web, keeps to its files.
        offline = Scope(tuple(stored), False) if stored and not any(map(is_web, stored)) else None
        scope = notebook.scope or (None if tools.settings.docs else offline)
        self._tools = tools.within(scope) if scope else tools
        self._given_docs = bool(tools.settings.docs)
        self._limits = Limits()
        self._turns = Turns()
        self._loop: ResearchLoop | None = None
        self._task: asyncio.Task[None] | None = None
        self._paused = False
        self.closed = False

    @property
    def running(self) -> bool:
        return self._task is not None and not self._task.done()

    @property
    def uses_web(self) -> bool:
        return self._tools.settings.uses_web

    @property
    def state(self) -> str:
        return "stopped" if not self.running else "paused" if self._paused else "running"

    def status(self) -> Status:
        """Safe to call from any thread."""
        notebook = self.notebook
        known = list(notebook.areas.values())
        latest = known[-1].cycle if known else 0  # while the next plan is being made, the last one
        areas = [replace(focus) for focus in known if focus.cycle == latest or focus.state != "done"]
        by_cycle = Counter(list(notebook.found_in.values()))
        new_pages = [by_cycle[cycle] for cycle in range(1, notebook.cycle + 1)]
        shown = [focus for focus in areas if focus.priority]
        stats = self.meter.read()
        return Status(notebook.topic, self.state, notebook.cycle, len(notebook.index), stats, shown, new_pages)

    async def start(self, limits: Limits) -> None:
        """Start the loop, or let a paused one go on."""
        notebook, scope = self.notebook, self._tools.scope
        assert notebook.file
        notebook.file.lock()
        await self._follow_edits()
        await self._follow_documents()
        self._set_paused(False)
        if not self.running:
            if scope != (notebook.scope or Scope((), True)):
                notebook.add(Header(notebook.topic, now(), scope))
            self._launch(limits)

    def _launch(self, limits: Limits) -> None:
        self._limits, self._loop = limits, ResearchLoop(self._tools, self.notebook, self._turns, limits)
        self._task = asyncio.create_task(self._run(self._loop))

    async def _run(self, loop: ResearchLoop) -> None:
        self.error = None
        try:
            reason = await loop.run()
        except ResearchError as error:
            self.error, reason = error, str(error)
        except Exception as error:  # a fault of ours must not cost the user a night's findings
            self.error = ResearchError(f"Research stopped on an internal error: {error!r}. The findings are safe.")
            self.error.__cause__, reason = error, str(self.error)
        emit(ResearchEnded(reason, failed=self.error is not None))

    async def wait(self) -> None:
        if self._task:
            await asyncio.wait([self._task])

    async def pause(self) -> None:
        self._set_paused(self.running)

    def _set_paused(self, paused: bool) -> None:
        if paused != self._paused:
            self._paused = paused
            self._turns.hold() if paused else self._turns.release()

    async def halt(self) -> None:
        if self._task:
            self._task.cancel()
        await self.wait()
        self._set_paused(False)

    async def steer(self, title: str, priority: int) -> None:
        self._steer(title, priority)

    def _steer(self, title: str, priority: int) -> None:
        title = shorten(one_line(title), 200)
        if not title or priority not in range(6):
            raise UsageError("A focus area needs a title, and a priority from 1 to 5 (0 drops it).")
        title = next((known for known in self.notebook.areas if known.lower() == title.lower()), title)
        self.notebook.add(Area(title, priority))
        if self._loop:
            self._loop.wake.set()

    async def findings(self) -> Result:
        await self._follow_edits()
        return await asyncio.to_thread(report.key_findings, self.notebook, 8)

    async def current_report(self, *, questions: bool = False) -> Result:
        result = await self._current_report()
        return await asyncio.to_thread(report.with_questions, result, self.notebook) if questions else result

    async def answers(self) -> list[Result]:
        await self._follow_edits()
        return await asyncio.to_thread(report.answers, self.notebook)

    async def _current_report(self) -> Result:
        """The stored summary if it still stands; or else one made now from the stored sections and quotes."""
        await self._follow_edits()
        notebook = self.notebook
        assert notebook.file
        result, language = notebook.summary, notebook.question.language
        if result and notebook.summary_is_current and not self._tools.settings.length:
            lists = [result.lead, *(section.claims for section in result.sections)]
            located = [[notebook.locate(claim, language) for claim in claims] for claims in lists]
            if all(map(all, located)):
                for claims, found in zip(lists, located, strict=True):
                    claims[:] = filter(None, found)
                result.session_file = str(notebook.file.path)
                return result
        if result and not (notebook.summary_is_current and self._tools.settings.length):
            emit(Notice("The findings have changed since the summary, so the report is made afresh, with no model."))
        result = await report.summarise(self._tools, notebook, use_model=False)
        result.session_file = str(notebook.file.path)
        return result

    async def assess(self) -> Result:
        await self._tools.connect()
        with self._turns.first(), listening(meter := Meter()):
            return self._record(ASSESSMENT, await assess(self._tools, self.notebook), meter)

    async def ask(self, text: str, earlier: list[Turn], *, web: bool = False, deep: bool = False) -> Result:
        """Answer from the findings, ahead of background work. With `web`, add what a search finds."""
        with self._turns.first(), listening(meter := Meter()):
            await self._follow_edits()
            if self._given_docs:
                await self._follow_documents()
            notebook = self.notebook
            history = earlier or notebook.history or [Turn(True, notebook.topic)]
            steer = self._steer_by_message if self.running else None
            try:
                if deep:
                    result = await deep_answer(self._tools, notebook, text, history, search=web)
                else:
                    result = await quick_answer(self._tools, notebook, text, history, search=web, steer=steer)
            except BaseException:  # the next message may still refer to this one
                notebook.history = [*history, Turn(True, text)]
                raise
            if result.answered and not result.claims:  # small talk or steering, which is no finding
                result.stats = meter.read()
                return result
            return self._record(ANSWER, result, meter)

    def _steer_by_message(self, title: str) -> str:
        self._steer(title, 5)
        return f"“{title}” is researched next."

    async def summarise(self, *, use_model: bool = True) -> Result:
        await self.halt()
        await self._tools.connect()
        await self._follow_edits()
        result = await report.summarise(self._tools, self.notebook, use_model=use_model)
        self._record(SUMMARY, result, self.meter)
        assert self.notebook.file
        path = export.beside(self.notebook.file.path, ".md")
        try:
            export.save(result, path)
            if path.stem != self.notebook.file.path.stem:
                emit(Notice(f"The summary is in {path.name}, since the usual file has text of yours."))
        except ResearchError as error:
            emit(Notice(str(error), warning=True))
        return result

    def _record(self, kind: str, result: Result, meter: Meter) -> Result:
        """The user gets the result even when the file can't take it."""
        assert self.notebook.file
        result.session_file, result.stats = str(self.notebook.file.path), meter.read()
        try:
            self.notebook.add(Writing(kind, result))
        except SessionError as error:
            self.notebook.history += exchange(result.question, result)
            emit(Notice(f"This is not saved. {error}", warning=True))
        if self.closed:  # while this was being written, so nothing else will let go of the file
            self.notebook.close()
        return result

    async def _follow_edits(self) -> None:
        file = self.notebook.file
        if file and file.path.exists() and file.edited and self.state != "running":
            if (
                paused := self._task if self.running else None
            ):  # the loop holds parts of the notebook, so it starts anew
                paused.cancel()
                await self.wait()
            with waiting("the edited session file to be read"):
                await asyncio.to_thread(self.notebook.reload)
            if paused:
                self._launch(self._limits)

    async def _follow_documents(self) -> None:
        """Store afresh each of the user's files that has changed. An edit of an unchanged file's finding stands."""
        for path, stored in list(self.notebook.checksums.items()):
            with suppress(PageError):  # one that has gone stays as it was stored
                page = await self._tools.reader.read_file(Path(path))
                if checksum(page) != stored:
                    self._record_finding(Finding(page, self.notebook.topic))

    def _record_finding(self, finding: Finding) -> None:
        self.notebook.add(finding)
        emit(Notice(f"{Path(finding.page.url).name} has changed, and is read again."))
        if self._tools.documents and finding.page.url in self._tools.documents.titles:
            self._tools.documents.add(finding.page)

    async def close(self) -> None:
        self.closed = True
        await self.halt()
        self.notebook.close()
