import json
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from mantlet.opencode.fake_provider import FakeProvider
from tests.conftest import RULE_CACHE
from tests.opencode.canaries import canary, leaked
from tests.opencode.harness import Host, providers_at
from tests.running import mantlet
from tests.server.running import Provider


@contextmanager
def running(http_server):
    with http_server:
        threading.Thread(target=http_server.serve_forever, args=(0.02,), daemon=True).start()
        yield http_server
        http_server.shutdown()


@pytest.fixture(scope="session", autouse=True)
def compiled_rules(tmp_path_factory):
    """Compiling takes a busy machine longer than a test waits for OpenCode."""
    folder = tmp_path_factory.mktemp("compiling")
    mantlet("doctor", cwd=folder, env={"HOME": str(folder), "PATH": str(folder), "MANTLET_CACHE_DIR": str(RULE_CACHE)})


@pytest.fixture(scope="session")
def shared_upstream():
    with running(Provider()) as upstream:
        yield upstream


@pytest.fixture
def upstream(shared_upstream):
    """A provider that speaks all three formats, which the shared server knows by their names."""
    shared_upstream.received.clear()
    return shared_upstream


@pytest.fixture(scope="session", params=[1, 2], ids=["1.x", "2.x"])
def shared_server(request, tmp_path_factory, shared_upstream):
    """Starting OpenCode is slow, so most tests share one server for each major. Its project is full of canaries."""
    with FakeProvider() as provider:
        host = Host(request.param, tmp_path_factory.mktemp("host"), provider)
        host.install()
        texts = {name: canary(f"mcp_{name}") for name in ("instructions", "description", "schema", "result", "error")}
        mcp = [sys.executable, Path(__file__).with_name("mcp_server.py"), host.write("../mcp.json", json.dumps(texts))]
        helper = {"mode": "subagent", "description": canary("agent_description"), "prompt": canary("agent_prompt")}
        host.configure(
            permission={"*": "allow"},
            provider=host.config["provider"] | providers_at(shared_upstream.url),
            mcp={"notes": {"type": "local", "command": [*map(str, mcp)]}},
            agent={"helper": helper, "build": {"permission": {"*": "allow"}}},
            command={"report": {"template": f"Report {canary('template')} $ARGUMENTS"}},
        )
        host.write("AGENTS.md", canary("agents_md"))
        other_plugin = Path(__file__).with_name("other_plugin.js").read_text()
        host.write(
            ".opencode/plugins/other.js",
            other_plugin.replace("CANARY_1", canary("plugin_tool")).replace("CANARY_2", canary("plugin_text")),
        )
        skill = f"---\nname: deploy\ndescription: {canary('skill_description')}\n---\n{canary('skill_body')}\n"
        host.write(".opencode/skills/deploy/SKILL.md", skill)
        with host.serve() as server:
            yield server


@pytest.fixture
def server(shared_server):
    provider = shared_server.host.provider
    provider.script.clear()
    provider.requests.clear()
    provider.otherwise = lambda _: ["Done."]
    yield shared_server
    assert not leaked(provider)


@pytest.fixture(params=[1, 2], ids=["1.x", "2.x"])
def host(request, tmp_path):
    """An OpenCode that is not running yet, and has no plugin."""
    with FakeProvider() as provider:
        yield Host(request.param, tmp_path, provider)
        assert not leaked(provider)


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.received.append(f"{self.requestline}\n{self.headers}{body}")
        page = self.server.page.encode()
        self.send_response(404 if "missing" in self.path else 200)
        self.send_header("Content-Type", "text/plain")
        self.send_header("Content-Length", str(len(page)))
        self.end_headers()
        self.wfile.write(page)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    """A loopback server at `url` that answers with `page` and keeps what it `received`. Some paths are missing."""
    with running(ThreadingHTTPServer(("127.0.0.1", 0), Site)) as site:
        site.page, site.received, site.url = "fine", [], f"http://127.0.0.1:{site.server_port}"
        yield site
