"""A provider that records what it gets, and Mantlet's server, in this process or as the real command."""

import asyncio
import http.client
import json
import re
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

from mantlet.server.access import Access
from mantlet.server.app import serving
from mantlet.server.upstream import parse_address
from tests.wire.providers import PROVIDERS

SERVER_TOKEN = "made-up-token"
PATIENCE = 30


class Answer(NamedTuple):
    body: object
    """Bytes, or chunks of them."""
    status: int = 200
    headers: object = (("Content-Type", "application/json"),)


class Received(NamedTuple):
    path: str
    headers: object
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)

    def placeholder(self, label):
        return re.findall(rf"PII_{label}\w*_[a-z0-9]{{10}}", self.raw.decode())[-1]


def streamed(chunks):
    return Answer(chunks, headers=[("Content-Type", "text/event-stream")])


class Provider(ThreadingHTTPServer):
    """`script` maps each request to an Answer, or to the parts of a reply in the request's own format."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.received = []
        self.script = lambda request: ["Done."]
        self.hung_up_on = threading.Event()

    def saw(self, text):
        return any(json.dumps(text)[1:-1].encode() in request.raw for request in self.received)

    def answer(self, request):
        self.received.append(request)
        parts = self.script(request)
        if isinstance(parts, Answer):
            return parts
        [dialect] = [each for each in PROVIDERS if each.path in request.path]
        if request.body.get("stream"):
            return streamed([dialect.stream(*parts)])
        return Answer(json.dumps(dialect.whole(*parts)).encode())


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body, status, headers = self.server.answer(Received(self.path, self.headers, raw))
        try:
            self.send_response(status)
            for name, value in (*headers, ("Transfer-Encoding", "chunked")):
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                if chunk is None:
                    raise ConnectionAbortedError
                self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            self.wfile.write(b"0\r\n\r\n")
        except ConnectionError:
            self.close_connection = True
            self.server.hung_up_on.set()

    do_GET = do_POST  # noqa: N815

    def log_message(self, *_):
        pass


class Mantlet(NamedTuple):
    url: str
    """With the token."""

    def open(self, path, body=None, headers=(), method=None, token=True):
        address = urlsplit(self.url)
        connection = http.client.HTTPConnection(address.netloc, timeout=PATIENCE)
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        headers = {"Connection": "close", **dict(headers)}
        connection.request(method or ("GET" if body is None else "POST"), address.path * token + path, data, headers)
        return connection.getresponse()

    def ask(self, *args, **options):
        """The status, and the body as JSON or text."""
        with self.open(*args, **options) as response:
            text = response.read().decode()
            return response.status, json.loads(text) if "json" in response.headers.get("Content-Type", "") else text


@contextmanager
def in_thread(guard, upstream=None):
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = serving(guard, listener, Access(SERVER_TOKEN), upstream and parse_address(upstream))
        asyncio.run_coroutine_threadsafe(server.__aenter__(), loop).result()
        try:
            yield Mantlet(f"http://127.0.0.1:{listener.getsockname()[1]}/{SERVER_TOKEN}")
        finally:
            asyncio.run_coroutine_threadsafe(server.__aexit__(None, None, None), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()


@contextmanager
def as_command(*options, port=0, **where):
    """It is killed at the end, as a crash would."""
    words = [sys.executable, "-m", "mantlet", "serve", "--port", str(port), *options]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, **where) as process:
        try:
            yield Mantlet(process.stdout.readline().split()[-1])
        finally:
            process.kill()
