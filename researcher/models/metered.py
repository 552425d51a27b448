"""A model as the engine uses it: with a deadline, counted tokens, and an evidence budget that follows its speed."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import replace

from ..errors import ModelError, ModelUnreachable
from ..events import ModelUsed, Notice, Spent, emit, waiting
from ..util.cache import HOUR, Cache
from ..util.text import clean
from .base import Model, Request, Usage

log = logging.getLogger(__name__)

MIN_BUDGET, MAX_BUDGET = 300, 3000  # tokens of evidence
AMPLE = 600  # a model with this budget is quick enough to be asked for more
DEADLINE = 600  # seconds for one whole reply
REST = 20  # seconds for which a model that is down isn't asked again


def budget_for(tokens_per_second: float, context: int) -> int:
    """Writing speed is the main measure, since reading speed is inflated whenever the server has the prompt cached."""
    return min(max(MIN_BUDGET, int(25 * tokens_per_second)), MAX_BUDGET, context // 2)


class MeteredModel:
    def __init__(self, model: Model, cache: Cache, address: str, fixed_budget: int = 0) -> None:
        self.name = model.name
        self.paid = model.paid
        self.parallel = model.parallel
        self.context = model.context
        self._model = model
        self._cache = cache
        self._key = ("speed", address, model.name)
        self._fixed_budget = fixed_budget
        self._speed: float = cache.get(*self._key) or 0.0
        self._failure: ModelUnreachable | None = None
        self._rest_until = 0.0

    @property
    def budget(self) -> int:
        """How many tokens of evidence a prompt should hold."""
        return min(self._fixed_budget, self.context * 3 // 4) or budget_for(self._speed, self.context)

    async def load(self) -> None:
        with suppress(ModelError):  # the first real call reports it
            guess = await self._model.load()
            self._speed = self._speed or guess
            if 0 < getattr(self._model, "gpu_share", 0) < 1:
                emit(Notice(f"{self.name} doesn't fit in the GPU and spills to the CPU. A smaller model is faster."))

    async def write(self, request: Request, purpose: str, on_text: Callable[[str], None]) -> Usage:
        """Stream a reply. `on_text` gets all of its text so far, each time that grows."""
        if self._failure and time.monotonic() < self._rest_until:
            raise self._failure
        try:
            with waiting(f"{self.name} to {purpose}"):
                usage = await self._stream(request, on_text)
        except ModelUnreachable as error:
            self._failure, self._rest_until = error, time.monotonic() + REST
            raise
        if self._failure:
            self._failure = None
            emit(Notice(f"{self.name} is back."))
        if usage.tokens_per_second:
            self._speed = usage.tokens_per_second
            self._cache.put(*self._key, value=self._speed, seconds=24 * 30 * HOUR)
        return usage

    async def reply(self, request: Request, purpose: str) -> str:
        """The whole reply at once."""
        texts = [""]
        await self.write(request, purpose, texts.append)
        return texts[-1]

    async def _stream(self, request: Request, on_text: Callable[[str], None]) -> Usage:
        text, pieces, usage = "", 0, None
        start = first = time.monotonic()
        log.debug("prompt:\n%s\n%s", request.system, request.prompt)
        try:
            async with asyncio.timeout(DEADLINE), aclosing(self._model.stream(request)) as reply:
                async for piece in reply:
                    if isinstance(piece, Usage):
                        usage = piece
                    elif piece:
                        first = first if pieces else time.monotonic()
                        text, pieces = text + piece, pieces + 1
                        on_text(_spoken(text))
        except TimeoutError:
            raise ModelUnreachable(f"{self.name} took more than {DEADLINE} seconds to reply.") from None
        finally:
            log.debug("reply, after %.1f s:\n%s", time.monotonic() - start, text)
            if usage or pieces:  # a broken-off reply has no counts, so estimate them
                used = usage or Usage(request.size, pieces)
                emit(ModelUsed(used.prompt_tokens, used.output_tokens, time.monotonic() - start))
                if self.paid:
                    emit(Spent(tokens=used.prompt_tokens + used.output_tokens))
        if usage is None:
            raise ModelError(f"The reply from {self.name} broke off.")
        if not _spoken(text).strip():
            raise ModelError(f"{self.name} gave an empty reply.")
        if not usage.tokens_per_second and usage.output_tokens >= 10:  # the server doesn't say, so it is timed here
            seconds = time.monotonic() - (first if pieces >= 10 else start)
            return replace(usage, tokens_per_second=usage.output_tokens / max(seconds, 1e-3))
        return usage


def _spoken(text: str) -> str:
    """Without the thinking that some models put in their reply."""
    if text.lstrip().startswith("<think>"):
        text = text.partition("</think>")[2]
    return clean(text)
