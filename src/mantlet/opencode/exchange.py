"""One request of the plugin, and what goes back with its result."""

import os
from collections.abc import Mapping
from typing import Any

from mantlet.errors import MantletError
from mantlet.guard import Guard

_NO_SESSION = "opencode"


class RefusedError(MantletError):
    """Mantlet did its job and the answer is no. Unlike a failure, this holds when `strict` is off."""


class Exchange:
    __slots__ = ("guard", "host", "log", "notices", "request", "session")

    def __init__(self, guard: Guard, request: Mapping[str, Any], host: Mapping[str, Any]) -> None:
        self.guard = guard
        self.request = request
        self.host = host
        """What the plugin said about OpenCode when it started the engine."""
        self.session = guard.session(request.get("session") or _NO_SESSION, parent=request.get("parent"))
        self.notices: list[str] = []
        """For the user."""
        self.log: list[str] = []
        """For OpenCode's log: names and counts, never a value."""

    @property
    def top_session(self) -> str:
        """The session's id; empty for a subagent, and outside any session."""
        return "" if self.request.get("parent") else self.request.get("session") or ""

    @property
    def epoch(self) -> str:
        """Changes when text that this engine, or one before it, has masked may now be masked otherwise."""
        return f"{os.getpid()}-{self.guard.epoch}"

    def report(self, hook: str, counts: Mapping[str, int], **details: object) -> None:
        types = ",".join(f"{name}:{count}" for name, count in sorted(counts.items()))
        words = [f"{name}={value}" for name, value in {"hook": hook, **details, "types": types}.items() if value]
        self.log.append(" ".join(["mantlet", *words]))
