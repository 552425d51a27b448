"""The prompt: reads lines for the Shell, with a toolbar, history and completion."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.patch_stdout import StdoutProxy
from prompt_toolkit.utils import get_cwidth

from ..config import Settings
from ..errors import ResearchError
from ..util.text import count
from .commands import COMMANDS
from .screen import Screen
from .shell import Shell

GREETING = "Type @ and a question to research it, or just a question for a quick answer. h for help."


class _Commands(Completer):
    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor
        for command in COMMANDS:
            if f"/{command.name}".startswith("/" + typed.removeprefix("/")):
                yield Completion(f"/{command.name}", -len(typed), display_meta=command.summary)


def _history(settings: Settings) -> History:
    """It is kept with the sessions, which hold the same questions."""
    with suppress(OSError):
        path = Path(settings.sessions_dir, ".history")
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)
        return _History(path)
    return InMemoryHistory()


class _History(FileHistory):
    def store_string(self, string: str) -> None:
        with suppress(OSError):  # a full disk must not take the prompt away
            super().store_string(string)


class _Prompt:
    def __init__(self, shell: Shell, settings: Settings) -> None:
        self._shell = shell
        self._wanted = threading.Event()  # the start-up job needs the terminal
        self._served = threading.Event()
        self._failure: ResearchError | None = None
        keys = KeyBindings()

        @keys.add("c-d", filter=Condition(lambda: bool(self._session.default_buffer.text.strip())))
        def submit(event: KeyPressEvent) -> None:
            event.current_buffer.validate_and_handle()

        self._session: PromptSession[str | None] = PromptSession(
            "> ",
            history=_history(settings),
            completer=_Commands(),
            complete_while_typing=False,
            reserve_space_for_menu=0,
            key_bindings=keys,
            bottom_toolbar=self._toolbar,
            refresh_interval=0.5,
        )
        self._session.app.before_render += self._yield_if_wanted

    def connect(self) -> None:
        try:
            self._shell.connect()
        except ResearchError as error:
            self._failure = error
        if self._failure or self._shell.researcher.needs_model:
            self._wanted.set()
            self._session.app.invalidate()
            self._served.wait()

    def _yield_if_wanted(self, app: Any) -> None:
        if (self._wanted.is_set() or self._shell.leaving) and app.future and not app.future.done():
            app.exit(result=None)

    def _toolbar(self) -> str:
        shell = self._shell
        parts = [shell.screen.waits.longest() or ("starting" if not shell.model_name else "")]
        if shell.research:
            status = shell.research.status()
            parts.insert(0, f"{status.state}, cycle {status.cycle}, {count(status.pages, 'page')}")
        if not parts[-1]:
            parts += [shell.model_name, "s f p q, h for help" if shell.researching else "h for help"]
        text, width = " " + " | ".join(filter(None, parts)), self._session.output.get_size().columns - 1
        while get_cwidth(text) > width:
            text = text[:-2] + "…"
        return text

    def run(self) -> None:
        shell, interrupted, typed = self._shell, False, ""
        while not shell.leaving:
            try:
                line = self._session.prompt(default=typed)
            except KeyboardInterrupt:
                if interrupted:
                    return
                interrupted, typed = True, ""
                shell.interrupt()
                continue
            except (EOFError, OSError):
                return
            interrupted, typed = False, self._session.default_buffer.text if line is None else ""
            if line is not None:
                shell.handle(line)
            elif self._failure:
                raise self._failure
            elif self._wanted.is_set():
                self._wanted.clear()
                self._offer_model()
                self._served.set()

    def _offer_model(self) -> None:
        from rich.console import Console
        from rich.progress import DownloadColumn, Progress

        from ..models.discover import SUGGESTED

        shell = self._shell
        shell.screen.flush()
        try:
            if PromptSession[str](f"Download {SUGGESTED} now (about 3 GB)? [y/N] ").prompt().strip().lower()[:1] == "y":
                with Progress(
                    *Progress.get_default_columns(), DownloadColumn(), console=Console(file=sys.__stdout__)
                ) as bar:
                    task = bar.add_task(SUGGESTED, total=None)
                    shell.researcher.pull_model(
                        SUGGESTED, lambda done, total: bar.update(task, completed=done, total=total)
                    )
                shell.model_name = SUGGESTED
        except (KeyboardInterrupt, EOFError):
            shell.screen.say("Going on with no model.")
        except ResearchError as error:
            shell.screen.say(f"{error} Going on with no model.", "yellow")


def _read_lines(shell: Shell, first: str) -> None:
    """For pipes and dumb terminals: plain lines, each finished before the next is read."""
    shell.connect()
    shell.handle(first)
    interrupted = False
    while True:
        try:
            shell.wait()
            shell.screen.flush()
            if shell.leaving:
                return
            line = input("> " if sys.stdin.isatty() else "")
            interrupted = False
            shell.handle(line)
        except KeyboardInterrupt:
            if interrupted:
                return
            interrupted = True
            shell.interrupt()
        except EOFError:
            break
    if shell.research and shell.researching and not sys.stdin.isatty():
        # Nobody is left to press q, so finish as `run` would.
        shell.research.halt()
        shell.screen.result(shell.research.run())


def repl(settings: Settings, first: str = "") -> int:
    """`first` is a line to run before any that is typed."""
    screen = Screen()
    shell = Shell(settings, screen)
    live = sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    print(GREETING)
    terminal = sys.stdout
    try:
        if live:
            prompt = _Prompt(shell, settings)
            sys.stdout = StdoutProxy(sleep_between_writes=0.02, raw=True)
            shell.submit(prompt.connect)
            shell.handle(first)
            prompt.run()
        else:
            _read_lines(shell, first)
    finally:
        shell.close()
        screen.flush()
        proxy, sys.stdout = sys.stdout, terminal
        if proxy is not terminal:
            proxy.close()
    return 0
