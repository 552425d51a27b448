"""Find a model to use with no setting up: start Ollama if need be, and pick from what is installed."""

import asyncio
import os
import shutil
import subprocess

import ollama

from ..config import Settings
from ..errors import ModelError, ModelUnreachable, NoModelInstalled
from ..events import Notice, emit
from ..util.http import is_loopback
from .base import is_for_chat
from .ollama import OllamaModel, OllamaServer

SUGGESTED = "qwen3.5:4b"
GET_OLLAMA = "Install it from https://ollama.com/download, or point --ollama-url at one."


async def choose(server: OllamaServer, settings: Settings, *, may_start: bool = True) -> OllamaModel:
    """The model that the settings name, or else the newest local chat model."""
    installed = await (_list_or_start(server) if may_start else _list(server))
    for name in [settings.model] if settings.model else installed:
        with server.errors():
            try:
                shown = await server.client.show(name)
            except ollama.ResponseError as error:
                if error.status_code != 404:
                    raise
                have = f" Installed: {', '.join(installed)}." if installed else ""
                raise ModelError(f"The model {name} isn't installed. Run `ollama pull {name}`.{have}") from None
        family = shown.details and shown.details.family
        if "completion" in (shown.capabilities or ["completion"]) and (
            settings.model or is_for_chat(f"{name} {family}")
        ):
            return OllamaModel(server, name, shown, settings)
        if settings.model:
            raise ModelError(f"{name} is not a chat model. Name another with --model.")
    raise NoModelInstalled(f"Ollama has no local chat model. Run `ollama pull {SUGGESTED}` to get one.")


async def _list(server: OllamaServer) -> list[str]:
    with server.errors():
        async with asyncio.timeout(10):
            return await server.names()


async def _list_or_start(server: OllamaServer) -> list[str]:
    try:
        return await _list(server)
    except ModelUnreachable as error:
        program = shutil.which("ollama")
        if not program or not is_loopback(server.url.host):
            raise ModelUnreachable(f"{error} {GET_OLLAMA}") from error
    emit(Notice("Starting `ollama serve`. It stays running after you leave."))
    process = subprocess.Popen(
        [program, "serve"],
        env={**os.environ, "OLLAMA_HOST": server.address},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # so that Ctrl+C here doesn't end it
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    for _ in range(75):
        await asyncio.sleep(0.2)
        try:
            return await _list(server)
        except ModelUnreachable:
            if process.poll() is not None:
                break
    raise ModelUnreachable("`ollama serve` didn't start. Run it in another terminal to see why.")
