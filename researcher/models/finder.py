"""Find the model that the settings ask for, on whichever server they name."""

import asyncio
import time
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

LOOK_AGAIN = 2  # seconds before a model that wasn't there is looked for again


class ModelFinder:
    def __init__(self, settings: Settings, cache: Cache, own: ChatModel | None = None) -> None:
        self.settings = settings if own is None else replace(settings, model="")
        self.needs_model = False  # Ollama runs, but has no chat model
        self.problem = ""  # why there is no model, though one is wanted
        self._missed = (0.0, self.settings)  # until when that holds, and for which settings
        self.ollama = OllamaServer(settings.ollama_url)
        self._own = None if own is None else OwnModel(own, settings)
        self._cache = cache
        self._other: Any = None  # the Server of openai.py or anthropic.py

    async def find(self) -> MeteredModel | None:
        """None if none is wanted, or if none is named and Ollama has none to give. Ollama is started only once."""
        settings = self.settings
        if time.monotonic() < self._missed[0] and settings is self._missed[1]:
            return None
        try:
            model = await self._find(may_start=not self.problem)
        except (ModelUnreachable, NoModelInstalled) as error:
            if settings.model or settings.llm_type != "ollama":
                raise
            self.needs_model = isinstance(error, NoModelInstalled)
            self.problem = f"{error} Going on with no model: answers quote the sources."
            self._missed = (time.monotonic() + LOOK_AGAIN, settings)
            emit(Notice(self.problem, warning=True))
            return None
        if model and self.problem:
            emit(Notice(f"Using {model.name} from now on."))
        self.needs_model, self.problem = False, ""
        return model

    async def _find(self, *, may_start: bool) -> MeteredModel | None:
        settings = self.settings
        if self._own and settings.model in ("", self._own.name):
            return MeteredModel(self._own, Cache(None), "", settings)
        if settings.model.lower() == "none":
            return None
        server = await self._server()
        model: Model = await (
            choose(server, settings, may_start=may_start) if server is self.ollama else server.model(settings)
        )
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
