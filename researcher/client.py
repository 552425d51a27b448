"""The public API. It wires the parts together, and turns the engine's coroutines into plain calls."""

import asyncio
import atexit
import os
from collections.abc import Callable, Coroutine, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self, overload

from . import config as configuration
from .answer.agent import deep_answer
from .answer.conversation import Earlier, carry_on, history_of
from .answer.notebook import Notebook
from .answer.opening import open_all
from .answer.quick import quick_answer
from .answer.tools import Tools
from .config import Settings
from .errors import UsageError
from .events import Listener, Meter
from .models.finder import ModelFinder
from .models.own import ChatModel
from .render.result import Opened, Result
from .research.control import SessionControl
from .research.handle import Research, check_limits, checked_question
from .results import SearchResult
from .search.chain import SearchChain
from .search.own import OwnSearch, Searcher
from .search.services import services_for
from .session.file import SessionFile, find_session
from .session.listing import Listed, list_sessions
from .util.background import BackgroundThread
from .util.cache import Cache
from .web.reader import Reader


class Researcher:
    """Takes any setting in docs/settings.md as a keyword. Listeners are called on the background thread."""

    def __init__(
        self,
        *,
        config: str | Path | None = None,
        settings: Settings | None = None,
        on_event: Listener | None = None,
        model: str | ChatModel | None = None,
        search: str | Sequence[str] | Searcher | None = None,
        **options: Any,
    ) -> None:
        own_model = None if model is None or isinstance(model, str) else model
        own_search = None if search is None or isinstance(search, str | Sequence | set) else search
        named = {"model": model if own_model is None else None, "search": search if own_search is None else None}
        settings = settings or configuration.load(config, None, **named, **options)
        services = services_for(settings) if own_search is None else [OwnSearch(own_search)]
        self._on_event = on_event
        self._cache = Cache(settings.cache_dir if settings.cache else None)
        self._models = ModelFinder(settings, self._cache, own_model)
        # One object's results must not be served as another's, so those of the user's own aren't cached.
        chain = SearchChain(services, settings, self._cache if own_search is None else Cache(None))
        self._tools = Tools(settings, chain, Reader(settings, self._cache), self._models.find)
        self._has_own_search = own_search is not None
        self._sessions: list[SessionControl] = []
        self._background = BackgroundThread()
        self._closed = False
        atexit.register(self.close)

    @property
    def settings(self) -> Settings:
        return self._models.settings

    @property
    def needs_model(self) -> bool:
        """Whether Ollama runs, but has no chat model."""
        return self._models.needs_model

    @property
    def model_problem(self) -> str:
        """Why no model was found, or "". Each later call looks for one again."""
        return self._models.problem

    def quick_search(self, question: str, *, earlier: Earlier = None, on_event: Listener | None = None) -> Result:
        """Answer from a search. `earlier` is the last answer, or the conversation as a list of {role, content}."""
        return self._answer(quick_answer, question, earlier, on_event)

    def agentic_search(self, question: str, *, earlier: Earlier = None, on_event: Listener | None = None) -> Result:
        """Search, open and read until the question is answered or a limit is reached. The result has the steps."""
        return self._answer(deep_answer, question, earlier, on_event)

    def _answer(
        self,
        answer: Callable[..., Coroutine[Any, Any, Result]],
        question: str,
        earlier: Earlier,
        on_event: Listener | None,
    ) -> Result:
        message, history, meter = checked_question(question), history_of(earlier), Meter()
        result = self._call(answer(self._tools, Notebook(message), message, history), meter, on_event)
        result.stats = meter.read()
        return carry_on(result, history, message)

    @overload
    def research(
        self, question: str, *, cycles: int | None = ..., minutes: float | None = ..., on_event: Listener | None = ...,
        wait: Literal[True] = ...,
    ) -> Result: ...  # fmt: skip

    @overload
    def research(
        self, question: str, *, cycles: int | None = ..., minutes: float | None = ..., on_event: Listener | None = ...,
        wait: Literal[False],
    ) -> Research: ...  # fmt: skip

    def research(
        self,
        question: str,
        *,
        cycles: int | None = None,
        minutes: float | None = None,
        on_event: Listener | None = None,
        wait: bool = True,
    ) -> Result | Research:
        """Research until a limit is reached, or with no limit until a cycle adds little, and return the summary.

        With `wait=False`, return the running research at once. With no limit it then goes on until stopped.
        """
        check_limits(cycles, minutes)
        research = self.new_session(question, on_event=on_event)
        if not wait:
            research.start(cycles=cycles, minutes=minutes)
            return research
        with research:
            return research.run(cycles=cycles, minutes=minutes)

    def new_session(self, question: str, *, on_event: Listener | None = None) -> Research:
        """Make the session file. Nothing runs until `start` or `run`."""
        topic = checked_question(question)
        self._call(self._tools.prepare(), on_event)
        return self._research(
            Notebook(
                topic,
                scope=self._tools.scope,
                file=SessionFile.create(Path(self.settings.sessions_dir), topic, self._tools.scope),
            ),
            on_event,
        )

    def open_session(self, path: str | Path | None = None, *, on_event: Listener | None = None) -> Research:
        """Reopen a session file, by default the latest."""
        found = find_session(Path(self.settings.sessions_dir), path)
        return self._research(self._call(asyncio.to_thread(Notebook.open, found), on_event), on_event)

    def sessions(self) -> list[Listed]:
        return list_sessions(Path(self.settings.sessions_dir))

    def _research(self, notebook: Notebook, on_event: Listener | None) -> Research:
        control = SessionControl(self._tools, notebook)
        self._sessions = [*(other for other in self._sessions if not other.closed), control]
        return Research(control, self._background, self._on_event, on_event)

    def web_search(self, query: str, max_results: int = 10) -> list[SearchResult]:
        if type(max_results) is not int or not 1 <= max_results <= 50:
            raise UsageError(f"max_results must be a whole number from 1 to 50, not {max_results!r}.")
        return self._call(self._tools.search.search(checked_question(query), max_results))

    def open_url(self, urls: str | Iterable[str], question: str | None = None) -> list[Opened]:
        """Fetch pages side by side. There is one entry for each, and a failure is that entry's `error`."""
        return self._call(open_all(self._tools, _names(urls), _optional(question), local=False))

    def open_file(self, paths: str | Path | Iterable[str | Path], question: str | None = None) -> list[Opened]:
        return self._call(open_all(self._tools, _names(paths), _optional(question), local=True))

    def connect(self, *, on_event: Listener | None = None) -> str | None:
        """Find the model and start loading it. Returns its name, or None in the no-model mode."""
        self._call(self._tools.connect(), on_event)
        return self._tools.model.name if self._tools.model else None

    def models(self) -> list[str]:
        return self._call(self._models.names())

    def use_model(self, name: str, *, on_event: Listener | None = None) -> None:
        """Switch models. If the new one can't be had, the old one stays."""
        before, self._models.settings = self.settings, replace(self.settings, model=name)
        try:
            self._call(self._tools.connect(again=True), on_event)
        except BaseException:
            self._models.settings = before
            raise

    def set_contact(self, address: str) -> None:
        """Give sites this e-mail or web address from now on, in later runs too. Wikipedia asks for one."""
        settings = self._models.settings = configuration.with_contact(self.settings, address)
        self._tools.reader.fetcher.identify(settings.contact)
        if not self._has_own_search:
            self._tools.search.use(services_for(settings), settings)

    def pull_model(self, name: str, progress: Callable[[int, int], None]) -> None:
        """Download a model to Ollama and use it. `progress` gets the bytes done and the total."""
        self._call(self._models.ollama.pull(name, progress))
        self.use_model(name)

    def ranks_by_meaning(self) -> bool:
        return self._call(self._tools.meaning()) is not None

    def _call[T](self, work: Coroutine[Any, Any, T], *listeners: Listener | None) -> T:
        return self._background.call(work, *listeners, self._on_event)

    def cancel(self) -> None:
        """From another thread, make the calls in progress raise CancelledError. Background research goes on."""
        self._background.cancel()

    def close(self) -> None:
        async def close_parts() -> None:
            await asyncio.gather(*(control.close() for control in self._sessions))
            await asyncio.gather(self._tools.reader.close(), self._models.close())
            self._cache.close()

        if not self._closed:
            self._closed = True
            atexit.unregister(self.close)
            self._background.close(close_parts())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _names(given: object) -> list[str]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    for name in names:
        if not isinstance(name, str | os.PathLike):
            raise UsageError(f"Give an address or path as text, or a list of them, not {type(name).__name__}.")
    return list(map(str, names))


def _optional(question: str | None) -> str:
    return "" if question is None else checked_question(question)
