"""Find and read the user's own files."""

import asyncio
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..errors import PageError, UsageError
from ..events import Notice, PageSkipped, emit
from ..results import Page
from ..util.ours import is_our_output
from ..util.paths import user_path
from ..util.text import count
from .kinds import KINDS
from .reader import Reader

_INSTALLED = ("node_modules", "site-packages", "__pycache__")  # folders of other people's code


def find_documents(paths: Sequence[str]) -> list[Path]:
    """The named files, and those in the named folders, except hidden ones, lock files and links that lead out."""
    found: dict[Path, None] = {}
    for name in paths:
        path = user_path(name).resolve()
        if not path.exists():
            raise UsageError(f"--docs {name}: there is no such file or folder.")
        found |= dict.fromkeys(_walk(path) if path.is_dir() else [path])
    return list(found)


def _walk(root: Path) -> Iterator[Path]:
    """A link is passed over: what it leads to is either outside the folder, hidden, or found under its own name."""

    def unreadable(error: OSError) -> None:
        emit(PageSkipped(str(error.filename), f"the folder can't be opened: {error.strerror}"))

    for folder, folders, names in os.walk(root, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _INSTALLED)
        paths = (Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (path for path in paths if not path.is_symlink())


async def read_documents(paths: Sequence[str], reader: Reader, keep: Callable[[Page], object]) -> list[PageSkipped]:
    """Hand each readable file to `keep`, and return the rest with their reasons."""
    files = find_documents(paths)
    named = {user_path(name).resolve() for name in paths}
    queue, skipped = iter(files), []

    async def work() -> None:
        for path in queue:
            try:
                if path.suffix.lower() not in KINDS and path not in named:
                    raise PageError("unsupported", "files of its kind aren't read")
                if is_our_output(path):
                    raise PageError("excluded", "web-llm wrote it, so it is no source")
                keep(await reader.read_file(path))
            except PageError as error:
                skipped.append(PageSkipped(str(path), str(error)))

    await asyncio.gather(*(work() for _ in range(reader.pool.size + 1)))
    if len(skipped) == len(files):
        why = f" {_summed_up(skipped)}" if skipped else ""
        raise UsageError(f"No readable document is in {', '.join(paths)}.{why} These are read: {' '.join(KINDS)}.")
    if skipped:
        emit(Notice(_summed_up(skipped), warning=True))
    return skipped


def _summed_up(skipped: Sequence[PageSkipped]) -> str:
    by_reason: dict[str, list[str]] = {}
    for one in sorted(skipped, key=lambda one: one.url):
        by_reason.setdefault(one.reason, []).append(Path(one.url).name)
    told = (
        ", ".join(names[:2]) + f" and {len(names) - 2:,} more" * (len(names) > 2) + f" ({reason})"
        for reason, names in list(by_reason.items())[:5]
    )
    return f"Skipped {count(len(skipped), 'file')}: {'; '.join(told)}{'; and others' * (len(by_reason) > 5)}."
