"""A model object of the user's own."""

from collections.abc import AsyncGenerator, Awaitable
from typing import Protocol

from ..config import Settings
from ..errors import ModelError, UsageError
from ..util.text import one_line
from ..util.threads import call_either
from .base import Request, Usage


class ChatModel(Protocol):
    """It may also have a `name`, `parallel`, and `paid = False` if it costs nothing."""

    def reply(self, request: Request) -> str | Awaitable[str]: ...


class OwnModel:
    def __init__(self, model: ChatModel, settings: Settings) -> None:
        if not callable(getattr(model, "reply", None)):
            raise UsageError("model must be a name, or an object with a reply(request) method. See docs/library.md.")
        self.name = one_line(str(getattr(model, "name", None) or type(model).__name__))
        self.context = settings.n_ctx
        self.paid = bool(getattr(model, "paid", True))
        self.parallel = settings.parallel or int(getattr(model, "parallel", 1))
        self.can_think = False
        self._model = model

    async def load(self) -> float:
        return 0.0

    async def stream(self, request: Request) -> AsyncGenerator[str | Usage]:
        try:
            text = await call_either(self._model.reply, request)
        except ModelError:
            raise
        except Exception as error:  # its message may hold a key, so only its kind is told
            raise ModelError(f"{self.name} failed with {type(error).__name__}.") from error
        if not isinstance(text, str):
            raise ModelError(f"{self.name} must reply with text, not with {type(text).__name__}.")
        yield text
        yield Usage(request.size, len(text) // 4)
