"""What OpenAI's protocol and Anthropic's have in common."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from ..config import Settings
from ..util.api import Api, Refused
from .base import THINKING, Request, Usage

HOSTED_SPEED = 60.0  # tokens a second, assumed until measured
HOSTED_PARALLEL = 4
NAME_IT = "A model that may cost money is never picked for you. Name it in model_name or --model."
SHORTEST = 16  # tokens. Hosted models refuse a lower cap, or spend it before their first word.


class RemoteModel(ABC):
    """Models differ in the options that they take, and tell only by refusing one. It is then left out for good."""

    def __init__(self, api: Api, name: str, settings: Settings, parallel: int = 1) -> None:
        self.name = name
        self.context = settings.n_ctx
        self.paid = api.paid
        self.parallel = settings.parallel or (HOSTED_PARALLEL if api.hosted else parallel)
        self.can_think = False
        self._api = api
        self._settings = settings
        self._refused: set[str] = set()

    @abstractmethod
    def _options(self, request: Request) -> dict[str, Any]:
        """The parts of the request that a model may refuse."""

    @abstractmethod
    def _reply(self, request: Request, options: dict[str, Any]) -> AsyncGenerator[str | Usage]: ...

    async def load(self) -> float:
        return HOSTED_SPEED if self._api.hosted else 0.0

    async def stream(self, request: Request) -> AsyncGenerator[str | Usage]:
        while True:
            options = {name: value for name, value in self._options(request).items() if value is not None}
            options = {name: value for name, value in options.items() if name not in self._refused}
            try:
                with self._api.errors():
                    async with aclosing(self._reply(request, options)) as reply:
                        async for piece in reply:
                            yield piece
                return
            except Refused as error:
                if not (named := {name for name in options if name in str(error)}):
                    raise
                self._refused |= named

    def _length(self, request: Request, *, thinks: bool) -> int:
        wanted = max(SHORTEST * self._api.hosted, request.max_tokens + THINKING * (thinks and not request.think))
        return min(wanted, self._settings.max_tokens or wanted)

    def _stop(self, request: Request) -> list[str] | None:
        return [word for word in self._settings.stop if word.strip() and request.stoppable][:4] or None
