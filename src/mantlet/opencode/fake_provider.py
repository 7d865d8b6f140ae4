"""A scripted model provider on loopback that records every request. It speaks OpenAI's Chat Completions."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple, Self

_PIECE_CHARS = 7
"""Replies stream in small pieces, as they do from real providers, so that placeholders arrive split."""


class Request(NamedTuple):
    """One request, exactly as the provider received it."""

    raw: str
    headers: Mapping[str, str]

    @property
    def messages(self) -> list[dict[str, Any]]:
        messages: list[dict[str, Any]] = json.loads(self.raw)["messages"]
        return messages

    @property
    def is_turn(self) -> bool:
        """Whether this is a step of the agent, and not a request for a title or a summary."""
        return bool(json.loads(self.raw).get("tools"))

    def holds(self, text: str) -> bool:
        return text in self.raw or json.dumps(text, ensure_ascii=False)[1:-1] in self.raw


class Call(NamedTuple):
    tool: str
    args: Mapping[str, Any]


Reply = list[str | Call]
Step = Callable[[Request], Reply]


class FakeProvider:
    """Answers the agent's steps from `script`, in order, and every other request with `otherwise`."""

    def __init__(self, script: Iterable[Step] = (), otherwise: Step = lambda _: ["Done."]) -> None:
        self.script = list(script)
        self.otherwise = otherwise
        self.requests: list[Request] = []
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self._answer))

    @property
    def opencode_config(self) -> dict[str, Any]:
        """What makes this OpenCode's only model. Both majors read this form."""
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"http://127.0.0.1:{self._server.server_port}/v1", "apiKey": "none"},
            "models": {"model": {"limit": {"context": 200_000, "output": 4096}}},
        }
        return {
            "model": "fake/model",
            "small_model": "fake/model",
            "provider": {"fake": provider},
            "share": "disabled",
        }

    @property
    def turns(self) -> list[Request]:
        return [request for request in self.requests if request.is_turn]

    def saw(self, text: str) -> bool:
        return any(request.holds(text) for request in self.requests)

    def _answer(self, request: Request) -> bytes:
        with self._lock:
            self.requests.append(request)
            number = len(self.requests)
            step = self.script.pop(0) if request.is_turn and self.script else self.otherwise
        events = [*map(json.dumps, _chunks(step(request), number)), "[DONE]"]
        return "".join(f"data: {event}\n\n" for event in events).encode()

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()


def _handler(answer: Callable[[Request], bytes]) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            raw = self.rfile.read(int(self.headers["Content-Length"])).decode()
            body = answer(Request(raw, {name.lower(): value for name, value in self.headers.items()}))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    return Handler


def _chunks(reply: Reply, number: int) -> Iterator[dict[str, Any]]:
    deltas: list[dict[str, Any]] = [{"role": "assistant"}]
    for text in (part for part in reply if isinstance(part, str)):
        deltas += [{"content": piece} for piece in _pieces(text)]
    calls = [part for part in reply if isinstance(part, Call)]
    for index, call in enumerate(calls):
        opening: dict[str, Any] = {"id": f"call_{number}_{index}", "type": "function", "function": {"name": call.tool}}
        rest = [{"function": {"arguments": piece}} for piece in _pieces(json.dumps(call.args))]
        deltas += [{"tool_calls": [{"index": index, **item}]} for item in [opening, *rest]]
    for delta in deltas:
        yield {"choices": [{"index": 0, "delta": delta}]}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
    yield {"choices": [ending], "usage": {"prompt_tokens": 10, "completion_tokens": 5}}


def _pieces(text: str) -> list[str]:
    return [text[start : start + _PIECE_CHARS] for start in range(0, len(text), _PIECE_CHARS)]
