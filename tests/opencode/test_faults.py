"""When something breaks, nothing is sent and nothing runs, and the user reads why."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from mantlet.opencode.fake_provider import FakeProvider
from mantlet.plugin_source import plugin_text
from tests.opencode.canaries import canary, key, leaked
from tests.opencode.harness import Host, assert_history_only_grows, placeholder, wait_for


def engine_of(server):
    """The engine's process id. OpenCode has other children, such as MCP servers."""
    listed = subprocess.run(["pgrep", "-P", str(server.pid), "-f", "m mantlet.opencode$"], capture_output=True)
    return int(listed.stdout)


def test_an_engine_killed_in_mid_request_is_replaced(server):
    host, session = server.host, server.new_session()
    server.say(session, canary("before_kill"))
    host.provider.script += [
        lambda request: [host.shell(f"printf %s {placeholder(request, 'before_kill')} > kept.txt")]
    ]
    engine = engine_of(server)
    os.kill(engine, signal.SIGSTOP)
    with server.saying(session, canary("after_kill")):
        wait_for(lambda: "after_kill" in server.transcript(session), "the prompt to be stored")
        os.kill(engine, signal.SIGKILL)

    assert host.text("kept.txt") == key("before_kill")
    assert_history_only_grows(host.provider.turns)


def test_a_hung_engine_stops_the_request_and_says_so(server):
    host, session = server.host, server.new_session()
    settings = host.user_settings(timeoutMs=2000)
    server.say(session, "Hello.")
    os.kill(engine_of(server), signal.SIGSTOP)
    host.provider.requests.clear()
    server.say(session, canary("while_hung"))
    settings.unlink()

    assert not host.provider.turns
    assert "gave no answer within" in server.transcript(session)
    wait_for(lambda: server.say(session, "Again.") or host.provider.turns, "a new engine")


def test_settings_edited_during_a_session_count_at_once(server):
    host, session = server.host, server.new_session()
    server.say(session, "Hello.")
    host.provider.requests.clear()
    settings = host.write("mantlet.jsonc", '{\n"redactValues": ["plum-orbit-4471" "x"]}')
    server.say(session, "Try plum-orbit-4471.")
    assert not host.provider.turns
    assert "mantlet.jsonc, line 2" in server.transcript(session)

    settings.write_text('{"redactValues": ["plum-orbit-4471"], "enabled": false}')
    server.say(session, "Mended.")
    settings.unlink()
    assert host.provider.turns[-1].holds("Try PII_")
    assert not host.provider.saw("plum-orbit-4471")


def test_settings_that_break_before_a_call_keep_it_from_running(server):
    host = server.host

    def break_settings(_):
        host.write("mantlet.jsonc", '{"strikt": true}')
        return [host.shell("echo ran > unjudged.txt")]

    host.provider.script += [break_settings]
    server.say(server.new_session(), "Run it.")
    (host.project / "mantlet.jsonc").unlink()
    assert not (host.project / "unjudged.txt").exists()
    assert len(host.provider.turns) == 1


def test_with_strict_off_a_failure_only_warns_and_what_was_masked_stays_so(server):
    host, session = server.host, server.new_session()
    settings = host.user_settings(strict=False)
    server.say(session, canary("before_failure"))
    broken = host.write("mantlet.jsonc", "{")
    server.say(session, "Go on regardless.")
    settings.unlink()
    broken.unlink()

    assert host.provider.turns[-1].holds("Go on regardless.")
    wait_for(lambda: "Mantlet is not protecting you" in server.told(session), "the warning")


def test_a_missing_engine_sends_nothing(host):
    host.write(".opencode/plugins/mantlet.js", plugin_text("/no/such/python"))
    host.env["PATH"] = os.defpath
    result = host.run(canary("no_engine"))

    assert not host.provider.requests
    assert result.returncode != 0
    assert "cannot start /no/such/python" in result.stdout and "mantlet doctor" in result.stdout


def test_two_processes_with_parallel_calls_share_one_state_folder(tmp_path):
    def work(major):
        with FakeProvider() as provider:
            host = Host(major, tmp_path / str(major), provider)
            host.env["MANTLET_HOME"] = str(tmp_path / "state")
            host.install()
            names = [f"parallel_{major}_{number}" for number in range(6)]
            provider.script += [
                lambda request: [host.shell(f"printf %s {placeholder(request, name)} > {name}") for name in names]
            ]
            host.run(*map(canary, names))
            assert not leaked(provider)
            assert [host.text(name) for name in names] == [key(name) for name in names]
            return host

    with ThreadPoolExecutor() as pool:
        host, _ = pool.map(work, [1, 2])
    assert host.mantlet("audit", "verify").returncode == 0
