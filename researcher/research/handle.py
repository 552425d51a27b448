"""The public face of one open session."""

import time
from collections import deque
from collections.abc import Coroutine, Iterator
from concurrent.futures import CancelledError
from typing import Any, Self

from ..answer.conversation import Earlier, history_of
from ..errors import ResearchError, UsageError
from ..events import Event, Listener, Notice
from ..render.result import Result
from ..util.background import BackgroundThread
from ..util.text import one_line
from .control import SessionControl, Status
from .loop import Limits

MAX_QUESTION = 2000  # characters


def checked_question(text: str) -> str:
    text = one_line(text) if isinstance(text, str) else ""
    if not any(map(str.isalnum, text)):
        raise UsageError("The question is empty. Type it in words.")
    if len(text) > MAX_QUESTION:
        raise UsageError(f"The question is over {MAX_QUESTION:,} characters. Shorten it; give long text with --docs.")
    return text


def check_limits(cycles: int | None, minutes: float | None) -> None:
    bad_cycles = cycles is not None and (not isinstance(cycles, int) or cycles < 1)
    if bad_cycles or (minutes is not None and not (isinstance(minutes, int | float) and 0 < minutes < 1e7)):
        raise UsageError("The limits on cycles and minutes must be above zero, and cycles a whole number.")


class Research:
    """An open session. Its loop runs in the background, and every method may be called meanwhile."""

    def __init__(
        self,
        control: SessionControl,
        background: BackgroundThread,
        hears_all: Listener | None,
        on_event: Listener | None,
    ) -> None:
        assert control.notebook.file
        self.path = control.notebook.file.path
        self._control = control
        self._background = background
        self._unread: deque[Event] = deque(maxlen=1000)
        self._listeners: tuple[Listener | None, ...] = (control.meter, self._unread.append, hears_all)
        self._on_event = on_event

    def _call[T](self, work: Coroutine[Any, Any, T], on_event: Listener | None = None) -> T:
        return self._background.call(work, *self._listeners, on_event or self._on_event)

    def events(self) -> Iterator[Event]:
        """The events not yet taken (1,000 at most), then each new one, until the loop ends or is paused."""
        while True:
            running = self._control.state == "running"
            while self._unread:
                yield self._unread.popleft()
            if not running:
                return
            time.sleep(0.05)

    def report(self, *, questions: bool = False) -> Result:
        """The stored summary; or, if the findings have changed since, a new one, with no model and no streaming.

        With `questions`, those asked in the session follow it, with their answers.
        """
        return self._background.call(self._control.current_report(questions=questions), self._notices)

    def answers(self) -> list[Result]:
        """Every question asked in the session, with its answer, oldest first."""
        return self._call(self._control.answers())

    def _notices(self, event: Event) -> None:
        if isinstance(event, Notice):
            for listener in (*self._listeners, self._on_event):
                if listener:
                    listener(event)

    def status(self) -> Status:
        return self._control.status()

    def start(self, *, cycles: int | None = None, minutes: float | None = None) -> None:
        """Start the loop, or go on after a pause or a stop. With no limit it runs until stopped."""
        check_limits(cycles, minutes)
        self._call(self._control.start(Limits(cycles, minutes)))

    def run(self, *, cycles: int | None = None, minutes: float | None = None) -> Result:
        """Run unattended, as `Researcher.research` does, and return the summary."""
        check_limits(cycles, minutes)
        self._call(self._control.start(Limits(cycles, minutes, until_dry=not (cycles or minutes), patient=False)))
        self.wait()
        if self._control.closed:  # from another thread
            raise CancelledError
        if self.error and not self.status().pages:
            raise self.error
        return self.stop()

    @property
    def error(self) -> ResearchError | None:
        """What ended the loop early, if anything did."""
        return self._control.error

    def wait(self) -> None:
        self._call(self._control.wait())

    @property
    def summarised(self) -> bool:
        """Whether the stored summary covers everything found."""
        return self._control.notebook.summary_is_current

    @property
    def uses_web(self) -> bool:
        """Whether this session may search the web. One that began with only documents remembers that."""
        return self._control.uses_web

    def halt(self) -> None:
        """Stop the loop, with no summary."""
        self._call(self._control.halt())

    def pause(self) -> None:
        self._call(self._control.pause())

    def steer(self, area: str, priority: int) -> None:
        """Add a focus area, or change its priority: 5 goes first, and 0 drops it."""
        self._call(self._control.steer(area, priority))

    def findings(self) -> Result:
        """The best findings so far, with no model call."""
        return self._call(self._control.findings())

    def assess(self) -> Result:
        return self._call(self._control.assess())

    def ask(
        self,
        question: str,
        *,
        web: bool = False,
        deep: bool = False,
        earlier: Earlier = None,
        on_event: Listener | None = None,
    ) -> Result:
        """Answer from the session file. With `web`, search first and store what is found. `deep` uses the agent.

        The conversation is the session's own, unless `earlier` gives another.
        """
        return self._call(
            self._control.ask(checked_question(question), history_of(earlier), web=web, deep=deep), on_event
        )

    def stop(self, *, use_model: bool = True) -> Result:
        """Stop the loop, then write and store the summary."""
        return self._call(self._control.summarise(use_model=use_model))

    def close(self) -> None:
        if not self._control.closed:
            self._call(self._control.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
