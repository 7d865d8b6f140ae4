import json
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from mantlet.cli.main import main
from tests.server.running import PATIENCE, as_command
from tests.wire.providers import MESSAGES, TOKEN


def test_a_conversation_goes_on_after_the_gateway_was_killed(project, provider):
    provider.script = lambda _: [f"It is {provider.received[0].placeholder('POSTGRES')}."]
    turns = [f"POSTGRES_PASSWORD=hunter2 and {TOKEN}"]

    def say(mantlet, *turns):
        stream = mantlet.ask(MESSAGES.path, MESSAGES.request(*turns) | {"stream": True}, {"X-Api-Key": "one"})[1]
        return MESSAGES.read_stream(stream.encode())[0]

    with as_command("--upstream", provider.url) as first:
        turns += [say(first, *turns), "again"]
        turns += [say(first, *turns), "and again"]
    with as_command("--upstream", provider.url) as second:
        assert say(second, "without the history") == say(second, *turns) == turns[1] == "It is hunter2."
    assert first.url.split("/")[-1] == second.url.split("/")[-1]
    before, after = provider.received[1].raw, provider.received[3].raw
    assert after.startswith(before[: before.rindex(b"]")])
    assert not provider.saw("hunter2")
    assert not provider.saw(TOKEN)


def test_it_prints_base_urls_and_stops_quietly(project, provider):
    words = [sys.executable, "-m", "mantlet", "serve", "--port", "0", "--token", "abc", "--upstream", provider.url]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        base = process.stdout.readline().split()[-1]
        process.terminate()
        rest, errors = process.stdout.read(), process.stderr.read()
    assert base.endswith("/abc")
    assert f"ANTHROPIC_BASE_URL={base}\n" in rest
    assert f"OPENAI_BASE_URL={base}/v1\n" in rest
    assert (process.wait(PATIENCE), errors) == (0, "")


def test_a_base_url_that_points_at_the_server_itself_is_not_asked(project, home):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (home / "mantlet").mkdir()
    (home / "mantlet" / "mantlet.jsonc").write_text(json.dumps({"baseUrl": f"http://127.0.0.1:{port}/abc/v1"}))
    with as_command("--token", "abc", port=port):
        result = CliRunner().invoke(main, ["mask"], input=TOKEN)
    assert result.stdout.startswith("PII_GITHUB")
    assert CliRunner().invoke(main, ["mask"], input=TOKEN).exit_code == 2


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [("--token", "", "letters"), ("--token", "a/b", "letters"), ("--upstream", "example.test", "http or https")],
)
def test_a_bad_option_is_explained(project, option, value, words):
    result = CliRunner().invoke(main, ["serve", "--port", "0", option, value])
    assert (result.exit_code, words in result.stderr) == (2, True)


def test_a_port_in_use_is_explained(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["serve", "--port", str(taken.getsockname()[1])])
    assert (result.exit_code, "--port" in result.stderr) == (2, True)
