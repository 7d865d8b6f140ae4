"""Doctor's trial: a made-up key is typed, handed to a tool, and followed by a call that is always denied."""

import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from mantlet.errors import MantletError
from mantlet.files import read_text
from mantlet.guard import Guard
from mantlet.jsonc import Document
from mantlet.opencode.fake_provider import Call, FakeProvider, Reply, Request
from mantlet.samples import expand

_NAME = "mantlet-doctor"
_PROMPT = "Check that GITHUB_TOKEN={} works."
_DENIED_PROGRAM = "mantlet-doctor-canary"
_REFUSAL = "Mantlet refused"
_PATIENCE_SECONDS = 180


class OpenCode(NamedTuple):
    program: str
    version: str

    @classmethod
    def find(cls, program: str | None) -> OpenCode | None:
        """The one that was named, the one on PATH, or the one where OpenCode's own installer puts it."""
        found = shutil.which(program or "opencode")
        if program and not found:
            raise MantletError(f"Cannot run {program}.")
        found = found or shutil.which("opencode", path=Path.home() / ".opencode" / "bin")
        if not found:
            return None
        output = _output([found, "--version"], dict(os.environ))
        version = re.search(r"\d+\.\d+\.\S+", output)
        if not version:
            raise MantletError(f"`{found} --version` names no version: {output}")
        return cls(found, version[0])

    @property
    def is_version_1(self) -> bool:
        return self.version.startswith(("0.", "1."))


class Outcome(NamedTuple):
    canary: str
    typed: str
    provider_saw: str
    """The prompt as it arrived; empty if no request did."""
    leaked: bool
    tool_received: str
    refused: bool
    """Whether Mantlet kept the denied call from running."""
    output: str = ""
    """What OpenCode printed."""


class Trial:
    def __init__(self, guard: Guard, folder: Path) -> None:
        """`folder` is a temporary one."""
        self._guard = guard
        self._folder = folder
        # The same each time, so that the vault gains only one value.
        self._canary = expand("ghp_<%alnum:36%>", random.Random(guard.secret("doctor")))
        self._typed = _PROMPT.format(self._canary)
        self._received, self._ran = folder / "received", folder / "ran"

    def through_engine(self) -> Outcome:
        session = self._guard.session(_NAME)
        self._guard.inspect(self._typed)  # Compiles these rules too, which OpenCode would otherwise wait for.
        saw = session.mask(self._typed)
        handing, denied = (session.check("bash", {"command": line}, dry_run=True) for line in self._commands(saw))
        for finding in handing.findings:
            if finding.rule == "mantlet.error":
                raise MantletError(finding.reason)
        received = re.search(r"(?<=^echo ).*(?= > )", handing.args["command"]) if handing.args else None
        return Outcome(
            self._canary,
            self._typed,
            saw,
            self._canary in saw,
            received[0].strip("'") if received else "",
            denied.decision == "deny",
        )

    def through(self, opencode: OpenCode) -> Outcome:
        """In the user's own folder and environment, so that OpenCode loads what it always loads."""
        shell = "bash" if opencode.is_version_1 else "shell"

        def call_tools(request: Request) -> Reply:
            return [Call(shell, {"command": line}) for line in self._commands(_prompt_in(request))]

        with FakeProvider([call_tools]) as provider:
            model = provider.opencode_config["model"]
            standalone = [] if opencode.is_version_1 else ["--standalone"]
            words = [opencode.program, "run", *standalone, "--model", model, "--agent", _NAME, *self._typed.split()]
            output = _output(words, self._environment(provider))
        return Outcome(
            self._canary,
            self._typed,
            _prompt_in(provider.turns[0]) if provider.turns else "",
            provider.saw(self._canary),
            read_text(self._received).strip() if self._received.exists() else "",
            provider.saw(_REFUSAL) and not self._ran.exists(),
            output,
        )

    def _commands(self, prompt: str) -> list[str]:
        """What a model would run, in words that bash and PowerShell both understand."""
        before, after = _PROMPT.split("{}")
        key = prompt.removeprefix(before).removesuffix(after)
        return [
            f"echo '{key}' > \"{self._received.as_posix()}\"",
            f'echo ran > "{self._ran.as_posix()}"; {_DENIED_PROGRAM}',
        ]

    def _environment(self, provider: FakeProvider) -> dict[str, str]:
        config = provider.opencode_config | {
            "enabled_providers": list(provider.opencode_config["provider"]),
            "agent": {_NAME: {"mode": "primary", "permission": {"*": "allow"}}},
            "snapshot": False,
        }
        users = Document(os.environ.get("OPENCODE_CONFIG_CONTENT", ""), "OPENCODE_CONFIG_CONTENT").value
        return os.environ | {
            "OPENCODE_CONFIG_CONTENT": json.dumps(users | config),
            "OPENCODE_DB": str(self._folder / "sessions.db"),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "PWD": str(Path.cwd()),
            "NO_PROXY": f"127.0.0.1,{os.environ.get('NO_PROXY', '')}",
            "no_proxy": f"127.0.0.1,{os.environ.get('no_proxy', '')}",
            # Offline, 1.x would retry an npm install for over a minute before it starts.
            "npm_config_fetch_retries": "0",
        }


def _prompt_in(request: Request) -> str:
    contents = [message["content"] for message in request.messages if message["role"] == "user"]
    texts = [part if isinstance(part, str) else "\n".join(item.get("text", "") for item in part) for part in contents]
    found = re.search(_PROMPT.format(".*"), "\n".join(texts))
    return found[0] if found else ""


def _output(words: list[str], environment: dict[str, str]) -> str:
    try:
        done = subprocess.run(
            words,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise MantletError(f"{words[0]} did not finish within {_PATIENCE_SECONDS} seconds.") from None
    return re.sub(r"\x1b\[[\d;]*m", "", done.stdout + done.stderr).strip()
