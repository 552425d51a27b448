"""Check each thing that research depends on, and say how to mend it."""

import json
import shutil
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from .. import config
from ..client import Researcher
from ..config import Settings
from ..errors import ResearchError
from ..events import Event, Notice
from ..models import catalogue, download, runner
from ..render.terminal import hanging
from ..util.text import count, one_line
from ..web.documents import find_documents
from .live import live_checks

Row = tuple[str, bool, str]  # what was checked, whether it works, and the details


def doctor(arguments: Namespace, options: dict[str, Any]) -> int:
    named = getattr(arguments, "config", None)
    try:
        settings = config.load(named, arguments.home, **options)
    except ResearchError as error:
        rows = [("settings", False, str(error))]
    else:
        path = Path(named or config.config_path(arguments.home))
        rows = [("settings", True, str(path) if path.exists() else f"The defaults; {path} would change them.")]
        rows += examine(settings, live=arguments.live)
    if arguments.json:
        print(json.dumps([{"check": name, "ok": ok, "detail": detail} for name, ok, detail in rows], indent=2))
    else:
        Console().print(table(rows))
    return int(not all(ok for _, ok, _ in rows))


def table(rows: list[Row]) -> Any:
    return hanging(
        (f"{'ok  ' if ok else 'FAIL'} {name}", Text(one_line(text), "" if ok else "red")) for name, ok, text in rows
    )


def examine(settings: Settings, *, live: bool = False) -> Iterator[Row]:
    """With `live`, the model is asked a question, and every service and some well-known pages are tried."""
    yield _try("sessions", partial(_folder, settings.sessions_dir, "--sessions-dir"))
    if settings.cache:
        yield _try("cache", partial(_folder, settings.cache_dir, "the cache_dir setting"))
    offline = replace(settings, cache=False, search=("wikipedia",))
    yield _try("model", partial(_model, offline))
    yield _try("ranking", partial(_ranking, offline))
    yield _try("checking", partial(_checking, offline))
    if settings.docs:
        yield _try("documents", lambda: count(len(find_documents(settings.docs)), "file"))
    if live:
        yield from (_try(name, check) for name, check in live_checks(settings).items())
    elif settings.uses_web:
        yield _try("search", partial(_search, replace(settings, cache=False)))


def _try(name: str, check: Callable[[], str]) -> Row:
    try:
        return name, True, check()
    except ResearchError as error:
        return name, False, str(error)


def _folder(name: str, option: str) -> str:
    try:
        Path(name).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=name):
            free = shutil.disk_usage(name).free
    except OSError as error:
        raise ResearchError(f"Can't write in {name}: {error.strerror}. Choose another with {option}.") from error
    if free < 50 * 2**20:
        raise ResearchError(f"{name} has under 50 MB free. Make room, or choose another with {option}.")
    return f"{name} ({free / 2**30:.1f} GB free)"


def _warnings(into: list[str]) -> Callable[[Event], None]:
    return lambda event: into.append(event.text) if isinstance(event, Notice) and event.warning else None


def _model(settings: Settings) -> str:
    warnings: list[str] = []
    with Researcher(settings=replace(settings, embeddings=False), on_event=_warnings(warnings)) as researcher:
        name = researcher.connect()
        if name and settings.llm_type != "ollama":
            researcher.models()  # it costs nothing, and tries the address and the key
    if warnings:
        raise ResearchError(warnings[0].partition(" Going on")[0])
    return name or "None, as asked."


def _ranking(settings: Settings) -> str:
    with Researcher(settings=replace(settings, model="none")) as researcher:
        if researcher.ranks_by_meaning():
            return "By words and meaning."
    remedy = " The embedding model needs one download from huggingface.co." * settings.embeddings
    return f"By words alone.{remedy}"


def _checking(settings: Settings) -> str:
    if not settings.embeddings and not download.is_here(catalogue.CHECKER):
        return "Off, so answers are quotes. Turn on the embeddings setting to download the checking model."
    runner.load(catalogue.CHECKER)
    return "By meaning."


def _search(settings: Settings) -> str:
    with Researcher(settings=settings) as researcher:
        results = researcher.web_search("world population")
        if not results:
            return "The service answers, but found nothing for a test query."
        pages = researcher.open_url([result.url for result in results[:3]])
    if all(page.error for page in pages):
        raise ResearchError(f"{results[0].service} answers, but its pages can't be read: {pages[0].error}.")
    return f"{results[0].service} answers in {results[0].seconds:.1f} s, and its pages can be read."
