"""Ollama, through its official client."""

import ipaddress
import json
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, contextmanager, suppress
from typing import Any, cast

import httpx
import ollama

from ..config import Settings
from ..errors import ContextOverflow, ModelError, ModelUnreachable, UsageError
from ..util.api import SILENCE, is_overflow
from ..util.http import proxy_for, tls
from ..util.text import one_line, shorten
from ..util.urls import on_sites
from .base import Request, Thought, Usage

CONTEXT = 8192  # enough for the largest prompt that the engine builds by itself
GPU_SPEED = 30.0  # tokens a second, assumed until measured
READS_FASTER = 8  # a GPU reads at least this many times as fast as it writes


def server_url(host: str) -> httpx.URL:
    """Accept every form of OLLAMA_HOST: `host`, `:port`, `0.0.0.0`, `::1` or a whole URL."""
    host = host.strip("\"' ")
    with suppress(ValueError):
        host = f"[{ipaddress.IPv6Address(host)}]"
    try:
        url = httpx.URL(host if "://" in host else f"http://{'127.0.0.1' * host.startswith(':')}{host}")
        if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
            raise httpx.InvalidURL(host)
    except httpx.InvalidURL:
        raise UsageError(f"{host!r} is not an address for Ollama. Give one like http://localhost:11434.") from None
    if "://" not in host and url.port is None:
        url = url.copy_with(port=11434)
    return url.copy_with(host="127.0.0.1") if url.host in ("0.0.0.0", "::") else url


class _Transport(httpx.AsyncHTTPTransport):
    """Fills two gaps in the client: it can't send `truncate`, and it drops `remote_host` from the model list."""

    remote: frozenset[str] = frozenset()

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if request.url.path.endswith("/api/chat"):
            body = {**json.loads(request.content), "truncate": False}  # or a long prompt is cut silently
            del request.headers["Content-Length"]
            request = httpx.Request(
                "POST", request.url, headers=request.headers, json=body, extensions=request.extensions
            )
        response = await super().handle_async_request(request)
        if request.url.path.endswith("/api/tags") and response.status_code == 200:
            models = json.loads(await response.aread()).get("models") or []
            self.remote = frozenset(model.get("model") for model in models if model.get("remote_host"))
        return response


class OllamaServer:
    def __init__(self, host: str) -> None:
        self.url = server_url(host)
        self.address = str(self.url.copy_with(userinfo=b""))  # safe to show
        self._transport = _Transport(verify=tls(), proxy=proxy_for(self.url))
        self.client = ollama.AsyncClient(
            self.address,
            transport=self._transport,
            timeout=httpx.Timeout(SILENCE, connect=5),
            auth=(self.url.username, self.url.password) if self.url.username else None,
        )

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turn the client's failures into ours."""
        try:
            yield
        except ollama.ResponseError as error:
            reason = shorten(one_line(str(error.error)), 300)
            kind = ContextOverflow if is_overflow(reason) else ModelError
            raise kind(f"Ollama reported an error: {reason.rstrip('.')}.") from error
        except (httpx.TimeoutException, TimeoutError) as error:
            raise ModelUnreachable(f"Ollama at {self.address} has stopped answering.") from error
        except (httpx.HTTPError, ConnectionError) as error:
            raise ModelUnreachable(f"Ollama isn't answering at {self.address}.") from error
        except (ValueError, AttributeError, TypeError) as error:
            raise ModelError(f"The server at {self.address} doesn't reply like Ollama. Check --ollama-url.") from error

    async def names(self) -> list[str]:
        """Installed models that run on this server, newest first. Cloud models send prompts elsewhere."""
        with self.errors():
            names = [model.model or "" for model in (await self.client.list()).models]
        return [name for name in names if not self.is_cloud(name)]

    def is_cloud(self, name: str) -> bool:
        passed_on = name.endswith("cloud") or not self._transport.remote.isdisjoint((name, f"{name}:latest"))
        return passed_on or on_sites(self.address, ["ollama.com"])

    async def pull(self, name: str, progress: Callable[[int, int], None]) -> None:
        with self.errors():
            async for step in await self.client.pull(name, stream=True):
                if step.total:
                    progress(step.completed or 0, step.total)

    async def close(self) -> None:
        await self._transport.aclose()


class OllamaModel:
    def __init__(self, server: OllamaServer, name: str, shown: ollama.ShowResponse, settings: Settings) -> None:
        self.name = name
        self.can_think = "thinking" in (shown.capabilities or ())
        info = shown.modelinfo or {}
        own_context = info.get(f"{info.get('general.architecture')}.context_length")
        # One size for the whole run: changing it reloads the model.
        needed = max(CONTEXT, 2 * settings.evidence_tokens)
        self.context = min(needed, settings.n_ctx, own_context or needed)
        self.paid = server.is_cloud(name)
        self.parallel = settings.parallel or 1  # Ollama doesn't tell its OLLAMA_NUM_PARALLEL
        self.gpu_share = 0.0
        self._server = server
        self._stop = [word for word in settings.stop if word.strip()]
        self._options = {"num_ctx": self.context, "temperature": settings.temperature, "top_p": settings.top_p}
        # What isn't sent is taken from the model's own file, and a penalty keeps it from copying names and figures.
        self._options |= {"top_k": 40, "presence_penalty": 0, "frequency_penalty": 0}

    async def load(self) -> float:
        with self._server.errors():
            await self._server.client.chat(self.name, [], options=self._options)
            for model in (await self._server.client.ps()).models:
                if model.model in (self.name, f"{self.name}:latest") and model.size:
                    self.gpu_share = (model.size_vram or 0) / model.size
        return GPU_SPEED if self.gpu_share >= 1 else 0.0

    async def stream(self, request: Request) -> AsyncGenerator[str | Usage]:
        options: dict[str, Any] = {**self._options, "num_predict": request.max_tokens}
        options["repeat_penalty"] = 1.1 if request.varied else 1.0
        if request.stoppable and self._stop:
            options["stop"] = self._stop
        messages = [{"role": "system", "content": request.system}, {"role": "user", "content": request.prompt}]
        with self._server.errors():
            reply = await self._server.client.chat(
                self.name,
                messages,
                stream=True,
                think="low" if "gpt-oss" in self.name else request.think and self.can_think,
                format=request.schema,
                options=options,
            )
            async with aclosing(cast(AsyncGenerator[ollama.ChatResponse], reply)) as parts:
                async for part in parts:
                    yield Thought(part.message.thinking or "")
                    yield part.message.content or ""
                    if part.done:
                        read, written = part.prompt_eval_count or 0, part.eval_count or 0
                        yield Usage(read, written, _speed(part), part.done_reason == "length")


def _speed(last: ollama.ChatResponse) -> float:
    """A CPU may write briskly and yet read little faster, and reading is what more evidence costs."""
    if not last.eval_duration or (written := last.eval_count or 0) < 10:
        return 0.0
    speeds = [written / last.eval_duration]
    if last.prompt_eval_count and last.prompt_eval_duration:
        speeds.append(last.prompt_eval_count / last.prompt_eval_duration / READS_FASTER)
    return min(speeds) * 1e9
