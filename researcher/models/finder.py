"""Find the model that the settings ask for, on whichever server they name."""

import asyncio
from dataclasses import replace
from importlib import import_module
from typing import Any

from ..config import Settings
from ..errors import ModelUnreachable, NoModelInstalled
from ..events import Notice, emit
from ..util.cache import Cache
from ..util.extras import require
from .base import Model
from .discover import choose
from .metered import MeteredModel
from .ollama import OllamaServer
from .own import ChatModel, OwnModel


class ModelFinder:
    def __init__(self, settings: Settings, cache: Cache, own: ChatModel | None = None) -> None:
        self.settings = settings if own is None else replace(settings, model="")
        self.needs_model = False  # Ollama runs, but has no chat model
        self.ollama = OllamaServer(settings.ollama_url)
        self._own = None if own is None else OwnModel(own, settings)
        self._cache = cache
        self._other: Any = None  # the Server of openai.py or anthropic.py

    async def find(self) -> MeteredModel | None:
        self.needs_model, settings = False, self.settings
        model: Model
        if self._own and settings.model in ("", self._own.name):
            return MeteredModel(self._own, Cache(None), "", settings)
        if settings.model.lower() == "none":
            return None
        server = await self._server()
        try:
            model = await choose(server, settings) if server is self.ollama else await server.model(settings)
        except (ModelUnreachable, NoModelInstalled) as error:
            if settings.model or server is not self.ollama:
                raise
            self.needs_model = isinstance(error, NoModelInstalled)
            emit(Notice(f"{error} Going on with no model: answers quote the sources.", warning=True))
            return None
        if model.paid:
            emit(Notice(f"{model.name} at {server.address} gets your questions and passages, and may charge for them."))
        return MeteredModel(model, self._cache, server.address, settings)

    async def names(self) -> list[str]:
        return [self._own.name] if self._own else list(await (await self._server()).names())

    async def _server(self) -> Any:
        kind = self.settings.llm_type
        if kind != "ollama" and not self._other:
            require(kind, kind, f'LLM_TYPE = "{kind}"')
            module = await asyncio.to_thread(import_module, f".{kind}", __package__)  # it takes a second or more
            self._other = self._other or module.Server(self.settings)
        return self._other or self.ollama

    async def close(self) -> None:
        await self.ollama.close()
        if self._other:
            await self._other.close()
