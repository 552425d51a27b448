"""Find and read the user's own files."""

import asyncio
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..errors import PageError, UsageError
from ..events import PageSkipped, emit
from ..results import Page
from ..util.paths import user_path
from .reader import Reader

SUFFIXES = (".pdf", ".docx", ".html", ".htm", ".xhtml", ".md", ".markdown", ".txt", ".text", ".rst", ".json")


def find_documents(paths: Sequence[str]) -> list[Path]:
    """The named files, and the files in the named folders. Hidden ones and Word's lock files are passed over."""
    found: dict[Path, None] = {}
    for name in paths:
        path = user_path(name).resolve()
        if not path.exists():
            raise UsageError(f"--docs {name}: there is no such file or folder.")
        found |= dict.fromkeys(_walk(path) if path.is_dir() else [path])
    return list(found)


def _walk(root: Path) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        emit(PageSkipped(str(error.filename), f"the folder can't be opened: {error.strerror}"))

    for folder, folders, names in os.walk(root, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$")))


async def read_documents(paths: Sequence[str], reader: Reader, keep: Callable[[Page], object]) -> list[PageSkipped]:
    """Hand each readable file to `keep`, and return the rest with their reasons."""
    files = find_documents(paths)
    named = {user_path(name).resolve() for name in paths}
    queue, skipped = iter(files), []

    async def work() -> None:
        for path in queue:
            try:
                if path.suffix.lower() not in SUFFIXES and path not in named:
                    raise PageError("unsupported", "it is not a PDF, DOCX, HTML, Markdown, JSON or text file")
                keep(await reader.read_file(path))
            except PageError as error:
                skipped.append(PageSkipped(str(path), str(error)))
                emit(skipped[-1])

    await asyncio.gather(*(work() for _ in range(reader.pool.size + 1)))
    if len(skipped) == len(files):
        raise UsageError(f"No readable document is in {', '.join(paths)}. These are read: {' '.join(SUFFIXES)}.")
    return skipped
