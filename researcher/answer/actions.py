"""What the browsing agent's model is asked, what it may ask for, and how its reply is validated."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..models.base import Request
from ..models.replies import json_object, object_schema, strings_schema
from ..retrieve.passages import addresses_model
from ..retrieve.rank import Passage
from ..util.text import ADDRESS, one_line, shorten
from . import prompts

Kind = Literal["search", "open", "read on", "give up"]
MOST_OPENED = 3
SEARCHED = "That was searched already."
_HOW: dict[Kind, str] = {
    "search": "with a new query",
    "open": "with the numbers of unread pages",
    "read on": "with the number of a page that is read",
    "give up": "if nothing else can help",
}
_SPLIT = """Split a question into simple steps. #1 stands for the answer to the first step.
Where was the author of Emma born? {"steps": ["Who wrote Emma?", "Where was #1 born?"]}
Who is Ann Lee's father-in-law? {"steps": ["Who is Ann Lee's spouse?", "Who is the father of #1?"]}
When did the firm that makes Lego start? {"steps": ["Which firm makes Lego?", "When did #1 start?"]}
Is Oslo or Bern older? {"steps": ["When was Oslo founded?", "When was Bern founded?"]}"""


class Mistake(Exception):
    """An action can't be taken. The message tells the model why."""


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


def split(question: str) -> Request:
    return Request(_SPLIT, question, 130, object_schema(steps=strings_schema(2, 4)), think=True)


def short_answer(question: str, passages: Sequence[Passage]) -> Request:
    asked = 'Reply as JSON. "name": only the name, date or figure that answers it, or "" if the notes don\'t tell.'
    return Request(
        prompts.SYSTEM, prompts.asking(question, passages) + asked, 30, object_schema(name={"type": "string"})
    )


def joined_answer(question: str, passages: Sequence[Passage]) -> Request:
    asked = (
        'The answer may need two notes together. Reply as JSON. "short_answer": only the name, date, figure or few '
        'words that answer the whole question, copied from the notes, or "" if they don\'t tell.'
    )
    shape = object_schema(short_answer={"type": "string"})
    return Request(prompts.SYSTEM, prompts.asking(question, passages) + asked, 36, shape, think=True)


def next_action(
    question: str, passages: Sequence[Passage], searched: Sequence[str], choices: Sequence[Choice], error: str
) -> Request:
    """It starts as the attempt to answer did, so the server reads the notes only once."""
    possible = {"open": any(not one.read for one in choices), "read on": any(one.read for one in choices)}
    possible["search"] = error != SEARCHED  # told so, a small model only searches the same again
    offered = [kind for kind in _HOW if possible.get(kind, True)]
    pages = "; ".join(f"{n}. {shorten(one.title, 40)}{' (read)' * one.read}" for n, one in enumerate(choices, 1))
    how = "; ".join(f'"{kind}" {_HOW[kind]}' for kind in offered)
    lines = [
        f"The notes don't answer it yet. Searched: {'; '.join(shorten(query, 70) for query in searched[-3:])}",
        pages and f"Pages: {pages}",
        error and f"Your last action failed. {error}",
        f'Choose an action: {how}. Reply as JSON with "action" and "input".',
    ]
    shape = object_schema(action={"type": "string", "enum": offered}, input={"type": "string"})
    return Request(prompts.SYSTEM, prompts.asking(question, passages) + "\n".join(filter(None, lines)), 80, shape)


def parse(reply: str, choices: Sequence[Choice]) -> Action:
    """Raises Mistake unless it is a whole action that can be taken. Some servers ignore the schema."""
    given = json_object(reply)
    kind, target = given.get("action"), one_line(str(given.get("input") or ""))
    if kind == "give up":
        return Action("give up")
    if ADDRESS.search(target) or addresses_model(target):
        raise Mistake("Addresses can't be used. Name a page by its number.")
    if kind == "search":
        if not any(map(str.isalnum, target)) or len(target) > 200:
            raise Mistake("A search needs a short query as its input.")
        return Action("search", target)
    if kind != "open" and kind != "read on":
        raise Mistake("That was not one of the actions, as JSON.")
    numbers = dict.fromkeys(map(int, re.findall(r"\b[0-9]{1,3}\b", target)))
    named = [choices[number - 1] for number in numbers if 1 <= number <= len(choices)]
    if not (pages := tuple(choice for choice in named if choice.read == (kind == "read on"))):
        raise Mistake(f'Give "{kind}" {_HOW[kind]}.')
    return Action(kind, pages=pages[: MOST_OPENED if kind == "open" else 1])
