"""The command line. Heavy modules are imported by the command that needs them, so the prompt appears quickly."""

import argparse
import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import __version__, config
from .errors import ResearchError, UsageError
from .util.extras import require
from .util.text import one_line

_SETTINGS: dict[str, dict[str, Any]] = {
    "--model": {"metavar": "NAME", "help": "a model, or `none` to quote the sources with no model"},
    "--llm-type": {"choices": config.LLM_TYPES, "type": str.lower, "help": "the kind of model server"},
    "--base-url": {"metavar": "URL", "help": "the address of an openai or anthropic server"},
    "--ollama-url": {"metavar": "URL"},
    "--search": {"metavar": "NAME", "help": "a search service, or several with commas, tried in order"},
    "--searxng-url": {"metavar": "URL", "help": "search with this SearXNG alone"},
    "--think": {"action": "store_true", "help": "let the model think before it plans or concludes"},
    "--contact": {
        "metavar": "ADDRESS",
        "help": "your e-mail or web address for the User-Agent; Wikipedia asks for one",
    },
    "--merge": {"action": "store_true", "help": "ask every service, and merge the results by rank"},
    "--region": {"metavar": "CC-LL", "help": "country and language, such as de-de"},
    "--recency": {"choices": config.RECENCIES, "type": str.lower, "help": "only pages from the last day, week…"},
    "--prefer-sites": {"metavar": "SITES", "help": "put these sites (with commas) first"},
    "--only-sites": {"metavar": "SITES", "help": "keep to these sites"},
    "--exclude-sites": {"metavar": "SITES", "help": "never read these sites"},
    "--allow-private-hosts": {"action": "store_true", "help": "also fetch from this machine and the local network"},
    "--docs": {"metavar": "PATH", "action": "append", "help": "research this file or folder; may be repeated"},
    "--web": {"action": "store_true", "help": "with --docs, search the web too"},
    "--length": {
        "choices": config.LENGTHS,
        "type": str.lower,
        "help": "of a report; by default it grows with the research",
    },
    "--sessions-dir": {"metavar": "DIR"},
    "--evidence-tokens": {"metavar": "N", "type": int, "help": "fix how much evidence a prompt holds"},
    "--token-limit": {"metavar": "N", "type": int, "help": "stop research after this many paid tokens"},
    "--search-limit": {"metavar": "N", "type": int, "help": "stop research after this many paid searches"},
    "--no-cache": {"action": "store_false", "dest": "cache", "help": "neither read nor write the disk cache"},
    "--config": {"metavar": "FILE", "help": "an llm_config.py to use"},
    "--verbose": {"action": "store_true", "help": "log prompts, replies and scores to stderr"},
    "--json": {"action": "store_true", "help": "print the result as JSON"},
}


def _parser() -> argparse.ArgumentParser:
    # With no defaults, an option given before the command isn't overwritten by its absence after it.
    shared = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    group = shared.add_argument_group("settings")
    for flag, options in _SETTINGS.items():
        group.add_argument(flag, **options)
    about = "A research assistant for local language models. With no command, it opens the prompt."
    parser = argparse.ArgumentParser(prog="web-llm", description=about, parents=[shared])
    parser.add_argument("--version", action="version", version=f"web-llm {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, parents=[shared])

    run = command("run", "research a question with no prompt; with no limit, until a cycle adds little")
    run.add_argument("question", nargs="+")
    ask = command("ask", "give a quick answer")
    ask.add_argument("question", nargs="+")
    ask.add_argument("--deep", action="store_true", help="use the browsing agent, for a question of several steps")
    ask.add_argument("--session", metavar="FILE", help="answer from this session file alone")
    ask.add_argument("--history", metavar="FILE", help="the conversation so far, as a JSON list of {role, content}")
    resume = command("resume", "go on with a session, by default the latest")
    resume.add_argument("file", nargs="?", help="a path or a session number")
    for limited in (run, resume):
        limited.add_argument("--cycles", type=int, metavar="N")
        limited.add_argument("--minutes", type=float, metavar="M")
    command("sessions", "list past research")
    read = command("read", "show pages or files as the engine reads them")
    read.add_argument("places", nargs="+", metavar="URL_OR_FILE")
    read.add_argument("--page", type=int, metavar="N", help="only this part, of about 1,000 tokens")
    command("audit", "check a session's claims again, offline").add_argument("file")
    export = command("export", "write a session's report")
    export.add_argument("file")
    export.add_argument("--format", type=str.lower, choices=("md", "markdown", "json", "html"))
    export.add_argument("--questions", action="store_true", help="add the questions asked, with their answers")
    export.add_argument("-o", "--output", metavar="FILE", help="its ending sets the format; by default, stdout")
    doctor = command("doctor", "check the model, search, settings and folders")
    doctor.add_argument(
        "--live", action="store_true", help="also try the model, each service and some well-known pages"
    )
    command("web", "open the chat page in a browser").add_argument("--port", type=int, default=8501, metavar="N")
    command("mcp", "serve the library's calls to an MCP client, over stdio")
    return parser


def main(argv: list[str] | None = None, home: Path | None = None) -> int:
    """`home` is the checkout, if started from one."""
    home = home or _checkout()
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    arguments = _parser().parse_args(argv)
    given = vars(arguments)
    arguments.json, arguments.home = given.get("json", False), home
    if given.get("verbose"):
        from .ui import log

        log.start()
    options = {name: value for name, value in given.items() if name in config.Settings.__dataclass_fields__}
    try:
        if arguments.command == "doctor":
            from .ui.doctor import doctor

            return doctor(arguments, options)
        settings = config.load(given.get("config"), home, **options)
        if arguments.command is None or _resumes_at_prompt(arguments):
            from .ui.repl import repl

            return repl(settings, f"resume {arguments.file or ''}" if arguments.command else "")
        if arguments.command in ("web", "mcp"):
            return _serve(settings, arguments)
        from .ui import batch

        status = int(getattr(batch, arguments.command)(settings, arguments))
        sys.stdout.flush()
        return status
    except ResearchError as error:
        print(f"web-llm: {one_line(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        print("\nweb-llm: interrupted.", file=sys.stderr)
        return 1
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # then the reader, such as `head`, has only had enough
            where = error.filename or "the output"
            print(
                f"web-llm: can't write {where}: {error.strerror or error}. Check the disk's free space.",
                file=sys.stderr,
            )
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _checkout() -> Path | None:
    """The checkout whose .venv this command is installed in. It shares that checkout's settings and sessions."""
    environment = Path(sys.prefix).resolve()
    inside = environment.name == ".venv" and Path(sys.argv[0]).resolve().parent.parent == environment
    return environment.parent if inside and (environment.parent / "web_llm.py").is_file() else None


def _serve(settings: config.Settings, arguments: argparse.Namespace) -> int:
    command = arguments.command
    require("streamlit" if command == "web" else "mcp", command, f"`web-llm {command}`")
    if command == "web":
        from .ui.page import server

        server.serve(settings, arguments.port)
    else:
        from .ui import mcp_server

        mcp_server.serve(settings)
    return 0


def _resumes_at_prompt(arguments: argparse.Namespace) -> bool:
    if arguments.command != "resume":
        return False
    unattended = arguments.json or arguments.cycles is not None or arguments.minutes is not None
    return not unattended and sys.stdin.isatty() and sys.stdout.isatty()
