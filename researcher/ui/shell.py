"""What each line typed at the prompt does. Slow work runs in order on one thread, so the prompt stays live."""

from __future__ import annotations

import difflib
import re
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import partial
from queue import Queue
from typing import TYPE_CHECKING

from ..config import Settings
from ..errors import ResearchError, UsageError
from ..events import Event, Meter, ResearchEnded
from ..render.result import Result
from ..util.paths import user_path
from ..util.text import count, one_line
from .commands import COMMANDS, help_rows, parse
from .screen import Screen

if TYPE_CHECKING:
    from ..client import Researcher
    from ..research.handle import Research


class Shell:
    def __init__(self, settings: Settings, screen: Screen) -> None:
        self.screen = screen
        self.researcher: Researcher
        self.research: Research | None = None
        self.model_name = ""
        self.leaving = False
        self._settings = settings
        self._conversation: list[Result | dict[str, object]] = []
        self._last_answer: Result | None = None
        self._last_question = ""
        self._summed_up = False  # the loop hasn't run since the last summary
        self._used = Meter()
        self._jobs: Queue[Callable[[], None]] = Queue()
        self._round = 0  # Ctrl+C starts a new one, which voids the jobs still queued
        threading.Thread(target=self._work_forever, name="shell", daemon=True).start()

    def connect(self) -> None:
        """Import the engine and find the model. This is the first job, done while the user types."""
        from ..client import Researcher

        self.researcher = Researcher(settings=self._settings, on_event=self._on_event)
        self.model_name = self.researcher.connect() or "no model"

    @property
    def busy(self) -> bool:
        return self._jobs.unfinished_tasks > 0

    @property
    def researching(self) -> bool:
        return self.research is not None and self.research.status().state != "stopped"

    def handle(self, line: str) -> None:
        line = one_line(line)
        command, rest = parse(line)
        if command:
            action = partial(getattr(self, f"do_{command.name}"), *[rest] * bool(command.usage))
            if not re.fullmatch(command.arguments, rest, re.IGNORECASE):
                self.screen.say(f"Use it like this: /{command.name} {command.usage} ({command.summary})", "yellow")
            elif command.instant and (self.research or not self.busy or command.name in ("help", "stats", "exit")):
                self._guarded(action)
            else:
                self.submit(action)
        elif line.startswith("/"):
            near = difflib.get_close_matches(line[1:].partition(" ")[0], [command.name for command in COMMANDS], 1)
            self.screen.say(f"Unknown command. {f'Did you mean /{near[0]}? ' if near else ''}h lists them.", "yellow")
        elif line.startswith("@"):
            self.submit(partial(self._start, line[1:]))
        elif number := re.fullmatch(r"\[?([0-9]{1,4})\]?", line):
            self.submit(partial(self._source, int(number[1])))
        elif line:
            self.submit(partial(self._ask, line))

    def submit(self, job: Callable[[], None]) -> None:
        round = self._round
        self._jobs.put(lambda: job() if round == self._round else None)

    def wait(self) -> None:
        self._jobs.join()

    def interrupt(self) -> None:
        """Ctrl+C: cancel the answer being written, or else pause the research."""
        if self.busy and self.model_name:
            self._round += 1
            self.researcher.cancel()
            self.screen.say("Cancelled. Ctrl+C again leaves.", "yellow")
        elif self.research and self.research.status().state == "running":
            self.research.pause()
            self.screen.say("Paused; nothing is lost. c continues, q sums up, Ctrl+C again leaves.", "yellow")
        else:
            self.screen.say("Ctrl+C again leaves.", "dim")

    def close(self) -> None:
        self._round += 1
        if self.research:
            self.screen.say(f"Saved in {self.research.path}. `resume` reopens it.", "dim")
        if self.model_name:
            self.researcher.close()

    def _work_forever(self) -> None:
        while True:
            self._guarded(self._jobs.get())
            self._jobs.task_done()

    def _guarded(self, job: Callable[[], None]) -> None:
        try:
            job()
        except CancelledError:
            pass
        except ResearchError as error:
            self.screen.say(one_line(str(error)), "red")
        except Exception as error:  # a fault of ours must not take the prompt, and the research, with it
            self.screen.say(f"Internal error: {one_line(repr(error))}. The session file is safe.", "red")

    def _on_event(self, event: Event) -> None:
        self._used(event)
        self.screen.on_event(event)
        if isinstance(event, ResearchEnded) and event.failed:
            self.screen.say("Research has stopped. c tries again, and q sums up what was found.", "yellow")

    def _open(self) -> Research:
        if not self.research:
            raise UsageError("No research is open. Start some with @ and a question, or reopen some with /resume.")
        return self.research

    def _start(self, question: str) -> None:
        research = self.researcher.new_session(question)
        self._switch_to(research)
        research.start()
        self.screen.say(f"Researching into {research.path.name}. s status, f focus, p pause, q stop; or ask.", "dim")

    def _switch_to(self, research: Research | None) -> None:
        if self.research:
            self.research.close()
            self.screen.say(f"Closed {self.research.path.name}; /resume reopens it.", "dim")
        self.research, self._conversation, self._last_answer, self.screen.last = research, [], None, None
        self._summed_up = False

    def _ask(self, question: str, *, web: bool = False, deep: bool = False) -> None:
        self._last_question = question
        if self.research:
            self._summed_up |= not self.researching and self.research.summarised
            result = self.research.ask(question, web=web, deep=deep)
        else:
            search = self.researcher.agentic_search if deep else self.researcher.quick_search
            earlier = self._conversation
            self._conversation = [*earlier, {"role": "user", "content": question}]  # in case it fails or is cancelled
            result = search(question, earlier=earlier)
            self._conversation, self._last_answer = [result], result if result.claims else self._last_answer
        self.screen.result(result)
        if self.research and not result.answered and not web and self.research.uses_web:
            self.screen.say("w sends this question to the web; with @ before it, it starts new research.", "dim")
        elif not result.answered and not deep:
            self.screen.say("/deep looks further.", "dim")
        if self.research and self._summed_up and web and not self.research.summarised:
            self.screen.say("The new pages are saved. /summary writes the summary again with them.", "dim")

    def _source(self, number: int) -> None:
        from . import display

        result = self.screen.last
        source = next((source for source in result.sources if source.n == number), None) if result else None
        if not result or not source:
            raise UsageError(f"The last answer has no source [{number}].")
        self.screen.show(*display.source_quotes(result, source))

    def _area(self, number: str) -> str:
        areas = self._open().status().areas
        if not 1 <= int(number) <= len(areas):
            raise UsageError(f"There is no area {number}. f shows their numbers.")
        return areas[int(number) - 1].title

    def _steer(self, title: str, priority: int) -> None:
        self._open().steer(title, priority)
        later = "" if self.researching or not priority else " c goes on with the research."
        self.screen.say(f"“{title}” {f'has priority {priority}' if priority else 'is dropped'}.{later}")

    def do_status(self) -> None:
        from . import display

        self.screen.show(*display.status_lines(self.research.status())) if self.research else self.do_stats()

    def do_stats(self) -> None:
        from . import display

        used = self._used.read()
        self.screen.say(f"Since the start: {display.cost(used)}, {count(used.searches, 'search')}.")

    def do_focus(self) -> None:
        from . import display

        self.screen.show(display.focus(self._open().status()))

    def do_best(self) -> None:
        from ..render import layout, terminal

        result = self.screen.last = self._open().findings()
        if result.claims:
            self.screen.show(*terminal.draw(layout.whole(result)))
        else:
            self.screen.say("Nothing has been found yet.")

    def do_pause(self) -> None:
        self._open().pause()
        self.screen.say("Paused. Assessing the findings…")
        self.screen.result(self._open().assess())
        self.screen.say("c continues, and q stops and sums up.", "dim")

    def do_continue(self) -> None:
        self._open().start()
        self._summed_up = False
        self.screen.say("Researching.")

    def do_stop(self) -> None:
        if not self.research or (not self.researching and (self._summed_up or self.research.summarised)):
            self.do_exit()
        else:
            self.do_summary()

    def do_summary(self) -> None:
        research = self._open()
        self.screen.say("Stopping." if self.researching else "Summing up.")
        try:
            result = research.stop()
        except CancelledError:  # Ctrl+C gives up on the model, not on the summary
            result = research.stop(use_model=False)
        self.screen.result(result)
        saved = f"Saved in {research.path} and .md."
        self.screen.say(f"{saved} Ask about it, type a source's number, c to go on, or @ for new research.", "dim")

    def do_add(self, title: str) -> None:
        self._steer(title, 5)

    def do_drop(self, number: str) -> None:
        self._steer(self._area(number), 0)

    def do_priority(self, arguments: str) -> None:
        number, priority = arguments.split()
        self._steer(self._area(number), int(priority))

    def do_deep(self, question: str) -> None:
        if not question and not self._last_question:
            raise UsageError("Give a question, as in: /deep Where was the author of Middlemarch born?")
        self._ask(question or self._last_question, web=True, deep=True)

    def do_steps(self) -> None:
        from . import display

        if not self.screen.last or not self.screen.last.steps:
            raise UsageError("The last answer has no steps. /deep gives one that has.")
        self.screen.show(display.steps(self.screen.last))

    def do_web(self) -> None:
        if not self._last_question:
            raise UsageError("Ask a question first; w then sends it to the web.")
        if not (self.research or self._settings).uses_web:
            raise UsageError("Only your documents are in use. Start with --web to search the web as well.")
        self._ask(self._last_question, web=True)

    def do_export(self, name: str) -> None:
        from ..session import export

        name, questions = name.removesuffix("+").strip(), name.endswith("+")
        result = self._last_answer if self._last_answer and name else self._open().report(questions=questions)
        path = user_path(name) if name else export.beside(self._open().path, ".html")
        export.save(result, path)
        self.screen.say(f"Wrote {path}")

    def do_sessions(self) -> None:
        from . import display

        self.screen.show(display.sessions(self.researcher.sessions(), self._settings.sessions_dir))

    def do_resume(self, name: str) -> None:
        self._switch_to(self.researcher.open_session(name or None))
        status = self._open().status()
        size = f"{count(status.pages, 'page')}, {count(status.cycle, 'cycle')}"
        self.screen.say(f"Opened “{status.topic}” ({size}). Ask about it, or c to go on researching.")

    def do_new(self) -> None:
        self._switch_to(None)

    def do_model(self, name: str) -> None:
        if name:
            self.researcher.use_model(name)
            self.model_name = self.researcher.connect() or "no model"
            self.screen.say(f"Using {self.model_name}.")
        else:
            names = [f"{'*' if model == self.model_name else ' '} {model}" for model in self.researcher.models()]
            self.screen.say("\n".join([*names, "/model NAME switches; /model none uses no model."]))

    def do_contact(self, address: str) -> None:
        self.researcher.set_contact(address := "" if address.lower() == "none" else address)
        self.screen.say(f"Sites are given {address or 'no contact address'} from now on, in later runs too.")

    def do_doctor(self) -> None:
        from . import doctor

        self.screen.show(doctor.table(list(doctor.examine(self.researcher.settings))))

    def do_help(self) -> None:
        from . import display

        self.screen.show(display.table(help_rows()))

    def do_exit(self) -> None:
        self.leaving = True
