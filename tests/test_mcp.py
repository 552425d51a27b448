import asyncio
import os

from mcp import Client, StdioServerParameters

from .conftest import ROOT, until
from .pages import QUESTION


def test_every_tool_through_the_official_client(command, web):
    async def use():
        server = StdioServerParameters(command=command[0], args=[*command[1:], "mcp"], cwd=ROOT, env=dict(os.environ))
        async with Client(server, read_timeout_seconds=60) as client:
            answers = ["quick_search", "agentic_search", "research"]
            assert {tool.name for tool in (await client.list_tools()).tools} == {"web_search", "open_url", *answers}

            found = await client.call_tool("web_search", {"query": "population peak", "max_results": 1})
            [result] = found.structured_content["result"]
            opened = await client.call_tool("open_url", {"urls": [result["url"], f"{web.url}/x"], "question": QUESTION})
            page, missing = opened.structured_content["result"]
            assert "2084" in page["markdown"] and "2084" in page["excerpts"][0] and missing["error"]["kind"] == "http"

            for tool in answers:
                assert "2084" in (await client.call_tool(tool, {"question": QUESTION})).structured_content["answer"]

            refused = await client.call_tool("research", {"question": QUESTION, "cycles": 0})
            assert refused.is_error and "above zero" in refused.content[0].text

    asyncio.run(use())


def test_a_slow_call_sends_progress(command, web):
    told = []

    def search(request):
        until(lambda: any("a search for" in message for message in told))
        web.search(request)

    async def hear(progress, total, message):
        told.append(message)

    async def use():
        server = StdioServerParameters(command=command[0], args=[*command[1:], "mcp"], cwd=ROOT, env=dict(os.environ))
        async with Client(server, read_timeout_seconds=60) as client:
            return await client.call_tool("web_search", {"query": "population peak"}, progress_callback=hear)

    web.routes["/search"] = search
    assert asyncio.run(use()).structured_content["result"] and told
