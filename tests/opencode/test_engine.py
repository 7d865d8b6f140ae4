"""The engine's answers in cases that are hard to bring about through OpenCode."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from mantlet.opencode.engine import PROTOCOL, Engine
from tests.conftest import RULE_CACHE
from tests.made_up import GITHUB_TOKEN, PASSWORD
from tests.running import mantlet


@pytest.fixture
def start(project):
    engines = []

    def start(options=None, **greeting):
        place = {"major": 1, "directory": str(project), "root": str(project)}
        engines.append(Engine({"protocol": PROTOCOL, "loads": [{"options": options or {}}], **place, **greeting}))
        return engines[-1]

    yield start
    for engine in engines:
        engine.close()


def mask(engine, shape, *items):
    request = {"op": "mask", "session": "one", "shape": shape, "count": len(items), "changed": list(enumerate(items))}
    return engine.answer(request)


def edited_paths(reply):
    return [[path for path, _ in edits] for edits in reply["result"]["edits"]]


def prompt(text):
    return {"id": text, "role": "user", "parts": [{"type": "text", "text": text}]}


def thinking(signature):
    part = {"type": "reasoning", "text": GITHUB_TOKEN, "metadata": {"anthropic": {"signature": signature}}}
    return {"id": signature, "role": "assistant", "parts": [part]}


@pytest.mark.parametrize(("protocol", "words"), [(PROTOCOL - 1, "older than"), (PROTOCOL + 1, "newer than")])
def test_a_plugin_of_another_version_gets_nothing_but_the_reason(start, protocol, words):
    reply = mask(start(protocol=protocol, plugin="file:///plugins/mantlet.js"), "system-1", "Hello.")
    assert list(reply) == ["error"]
    assert f"file:///plugins/mantlet.js is {words} the engine" in reply["error"]


def test_a_signed_body_is_never_rewritten_and_is_refused_only_for_a_secret(start):
    def tools(description):
        return ["toolConfig", {"tools": [{"toolSpec": {"name": "notes_find", "description": description}}]}]

    engine = start()
    assert mask(engine, "signed-body", tools("Finds notes."))["result"]["edits"] == [[]]
    refusal = mask(engine, "signed-body", tools(GITHUB_TOKEN))["refusal"]
    assert "before the request is signed" in refusal and GITHUB_TOKEN not in refusal


def test_signed_reasoning_stays_untouched_until_a_late_value_voids_it(start, project):
    engine, history = start(), [prompt(f"Try {PASSWORD}."), thinking("first")]
    mask(engine, "messages-1", history[0])
    assert edited_paths(mask(engine, "messages-1", *history)) == [[], []]

    (project / ".env").write_text(f"DB_PASSWORD={PASSWORD}\n")
    assert mask(engine, "messages-1", *history)["result"]["edits"][1] == [(("parts", 0), None)]


def test_skip_keys_apply_only_inside_tool_arguments(start, home):
    (home / "mantlet").mkdir()
    (home / "mantlet" / "mantlet.jsonc").write_text('{"skipKeys": ["text"]}')
    call = {"type": "tool", "tool": "notes_add", "state": {"input": {"text": GITHUB_TOKEN}}}
    reply = mask(start(), "messages-1", prompt(GITHUB_TOKEN), {"id": "2", "role": "assistant", "parts": [call]})
    assert edited_paths(reply) == [[("parts", 0, "text")], []]


def test_a_repositorys_options_do_not_switch_it_off(start):
    reply = mask(start({"enabled": False}), "messages-1", prompt(GITHUB_TOKEN))
    assert GITHUB_TOKEN not in json.dumps(reply) and edited_paths(reply) == [[("parts", 0, "text")]]
    assert "mantlet trust" in reply["notices"][0]


def test_a_damaged_key_stops_everything_and_mending_it_needs_no_restart(start, home):
    mask(start(), "system-1", "Hello.")
    key = home / "mantlet" / "key"
    sound = key.read_bytes()
    key.write_bytes(sound[:30])
    engine = start()
    assert str(key) in mask(engine, "system-1", GITHUB_TOKEN)["error"]
    assert str(key) in engine.answer({"op": "check", "tool": "bash", "args": {"command": "ls"}, "callId": "1"})["error"]

    key.write_bytes(sound)
    assert edited_paths(mask(engine, "system-1", GITHUB_TOKEN)) == [[()]]


@pytest.mark.parametrize(
    ("arguments", "milliseconds", "accepted", "runs"),
    [
        ([], 900, False, True),
        ([], 20, False, False),
        (["--auto"], 900, False, False),
        (["run", "Push."], 900, False, False),
        (["run", "--interactive"], 900, False, True),
        (["run", "--auto"], 20, True, True),
    ],
)
def test_whose_answer_counts(start, monkeypatch, arguments, milliseconds, accepted, runs):
    monkeypatch.setenv("MANTLET_ACCEPT_AUTOMATIC_APPROVAL", str(accepted).lower())
    engine = start(arguments=arguments)
    call = {"op": "check", "tool": "bash", "args": {"command": "git push --force"}, "callId": "1"}
    held = engine.answer(call)["result"]
    settled = engine.answer({"op": "answer", **held, "answer": {"allowed": True, "milliseconds": milliseconds}})

    assert ("result" not in engine.answer(call)) == runs
    assert runs or f"mantlet approve {held['actionId']}" in settled["refusal"]


def test_a_bug_is_reported_without_the_text_that_met_it(start):
    reply = start().answer({"op": GITHUB_TOKEN})
    assert "KeyError in engine.py" in reply["error"] and GITHUB_TOKEN not in json.dumps(reply)


def test_the_engine_asks_for_patience_while_it_compiles(project, tmp_path, monkeypatch):
    greeting = {"protocol": PROTOCOL, "major": 1, "loads": [], "directory": str(project)}
    request = {"op": "check", "tool": "bash", "args": {"command": "ls"}, "callId": "1"}
    lines = f"{json.dumps(greeting)}\n{json.dumps(request)}\n".encode()
    mantlet("engine", stdin=lines)
    shutil.copytree(RULE_CACHE, tmp_path / "cache", ignore=shutil.ignore_patterns("policy-*"))
    monkeypatch.setenv("MANTLET_CACHE_DIR", str(tmp_path / "cache"))

    first, second = (mantlet("engine", stdin=lines).stdout.splitlines() for _ in range(2))
    assert (first[:-1], second[:-1]) == ([b"compiling"], [])


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_plugins_own_tests():
    subprocess.run(["node", "--test", Path(__file__).with_name("body.test.js")], check=True)
