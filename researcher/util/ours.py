"""Tell the files that this program wrote from the user's own."""

import os
import re
from contextlib import suppress
from pathlib import Path
from zlib import crc32

_SEAL = re.compile(r"<!-- web-llm ([0-9a-f]{8}) -->\n")
_SESSION = re.compile(rb"=+\s+RESEARCH SESSION\s")
_BYLINE = "A sentence rests on one site unless it says otherwise."
_REPORT = re.compile(
    rf"{_SEAL.pattern[:-2]}|Written by [^\n]*{_BYLINE}|\n  \"session_file\": [^\n]*\n  \"stats\": ".encode()
)
_ENDS_AS_A_REPORT = re.compile(
    rf"({_BYLINE}\*|{_BYLINE}</small></p>.*</html>|\"paid_searches\": \d+\s*}}\s*}})\s*\Z", re.DOTALL
)
END = 4096  # bytes that are read at each end of a file


def sealed(text: str) -> str:
    """Markdown or HTML, with a comment by which a later change to it can be seen."""
    return f"{text}<!-- web-llm {crc32(text.encode()):08x} -->\n"


def is_session(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return _SESSION.search(file.read(400).replace(b"\0", b"")) is not None
    return False


def is_our_output(path: Path) -> bool:
    """Whether it is a session or a report, changed since or not."""
    if path.suffix.lower() not in (".txt", ".md", ".markdown", ".html", ".htm", ".json") or not path.is_file():
        return False
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - 50 * END))
        return _REPORT.search(file.read()) is not None or is_session(path)
    return False


def may_replace(path: Path, *, unsealed: bool = False) -> bool:
    """Whether nothing would be lost: there is no such file, it is empty, or it is a report just as we wrote it.

    With `unsealed`, a report with no seal, as JSON has none, counts if it still ends as one.
    """
    with suppress(OSError, UnicodeError):
        if not os.path.lexists(path) or not path.stat().st_size:
            return True
        text = path.read_text("utf-8") if is_our_output(path) else ""
        if seal := _SEAL.search(text):
            return sealed(text[: seal.start()]) == text
        return unsealed and _ENDS_AS_A_REPORT.search(text) is not None
    return False
