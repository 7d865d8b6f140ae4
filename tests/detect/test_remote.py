"""The CloakPipe detector, against a mock on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mantlet import Guard, MantletError
from tests.made_up import GITHUB_TOKEN

ENTITIES = json.dumps({"entities": [{"original": "Marta Kowalski", "category": "Person"}]}).encode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        status, body = self.server.answer
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer = [], (200, ENTITIES)
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_its_findings_join_the_local_ones(project, server):
    text = f"Marta Kowalski has {GITHUB_TOKEN}. Ask Marta Kowalski."
    with Guard(project, {"baseUrl": server.url}) as guard:
        assert [span.type for span in guard.detect(text)] == ["PERSON", "API_KEY", "PERSON"]
    assert server.requests == [("/v1/detect", {"text": text})]


def test_the_settings_file_is_not_sent(project, server):
    (project / "mantlet.jsonc").write_text('{"redactValues": ["plum-orbit-4471"]}')
    Guard(project, {"baseUrl": server.url}).close()
    assert server.requests == []


@pytest.mark.parametrize("answer", [(500, b""), (307, b""), (200, b"<html>"), (200, b'{"entities": 3}')])
def test_a_bad_answer_fails_closed_unless_not_strict(project, server, answer):
    server.answer = answer
    with Guard(project, {"baseUrl": server.url}) as guard, pytest.raises(MantletError, match="baseUrl"):
        guard.session("test").mask("Hello")
    assert len(server.requests) == 1
    with Guard(project, {"baseUrl": server.url, "strict": False}) as guard:
        assert GITHUB_TOKEN not in guard.session("test").mask(GITHUB_TOKEN)
