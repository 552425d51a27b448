"""OpenAI, and any server that speaks its chat protocol, through the official client."""

from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any

import openai

from ..config import Settings
from ..errors import ModelError, UsageError
from ..util.api import Api
from .base import Request, Thought, Usage, is_for_chat
from .remote import HOSTED_PARALLEL, NAME_IT, RemoteModel

_FREE = {"llamacpp", "vllm", "library", "organization_owner"}  # as llama.cpp, vLLM, Ollama and LM Studio sign a model


class Server:
    def __init__(self, settings: Settings) -> None:
        self.api = Api(openai, settings.base_url, settings.api_key)
        self.address = self.api.address
        self.client = openai.AsyncOpenAI(**self.api.client_options())

    async def _listed(self) -> dict[str, openai.types.Model]:
        with self.api.errors():
            return {model.id: model for model in (await self.client.models.list()).data or []}

    async def names(self) -> list[str]:
        return list(await self._listed())

    async def model(self, settings: Settings) -> "OpenAIModel":
        # A hosted service may list only some of its models, or none; a wrong name shows at the first call.
        listed = {} if self.api.hosted else await self._listed()
        owners = {name: model.owned_by for name, model in listed.items()}
        self.api.paid &= not owners or not _FREE.issuperset(owners.values())
        if self.api.paid and not settings.model:
            raise UsageError(NAME_IT)
        name = settings.model or next((name for name in owners if is_for_chat(name) and "cloud" not in name), "")
        if not name:
            raise ModelError(f"{self.address} has no chat model. Load one there, or name it with --model.")
        model = OpenAIModel(self, name, settings, await self._slots(next(iter(owners.values()), "")))
        model.context = min(model.context, getattr(listed.get(name), "max_model_len", None) or model.context)  # vLLM
        return model

    async def _slots(self, owner: str) -> int:
        """How many requests the server takes at once, if it tells."""
        if owner == "llamacpp":
            with suppress(ModelError), self.api.errors():
                properties: Any = await self.client.get(str(self.api.url.join("/props")), cast_to=object)
                return max(1, int(properties["total_slots"]))
        return HOSTED_PARALLEL if owner == "vllm" else 1

    async def close(self) -> None:
        await self.client.close()


class OpenAIModel(RemoteModel):
    def __init__(self, server: Server, name: str, settings: Settings, slots: int) -> None:
        super().__init__(server.api, name, settings, slots)
        self.paid |= name.endswith("cloud")  # Ollama passes these on to its own service
        self._client = server.client

    def _options(self, request: Request) -> dict[str, Any]:
        settings = self._settings
        shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.schema, "strict": True}}
        # OpenAI's newer models refuse the older name, which is the only one that most other servers know.
        length = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        return {
            length: self._length(request, thinks="reasoning_effort" in self._refused),
            "reasoning_effort": "low" if request.think else "none",
            "chat_template_kwargs": None if self._api.hosted else {"enable_thinking": request.think},
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "frequency_penalty": settings.frequency_penalty or None,
            "presence_penalty": settings.presence_penalty or None,
            "stop": self._stop(request),
            "response_format": shape if request.schema else None,
            "stream_options": {"include_usage": True},
            "store": False,
        }

    async def _reply(self, request: Request, options: dict[str, Any]) -> AsyncGenerator[str | Usage]:
        reply = await self._client.chat.completions.create(
            model=self.name,
            messages=[{"role": "system", "content": request.system}, {"role": "user", "content": request.prompt}],
            stream=True,
            extra_body=options,
        )
        ending, counted, pieces = None, None, 0
        async with reply:
            async for chunk in reply:
                counted = chunk.usage or counted
                for choice in chunk.choices or []:
                    ending, pieces = choice.finish_reason or ending, pieces + 1
                    for field in ("reasoning", "reasoning_content"):  # servers differ in its name
                        yield Thought(getattr(choice.delta, field, None) or "")
                    yield (choice.delta and choice.delta.content) or ""
        if ending:  # without one, the reply broke off
            read, written = (counted.prompt_tokens, counted.completion_tokens) if counted else (request.size, pieces)
            yield Usage(read, written, cut_short=ending != "stop")
