"""The three provider formats, through the plugin and through the gateway."""

import json
import re

import pytest

from tests.opencode.canaries import canary, key
from tests.opencode.harness import PLACEHOLDER, providers_at, tool_results, wait_for
from tests.running import COMMAND
from tests.server.running import as_command
from tests.wire.providers import Call

THINKING = {"type": "thinking", "thinking": "I should write to ops@brightfold.io.", "signature": "c2lnbmVk"}


def converse(server, upstream, name):
    """A key goes to a tool and into a reply, and the conversation goes on. Returns the requests of its steps."""
    host, session, channel = server.host, server.new_session(name), f"by_{name}"

    def call(token):
        thinking = [THINKING] if name == "messages" else []
        return [*thinking, Call(*host.shell(f"printf %s {token} | tee {channel}.txt"))]

    def reply(request):
        if not (request.body.get("tools") and steps):
            return ["Done."]
        return steps.pop(0)(re.search(f"{channel}=({PLACEHOLDER})", request.raw.decode())[1])

    steps = [call, lambda token: [f"Stored {token}"]]
    upstream.script = reply
    server.say(session, canary(channel))
    server.say(session, "Thanks.")

    assert host.text(f"{channel}.txt") == key(channel)
    assert f"Stored {key(channel)}" in server.transcript(session)
    assert not upstream.saw(key(channel))
    return [request for request in upstream.received if request.body.get("tools")]


@pytest.mark.parametrize("name", ["messages", "responses"])
def test_the_plugin_masks_and_restores_in_other_formats(server, upstream, name):
    steps = converse(server, upstream, name)
    assert len(steps) == 3
    if name == "messages":
        assert THINKING in steps[-1].body["messages"][1]["content"]


def test_without_the_plugin_opencode_can_use_the_gateway_and_the_mcp_server(host, upstream):
    with as_command("--upstream", upstream.url, cwd=host.project, env=host.env) as gateway:
        host.configure(
            permission={"*": "allow"},
            small_model="chat/model",
            provider=host.config["provider"] | providers_at(gateway.url),
            mcp={"guard": {"type": "local", "command": [*COMMAND, "mcp"], "timeout": 60_000}},
        )
        with host.serve() as server:
            for name in providers_at(""):
                converse(server, upstream, name)

            wait_for(lambda: "connected" in json.dumps(server.call("/mcp")), "the MCP server")
            calls = [
                host.mcp("guard", "mantlet_status"),
                host.mcp("guard", "mantlet_check_text", text="Write to mira.okafor@brightfold.io."),
            ]
            host.provider.script += [lambda _: calls]
            server.say(server.new_session(), "Ask the guard.")

    status, checked = tool_results(host.provider.turns[-1])
    assert "enforce" in status and "EMAIL" in checked
