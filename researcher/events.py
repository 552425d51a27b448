"""What the engine tells its listeners. The terminal, `--json` and the statistics all work from these."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from .results import Area, Claim, SearchResult, Stats, Step, Writeup


@dataclass(frozen=True)
class Notice:
    text: str
    warning: bool = False


@dataclass(frozen=True, eq=False)
class WaitStarted:
    what: str
    since: float  # time.monotonic()


@dataclass(frozen=True)
class WaitEnded:
    wait: WaitStarted


@dataclass(frozen=True)
class Planned:
    cycle: int
    areas: tuple[Area, ...]
    planned_by: str


@dataclass(frozen=True)
class Searched:
    query: str
    results: int
    found: tuple[SearchResult, ...] = ()  # from the web


@dataclass(frozen=True)
class PageRead:
    url: str
    title: str
    excerpt: str = ""


@dataclass(frozen=True)
class PageSkipped:
    url: str
    reason: str


@dataclass(frozen=True)
class AreaFinished:
    title: str
    sources: int


@dataclass(frozen=True)
class ModelUsed:
    prompt_tokens: int
    output_tokens: int
    seconds: float


@dataclass(frozen=True)
class Spent:
    """A model or search service that may charge for it was used."""

    tokens: int = 0
    searches: int = 0


@dataclass(frozen=True)
class StepStarted:
    """The browsing agent's next step. Several may be under way at once."""

    number: int
    step: Step


@dataclass(frozen=True)
class Checked:
    seconds: float


@dataclass(frozen=True)
class KeyFindings:
    """The best findings, sent before the model writes the summary."""

    result: Writeup


@dataclass(frozen=True)
class ClaimWritten:
    """A sentence of the direct answer has passed the check. `result` is the answer so far."""

    result: Writeup
    claim: Claim


@dataclass(frozen=True)
class ResearchEnded:
    """The loop has reached its limit, or can't go on."""

    reason: str
    failed: bool = False


Event = (
    Notice | WaitStarted | WaitEnded | Planned | Searched | PageRead | PageSkipped | AreaFinished | ModelUsed
    | Spent | StepStarted | Checked | KeyFindings | ClaimWritten | ResearchEnded
)  # fmt: skip
Listener = Callable[[Event], None]

# Tasks inherit the listeners of the call that started them, so calls made side by side don't hear each other.
_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())


def emit(event: Event) -> None:
    for listener in _listeners.get():
        listener(event)


@contextmanager
def listening(*listeners: Listener | None) -> Iterator[None]:
    token = _listeners.set((*_listeners.get(), *filter(None, listeners)))
    try:
        yield
    finally:
        _listeners.reset(token)


@contextmanager
def waiting(what: str) -> Iterator[None]:
    wait = WaitStarted(what, time.monotonic())
    emit(wait)
    try:
        yield
    finally:
        emit(WaitEnded(wait))


class Meter:
    """A listener that adds events up into statistics."""

    def __init__(self) -> None:
        self._stats = Stats()
        self._start = time.monotonic()

    def __call__(self, event: Event) -> None:
        stats = self._stats
        match event:
            case ModelUsed():
                stats.model_calls += 1
                stats.prompt_tokens += event.prompt_tokens
                stats.output_tokens += event.output_tokens
                stats.model_seconds += event.seconds
            case Spent():
                stats.paid_tokens += event.tokens
                stats.paid_searches += event.searches
            case Checked():
                stats.check_seconds += event.seconds
            case Searched():
                stats.searches += 1
            case PageRead():
                stats.pages += 1

    def read(self) -> Stats:
        return Stats(**{**vars(self._stats), "seconds": time.monotonic() - self._start})


class Waits:
    """A listener that knows what is being waited for."""

    def __init__(self) -> None:
        self._open: dict[WaitStarted, None] = {}

    def __call__(self, event: Event) -> None:
        if isinstance(event, WaitStarted):
            self._open[event] = None
        elif isinstance(event, WaitEnded):
            self._open.pop(event.wait, None)

    def longest(self) -> str:
        """The model, if it is at work; or else the oldest wait; or "". Safe to call from any thread."""
        waits = sorted(self._open.copy(), key=lambda wait: (" to " not in wait.what, wait.since))
        return f"waiting {time.monotonic() - waits[0].since:.0f} s for {waits[0].what}" if waits else ""
