"""Runs a bot that the benchmarks compare us with, against the sandbox: `peer.py bare` or `peer.py nanobot`."""

import json
import os
import runpy
import sys
from pathlib import Path

import discord
import yarl


def bare(token: str) -> None:
    """It is sent the events that we are, and only defers one command."""
    intents = discord.Intents(guilds=True, guild_messages=True, message_content=True)
    client = discord.Client(intents=intents, guild_ready_timeout=0.1)
    tree = discord.app_commands.CommandTree(client)

    @tree.command(description="Does nothing")
    async def scaffold(interaction: discord.Interaction, request: str) -> None:
        await interaction.response.defer(ephemeral=True)

    @client.event
    async def on_ready() -> None:
        await tree.sync()

    client.run(token, log_handler=None)


def nanobot(token: str) -> None:
    """With its defaults, except that it answers as a reply, which tells what each answer belongs to."""
    config = {
        "agents": {"defaults": {"provider": "custom", "model": "scripted-model"}},
        "providers": {"custom": {"apiBase": os.environ["MODEL_URL"], "apiKey": "none"}},
        "channels": {"discord": {"enabled": True, "token": token, "allowFrom": ["*"], "replyToMessage": True}},
    }
    file = Path.home() / ".nanobot" / "config.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(config))
    sys.argv = ["nanobot", "gateway"]
    runpy.run_module("nanobot", run_name="__main__")


if __name__ == "__main__":
    sandbox = os.environ["SANDBOX_URL"]
    discord.http.Route.BASE = f"{sandbox}/api/v10"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(sandbox).with_scheme("ws") / "gateway"
    {"bare": bare, "nanobot": nanobot}[sys.argv[1]](os.environ["DISCORD_TOKEN"])
