"""The reference servers for git and time, from Discord."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import DEADLINE, Sandbox, ScriptedModel, running


def git(repository: Path, *arguments: str) -> str:
    return subprocess.run(["git", "-C", repository, *arguments], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def repository(tmp_path: Path) -> Path:
    folder = tmp_path / "site"
    git(tmp_path, "init", "site")
    git(folder, "config", "user.name", "Test")
    git(folder, "config", "user.email", "test@example.org")
    for subject in ["Add the lantern", "Add tides"]:
        git(folder, "commit", "--allow-empty", "--message", subject)
    (folder / "fog.txt").write_text("fog")
    git(folder, "add", "fog.txt")
    return folder


@pytest.fixture
def agent(tmp_path: Path, repository: Path, model: ScriptedModel) -> Iterator[Sandbox]:
    programs = Path(sys.executable).parent
    servers = {
        "git": {
            "command": str(programs / "mcp-server-git"),
            "args": ["--repository", str(repository)],
            "env": {"PATH": os.environ["PATH"]},
        },
        "time": {"command": str(programs / "mcp-server-time")},
    }
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    settings = {
        "ISOSCELES_TOOLS__FILE": str(tmp_path / "mcp.json"),
        "ISOSCELES_TOOLS__SERVERS__GIT__READ_ONLY": "git_log",
        "ISOSCELES_TOOLS__SERVERS__GIT__ARGUMENTS__REPO_PATH": str(repository),
        "ISOSCELES_TOOLS__SERVERS__TIME__READ_ONLY": "get_current_time",
    }
    with running(tmp_path / "data", "--no-rate-limits", "--model-url", model.url, **settings) as sandbox:
        deadline = time.monotonic() + DEADLINE
        while "🔴" in (listed := sandbox.cli("say", "--as", "operator", "/tools")):
            assert time.monotonic() < deadline, listed
            time.sleep(0.1)
        yield sandbox


def call(name: str, **arguments: object) -> object:
    return {"response_type": "tool", "name": name, "arguments": arguments}


def test_a_log_is_read_and_posted(agent: Sandbox, model: ScriptedModel) -> None:
    model.answers = [call("git.git_log", max_count=5)]
    model.steps = [{"post": "general", "text": "New: tides and a lantern."}]
    assert "[Apply]" in agent.cli("say", "--as", "operator", "/post the last five commits in #general")
    assert "Add tides" in model.last_request
    assert "git.git_log(" in model.last_request
    agent.cli("click", "--as", "operator", "Apply")
    assert "New: tides and a lantern." in agent.cli("read", "--as", "member", "--in", "general")
    assert "+09:00" in agent.cli("say", "--as", "operator", '/tool get_current_time {"timezone": "Asia/Tokyo"}')


def test_a_commit_waits_for_approve_and_happens_once(agent: Sandbox, model: ScriptedModel, repository: Path) -> None:
    model.answers = [call("git.git_commit", message="Add fog")]
    card = agent.cli("say", "--as", "operator", "commit it as Add fog")
    assert '"message": "Add fog"' in card
    assert str(repository) in card
    assert git(repository, "rev-list", "--count", "HEAD") == "2\n"
    message = agent.control("messages?as=operator")[-1]
    approve = {"as": "operator", "message": message["id"], "custom_id": message["buttons"][0]["custom_id"]}
    assert "Done" in agent.cli("click", "--as", "operator", "Approve")
    (repository / "rain.txt").write_text("rain")
    git(repository, "add", "rain.txt")
    again = agent.control("click", approve)["id"]
    deadline = time.monotonic() + DEADLINE
    while "STALE_BUTTON" not in json.dumps(agent.control(f"outcomes/{again}")):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert git(repository, "log", "--format=%s").splitlines() == ["Add fog", "Add tides", "Add the lantern"]


def test_a_member_triggers_neither(agent: Sandbox, model: ScriptedModel, repository: Path) -> None:
    model.answers = [call("git.git_log"), call("git.git_commit", message="Mine")]
    for words in ["post the git log", "/ask commit it as Mine"]:
        assert "only this server's operators" in agent.cli("say", "--as", "member", words)
        assert "git_" not in model.last_request
    assert "ROLE_GATE_DENIED" in agent.cli("say", "--as", "member", "/tool git.git_log")
    assert git(repository, "rev-list", "--count", "HEAD") == "2\n"
