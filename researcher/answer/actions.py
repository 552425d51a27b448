"""What the browsing agent's model may ask for, and how its reply is validated."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..models.replies import json_object
from ..retrieve.passages import addresses_model
from ..util.text import ADDRESS, one_line

Kind = Literal["search", "open", "read on", "answer"]
MOST_OPENED = 3


@dataclass(frozen=True)
class Choice:
    """A page that the model can name, by its number alone."""

    url: str
    title: str
    read: bool


@dataclass(frozen=True)
class Action:
    kind: Kind
    query: str = ""
    pages: tuple[Choice, ...] = ()


def kinds(choices: Sequence[Choice]) -> list[Kind]:
    """The actions that can be taken."""
    found: list[Kind] = ["answer", "search"]
    found += ["open"] * any(not choice.read for choice in choices)
    return found + ["read on"] * any(choice.read for choice in choices)


def parse(reply: str, choices: Sequence[Choice]) -> Action | None:
    """None unless it is a whole action that can be taken. Some servers ignore the schema."""
    given = json_object(reply)
    kind, target = given.get("action"), one_line(str(given.get("input") or ""))
    if kind == "answer":
        return Action("answer")
    if ADDRESS.search(target) or addresses_model(target):
        return None
    if kind == "search":
        return Action("search", target) if any(map(str.isalnum, target)) and len(target) <= 200 else None
    numbers = dict.fromkeys(map(int, re.findall(r"\b[0-9]{1,3}\b", target)))
    named = [choices[number - 1] for number in numbers if 1 <= number <= len(choices)]
    pages = tuple(choice for choice in named if choice.read == (kind == "read on"))
    if pages and kind in ("open", "read on"):
        return Action(kind, pages=pages[: MOST_OPENED if kind == "open" else 1])
    return None
