"""Session files on disk: numbered once, written by one program, and only ever appended to."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import SessionError
from ..events import Notice, emit
from ..util.paths import user_path
from ..util.text import clean
from . import format
from .records import Entry, Header, Scope, Writing, from_record, now, to_record

_NAME = re.compile(r"research_session_([0-9]+)\.(txt|md)")
_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Bytes that aren't UTF-8 come from an editor's "ANSI", or from a write that was cut off."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("windows-1252", "replace"), error.end


codecs.register_error("web_llm_session", _as_windows_1252)


def session_paths(folder: Path) -> list[Path]:
    """Oldest first."""
    numbered = [(int(match[1]), path) for path in folder.glob("*.txt") if (match := _NAME.fullmatch(path.name))]
    return [path for _, path in sorted(numbered)]


def find_session(folder: Path, name: str | Path | None) -> Path:
    """A path, or a file name or number in the sessions folder; by default the latest there."""
    if not name:
        if paths := session_paths(folder):
            return paths[-1]
        raise SessionError(f"There are no sessions in {folder}. Start one with `web-llm run QUESTION`.")
    path = user_path(name)
    nearby = folder / (f"research_session_{name}.txt" if str(name).isdigit() else path)
    return nearby if os.path.exists(nearby) and not os.path.exists(path) else path


class SessionFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock: FileLock | None = None
        self._encoding = "utf-8"
        self._repair = ""  # what must be written before the next record, to end an unfinished one
        self._stamp: tuple[int, int] | None = None

    @classmethod
    def create(cls, folder: Path, topic: str, scope: Scope | None = None) -> "SessionFile":
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            number = max((int(match[1]) for match in map(_NAME.fullmatch, os.listdir(folder)) if match), default=0)
            while True:
                number += 1
                with suppress(FileExistsError):  # another program took the number first
                    (path := folder / f"research_session_{number}.txt").touch(0o600, exist_ok=False)
                    break
        except OSError as error:
            remedy = "Choose another folder with --sessions-dir."
            raise SessionError(f"Can't make a session file in {folder}: {error.strerror}. {remedy}") from error
        file = cls(path.resolve())
        file._repair = format.RULE + "\n"
        file.append(Header(topic, now(), scope))
        return file

    def lock(self) -> None:
        """Become the file's only writer. The system frees the lock if this program dies."""
        if self._lock is None:
            path = self.path.resolve()
            lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0, mode=0o600, thread_local=False)
            with self._errors("write to"):
                try:
                    lock.acquire()
                except Timeout:
                    raise SessionError(f"{self.path} is open in another program. Close that one first.") from None
            self._lock = lock
            with suppress(OSError):  # an older session may be open to everyone
                path.chmod(path.stat().st_mode & 0o700)

    def read(self) -> Iterator[Entry]:
        """Every finished record. The whole file is never in memory."""
        versioned = known = False
        with self._errors("read"), self.path.open("rb") as raw:
            self._stamp = self._current_stamp()
            self._encoding = _MARKS.get(raw.peek(2)[:2], "utf-8")
            self._repair = ""
            for record in format.read(self._lines(io.TextIOWrapper(raw, self._encoding, "web_llm_session"))):
                versioned |= self._check_version(record.get("Format"))
                if not record.closed and versioned and "Format" not in record.fields:
                    self._repair += f"{format.INTERRUPTED}\n{format.RULE}\n"
                    emit(Notice(f"The last record of {self.path.name} is unfinished, and is passed over.", True))
                    continue
                self._repair += "" if record.closed else format.RULE + "\n"
                if entry := from_record(record):
                    known = True
                    yield entry
        if not known:
            raise SessionError(f"{self.path} is not a session file: it has no `Topic:` line and no findings.")

    def _lines(self, text: io.TextIOWrapper) -> Iterator[str]:
        line = "\n"
        for line in text:
            yield line if line[:-1].isprintable() else clean(line)
        self._repair = "" if line.endswith("\n") else "\n"

    def _check_version(self, version: str) -> bool:
        if version and version != str(format.VERSION):
            raise SessionError(
                f"{self.path} is in format {version}, and this version of web-llm reads format {format.VERSION}. "
                "Upgrade web-llm to open it. The file is unchanged."
            )
        return bool(version)

    def append(self, entry: Entry) -> None:
        """The whole record is stored, or none of it. A section, answer or summary is forced to disk."""
        self.lock()
        data = (self._repair + format.write(to_record(entry))).encode(self._encoding)
        edited = self.edited
        with self._errors("write to"), self.path.open("r+b", buffering=0) as file:
            end = file.seek(0, os.SEEK_END)
            if edited:  # an editor may have dropped the last newline
                data = "\n".encode(self._encoding) + data
            try:
                while data:
                    data = data[file.write(data) :]
                if isinstance(entry, Writing):  # with it go the findings that it cites
                    os.fsync(file.fileno())
            except OSError:
                file.truncate(end)
                raise
            finally:
                self._stamp = self._stamp if edited else self._current_stamp()
        self._repair = ""

    @property
    def edited(self) -> bool:
        """Whether something else has changed the file since it was read."""
        with self._errors("read"):
            return self._stamp not in (None, self._current_stamp())

    def _current_stamp(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns

    @contextmanager
    def _errors(self, action: str) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise SessionError(f"There is no file {self.path}. `web-llm sessions` lists the sessions.") from error
        except OSError as error:
            remedy = "What it already holds is safe. Check the disk's free space and the file's permissions."
            raise SessionError(f"Can't {action} {self.path}: {error.strerror}. {remedy}") from error

    def close(self) -> None:
        if self._lock:
            self._lock.release()
            self._lock = None
