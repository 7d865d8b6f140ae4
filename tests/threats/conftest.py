import json
import os
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pytest


class Received(NamedTuple):
    path: str
    authorization: str | None
    body: object


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Received(unquote(self.path), self.headers.get("Authorization"), json.loads(body or "null"))
        self.server.received.append(request)
        answer = self.server.answers.get(request.path, 404)
        answer = answer(request) if callable(answer) else answer
        if answer is None:
            self.server.closing.wait()
            return
        data = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(answer if isinstance(answer, int) else 200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


class Mock(ThreadingHTTPServer):
    """Answers by path: a status, bytes, JSON, None for silence, or a function of the request that gives one."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers = {}
        self.received = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def publish(self, name, *versions, days_ago=400):
        """As both an npm package and a Python one."""
        date = (datetime.now(UTC) - timedelta(days=days_ago)).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        versions = versions or ("1.0.0",)
        self.answers[f"/{name}"] = {
            "dist-tags": {"latest": versions[-1]},
            "versions": {version: {} for version in versions},
            "time": {"created": date},
        }
        files = [{"filename": f"{name}-{version}.tar.gz", "upload-time": date} for version in versions]
        self.answers[f"/simple/{name}/"] = {"files": files}

    def paths(self):
        return [request.path for request in self.received]

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


@pytest.fixture(autouse=True)
def _no_earlier_results(home):
    """Tests share the folder of compiled rules, where results are cached too."""
    for name in ("scan.v1", "packages.v1"):
        Path(os.environ["MANTLET_CACHE_DIR"], name).unlink(missing_ok=True)


@pytest.fixture
def mocks(monkeypatch):
    """Starts servers on loopback. The machine's own registries and proxies are out of reach."""
    for name in list(os.environ):
        if name.upper().startswith(("NPM_", "PIP_", "UV_", "YARN_", "BUN_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setattr("mantlet.threats.packages.python_settings._config_folders", lambda: [Path.home() / ".config"])
    for ecosystem in ("npm", "python"):
        monkeypatch.setattr(f"mantlet.threats.packages.inquiry.{ecosystem}_defaults", lambda _: {})
    started = []

    def start():
        started.append(Mock())
        return started[-1]

    yield start
    for mock in started:
        mock.stop()


@pytest.fixture
def registry(mocks, home, monkeypatch):
    """What the user's package managers are set to use."""
    mock = mocks()
    (home / ".npmrc").write_text(f"registry={mock.url}/\n")
    monkeypatch.setenv("PIP_INDEX_URL", f"{mock.url}/simple")
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"{mock.url}/simple")
    monkeypatch.setattr(
        "mantlet.threats.packages.inquiry.python_defaults", lambda _: {"index-url": f"{mock.url}/simple"}
    )
    monkeypatch.delenv("MANTLET_CHECK_PACKAGES")
    return mock


@pytest.fixture
def write():
    def write(path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(
    params=[
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["crlf", "bom", "utf-16"],
)
def saved(request):
    """Text as editors really save it."""
    return request.param
