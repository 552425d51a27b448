"""Reaching OpenAI, Anthropic and the servers that speak like them, with the key kept out of every message."""

import ipaddress
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx

from ..errors import ContextOverflow, ModelError, ModelUnreachable, UsageError
from .http import is_loopback
from .text import one_line, shorten
from .urls import is_local_name

SILENCE = 330  # seconds. Loading a model and reading a prompt send nothing, and Ollama gives a load five minutes.
_HOMES = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_TOO_LONG = ("context length", "context size", "context window", "prompt is too long", "maximum model length")


def is_overflow(message: str) -> bool:
    """Whether a server's error says that the prompt was too long."""
    return any(words in message.lower() for words in _TOO_LONG)


class Refused(ModelError):
    """The server won't take the request as it stands."""


class Api:
    def __init__(self, sdk: Any, base_url: str = "", key: str = "") -> None:
        """`sdk` is the maker's library. What isn't given comes from that library's usual environment variables."""
        maker = sdk.__name__
        self._sdk = sdk
        self._variable = f"{maker.upper()}_API_KEY"
        try:
            self.url = httpx.URL(base_url or os.environ.get(f"{maker.upper()}_BASE_URL") or _HOMES[maker])
        except httpx.InvalidURL:
            raise UsageError(f"The address for {maker} is not valid. Check base_url.") from None
        self.address = f"{self.url.scheme}://{self.url.netloc.decode()}"  # safe to show
        self.hosted = not _is_own(self.url.host)
        # The environment's key may be there for other programs, so it doesn't cross a network unencrypted unasked.
        exposed = base_url and self.url.scheme == "http" and not is_loopback(self.url.host)
        self._key = key or ("" if exposed else os.environ.get(self._variable, "").strip())
        self.paid = self.hosted or bool(self._key)  # with a key, a local address may be a gateway to a hosted model
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError(f"The key has a character that no key has. Copy it again into {self._variable}.")
        if not self._key and self.url.host == httpx.URL(_HOMES[maker]).host:
            raise UsageError(f"{self.address} needs your key in the {self._variable} environment variable.")

    def client_options(self, timeout: float = SILENCE) -> dict[str, Any]:
        # A redirect would send the prompt, and perhaps the key, to somewhere not chosen.
        http = self._sdk.DefaultAsyncHttpxClient(trust_env=not is_loopback(self.url.host), follow_redirects=False)
        limit = self._sdk.Timeout(timeout, connect=5)
        return {"api_key": self._key or "none", "base_url": str(self.url), "http_client": http, "timeout": limit}

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turn the library's failures into ours. Theirs aren't chained, since a server may repeat the key in one."""
        sdk = self._sdk
        try:
            yield
        except sdk.APITimeoutError:
            raise ModelUnreachable(f"{self.address} has stopped answering.") from None
        except sdk.APIConnectionError:
            raise ModelUnreachable(f"{self.address} isn't answering. Check base_url, and the connection.") from None
        except sdk.AuthenticationError:
            raise ModelError(f"{self.address} refused the key. Check {self._variable}, or api_key.") from None
        except sdk.APIError as error:
            status, reason = getattr(error, "status_code", 0), self._reason(error)
            kind = ModelUnreachable if status == 429 or status >= 500 else ModelError
            kind = Refused if status in (400, 422) else kind
            kind = ContextOverflow if is_overflow(reason) else kind
            raise kind(f"{self.address} reported an error: {reason.rstrip('.')}.") from None
        except (ValueError, AttributeError, TypeError, LookupError):
            raise ModelError(f"{self.address} doesn't reply like {sdk.__name__}. Check base_url.") from None

    def _reason(self, error: Any) -> str:
        body = error.body.get("error", error.body) if isinstance(error.body, dict) else None
        text = str(body.get("message") or error.message) if isinstance(body, dict) else error.message
        for secret in filter(None, (self._key, self.url.password)):
            text = text.replace(secret, "[key]")
        return shorten(one_line(text), 300)


def _is_own(host: str) -> bool:
    """Whether it is this machine, or on a private network."""
    with suppress(ValueError):
        return not ipaddress.ip_address(host).is_global
    return is_local_name(host)
