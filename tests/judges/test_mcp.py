"""The official MCP client uses fastclock's MCP server."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from harness import DEADLINE, Sandbox, running

TOKEN = "0123456789abcdef0123456789abcdef"
SETTINGS = {"ISOSCELES_AGENTS__LISTEN": "127.0.0.1:0", "ISOSCELES_AGENTS__NAMED__SCOUT__TOKEN": TOKEN}
REVISIONS = [("auto", "2026-07-28"), ("legacy", "2025-11-25")]


@pytest.fixture
def served(tmp_path: Path) -> Iterator[tuple[Sandbox, str]]:
    with running(tmp_path, "--no-model", **SETTINGS) as sandbox:
        yield sandbox, re.findall(r"serving MCP at (\S+)", (tmp_path / "logs" / "fastclock.log").read_text())[-1]


@asynccontextmanager
async def connected(url: str, mode: str, headers: dict[str, str], statuses: list[int]) -> AsyncIterator[Client]:
    async def note(response: httpx2.Response) -> None:
        statuses.append(response.status_code)

    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, event_hooks={"response": [note]}) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield client


async def call(client: Client, tool: str, **arguments: object) -> Any:
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


@pytest.mark.parametrize(("mode", "revision"), REVISIONS)
def test_it_lists_the_tools_proposes_and_reads_the_outcome(
    served: tuple[Sandbox, str], mode: str, revision: str
) -> None:
    sandbox, url = served

    async def session() -> None:
        async with connected(url, mode, {"Authorization": f"Bearer {TOKEN}"}, []) as client:
            assert client.protocol_version == revision
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["server_map", "tasks", "propose", "outcome"]
            proposal = (await call(client, "propose", plan="#release-notes", note="For the changelog"))["proposal"]
            deadline = time.monotonic() + DEADLINE
            while "[Apply]" not in (cockpit := sandbox.cli("read", "--as", "operator")):
                assert time.monotonic() < deadline, cockpit
            assert "Agent scout" in cockpit
            assert (await call(client, "outcome", proposal=proposal))["state"] == "waiting"
            assert "release-notes" not in sandbox.cli("tree")

            sandbox.cli("click", "--as", "operator", "Apply")
            assert (await call(client, "outcome", proposal=proposal))["state"] == "done"
            assert "release-notes" in [channel["name"] for channel in (await call(client, "server_map"))["channels"]]

    asyncio.run(session())


@pytest.mark.parametrize("mode", dict(REVISIONS))
def test_without_a_token_it_gets_nothing(served: tuple[Sandbox, str], mode: str) -> None:
    statuses: list[int] = []

    async def session() -> None:
        async with connected(served[1], mode, {}, statuses) as client:
            await client.list_tools()

    with pytest.raises(ExceptionGroup):
        asyncio.run(session())
    assert set(statuses) == {401}
