"""Turn the settings into a list of search services."""

from collections.abc import Callable

from ..config import Settings
from ..errors import UsageError
from ..util.extras import require
from .arxiv import ArXiv
from .base import Service
from .ddgs import DDGSEngine, engine_names
from .searxng import SearXNG
from .serper import Serper
from .wikipedia import Wikipedia


def _openai(settings: Settings) -> Service:
    require("openai", "openai", "Searching with openai")
    from .openai import OpenAISearch

    return OpenAISearch(settings)


DEFAULT_CHAIN = ("duckduckgo", "startpage", "yahoo", "wikipedia")  # none needs a key
_OWN: dict[str, Callable[[Settings], Service]] = {
    "searxng": SearXNG,
    "wikipedia": Wikipedia,
    "arxiv": ArXiv,
    "serper": Serper,
    "openai": _openai,
}


def services_for(settings: Settings) -> list[Service]:
    services = []
    for name in dict.fromkeys(settings.search or DEFAULT_CHAIN):
        if name in _OWN:
            services.append(_OWN[name](settings))
        elif name in engine_names():
            services.append(DDGSEngine(name, settings))
        elif settings.search:
            known = ", ".join(sorted({*_OWN, *engine_names()}))
            raise UsageError(f"There is no search service called {name!r}. Choose from: {known}.")
    return services
