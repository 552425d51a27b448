"""What the engine needs from a model."""

import re
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any, Protocol

THINKING = 2000  # more tokens for a reply that is thought over first
_SPECIAL = re.compile(r"ocr(?![a-z])|docling|embed|rerank|guard|shield|[-:]base\b", re.IGNORECASE)


def is_for_chat(name: str) -> bool:
    """Servers list models that read images, rank or moderate as if they could chat. Only their names tell."""
    return not _SPECIAL.search(name)


@dataclass(frozen=True)
class Request:
    system: str
    prompt: str
    max_tokens: int
    schema: dict[str, Any] | None = None  # the reply should be JSON of this shape
    stoppable: bool = False  # the user's stop words apply; they never do to plans and summaries
    varied: bool = False  # it should avoid the prompt's words, as a new plan should. All else copies them.
    think: bool = False  # from a prompt: thinking would help. To a model: it may think, and max_tokens allows for that.

    @property
    def size(self) -> int:
        """A guess at its tokens, for when the server gives no count."""
        return len(self.system + self.prompt) // 4


@dataclass(frozen=True)
class Usage:
    """The last item of a complete reply."""

    prompt_tokens: int
    output_tokens: int
    tokens_per_second: float = 0.0  # writing speed, if known; less if the model is slow to read
    cut_short: bool = False  # max_tokens was reached


class Thought(str):
    """A piece of a model's thinking, which is no part of its reply."""


class Model(Protocol):
    name: str
    context: int  # tokens
    paid: bool  # it may charge by the token
    parallel: int  # how many replies it can write at once
    can_think: bool  # the server says so, and it is then worth finding out whether it can stop

    async def load(self) -> float:
        """Get ready to reply. Returns a guess at the writing speed in tokens a second, or 0."""

    def stream(self, request: Request) -> AsyncGenerator[str | Usage]:
        """The reply's text in pieces, then its Usage. Raises ModelError."""
