"""The library's calls as MCP tools, over stdio."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from anyio import to_thread
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from .. import __version__
from ..client import Researcher
from ..config import Settings
from ..errors import ResearchError
from ..events import Waits
from ..render.result import Opened
from ..research.handle import check_limits
from ..util.text import parts

PART_BYTES = 16_000
MAX_URLS = 20
HEARTBEAT = 2  # seconds
_waits = Waits()


async def _reporting[T](context: Context, call: Callable[..., T], *arguments: object) -> T:
    """Make a blocking call, and send progress meanwhile: clients give up on one that is silent for a minute."""
    start, work = time.monotonic(), asyncio.ensure_future(to_thread.run_sync(call, *arguments, abandon_on_cancel=True))
    try:
        while not (await asyncio.wait([work], timeout=HEARTBEAT))[0]:
            await context.report_progress(round(time.monotonic() - start, 1), None, _waits.longest() or "working")
        return work.result()
    except ResearchError as error:
        raise ToolError(str(error)) from None  # the SDK passes on only this kind's message
    finally:
        work.cancel()


def _described(page: Opened, part: int) -> dict[str, Any]:
    pieces = parts(page.markdown, PART_BYTES)
    return {
        "url": page.url,
        "title": page.title,
        "published": page.published,
        "markdown": "".join(pieces[part - 1 : part]),
        "parts": len(pieces),
        "excerpts": [quote.text for quote in page.excerpts],
        "error": page.error and {"kind": page.error.kind, "message": str(page.error)},
    }


def serve(settings: Settings) -> None:
    # A client is another model, which a page may have talked into naming the user's files.
    with Researcher(settings=replace(settings, open_files=False), on_event=_waits) as researcher:
        _server(researcher).run("stdio")


def _server(researcher: Researcher) -> MCPServer[None]:
    about = "Searches and reads the web. Every sentence of an answer is checked against a page that it cites."
    server: MCPServer[None] = MCPServer("web-llm", instructions=about, version=__version__, log_level="WARNING")
    reads = server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=True))

    @reads
    async def web_search(context: Context, query: str, max_results: int = 10) -> list[dict[str, Any]]:
        """Search the web, and list each result's title, address and snippet."""
        return list(map(asdict, await _reporting(context, researcher.web_search, query, max_results)))

    @reads
    async def open_url(
        context: Context, urls: str | list[str], question: str | None = None, part: int = 1
    ) -> list[dict[str, Any]]:
        """Read up to 20 pages. A long one comes in parts. With a question, its best excerpts come too."""
        if part < 1 or (isinstance(urls, list) and len(urls) > MAX_URLS):
            raise ToolError(f"Give at most {MAX_URLS} addresses, and a part from 1 up.")
        return [_described(page, part) for page in await _reporting(context, researcher.open_url, urls, question)]

    @reads
    async def quick_search(context: Context, question: str) -> dict[str, Any]:
        """Answer a plain question from one search, with sources."""
        return (await _reporting(context, researcher.quick_search, question)).to_dict()

    @reads
    async def agentic_search(context: Context, question: str) -> dict[str, Any]:
        """Answer a question that takes a few steps of searching and reading, with sources."""
        return (await _reporting(context, researcher.agentic_search, question)).to_dict()

    @server.tool(annotations=ToolAnnotations(destructive_hint=False, open_world_hint=True))
    async def research(
        context: Context, question: str, cycles: int | None = None, minutes: float | None = None
    ) -> dict[str, Any]:
        """Research a broad question and write a cited report. One cycle, the default, may take minutes."""
        cycles = 1 if cycles is None and minutes is None else cycles
        await _reporting(context, check_limits, cycles, minutes)
        with await _reporting(context, researcher.new_session, question) as session:  # closed on cancelling, too
            return (await _reporting(context, lambda: session.run(cycles=cycles, minutes=minutes))).to_dict()

    return server
