"""The commands that need no prompt. Results go to stdout, and progress to stderr."""

from __future__ import annotations

import asyncio
import json
import re
import sys
from argparse import Namespace
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.live import Live
from rich.text import Text

from ..config import Settings
from ..errors import PageError, UsageError
from ..events import Event, Waits, listening
from ..render import layout, terminal
from ..render.result import Opened, Result
from ..session import export as exporting
from ..session.file import find_session
from ..session.listing import list_sessions
from ..util import text
from ..util.paths import user_path
from ..util.text import count, one_line
from . import display, progress

if TYPE_CHECKING:
    from ..client import Researcher
    from ..research.handle import Research

PAGE_BYTES = 4000  # about 1,000 tokens
_stderr = Console(stderr=True, highlight=False, width=None if sys.stderr.isatty() else 1000)
_waits = Waits()


def _show_progress(event: Event) -> None:
    _waits(event)
    for line in progress.lines(event):
        _stderr.print(line)


def _researcher(settings: Settings) -> Researcher:
    from ..client import Researcher

    return Researcher(settings=settings, on_event=_show_progress)


def _status_line() -> Live:
    """On a terminal, says what is being waited for while it is open."""
    return Live(
        console=_stderr, get_renderable=lambda: Text(one_line(_waits.longest()), "dim"), transient=True,
        redirect_stdout=False, redirect_stderr=False,
    )  # fmt: skip


def _print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def _print(result: Result, as_json: bool) -> None:
    if as_json:
        _print_json(result.to_dict())
    elif sys.stdout.isatty():
        Console().print("", *terminal.draw(layout.whole(result)), display.footer(result), sep="\n")
    else:
        print(result.render(), end="")


def _research(research: Research, arguments: Namespace) -> int:
    print(f"Session: {research.path}", file=sys.stderr)
    try:
        with _status_line():
            result = research.run(cycles=arguments.cycles, minutes=arguments.minutes)
    except KeyboardInterrupt:
        print("\nStopping, and summing up what was found. Ctrl+C again leaves.", file=sys.stderr)
        result = research.stop(use_model=False)
    _print(result, arguments.json)
    return 1 if research.error else 0


def run(settings: Settings, arguments: Namespace) -> int:
    from ..research.handle import check_limits

    check_limits(arguments.cycles, arguments.minutes)
    with _researcher(settings) as researcher:
        return _research(researcher.new_session(" ".join(arguments.question).removeprefix("@")), arguments)


def resume(settings: Settings, arguments: Namespace) -> int:
    with _researcher(settings) as researcher:
        return _research(researcher.open_session(arguments.file), arguments)


def _history(name: str) -> Any:
    try:
        return json.loads(user_path(name).read_bytes())
    except OSError as error:
        raise UsageError(f"Can't read --history {name}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"--history {name} isn't JSON ({error}). It should be a list of {{role, content}}.") from error


def ask(settings: Settings, arguments: Namespace) -> int:
    question, earlier = " ".join(arguments.question), _history(arguments.history) if arguments.history else None
    with _researcher(settings) as researcher:
        with _status_line():
            if arguments.session:
                researcher.connect()  # the models load while the session is read
                research = researcher.open_session(arguments.session)
                result = research.ask(question, deep=arguments.deep, earlier=earlier)
            else:
                search = researcher.agentic_search if arguments.deep else researcher.quick_search
                result = search(question, earlier=earlier)
        _print(result, arguments.json)
    return 0


def sessions(settings: Settings, arguments: Namespace) -> int:
    listed = list_sessions(Path(settings.sessions_dir))
    if arguments.json:
        _print_json([asdict(one) for one in listed])
    else:
        Console(width=None if sys.stdout.isatty() else 1000).print(display.sessions(listed, settings.sessions_dir))
    return 0


def read(settings: Settings, arguments: Namespace) -> int:
    if arguments.page is not None and arguments.page < 1:
        raise UsageError("--page counts from 1.")
    with listening(_show_progress):
        pages = [_part(page, arguments.page) for page in asyncio.run(_opened(settings, arguments.places))]
    for page in pages:
        if page.error:
            print(one_line(f"web-llm: can't read {page.url}: {page.error}."), file=sys.stderr)
        elif not arguments.json:
            print(f"{page.title}\n{one_line(page.url)}\n\n{page.text}\n")
    if arguments.json:
        _print_json([_as_json(page) for page in pages])
    return int(any(page.error for page in pages))


async def _opened(settings: Settings, places: list[str]) -> list[Opened]:
    """With the reader alone, since the rest of the engine takes longer to import than a page does to read."""
    from ..util.cache import Cache
    from ..web.reader import Reader

    with closing(Cache(settings.cache_dir if settings.cache else None)) as cache:
        reader, is_address = Reader(settings, cache), re.compile(r"[a-z]{2,}://", re.IGNORECASE).match
        try:
            pages = await asyncio.gather(*(reader.attempt(place, local=not is_address(place)) for place in places))
            return list(map(Opened.of, places, pages))
        finally:
            await reader.close()


def _as_json(page: Opened) -> dict[str, str | None]:
    told = {name: getattr(page, name) for name in ("url", "title", "text", "published")}
    return {**told, "error": str(page.error) if page.error else None}


def _part(page: Opened, number: int | None) -> Opened:
    if number is None or page.error:
        return page
    parts = text.parts(page.text, PAGE_BYTES)
    if number > len(parts):
        return Opened(page.url, page.title, error=PageError("empty", f"it has only {count(len(parts), 'page')}"))
    print(f"Page {number} of {len(parts)}", file=sys.stderr)
    return replace(page, text=parts[number - 1])


def audit(settings: Settings, arguments: Namespace) -> int:
    from ..research.audit import audit

    with listening(_show_progress):
        claims = list(audit(find_session(Path(settings.sessions_dir), arguments.file)))
    failed = [claim for claim in claims if claim.problem]
    if arguments.json:
        _print_json({"checked": len(claims), "failed": [asdict(claim) for claim in failed]})
    else:
        for claim in failed:
            print(f"{claim.record}\n  {claim.claim}\n  Not supported: {claim.problem}\n")
        print(f"{count(len(claims), 'claim')} checked, {len(failed)} not supported.")
    return int(bool(failed))


def export(settings: Settings, arguments: Namespace) -> int:
    with _researcher(settings) as researcher:
        result = researcher.open_session(arguments.file).report(questions=arguments.questions)
    format = arguments.format or ("json" if arguments.json else None)
    if arguments.output:
        exporting.save(result, user_path(arguments.output), format)
        print(f"Wrote {arguments.output}", file=sys.stderr)
    else:
        print(result.render(format or "md"), end="")
    return 0
