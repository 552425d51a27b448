"""A line about each past session."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from ..errors import SessionError
from .file import SessionFile, session_paths
from .records import SUMMARY, Finding, Header, Plan, Writing


@dataclass
class Listed:
    number: int
    file: str
    topic: str = ""
    date: str = ""
    cycles: int = 0
    pages: int = 0
    summarised: bool = False
    error: str | None = None


def list_sessions(folder: Path) -> list[Listed]:
    return [replace(_describe(path, *_stamp(path))) for path in session_paths(folder)]


def _stamp(path: Path) -> tuple[int, ...]:
    with suppress(OSError):
        return path.stat().st_ctime_ns, path.stat().st_mtime_ns, path.stat().st_size
    return ()


@lru_cache(maxsize=4096)
def _describe(path: Path, *stamp: int) -> Listed:
    """A file is read again only once it has changed."""
    listed = Listed(int(path.stem.rpartition("_")[2]), str(path))
    stored: set[str] = set()
    try:
        for entry in SessionFile(path).read():
            match entry:
                case Header():
                    listed.topic, listed.date = listed.topic or entry.topic, listed.date or entry.date
                case Plan():
                    listed.cycles = entry.cycle
                case Finding():
                    stored.add(entry.page.url)
                    listed.pages = len(stored)
                case Writing():
                    listed.summarised |= entry.kind == SUMMARY
    except SessionError as error:
        listed.error = str(error)
    return listed
