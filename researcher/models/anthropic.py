"""Anthropic's models, through the official client."""

from collections.abc import AsyncGenerator
from typing import Any

import anthropic

from ..config import Settings
from ..errors import UsageError
from ..util.api import Api
from .base import Request, Thought, Usage
from .remote import NAME_IT, RemoteModel


class Server:
    def __init__(self, settings: Settings) -> None:
        self.api = Api(anthropic, settings.base_url, settings.api_key)
        self.address = self.api.address
        self.client = anthropic.AsyncAnthropic(**self.api.client_options())

    async def names(self) -> list[str]:
        with self.api.errors():
            return [model.id for model in (await self.client.models.list(limit=100)).data]

    async def model(self, settings: Settings) -> "AnthropicModel":
        if not settings.model:
            raise UsageError(NAME_IT)
        return AnthropicModel(self, settings)

    async def close(self) -> None:
        await self.client.close()


class AnthropicModel(RemoteModel):
    """The API has no temperature or top_p."""

    def __init__(self, server: Server, settings: Settings) -> None:
        super().__init__(server.api, settings.model, settings)
        self._client = server.client

    def _options(self, request: Request) -> dict[str, Any]:
        shape = request.schema and {"type": "json_schema", "schema": anthropic.transform_schema(request.schema)}
        return {
            "thinking": {"type": "adaptive" if request.think else "disabled"},
            "stop_sequences": self._stop(request),
            "output_config": shape and {"format": shape},
        }

    async def _reply(self, request: Request, options: dict[str, Any]) -> AsyncGenerator[str | Usage]:
        reply = await self._client.messages.create(
            model=self.name,
            max_tokens=self._length(request, thinks="thinking" in self._refused),
            system=request.system,
            messages=[{"role": "user", "content": request.prompt}],
            stream=True,
            extra_body=options,
        )
        read = 0
        async with reply:
            async for event in reply:
                if event.type == "message_start":
                    read = event.message.usage.input_tokens
                elif event.type == "content_block_delta" and event.delta.type == "text_delta":
                    yield event.delta.text
                elif event.type == "content_block_delta" and event.delta.type == "thinking_delta":
                    yield Thought(event.delta.thinking)
                elif event.type == "message_delta" and (ending := event.delta.stop_reason):
                    whole = ending in ("end_turn", "stop_sequence")
                    yield Usage(event.usage.input_tokens or read, event.usage.output_tokens, cut_short=not whole)
