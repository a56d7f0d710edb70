"""An MCP server's tools. Needs the `mcp` extra."""

import asyncio
from contextlib import suppress

from jsonref import JsonRefError

from ....tools import Caller, Result
from ....util.loose import Json, mapping
from ..entry import Entry
from ..errors import cause_of, left_out
from ..schema import parameters_of
from ..tool import SECONDS, Found, OutsideTool, Publish
from .content import result_of
from .logs import silenced
from .sdk import Client
from .transports import connected

CHECK_SECONDS = 30


async def serve(entry: Entry, publish: Publish) -> None:
    """Never returns: it raises when the connection is lost."""
    with silenced():
        async with connected(entry) as client:
            doubted = asyncio.Event()
            known = None
            while True:
                # Listing shows both that the server lives and what has changed.
                listed = await asyncio.wait_for(client.list_tools(), SECONDS)
                if listed != known:
                    known = listed
                    publish(*await asyncio.to_thread(_tools, client, listed, doubted))
                with suppress(TimeoutError):
                    await asyncio.wait_for(doubted.wait(), CHECK_SECONDS)
                doubted.clear()


def _tools(client: Client, listed: list[Json], doubted: asyncio.Event) -> Found:
    tools, failures = [], []
    for each in listed:
        try:
            tools.append(_tool(client, each, doubted))
        except (JsonRefError, RecursionError) as error:
            failures.append((each["name"], cause_of(error)))
    return tools, left_out(failures)


def _tool(client: Client, listed: Json, doubted: asyncio.Event) -> OutsideTool:
    name, hints = listed["name"], mapping(listed.get("annotations"))

    async def call(caller: Caller, arguments: Json) -> Result:
        try:
            with silenced():
                answer = await client.call_tool(name, arguments)
        except BaseException:
            doubted.set()
            raise
        return await asyncio.to_thread(result_of, answer)

    about = listed.get("description") or listed.get("title") or name
    parameters = parameters_of(listed.get("inputSchema"))
    # By MCP's rules a tool may destroy, unless it says otherwise.
    harmless = hints.get("readOnlyHint") or hints.get("destructiveHint") is False
    return OutsideTool(name, about, parameters, call, destructive=not harmless)
