"""A model as the engine uses it: with a deadline, counted tokens, and an evidence budget that follows its speed."""

import asyncio
import json
import logging
import re
import time
from collections.abc import Callable, Collection
from contextlib import ExitStack, aclosing, suppress
from dataclasses import replace
from typing import Any

from ..config import Settings
from ..errors import ModelError, ModelUnreachable
from ..events import ModelUsed, Notice, Spent, emit, waiting
from ..util.cache import HOUR, Cache
from ..util.text import clean
from .base import THINKING, Model, Request, Thought, Usage
from .replies import json_object

log = logging.getLogger(__name__)

MIN_BUDGET, MAX_BUDGET = 300, 3000  # tokens of evidence
AMPLE = 600  # a model with this budget is quick enough to be asked for more
DEADLINE = 900  # seconds for one whole reply
REST = 20  # seconds for which a model that is down isn't asked again
KEPT = 30 * 24 * HOUR  # for what was learnt about a model
# Some templates open the thinking themselves, so it comes with no mark. It shows as a reply that won't stay short.
PROBE = Request("Answer in one word.", "What colour is grass?", 24)


class _Thinks(Exception):
    """Breaks off a reply that has no room for the thinking that it began with."""


class _Enough(Exception):
    """Breaks off a reply that has said what was wanted."""


def budget_for(tokens_per_second: float, context: int) -> int:
    """Writing speed is the main measure, since reading speed is inflated whenever the server has the prompt cached."""
    return min(max(MIN_BUDGET, int(25 * tokens_per_second)), MAX_BUDGET, context // 2)


class MeteredModel:
    def __init__(self, model: Model, cache: Cache, address: str, settings: Settings) -> None:
        self.name = model.name
        self.paid = model.paid
        self.parallel = model.parallel
        self.context = model.context
        self._model = model
        self._cache = cache
        self._key = ("speed", address, model.name)
        self._fixed_budget, self._may_think = settings.evidence_tokens, settings.think
        self._thinking_key = ("thinks", address, model.name)
        self._thinks: bool | None = cache.get(*self._thinking_key)  # whatever it is told; None if not known
        self._unmarked = False  # its thinking comes in the reply, with only an end mark
        self._ignores_schema = False
        self._probing = asyncio.Lock()
        self._speed: float = cache.get(*self._key) or 0.0
        self._failure: ModelUnreachable | None = None
        self._rest_until = 0.0

    @property
    def budget(self) -> int:
        """How many tokens of evidence a prompt should hold."""
        return min(self._fixed_budget, self.context * 3 // 4) or budget_for(self._speed, self.context)

    @property
    def always_thinks(self) -> bool:
        return bool(self._thinks)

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
            await self._probe()
            try:
                usage = await self._stream(self._fitted(request), purpose, on_text)
            except _Thinks:
                usage = await self._stream(self._fitted(request), purpose, on_text)
        except ModelUnreachable as error:
            self._failure, self._rest_until = error, time.monotonic() + REST
            raise
        if self._failure:
            self._failure = None
            emit(Notice(f"{self.name} is back."))
        if usage.tokens_per_second:
            self._speed = usage.tokens_per_second
            self._cache.put(*self._key, value=self._speed, seconds=KEPT)
        return usage

    async def reply(self, request: Request, purpose: str) -> str:
        """The whole reply at once. A server that ignores the schema is asked once more, and then always, in words."""
        texts, knew = [""], self._ignores_schema
        await self.write(request, purpose, texts.append)
        if request.schema and not knew and not _has_shape(texts[-1], request.schema):
            await self.write(request, purpose, texts.append)
        return texts[-1]

    async def choice(self, request: Request, options: Collection[str], purpose: str) -> str:
        """The first of these lower-case words that the reply has, or "". The model is stopped there."""
        said = [""]

        def first(text: str) -> str:
            return next((word for word in re.findall(r"\w+", text.lower()) if word in options), "")

        def on_text(text: str) -> None:
            said[0] = text
            if first(re.sub(r"\w+$", "", text)):  # the last word may not be whole yet
                raise _Enough

        with suppress(_Enough):
            await self.write(request, purpose, on_text)
        return first(said[0])

    def _fitted(self, request: Request) -> Request:
        if request.schema and self._ignores_schema:
            request = replace(
                request, prompt=f"{request.prompt}\nReply only with JSON of this schema: {json.dumps(request.schema)}"
            )
        if self._thinks or (request.think and self._may_think):
            room = min(THINKING, self.context // 3)
            return replace(request, think=True, max_tokens=request.max_tokens + room, stoppable=False)
        return replace(request, think=False)

    async def _probe(self) -> None:
        """Find out, once, whether a model that can think does so when told not to."""
        async with self._probing:
            if self._thinks is None and self._model.can_think:
                with suppress(_Thinks):
                    self._learn(thinks=(await self._stream(PROBE, "load", lambda text: None)).cut_short)

    def _learn(self, *, thinks: bool) -> None:
        if thinks and not self._thinks:
            emit(Notice(f"{self.name} thinks before every reply, and is given room to. One that doesn't is faster."))
        self._thinks = thinks
        self._cache.put(*self._thinking_key, value=thinks, seconds=KEPT)

    async def _stream(self, request: Request, purpose: str, on_text: Callable[[str], None]) -> Usage:
        text, pieces, usage, thinking = "", 0, None, False
        start = first = time.monotonic()
        log.debug("prompt:\n%s\n%s", request.system, request.prompt)
        wait = ExitStack()
        try:
            wait.enter_context(waiting(f"{self.name} to {purpose}"))
            async with asyncio.timeout(DEADLINE), aclosing(self._model.stream(request)) as reply:
                async for piece in reply:
                    if isinstance(piece, Usage):
                        usage = piece
                    elif piece:
                        first, pieces = first if pieces else time.monotonic(), pieces + 1
                        text += "" if isinstance(piece, Thought) else piece
                        if thinking != (thinking := isinstance(piece, Thought) or self._is_thinking(text, request)):
                            wait.close()
                            wait.enter_context(waiting(f"{self.name} to {'think, and then ' * thinking}{purpose}"))
                        if thinking and not request.think:
                            self._learn(thinks=True)
                            raise _Thinks
                        if not thinking:
                            on_text(_spoken(text))
        except TimeoutError:
            raise ModelUnreachable(f"{self.name} took more than {DEADLINE} seconds to reply.") from None
        finally:
            wait.close()
            log.debug("reply, after %.1f s:\n%s", time.monotonic() - start, text)
            if usage or pieces:  # a broken-off reply has no counts, so estimate them
                self._count(usage or Usage(request.size, pieces), time.monotonic() - start)
        if usage is None:
            raise ModelError(f"The reply from {self.name} broke off.")
        if thinking and usage.cut_short:
            raise ModelError(f"{self.name} was still thinking after {usage.output_tokens:,} tokens.")
        if not _spoken(text).strip():
            raise ModelError(f"{self.name} gave an empty reply.")
        if thinking:  # it had no end mark, so it was the reply after all
            on_text(_spoken(text))
        self._ignores_schema |= bool(request.schema and not _has_shape(_spoken(text), request.schema))
        if not usage.tokens_per_second and usage.output_tokens >= 10:  # the server doesn't say, so it is timed here
            seconds = time.monotonic() - (first if pieces >= 10 else start)
            return replace(usage, tokens_per_second=usage.output_tokens / max(seconds, 1e-3))
        return usage

    def _is_thinking(self, text: str, request: Request) -> bool:
        """Whether a reply so far is only thinking. A stray end mark shows that the model's thinking has no other."""
        opened, closed = text.lstrip().startswith("<think>"), "</think>" in text
        if closed and not opened and not self._unmarked:
            self._unmarked = True
            return not request.think
        if opened and not closed:
            return bool(
                text.partition("<think>")[2].strip(" \n</think")
            )  # told not to think, some leave the block empty
        return self._unmarked and not closed and not text.lstrip().startswith("{")

    def _count(self, usage: Usage, seconds: float) -> None:
        emit(ModelUsed(usage.prompt_tokens, usage.output_tokens, seconds))
        if self.paid:
            emit(Spent(tokens=usage.prompt_tokens + usage.output_tokens))


def _has_shape(reply: str, schema: dict[str, Any]) -> bool:
    given = json_object(reply)
    return not given.keys().isdisjoint(schema["properties"]) if given else "{" in reply


def _spoken(text: str) -> str:
    """Without the thinking that some models put in their reply."""
    _, end, rest = text.partition("</think>")
    return clean(rest.lstrip() if end or text.lstrip().startswith("<think>") else text)
