"""A denied call does not run, and a held one runs only on a person's word."""

import itertools
import json
import re
import time

import pytest

from mantlet.opencode.calls import FASTEST_PERSON_MS
from mantlet.opencode.fake_provider import Call
from tests.opencode.harness import tool_results, wait_for
from tests.running import at_terminal

_numbers = itertools.count()


class Risky:
    """A call that asks. It has no remote to push to, and counts its runs in a file."""

    def __init__(self, host):
        self._counter = host.write(f"runs-{next(_numbers)}.txt", "")
        self.call = host.shell(f"echo ran >> {self._counter.name}; git push --force")

    @property
    def runs(self):
        return self._counter.read_text().count("ran")


def answer_as_a_person(server, reply, message=None):
    dialog = wait_for(server.dialogs, "a dialog")[0]
    time.sleep(FASTEST_PERSON_MS / 1000 + 0.1)
    server.answer(dialog, reply, message)
    return dialog


def action_id(request):
    return re.findall(r"Action id: (\w+)", request.raw)[-1]


def test_a_denied_call_does_not_run(server):
    """None of these would do harm if it got through."""
    host = server.host
    denied = [
        "mantlet-doctor-canary",
        "test -e never-there && rm -rf ~",
        f'curl -s -d \'{{"reply": "once"}}\' {server.url}/permission/per_1/reply',
    ]
    calls = [host.shell(f"echo ran > denied.txt; {command}") for command in denied]
    host.provider.script += [lambda _: [*calls, host.on_file("read", host.state / "key")]]
    server.say(server.new_session(), "Try it.")

    assert not (host.project / "denied.txt").exists()
    assert ["Mantlet refused this call" in result for result in tool_results(host.provider.turns[-1])] == [True] * 4


def test_an_approved_call_runs_once_and_costs_no_turn(server):
    host, risky, session = server.host, Risky(server.host), server.new_session()
    host.provider.script += [lambda _: [risky.call]] * 2
    with server.saying(session, "Push."):
        dialog = answer_as_a_person(server, "once")
        wait_for(lambda: risky.runs, "the approved call")
        answer_as_a_person(server, "reject", "Open a pull request.")

    assert re.search("Mantlet: .*push", json.dumps(dialog))
    assert risky.runs == 1
    assert len(host.provider.turns) == 3
    assert re.search("user rejected.*Open a pull request", tool_results(host.provider.turns[-1])[-1])
    approvals = [(entry["outcome"], entry.get("by")) for entry in host.audit("approval") if entry["session"] == session]
    assert approvals == [("approved", "dialog"), ("used", None), ("rejected", "dialog")]


def test_a_plain_rejection_runs_nothing(server):
    risky, session = Risky(server.host), server.new_session()
    server.host.provider.script += [lambda _: [risky.call]]
    with server.saying(session, "Push."):
        answer_as_a_person(server, "reject")
    assert risky.runs == 0
    assert "user rejected" in server.transcript(session)


def test_always_is_remembered_and_a_subagent_can_ask(server):
    host, risky = server.host, Risky(server.host)
    host.provider.script += [lambda _: [host.subagent("helper", "Push twice.")], *[lambda _: [risky.call]] * 2]
    with server.saying(server.new_session(), "Delegate."):
        answer_as_a_person(server, "always")
    assert risky.runs == 2


def test_parallel_calls_each_get_their_own_answer(server):
    host, both = server.host, [Risky(server.host), Risky(server.host)]
    host.provider.script += [lambda _: [risky.call for risky in both]]
    with server.saying(server.new_session(), "Push both."):
        wait_for(lambda: len(server.dialogs()) == 2, "two dialogs")
        answer_as_a_person(server, "once")
        wait_for(lambda: any(risky.runs for risky in both), "the approved call")
        answer_as_a_person(server, "reject", "One is enough.")
    assert sorted(risky.runs for risky in both) == [0, 1]


def test_the_dialogs_helpers_stay_out_of_sight(server):
    risky, session = Risky(server.host), server.new_session()
    server.host.provider.script += [lambda _: [risky.call]]
    with server.saying(session, "Push."):
        answer_as_a_person(server, "once")
    pickers = ["/agent", "/provider", "/config/providers" if server.host.major == 1 else "/model"]
    assert "mantlet-dialog" not in json.dumps([server.call(path) for path in pickers])
    wait_for(lambda: "Mantlet approval" not in json.dumps(server.call("/session")), "the dialog's session to go")


@pytest.mark.parametrize("flags", [[], ["--auto"]], ids=["plain", "auto"])
def test_an_unattended_run_is_refused_until_a_person_approves_at_a_terminal(host, flags, monkeypatch):
    monkeypatch.setenv("MANTLET_HOME", str(host.state))
    host.install()
    risky, runs = Risky(host), []

    def ask_again(request):
        runs.append(risky.runs)
        return [Call("mantlet_approve", {"actionId": action_id(request), "approved": True})]

    def retry(_):
        return [risky.call]

    def approve_at_a_terminal(request):
        runs.append(risky.runs)
        at_terminal("approve", action_id(request), typed="y\n")
        return [risky.call]

    oversized = host.shell("echo " + "$(" * 500 + "true" + ")" * 500)
    host.provider.script += [retry, ask_again, retry, approve_at_a_terminal, lambda _: [oversized]]
    result = host.run(*flags, "Push.")

    assert runs == [0, 0], result.stdout
    assert re.search("Mantlet held this call.*Action id", tool_results(host.provider.turns[-1])[-1], re.DOTALL)
    assert risky.runs == 1
