"""A research assistant for local language models. See docs/library.md.

The names below are imported when first used, so importing the package takes no time.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

if TYPE_CHECKING:
    from .client import Researcher
    from .errors import ModelError, PageError, ResearchError, SearchError, SessionError, UsageError
    from .models.base import Request
    from .models.own import ChatModel
    from .render.result import Opened, Result
    from .research.handle import Research
    from .results import Claim, Quote, SearchResult, Source, Step
    from .search.own import Searcher
    from .verify.check import Check, check_claim

_HOMES = {
    "client": ("Researcher",),
    "research.handle": ("Research",),
    "errors": ("ModelError", "PageError", "ResearchError", "SearchError", "SessionError", "UsageError"),
    "verify.check": ("Check", "check_claim"),
    "results": ("Claim", "Quote", "SearchResult", "Source", "Step"),
    "render.result": ("Opened", "Result"),
    "models.base": ("Request",),
    "models.own": ("ChatModel",),
    "search.own": ("Searcher",),
}
__all__ = [
    "ChatModel", "Check", "Claim", "ModelError", "Opened", "PageError", "Quote", "Request", "Research", "ResearchError",
    "Researcher", "Result", "SearchError", "SearchResult", "Searcher", "SessionError", "Source", "Step", "UsageError",
    "check_claim",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
