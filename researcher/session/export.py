"""Save a result beside the sessions, or wherever the user says. Nothing that the user wrote is ever replaced."""

import os
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from ..errors import SessionError, UsageError
from ..render.result import Result
from ..util.ours import is_session, may_replace, sealed


def save(result: Result, path: Path, format: str | None = None) -> None:
    """The format follows the file's ending unless it is given. A failed write leaves an earlier file whole."""
    format = format or path.suffix
    text = result.render(format)
    if path.is_file() and (str(path.resolve()) == result.session_file or is_session(path)):
        raise UsageError(f"{path} is a session file. Export to another name.")
    if path.is_file() and not may_replace(path, unsealed=True):
        raise UsageError(f"{path} has text that web-llm didn't write. Export to another name, or delete it first.")
    draft = path.parent / f".{path.name}.{os.getpid()}.new"
    try:
        draft.touch(0o600)
        draft.write_text(text if "json" in format.lower() else sealed(text), encoding="utf-8")
        os.replace(draft, path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise SessionError(f"Can't write {path}: {error.strerror}. Choose another place.") from error


def beside(session: Path, suffix: str) -> Path:
    """Where a session's report goes: under its own name, unless a file there is the user's or has their notes."""
    names = chain([session.stem], (f"{session.stem}.{number}" for number in count(2)))
    return next(path for name in names if may_replace(path := session.with_name(name + suffix)))
