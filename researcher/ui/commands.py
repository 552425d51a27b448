"""The command table. Parsing, help and completion all come from it."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
    name: str  # also the Shell method that runs it
    keys: tuple[str, ...]
    usage: str
    summary: str
    arguments: str = ""  # the pattern that what follows must fit
    instant: bool = False  # runs at once, even while an answer is being written
    needs_slash: bool = False  # questions may start with this word too


COMMANDS = (
    Command("status", ("s",), "", "cycle, pages, time, tokens, and how well each area is covered", instant=True),
    Command("stats", (), "", "the model calls, tokens and searches used since the program started", instant=True),
    Command("focus", ("f",), "", "the current focus and the queue", instant=True),
    Command("best", ("b",), "", "the best findings so far, with no model call"),
    Command("pause", ("p",), "", "pause, and assess whether the question is answered"),
    Command("continue", ("c",), "", "go on researching"),
    Command("stop", ("q",), "", "stop, and write the summary; with no research running, leave"),
    Command("summary", (), "", "write the summary again, with the pages found since", needs_slash=True),
    Command("add", (), "AREA", "research this area next", r".+", instant=True, needs_slash=True),
    Command("drop", (), "N", "drop area N, as numbered by f", r"[0-9]{1,4}", instant=True),
    Command("priority", (), "N P", "give area N the priority P, from 1 to 5", r"[0-9]{1,4} [0-9]", instant=True),
    Command("deep", (), "[QUESTION]", "answer in steps; by default, the last question", r".*", needs_slash=True),
    Command("steps", (), "", "the steps behind the last deep answer"),
    Command("web", ("w",), "", "send the last question to the web"),
    Command(
        "export",
        (),
        "[FILE] [+]",
        "save the report as .html, .md or .json; + adds your questions",
        r"(.+\.(md|json|html?))? ?\+?",
    ),
    Command("sessions", (), "", "list past research"),
    Command("resume", (), "[N]", "reopen a session, by default the latest", r"([0-9]+|\S+|.+\.txt)?"),
    Command("new", (), "", "close the session, and go back to quick answers"),
    Command("model", ("models",), "[NAME]", "list the models, or switch to one", r"\S*"),
    Command(
        "contact", (), "ADDRESS", "give sites your e-mail or web address; none forgets it", r"\S+", needs_slash=True
    ),
    Command("doctor", (), "", "check the model, search and folders"),
    Command("help", ("h", "?"), "", "this list", instant=True),
    Command("exit", ("quit",), "", "leave; so does Ctrl+D on an empty line", instant=True),
)
OTHER_INPUT = (
    ("@QUESTION", "start research"),
    ("QUESTION", "answer from the open session, or else from the web; it may name a page or file"),
    ("N", "show the quotes behind source [N]"),
)


def parse(line: str) -> tuple[Command | None, str]:
    """The command and its arguments, or None and the line. A leading slash insists on a command."""
    word, _, rest = line.removeprefix("/").partition(" ")
    for command in COMMANDS:
        if word.lower() in (command.name, *command.keys):
            fits = re.fullmatch(command.arguments, rest, re.IGNORECASE)
            if line.startswith("/") or (fits and not command.needs_slash):
                return command, rest
    return None, line


def help_rows() -> list[tuple[str, str]]:
    rows = list(OTHER_INPUT)
    for command in COMMANDS:
        short = "".join(f"{key}, " for key in command.keys[:1] if len(key) == 1)
        rows.append((f"{short}/{command.name} {command.usage}".strip(), command.summary))
    return rows
