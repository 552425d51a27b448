"""OpenAI's hosted web search, a paid service. Only the addresses that it finds are used, never the model's prose."""

from collections.abc import Iterator
from typing import Any

import openai
from openai.types.responses import Response

from ..config import Settings
from ..errors import ModelError, ModelUnreachable, SearchError
from ..events import Spent, emit
from ..results import SearchResult
from ..util.api import Api, Refused
from ..util.urls import host_of


class OpenAISearch:
    name = "openai"
    interval = 0.25
    paid = True
    deadline = 60  # a model runs before and after the search

    def __init__(self, settings: Settings) -> None:
        # A key in the model's table belongs to that table's server.
        own_key = settings.api_key if settings.llm_type == "openai" and not settings.base_url else ""
        self._api = Api(openai, key=own_key)
        self._settings = settings

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        settings = self._settings
        place = {"country": settings.region[:2].upper().replace("UK", "GB")} if settings.region else {}
        tool: Any = {"type": "web_search", "search_context_size": "low"}
        tool["user_location"] = {"type": "approximate", **place}  # left out, it means the United States
        recent = f" from the last {settings.recency}" if settings.recency else ""
        try:
            with self._api.errors():
                async with openai.AsyncOpenAI(**self._api.client_options(self.deadline), max_retries=0) as client:
                    reply = await client.responses.create(
                        model=settings.search_model,
                        instructions=f"Search the web once for the user's words, and cite the best pages{recent}.",
                        input=query,
                        tools=[tool],
                        tool_choice="required",
                        max_tool_calls=1,
                        max_output_tokens=1500,
                        include=["web_search_call.action.sources"],
                        store=False,
                    )
                emit(Spent(tokens=reply.usage.total_tokens if reply.usage else 0))
                results = list(_results(reply))
        except ModelError as error:
            remedy = " Check search_model" * isinstance(error, Refused)
            raise SearchError(f"failed: {error}{remedy}", lasting=not isinstance(error, ModelUnreachable)) from None
        if reply.error or not (results or reply.status == "completed"):
            emit(Spent(searches=1))
            raise SearchError("didn't finish the search")
        return results


def _results(reply: Response) -> Iterator[SearchResult]:
    """The cited pages, which have titles; then the others that the search saw."""
    for item in reply.output:
        for part in item.content if item.type == "message" else []:
            for note in part.annotations if part.type == "output_text" else []:
                if note.type == "url_citation":
                    yield SearchResult(note.title, note.url)
    for item in reply.output:
        if item.type == "web_search_call" and item.action and item.action.type == "search":
            yield from (SearchResult(host_of(one.url), one.url) for one in item.action.sources or [] if one.url)
