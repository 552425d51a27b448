"""The conversation. Slow calls run on a thread, so drawing the page never waits for one, or starts one twice."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field

from researcher import Research, Researcher, ResearchError, Result, events
from researcher.config import Settings
from researcher.results import Writeup

DEPTHS = ("Quick", "Agent", "Research")
_STEPS = (
    events.Notice, events.Planned, events.StepStarted, events.Searched, events.PageRead, events.PageSkipped,
    events.ResearchEnded,
)  # fmt: skip


@dataclass
class Turn:
    question: str
    steps: deque[events.Event] = field(default_factory=lambda: deque(maxlen=100))
    so_far: Writeup | None = None  # it grows as sentences pass the check
    result: Result | None = None
    error: str = ""

    def hear(self, event: events.Event) -> None:
        if isinstance(event, _STEPS):
            self.steps.append(event)
        elif isinstance(event, events.ClaimWritten | events.KeyFindings):
            self.so_far = event.result


class Chat:
    def __init__(self, settings: Settings) -> None:
        self.researcher = Researcher(settings=settings)
        self.model_notes = Turn("")  # what was said while the model was found: that there is none, or that it charges
        self.turns: list[Turn] = []
        self.depth = DEPTHS[0]
        self.research: Research | None = None
        self.research_turn: Turn | None = None
        self._busy = threading.Lock()

    @property
    def busy(self) -> bool:
        return self._busy.locked()

    @property
    def state(self) -> str:
        return self.research.status().state if self.research else "stopped"

    def use_model(self, name: str) -> None:
        self.model_notes = Turn("")
        self.researcher.use_model(name, on_event=self.model_notes.hear)

    def send(self, question: str) -> None:
        turn, depth = Turn(question), self.depth
        earlier = [one.result or {"role": "user", "content": one.question} for one in self.turns]

        def work() -> Result | None:
            if self.research:
                return self.research.ask(question, web=depth == "Agent", deep=depth == "Agent", on_event=turn.hear)
            if depth == "Research":
                self.research = self.researcher.research(question, on_event=turn.hear, wait=False)
                self.research_turn = turn
                return None
            search = self.researcher.agentic_search if depth == "Agent" else self.researcher.quick_search
            return search(question, earlier=earlier, on_event=turn.hear)

        self._start(turn, work)

    def sum_up(self) -> None:
        if self.research and self.research_turn:
            self._start(self.research_turn, self.research.stop)

    def reopen(self, path: str) -> None:
        def work() -> Result:
            self.research = self.researcher.open_session(path, on_event=turn.hear)
            self.research_turn, turn.question = turn, self.research.status().topic
            return self.research.report()

        self.clear()
        turn = Turn("Reopening…")
        self._start(turn, work)

    def clear(self) -> None:
        if self.research:
            self.research.close()
        self.turns, self.research, self.research_turn = [], None, None

    def _start(self, turn: Turn, work: Callable[[], Result | None]) -> None:
        def run() -> None:
            try:
                turn.result = work()
            except CancelledError:
                turn.error = "Cancelled."
            except ResearchError as error:
                turn.error = str(error)
            except Exception as error:  # a fault of ours must not leave the turn blank
                turn.error = f"Internal error: {error!r}. The session file is safe."
            finally:
                self._busy.release()

        if self._busy.acquire(blocking=False):
            turn.error, turn.result, turn.so_far = "", None, turn.result
            self.turns = [*(other for other in self.turns if other is not turn), turn]
            threading.Thread(target=run, daemon=True).start()
