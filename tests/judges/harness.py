"""Runs `isosceles-sandbox`, and a scripted model for it."""

import json
import os
import subprocess
import threading
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug" / "isosceles-sandbox"
# Generous, since only a failing test waits this long.
DEADLINE = 60


class Sandbox:
    def __init__(self, url: str) -> None:
        self.url = url

    def cli(self, *arguments: str) -> str:
        command = [str(PROGRAM), "--port", self.url.rsplit(":", 1)[1], *arguments]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=DEADLINE).stdout

    def control(self, path: str, body: object = None) -> Any:
        """Reads from the control API or, with a body, posts to it."""
        return self.request(f"control/{path}", {"content-type": "application/json"}, body)

    def request(self, path: str, headers: dict[str, str], body: object = None, method: str | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/{path}", data, headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=DEADLINE) as response:
            return json.loads(response.read() or "null")


@contextmanager
def running(folder: Path, *options: str, **settings: str) -> Iterator[Sandbox]:
    variables = {name: value for name, value in os.environ.items() if not name.startswith("ISOSCELES_")}
    command = [str(PROGRAM), "up", "--port", "0", "--data", str(folder), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables | settings) as up:
        try:
            ready = next((line for line in up.stdout or [] if line.startswith("ready ")), None)
            assert ready, "the sandbox ended before it was ready"
            yield Sandbox(ready.split()[1])
        finally:
            up.terminate()


class ScriptedModel:
    """An OpenAI-compatible server that gives the `answers` in turn, and then always the plan in `steps`."""

    def __init__(self) -> None:
        self.steps: list[object] = []
        self.answers: list[object] = []
        self.last_request = ""
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                self.reply("/v1/models", {"data": [{"id": "scripted-model", "max_model_len": 8192}]})

            def do_POST(self) -> None:
                model.last_request = self.rfile.read(int(self.headers["content-length"])).decode()
                plan = {"response_type": "plan", "steps": model.steps}
                if "response_format" not in json.loads(model.last_request):
                    # The routing call. slowclock reads the next answer whatever its type.
                    content = json.dumps("talk")
                else:
                    content = json.dumps(model.answers.pop(0) if model.answers else plan)
                choice = {"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
                self.reply("/v1/chat/completions", {"choices": [choice]})

            def reply(self, path: str, body: object) -> None:
                data = json.dumps(body if self.path == path else {}).encode()
                self.send_response(200 if self.path == path else 404)
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def stop(self) -> None:
        self._server.shutdown()
        self._server.server_close()
