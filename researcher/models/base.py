"""What the engine needs from a model."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Request:
    system: str
    prompt: str
    max_tokens: int
    schema: dict[str, Any] | None = None  # the reply should be JSON of this shape
    stoppable: bool = False  # the user's stop words apply; they never do to plans and summaries
    varied: bool = False  # it should avoid the prompt's words, as a new plan should. All else copies them.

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


class Model(Protocol):
    name: str
    context: int  # tokens
    paid: bool  # it may charge by the token
    parallel: int  # how many replies it can write at once

    async def load(self) -> float:
        """Get ready to reply. Returns a guess at the writing speed in tokens a second, or 0."""

    def stream(self, request: Request) -> AsyncGenerator[str | Usage, None]:
        """The reply's text in pieces, then its Usage. Raises ModelError."""
