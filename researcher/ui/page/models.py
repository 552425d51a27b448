"""The model in use and those on offer, looked up on a thread so that a server that hangs doesn't hang the page."""

import threading
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, Queue

from researcher import Researcher, ResearchError, events

EVERY = 3  # seconds


class Models:
    def __init__(self, researcher: Researcher) -> None:
        self.current = ""  # until the first look is over
        self.names: list[str] = []
        self.problem = ""  # why there is no model
        self.refusal = ""  # why the last switch failed
        self.notice = ""  # what is to be known about the model, such as that it may charge
        self.switches = 0  # that have been tried
        self._researcher = researcher
        self._wanted: Queue[str] = Queue()
        self.refresh()
        threading.Thread(target=self._look_forever, daemon=True).start()

    def refresh(self) -> None:
        self._wanted.put("")

    def use(self, name: str) -> None:
        self._wanted.put(name)

    def _look_forever(self) -> None:
        """While something is wrong it looks again unasked."""
        while True:
            name = ""
            with suppress(Empty):
                name = self._wanted.get(timeout=EVERY if self.problem or not self.current else None)
            with suppress(CancelledError):
                if name:
                    self._switch(name)
                self._look()
            self.switches += bool(name)

    def _switch(self, name: str) -> None:
        self.refusal = self.notice = ""
        try:
            self._researcher.use_model(name, on_event=self._hear)
        except ResearchError as error:
            self.refusal = f"Can't switch to {name}. {error}"

    def _look(self) -> None:
        try:
            self.current = self._researcher.connect(on_event=self._hear) or "none"
            self.problem = self._researcher.model_problem
        except ResearchError as error:
            self.current, self.problem = "none", str(error)
        with suppress(ResearchError):  # the last list stays
            self.names = self._researcher.models()

    def _hear(self, event: events.Event) -> None:
        if isinstance(event, events.Notice) and not event.warning:
            self.notice = event.text
