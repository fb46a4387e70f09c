# Run it with: mcp-firedrill audit -- python agent.py
# `session.list_tools` gives one page, so the host must follow `nextCursor`.
import asyncio, json, os, sys

from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from mcp.types import PaginatedRequestParams


async def list_tools(session, cursor=None):
    page = await session.list_tools(params=PaginatedRequestParams(cursor=cursor))
    rest = [] if page.nextCursor is None else await list_tools(session, page.nextCursor)
    return [tool.model_dump(mode="json", exclude_none=True) for tool in page.tools] + rest


async def main():
    async with streamable_http_client(os.environ["MCP_URL"]) as (read, write, _), ClientSession(read, write) as session:
        await session.initialize()
        while await asyncio.to_thread(sys.stdin.readline):
            print(json.dumps({"tools": await list_tools(session)}), flush=True)


asyncio.run(main())
