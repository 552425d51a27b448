"""What the prompt shows. Everything printed passes through one queue, so the engine never waits for the terminal."""

import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import Queue
from typing import Any

from .. import events
from ..render import layout
from ..render.result import Result
from ..results import Claim
from ..util.text import clean


class Screen:
    def __init__(self) -> None:
        self.waits = events.Waits()
        self.last: Result | None = None  # what source numbers refer to
        self._streamed: list[Claim] = []
        self._queue: Queue[Callable[[], Any]] = Queue()
        threading.Thread(target=self._print_forever, name="screen", daemon=True).start()

    def say(self, text: str, style: str = "") -> None:
        def line() -> list[Any]:
            from rich.text import Text

            return [Text(clean(text), style)]

        self._queue.put(line)

    def show(self, *parts: Any) -> None:
        self._queue.put(lambda: parts)

    def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.WaitStarted | events.WaitEnded):
            self.waits(event)
        else:
            self._queue.put(lambda: self._lines(event))

    def result(self, result: Result) -> None:
        """Show what hasn't streamed already."""
        self.last = result
        self._queue.put(lambda: self._rest_of(result))

    def flush(self) -> None:
        self._queue.join()

    def _lines(self, event: events.Event) -> list[Any]:
        from ..render import terminal
        from . import progress

        if isinstance(event, events.KeyFindings):
            # Unnumbered: the summary that follows gives these sources their numbers.
            quotes = [layout.Statement(claim.wording) for claim in event.result.claims]
            title = layout.Heading(event.result.question)
            return terminal.draw([layout.Heading("Key findings"), layout.Items(quotes), title] if quotes else [])
        if isinstance(event, events.ClaimWritten):
            if any(claim.shape == "row" for claim in event.result.lead):  # a table is drawn once it is whole
                return []
            self._streamed = list(event.result.lead)
            return terminal.draw(layout.lead(event.result, len(self._streamed) - 1))
        return list(progress.lines(event))

    def _rest_of(self, result: Result) -> list[Any]:
        from ..render import terminal
        from . import display

        shown, self._streamed = self._streamed, []
        start = len(shown) if result.lead[: len(shown)] == shown else 0
        parts = [*layout.lead(result, start), *layout.body(result), *layout.sources(result)]
        return [*terminal.draw(parts), *[display.footer(result)] * bool(result.claims or not result.answered)]

    def _print_forever(self) -> None:
        while True:
            make = self._queue.get()
            try:
                if parts := make():
                    from rich.console import Console, Group

                    with suppress(OSError, ValueError, SystemExit):  # the terminal may have gone
                        Console(highlight=False).print(Group(*parts))
            except Exception:  # one bad line must not silence the rest
                traceback.print_exc()
            finally:
                self._queue.task_done()
