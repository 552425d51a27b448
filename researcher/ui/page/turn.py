"""One exchange on the page, and the file that keeps the quick ones from one start to the next."""

import json
import os
import re
import shutil
import tempfile
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from researcher import Result, SessionError, events
from researcher.render.html import fragment

KEPT = 100  # turns
_STEPS = (
    events.Notice, events.Planned, events.StepStarted, events.Searched, events.PageRead, events.PageSkipped,
    events.ResearchEnded,
)  # fmt: skip


@dataclass(eq=False)
class Turn:
    question: str
    message: str = ""  # what the engine gets: the question, and the path of each attached file
    html: str = ""  # the answer so far
    answer: str = ""  # as text, if it may be repeated to a search service
    in_research: bool = False  # the session file keeps it
    queued: bool = False
    result: Result | None = None
    error: str = ""
    steps: deque[events.Event] = field(default_factory=lambda: deque(maxlen=100))
    alerts: deque[tuple[str, events.Notice]] = field(default_factory=lambda: deque(maxlen=4))  # each with its time

    def hear(self, event: events.Event) -> None:
        if isinstance(event, _STEPS):
            self.steps.append(event)
        if isinstance(event, events.ClaimWritten | events.KeyFindings):
            self.html = fragment(event.result)
        elif isinstance(event, events.ResearchEnded) and event.failed:
            self.error = event.reason
        elif isinstance(event, events.Notice) and (event.warning or self.alerts):  # a later notice may lift a warning
            others = [alert for alert in self.alerts if alert[1] != event]
            self.alerts = deque([*others, (time.strftime("%H:%M"), event)], self.alerts.maxlen)

    def show(self, result: Result) -> None:
        self.result, self.html = result, fragment(result)
        self.answer = result.answer * all(one.url.startswith(("http://", "https://")) for one in result.sources)

    @property
    def history(self) -> list[Result | dict[str, object]]:
        said = {"user": self.message, "assistant": self.answer}
        return (
            [self.result] if self.result else [{"role": role, "content": text} for role, text in said.items() if text]
        )


class Store:
    """A hidden folder that only the user can read. Its methods raise SessionError."""

    def __init__(self, sessions: str) -> None:
        self._folder = Path(sessions, ".page").absolute()
        self._file = self._folder / "chat.json"

    def load(self) -> list[Turn]:
        with suppress(OSError, ValueError, TypeError):
            kept = json.loads(self._file.read_bytes())
            return [Turn(question, message, html, answer) for question, message, html, answer in kept]
        return []

    def save(self, turns: Iterable[Turn]) -> None:
        kept = [[one.question, one.message, one.html, one.answer] for one in turns if one.html and not one.in_research]
        self._put("chat.json", json.dumps(kept[-KEPT:]).encode(), self._file)

    def attach(self, name: str, body: bytes) -> Path:
        """Keep an uploaded file under its own name, as far as that is safe."""
        return self._put(re.sub(r"[^\w. -]", "_", name)[-60:].lstrip(". "), body)

    def forward_to(self, address: str) -> Path:
        """A file that sends a browser on to this address."""
        markup = f'<meta http-equiv="refresh" content="0; url={address}">'
        return self._put("open.html", markup.encode(), self._folder / "open.html")

    def _put(self, name: str, body: bytes, place: Path | None = None) -> Path:
        """Write a file in a new folder of its own, and then move it to `place`, if that is given."""
        try:
            self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._folder.mkdir(0o700, exist_ok=True)
            (path := Path(tempfile.mkdtemp(prefix="", dir=self._folder), name)).write_bytes(body)
            if place:
                os.replace(path, place)
                path.parent.rmdir()
        except OSError as error:
            raise SessionError(f"Can't save in {self._folder}: {error.strerror}. Check its free space.") from error
        return place or path

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
