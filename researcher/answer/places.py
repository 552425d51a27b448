"""The addresses and files that a message names. They are opened, and never sent to a search service."""

import os
import re
from collections.abc import Iterable
from pathlib import PurePath

from ..errors import UsageError
from ..util.paths import user_path
from ..util.text import one_line
from ..web.kinds import KINDS

MOST = 8
_URL = re.compile(r"(?:https?://|\bwww\.)(?:[^\s<>\"“”()]|\([^\s()]*\))+(?<![.,;:!?'’])", re.IGNORECASE)
_ENDING = "|".join(map(re.escape, KINDS))
_FILE = re.compile(
    rf"""(?<!\w)["“'`]((?:[^"“”'`]|(?<=\w)'(?=\w)){{1,500}}(?:{_ENDING}))["”'`]|"""
    rf"""(?<![^\s(])((?:\\ |[^\s("“]){{1,300}}(?:{_ENDING}))(?![\w/]|\.\w)""",
    re.IGNORECASE,
)


def named_in(message: str, documents: Iterable[str] = (), *, files: bool = True) -> tuple[str, list[str]]:
    """The message without them, and their addresses and paths. `documents` may be named by their file names alone.

    A bare name that is no file here, such as package.json, is only a word. A path to none raises UsageError.
    """
    places = [url if "://" in url else f"https://{url}" for url in _URL.findall(message)]

    def take(match: re.Match[str]) -> str:
        name = match[1] or match[2].replace("\\ ", " ")
        known = (path for path in documents if PurePath(path).name.lower() == name.lower())
        if path := str(user_path(name).resolve()) if os.path.isfile(user_path(name)) else next(known, ""):
            places.append(path)
        elif re.match(r"[~./\\]*[/\\]|[A-Za-z]:\\", name) or name.lower().endswith((".pdf", ".docx")):
            raise UsageError(f"There is no file {name}. Give its path, in quotes if it has spaces.")
        return " " if path else match[0]

    rest = _URL.sub(" ", message)
    rest = _FILE.sub(take, rest) if files else rest
    if len(places) > MOST:
        raise UsageError(f"A message may name {MOST} pages or files at most. Give more with --docs.")
    return one_line(rest), list(dict.fromkeys(places))


def without_any(message: str) -> str:
    """Without anything that looks like an address or a file's name."""
    return one_line(_FILE.sub(" ", _URL.sub(" ", message)))
