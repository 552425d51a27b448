"""Save a result beside the sessions, or wherever the user says."""

import os
from contextlib import suppress
from pathlib import Path

from ..errors import SessionError, UsageError
from ..render.result import Result


def save(result: Result, path: Path, format: str | None = None) -> None:
    """The format follows the file's ending unless it is given. A failed write leaves an earlier file whole."""
    text = result.render(format or path.suffix)
    if path.is_file():
        with suppress(OSError), path.open("rb") as old:
            if str(path.resolve()) == result.session_file or b"RESEARCH SESSION" in old.read(120):
                raise UsageError(f"{path} is a session file. Export to another name.")
    draft = path.parent / f".{path.name}.new"
    try:
        draft.write_text(text, encoding="utf-8")
        os.replace(draft, path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise SessionError(f"Can't write {path}: {error.strerror}. Choose another place.") from error
