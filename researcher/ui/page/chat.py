"""The conversation. Slow calls run in order on a thread, so drawing the page never waits for one."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from queue import Queue

from researcher import Research, Researcher, ResearchError, events
from researcher.config import Settings

from .models import Models
from .turn import Store, Turn

DEPTHS = ("Quick", "Agent", "Research")


class Chat:
    def __init__(self, settings: Settings) -> None:
        self.waits = events.Waits()
        self.researcher = Researcher(settings=settings, on_event=self.waits)
        self.models = Models(self.researcher)
        self.store = Store(settings.sessions_dir)
        self.turns = self.store.load()
        self.depth = DEPTHS[0]
        self.research: Research | None = None
        self._research_turn = Turn("")  # where the loop's steps go
        self._jobs: Queue[tuple[Turn, Callable[[Turn], None]]] = Queue()
        threading.Thread(target=self._work_forever, daemon=True).start()

    @property
    def busy(self) -> bool:
        return self._jobs.unfinished_tasks > 0

    @property
    def state(self) -> str:
        return self.research.status().state if self.research else "stopped"

    def send(self, question: str, files: Sequence[tuple[str, bytes]] = (), *, web: bool = False) -> None:
        """`files` are names with their bytes. With research open, `web` searches as well."""
        depth = self.depth

        def work(turn: Turn) -> None:
            turn.message = " ".join([question, *(f'"{self.store.attach(*file)}"' for file in files)]).strip()
            turn.in_research, deep = self.research is not None, depth == "Agent"
            if self.research:
                turn.show(self.research.ask(turn.message, web=web or deep, deep=deep, on_event=turn.hear))
            elif depth == "Research" and not files:
                self._begin(turn)
            else:
                earlier = [said for one in self.turns[: self.turns.index(turn)] for said in one.history]
                search = self.researcher.agentic_search if deep else self.researcher.quick_search
                turn.show(search(turn.message, earlier=earlier, on_event=turn.hear))
                self.store.save(self.turns)

        self._queue(Turn(" ".join([question, *(f"📎 {name}" for name, _ in files)])), work)

    def start_research(self, question: str) -> None:
        self._queue(Turn(question, question), self._begin)

    def go_on(self) -> None:
        def work(turn: Turn) -> None:
            if self.research:
                self._research_turn = turn
                self.research.start()

        self._queue(Turn("Continue the research", in_research=True), work)

    def sum_up(self) -> None:
        def work(turn: Turn) -> None:
            if self.research:
                self._research_turn = turn
                turn.show(self.research.stop())

        self._queue(Turn("Stop and sum up", in_research=True), work)

    def reopen(self, path: str) -> None:
        def work(turn: Turn) -> None:
            research = self._open(turn, self.researcher.open_session(path, on_event=self._hear_research))
            turn.question = research.status().topic
            turn.show(research.report())
            for place, answer in enumerate(research.answers(), self.turns.index(turn) + 1):
                self.turns.insert(place, asked := Turn(answer.question, in_research=True))
                asked.show(answer)

        self._queue(Turn("Reopening…", in_research=True), work)

    def clear(self) -> None:
        if self.research:
            self.research.close()
        self.turns, self.research = [], None
        self.store.clear()

    def report_of(self, path: str) -> str:
        """Any session's report and questions, as a page of HTML."""
        if self.research and self.research.path.samefile(path):
            return self.research.report(questions=True).render("html")
        with self.researcher.open_session(path) as research:
            return research.report(questions=True).render("html")

    def _begin(self, turn: Turn) -> None:
        self._open(turn, self.researcher.new_session(turn.message, on_event=self._hear_research)).start()

    def _open(self, turn: Turn, research: Research) -> Research:
        """The research that was open leaves the page. Its file keeps it."""
        if self.research:
            self.research.close()
        self.turns[:] = [one for one in self.turns if one is turn or one.queued or not one.in_research]
        self.research, self._research_turn, turn.in_research = research, turn, True
        return research

    def _hear_research(self, event: events.Event) -> None:
        self._research_turn.hear(event)

    def _queue(self, turn: Turn, work: Callable[[Turn], None]) -> None:
        turn.queued = True
        self.turns.append(turn)
        self._jobs.put((turn, work))

    def _work_forever(self) -> None:
        while True:
            turn, work = self._jobs.get()
            turn.queued = False
            try:
                work(turn)
            except CancelledError:
                turn.error = "Cancelled."
            except ResearchError as error:
                turn.error = str(error)
            except Exception as error:  # a fault of ours must not leave the turn blank
                turn.error = f"Internal error: {error!r}. The session file is safe."
            if self.researcher.model_problem:
                turn.hear(events.Notice(self.researcher.model_problem, warning=True))
            self._jobs.task_done()
