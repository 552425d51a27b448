"""Turn the settings into a list of search services."""

from collections.abc import Callable

from ..config import Settings
from ..errors import UsageError
from ..util.extras import require
from .base import Service
from .ddgs import DDGSEngine, engine_names
from .keyed import Brave, OllamaSearch, Serper, Tavily
from .scholarly import ArXiv, OpenAlex, PubMed
from .searxng import SearXNG
from .wikipedia import Wikipedia


def _openai(settings: Settings) -> Service:
    require("openai", "openai", "Searching with openai")
    from .openai import OpenAISearch

    return OpenAISearch(settings)


# None needs a key. The first two both draw on Bing, but each blocks by itself.
DEFAULT_CHAIN = ("duckduckgo", "yahoo", "wikipedia")
_OWN: dict[str, Callable[[Settings], Service]] = {
    "searxng": SearXNG,
    "wikipedia": Wikipedia,
    "arxiv": ArXiv,
    "openalex": OpenAlex,
    "pubmed": PubMed,
    "serper": Serper,
    "brave": Brave,
    "tavily": Tavily,
    "ollama": OllamaSearch,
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
