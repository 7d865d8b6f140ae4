"""The engine that the plugin starts: one JSON line in, one out, in order.

The first line says who is asking and gets no answer. Each later one names an operation. A reply holds a `result`, a
`refusal` or an `error`, with `notices` for the user and lines for OpenCode's `log`. Before a reply, the line
`compiling` asks for patience: rules that are not cached yet take seconds.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
lazy import traceback

from mantlet import cache
from mantlet.errors import MantletError
from mantlet.guard import Guard
from mantlet.opencode import calls, replies
from mantlet.opencode.config import sort_options
from mantlet.opencode.exchange import Exchange, RefusedError
from mantlet.opencode.masking import Masking
from mantlet.opencode.reply_streams import ReplyStreams
from mantlet.opencode.scanning import PluginScans

PROTOCOL = 1

_LAST_SCAN_SECONDS = 2


class Engine:
    def __init__(self, start: Mapping[str, Any]) -> None:
        self._start = start
        self._guard: Guard | None = None
        self._scans = PluginScans()
        self._told: set[str] = set()
        streams = ReplyStreams()
        self._operations: dict[str, Callable[[Exchange], object]] = {
            "mask": Masking(self._scans).mask,
            "check": calls.check,
            "answer": calls.answer,
            "tool": calls.run_tool,
            "failed": calls.record_failure,
            "title": replies.title,
            "show": replies.show,
            "open_reply": streams.open,
            "reply": streams.feed,
            "reply_frame": streams.feed_frame,
        }

    def answer(self, request: Mapping[str, Any]) -> dict[str, Any]:
        """Never raises: whatever goes wrong is a reply, on which the plugin stops the request or the call."""
        reply: dict[str, Any] = {}
        exchange = None
        try:
            guard = self._open_guard()
            guard.refresh()
            reply["settings"] = {"strict": guard.settings.strict, "timeoutMs": guard.settings.timeout_ms}
            exchange = Exchange(guard, request, self._start)
            reply["result"] = self._operations[request["op"]](exchange)
        except RefusedError as refusal:
            reply["refusal"] = str(refusal)
        except (MantletError, OSError) as error:
            reply["error"] = str(error)
        except Exception as error:
            reply["error"] = _describe_bug(error)
        if exchange:
            reply |= {"epoch": exchange.epoch, **self._messages(exchange, reply.get("error"))}
        return {key: value for key, value in reply.items() if value is not None}

    def close(self) -> None:
        self._scans.finish(_LAST_SCAN_SECONDS)
        if self._guard:
            self._guard.close()

    def _open_guard(self) -> Guard:
        """Tried again for each request, so that mending a settings file needs no restart."""
        if self._guard is None:
            start = self._start
            if start.get("protocol") != PROTOCOL:
                raise MantletError(_describe_mismatch(start))
            # Outside a repository, OpenCode 1.x names the root of the file system as the worktree.
            root = Path(start.get("root") or "/")
            project = Path(start["directory"]) if root == root.parent else root
            os.chdir(start["directory"])
            options = sort_options(start["loads"])
            self._guard = Guard(project, options.user, repository_options=options.repository, interface="opencode")
        return self._guard

    def _messages(self, exchange: Exchange, error: str | None) -> dict[str, list[str]]:
        if error:
            with suppress(MantletError, OSError):
                exchange.session.record("error", message=error)
        if exchange.top_session:
            exchange.notices += [notice for notice in exchange.guard.notices if notice not in self._told]
            self._told.update(exchange.guard.notices)
        log = exchange.log + exchange.notices
        if log and self._start["major"] > 1:
            _append_to_log(log)
        return {"notices": exchange.notices, "log": log}


def _describe_mismatch(start: Mapping[str, Any]) -> str:
    plugin = start.get("plugin", "The plugin file")
    if start.get("protocol", 0) < PROTOCOL:
        return f"{plugin} is older than the engine. Run `mantlet install` (or update opencode-mantlet) and restart."
    return f"{plugin} is newer than the engine. Upgrade Mantlet and restart OpenCode."


def _describe_bug(error: Exception) -> str:
    """The type and the place only: the message of an unexpected error may quote a secret."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}, line {frame.lineno}"
    # OpenCode 1.x would keep retrying on the words "internal error".
    return f"It met a bug of its own ({type(error).__name__} in {place}). Please report it."


def _append_to_log(lines: list[str]) -> None:
    """OpenCode 2 gives plugins no way to log, so the engine writes to its log file, in its format."""
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    with suppress(OSError), (data / "opencode/log/opencode.log").open("a") as log:
        log.writelines(f"timestamp={now} level=INFO service=mantlet message={json.dumps(line)}\n" for line in lines)


def main() -> None:
    requests, output = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # A library that prints must not get between the replies.

    def send(line: str) -> None:
        output.write(f"{line}\n".encode())
        output.flush()

    cache.before_building.append(lambda: send("compiling"))
    engine = Engine(json.loads(requests.readline() or "{}"))
    with suppress(BrokenPipeError, KeyboardInterrupt):
        for line in requests:
            send(json.dumps(engine.answer(json.loads(line)), separators=(",", ":")))
    engine.close()
