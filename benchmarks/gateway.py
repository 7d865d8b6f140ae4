"""`mantlet serve`, as a real process: the API's latency, what the gateway adds to a first token, and many streams."""

import asyncio
import http.client
import json
import multiprocessing
import socket
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, pairwise
from pathlib import Path
from statistics import median

import aiohttp
from aiohttp import web

from benchmarks.common import latencies, percentile, print_table, throwaway_home
from mantlet.samples import expand

TOKEN = expand("ghp_<%alnum:36%>")
STREAMS = 200
STREAM_SECONDS = 8
ROUTES = {"Messages": "/v1/messages", "Chat Completions": "/v1/chat/completions", "Responses": "/v1/responses"}


def main(argv: list[str] | None = None) -> None:
    code = source_code(1_000_000)
    with throwaway_home(), provider() as provider_port, mantlet(provider_port) as (port, pid):
        api_latency(port, code)
        first_token(port, provider_port, code)
        asyncio.run(many_streams(port, pid, code))


def source_code(size: int) -> str:
    """Python's own library, which no rule was tuned on."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return "".join(path.read_text(encoding="utf-8", errors="replace") for path in files)[:size]


def request_body(route: str, history: str, newest: str, **fields: object) -> bytes:
    """A conversation in messages of 1 KB, of which every twentieth holds a secret."""
    texts = [history[at : at + 1000] + f" {TOKEN}" * (at % 20_000 == 0) for at in range(0, len(history), 1000)]
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate([*texts, newest])]
    key = "input" if route == ROUTES["Responses"] else "messages"
    return json.dumps({"model": "m", "stream": True, key: messages, **fields}).encode()


def delta_event(route: str, text: str) -> bytes:
    events = {
        "/v1/messages": {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        "/v1/chat/completions": {"choices": [{"index": 0, "delta": {"content": text}}]},
        "/v1/responses": {"type": "response.output_text.delta", "output_index": 0, "delta": text},
    }
    return f"data: {json.dumps(events[route])}\n\n".encode()


async def stream_tokens(request: web.Request) -> web.StreamResponse:
    """One token at once, and then as many as the query asks for, with its pause between them."""
    await request.read()
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    event = delta_event(request.path, "word " * int(request.query.get("words", 1)))
    await response.write(event)
    for _ in range(int(request.query.get("more", 0))):
        await asyncio.sleep(float(request.query["pause"]))
        await response.write(event)
    return response


def run_provider(listener: socket.socket) -> None:
    app = web.Application(client_max_size=2**30)
    app.router.add_post("/{path:.*}", stream_tokens)
    web.run_app(app, sock=listener, print=None, backlog=1024, handler_cancellation=True)


@contextmanager
def provider() -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = multiprocessing.Process(target=run_provider, args=(listener,))
        process.start()
        try:
            yield listener.getsockname()[1]
        finally:
            process.kill()


@contextmanager
def mantlet(provider_port: int) -> Iterator[tuple[int, int]]:
    options = ["--port", "0", "--token", "t", "--upstream", f"http://127.0.0.1:{provider_port}"]
    with subprocess.Popen([sys.executable, "-m", "mantlet", "serve", *options], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            yield int(process.stdout.readline().rsplit(b":")[-1].split(b"/")[0]), process.pid
        finally:
            process.kill()


def seconds_to_first_line(connection: http.client.HTTPConnection, path: str, body: bytes) -> float:
    start = time.perf_counter()
    connection.request("POST", path, body)
    response = connection.getresponse()
    line = response.readline()
    seconds = time.perf_counter() - start
    response.read()
    assert response.status == 200, line
    return seconds


def api_latency(port: int, code: str) -> None:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    rows = []

    def measure(route: str, size: str, body: object, repeat: int) -> None:
        data = json.dumps(body).encode()
        seconds = latencies(lambda _: seconds_to_first_line(connection, f"/t/v1/{route}", data), range(repeat + 1))[1:]
        rows.append([route, size, milliseconds(median(seconds)), milliseconds(percentile(seconds, 90))])

    for size, text, repeat in (("200 B", code[:160], 300), ("1 MB", code, 10)):
        request = {"text": f"{text} {TOKEN}"}
        measure("pseudonymize", size, request, repeat)
        measure("detect", size, request, repeat)
        connection.request("POST", "/t/v1/pseudonymize", json.dumps(request))
        measure("rehydrate", size, json.load(connection.getresponse()), repeat)
    measure("check", "a command", {"tool": "bash", "args": {"command": "git log --oneline | head -5"}}, 300)
    print_table("HTTP API, round trip", ["Route", "Input", "Median", "p90"], rows)


def first_token(port: int, provider_port: int, code: str) -> None:
    direct, through = (http.client.HTTPConnection("127.0.0.1", each) for each in (provider_port, port))
    turn, rows = count(), []
    for name, route in ROUTES.items():
        for history, size, repeat in (("warm", 100_000, 200), ("new", 100_000, 9), ("warm", 800_000, 30)):
            added = []
            for at in range(repeat + 2):
                start = 0 if history == "warm" else at * 90_001
                body = request_body(route, code[start : start + size], f"And now step {next(turn)}, please.")
                alone = seconds_to_first_line(direct, route, body)
                added.append(seconds_to_first_line(through, f"/t{route}", body) - alone)
            target = "2 ms" if (history, size) == ("warm", 100_000) else ""
            figures = (milliseconds(median(added[2:])), milliseconds(percentile(added[2:], 90)))
            rows.append([name, f"{size // 1000} KB, {history}", *figures, target])
    print_table("Gateway, added to the first token", ["Format", "History", "Median", "p90", "Target"], rows)


async def many_streams(port: int, pid: int, code: str) -> None:
    route = ROUTES["Messages"]
    url, body = f"http://127.0.0.1:{port}/t{route}", request_body(route, code[:100_000], "Go on.")
    large = request_body(route, code * 20, "Go on.")
    rows = [["before", resident(pid), ""]]

    async def longest_gap(client: aiohttp.ClientSession, seconds: float = STREAM_SECONDS) -> float:
        async with client.post(url, params={"more": int(seconds * 20), "pause": "0.05"}, data=body) as response:
            times = [time.perf_counter() async for line in response.content if line.startswith(b"data:")]
        assert len(times) == int(seconds * 20) + 1
        return max(later - earlier for earlier, later in pairwise(times[20:]))

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as client:
        for wave in ("first", "second"):
            streams = asyncio.gather(*(longest_gap(client) for _ in range(STREAMS)))
            await asyncio.sleep(STREAM_SECONDS - 1)
            rows.append([f"{STREAMS} streams, {wave} time", resident(pid), milliseconds(max(await streams))])

        flood = {"more": 100_000, "pause": "0", "words": 1000}
        unread = await asyncio.gather(*(client.post(url, params=flood, data=body) for _ in range(10)))
        for seconds in (3, 6):
            await asyncio.sleep(3)
            rows.append([f"10 clients that read nothing of 500 MB each, after {seconds} s", resident(pid), ""])
        for response in unread:
            response.close()

        streams = asyncio.gather(*(longest_gap(client, 4) for _ in range(20)))
        await asyncio.sleep(1.5)
        connection = http.client.HTTPConnection("127.0.0.1", port)
        took = await asyncio.to_thread(seconds_to_first_line, connection, f"/t{route}", large)
        rows.append([f"20 streams and a 20 MB request ({took:.1f} s)", resident(pid), milliseconds(max(await streams))])
    print_table("Gateway under load, a token every 50 ms", ["Load", "Memory", "Longest gap between tokens"], rows)


def resident(pid: int) -> str:
    kilobytes = subprocess.run(["ps", "-o", "rss=", "-p", str(pid)], capture_output=True, check=True).stdout
    return f"{int(kilobytes) / 1024:.0f} MB"


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.2f} ms" if seconds < 0.1 else f"{seconds * 1000:.0f} ms"


if __name__ == "__main__":
    main()
