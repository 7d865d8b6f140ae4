"""Drives a real OpenCode, 1.x or 2.x, in a throwaway home against a provider that records every request.

with FakeProvider() as provider:
    host = Host(2, tmp_path, provider)
    host.install()
    provider.script += [lambda request: [host.shell("echo hi")]]
    result = host.run("say hi")
"""

import base64
import itertools
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from mantlet.opencode.fake_provider import Call
from mantlet.opencode.installing import install
from tests.conftest import REPOSITORY, RULE_CACHE

PLACEHOLDER = r"PII_[A-Z0-9_]+_[a-z0-9]{10}"
PATIENCE = 60
"""Seconds. Only a fault waits this long."""

_SWITCHED_OFF = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "CLAUDE_CODE", "EXTERNAL_SKILLS", "FREE_MODELS")
_PASSWORD = "made-up"


def binary(major):
    return REPOSITORY / ".tools" / f"opencode{major}" / "node_modules" / ".bin" / "opencode"


def wait_for(probe, what):
    deadline = time.monotonic() + PATIENCE
    while not (value := probe()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.05)
    return value


class Host:
    """A home and a git project under `folder`, whose only model is the provider's."""

    def __init__(self, major, folder, provider=None, config=None):
        if not binary(major).exists() or not shutil.which("rg"):
            pytest.skip(f"needs ripgrep and OpenCode {major}.x in .tools")
        self.major, self.provider = major, provider
        self.home, self.project = folder.resolve() / "home", folder.resolve() / "project"
        self.global_config = self.home / ".config" / "opencode"
        self.state = self.home / ".local" / "share" / "mantlet"
        self.env = {
            "PATH": f"{binary(major).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.home),
            "PWD": str(self.project),
            "TMPDIR": str(self.write(folder.resolve() / "tmp" / ".keep", "").parent),
            "MANTLET_CACHE_DIR": str(RULE_CACHE),
            "OPENCODE_SERVER_PASSWORD": _PASSWORD,
            **{f"OPENCODE_DISABLE_{name}": "1" for name in _SWITCHED_OFF},
        }
        for config_folder in (self.global_config, self.project / ".opencode"):
            self.skip_npm_install(config_folder)
        self.config = (provider.opencode_config if provider else {}) | {"snapshot": False}
        self.configure(**config or {})
        self.git("init", "-q", "-b", "main")

    def configure(self, **fields):
        self.config |= fields
        self.write("opencode.json", json.dumps(self.config))

    def user_settings(self, **settings):
        return self.write(self.home / ".config" / "mantlet" / "mantlet.jsonc", json.dumps(settings))

    def install(self):
        return install(self.project / ".opencode")

    def write(self, path, text):
        """A relative path lies in the project."""
        target = self.project / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text, encoding="utf-8", newline="")
        return target

    def text(self, path):
        return (self.project / path).read_bytes().decode()

    def git(self, *args):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *args], cwd=self.project, env=self.env, check=True, capture_output=True)

    def skip_npm_install(self, config_folder):
        """OpenCode 1.x installs its plugin package into each config folder, unless that looks done."""
        (config_folder / "node_modules").mkdir(parents=True, exist_ok=True)
        lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        self.write(config_folder / "package-lock.json", json.dumps(lock))

    def shell(self, command):
        return Call("bash" if self.major == 1 else "shell", {"command": command})

    def on_file(self, tool, path, **args):
        """A call of `read`, `write` or `edit`."""
        return Call(tool, {"filePath" if self.major == 1 else "path": str(self.project / path), **args})

    def mcp(self, server, tool, **args):
        if self.major == 1:
            return Call(f"{server}_{tool}", args)
        return Call("execute", {"code": f"return await tools.{server}.{tool}({json.dumps(args)})"})

    def subagent(self, agent, prompt):
        if self.major == 1:
            return Call("task", {"description": "Delegated work", "prompt": prompt, "subagent_type": agent})
        return Call("subagent", {"description": "Delegated work", "prompt": prompt, "agent": agent})

    def command(self, *words):
        """Runs a program in the project. Its `stdout` holds both streams."""
        return subprocess.run(
            [*map(str, words)],
            cwd=self.project,
            env=self.env,
            timeout=PATIENCE,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *args):
        return self.command(binary(self.major), "run", *(["--standalone"] if self.major == 2 else []), *args)

    def mantlet(self, *args):
        return self.command(sys.executable, "-m", "mantlet", *args)

    def log(self):
        return "".join(path.read_text() for path in (self.home / ".local/share/opencode/log").glob("*.log"))

    def audit(self, event):
        files = sorted((self.state / "audit").glob("*.jsonl"))
        entries = [json.loads(line) for path in files for line in path.read_text().splitlines()]
        return [entry for entry in entries if entry.get("event") == event]

    @contextmanager
    def serve(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        words = [binary(self.major), "serve", "--hostname", "127.0.0.1", "--port", str(port)]
        with (self.home / "serve.log").open("ab") as log:
            process = subprocess.Popen(
                words, cwd=self.project, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            wait_for(lambda: process.poll() is not None or str(port) in self.text(self.home / "serve.log"), "OpenCode")
            assert process.poll() is None, self.text(self.home / "serve.log")
            yield Server(self, port, process.pid)
        finally:
            process.kill()
            process.wait()


class Server:
    """A running `opencode serve`, used as its own interfaces use it."""

    def __init__(self, host, port, pid):
        self.host, self.pid = host, pid
        self.url = f"http://127.0.0.1:{port}" + ("/api" if host.major == 2 else "")

    def call(self, path, body=None):
        login = base64.b64encode(f"opencode:{_PASSWORD}".encode()).decode()
        headers = {"Content-Type": "application/json", "Authorization": f"Basic {login}"}
        request = urllib.request.Request(self.url + path, None if body is None else json.dumps(body).encode(), headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=PATIENCE) as response:
            answer = json.loads(response.read() or "null")
        return answer.get("data", answer) if self.host.major == 2 and isinstance(answer, dict) else answer

    def new_session(self, provider=None):
        """On the model of another provider than the fake one, if one is named."""
        chosen = {"model": {"providerID": provider, "id": "model"}} if provider else {}
        return self.call("/session", chosen)["id"]

    def say(self, session, text, files=()):
        """Sends a prompt with the files at these URLs, and waits until the agent is done."""
        if self.host.major == 1:
            attached = [{"type": "file", "mime": "text/plain", "filename": "file.txt", "url": url} for url in files]
            self._act(session, "message", parts=[{"type": "text", "text": text}, *attached])
        else:
            self._act(session, "prompt", text=text, files=[{"uri": url} for url in files])

    @contextmanager
    def saying(self, session, text):
        """The same, while the block runs."""
        with ThreadPoolExecutor() as pool:
            turn = pool.submit(self.say, session, text)
            try:
                yield
            except BaseException:
                self.call(f"/session/{session}/{'abort' if self.host.major == 1 else 'interrupt'}", {})
                raise
            turn.result()

    def run_command(self, session, name, text):
        """As `/name text` does."""
        fields = {"command": name, "arguments": text} if self.host.major == 1 else {"name": name, "text": text}
        self._act(session, "command", **fields)

    def run_shell(self, session, command):
        """As `!command` does."""
        self._act(session, "shell", command=command, **({"agent": "build"} if self.host.major == 1 else {}))

    def compact(self, session):
        if self.host.major == 1:
            provider, model = self.host.config["model"].split("/")
            self._act(session, "summarize", providerID=provider, modelID=model)
        else:
            self._act(session, "compact")

    def transcript(self, session):
        """What the user can read, as JSON text."""
        return json.dumps(self.call(f"/session/{session}/message"))

    def told(self, session):
        """Where Mantlet's notices can be read: 1.x shows them as toasts, and logs them."""
        return self.transcript(session) if self.host.major == 2 else self.host.log()

    def dialogs(self):
        return self.call("/permission" if self.host.major == 1 else "/permission/request")

    def answer(self, dialog, reply, message=None):
        """`reply` is "once", "always" or "reject"."""
        fields = {"message": message} if message else {}
        if self.host.major == 1:
            self.call(f"/permission/{dialog['id']}/reply", {"reply": reply, **fields})
        else:
            self.call(f"/session/{dialog['sessionID']}/permission/{dialog['id']}/reply", {"decision": reply, **fields})

    def _act(self, session, action, **fields):
        self.call(f"/session/{session}/{action}", fields)
        if self.host.major == 2:
            self.call(f"/experimental/session/{session}/wait", {})


def placeholder(request, name, separator=r"=\W{0,2}"):
    """The last placeholder that follows `name=` in a request."""
    return re.findall(f"{name}{separator}({PLACEHOLDER})", request.raw)[-1]


def providers_at(base):
    """OpenCode's settings for a provider in each of the three formats, all at this address."""
    packages = {"messages": "anthropic", "chat": "openai-compatible", "responses": "openai"}
    models = {"model": {"limit": {"context": 200_000, "output": 4096}}}
    options = {"baseURL": f"{base}/v1", "apiKey": "made-up"}
    return {name: {"npm": f"@ai-sdk/{npm}", "options": options, "models": models} for name, npm in packages.items()}


def tool_results(request):
    return [message["content"] for message in request.messages if message["role"] == "tool"]


def assert_history_only_grows(turns):
    """Each request's messages are, byte for byte, the start of the next one's."""
    starts = [turn.raw.index('"messages":[') + len('"messages":') for turn in turns]
    texts = [
        turn.raw[at : json.JSONDecoder().raw_decode(turn.raw, at)[1] - 1]
        for turn, at in zip(turns, starts, strict=True)
    ]
    assert len(texts) > 1
    for earlier, later in itertools.pairwise(texts):
        assert later[: len(earlier)] == earlier
