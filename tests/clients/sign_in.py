"""Takes the official Python client from a 401 through sign-in to some calls. Input and output are as in sign-in.ts."""

import asyncio
import json
import sys
from typing import Literal, TypedDict

import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth

MODERN = "2026-07-28"


class Call(TypedDict):
    name: str
    arguments: dict[str, object]


class Visit(TypedDict):
    url: str
    user: str
    era: Literal["legacy", "modern"]
    calls: list[Call]


async def main(visit: Visit) -> None:
    async with httpx2.AsyncClient(follow_redirects=True, headers={"x-user": visit["user"]}) as browser:
        pages: list[asyncio.Task[httpx2.Response]] = []

        async def open_url(url: str) -> None:
            pages.append(asyncio.create_task(browser.get(url)))

        auth = BrowserAuth("mcpgen-tests", open_url=open_url)
        async with Client(visit["url"], auth=auth, mode="auto" if visit["era"] == "modern" else "legacy") as client:
            await client.list_tools()
            results = [await client.call_tool(call["name"], call["arguments"]) for call in visit["calls"]]
            era = "modern" if client.protocol_version == MODERN else "legacy"
        await asyncio.gather(*pages)
    print(json.dumps({"era": era, "results": [result.model_dump(mode="json", by_alias=True) for result in results]}))


if __name__ == "__main__":
    asyncio.run(main(json.loads(sys.argv[1])))
