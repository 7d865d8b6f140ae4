"""Nothing that Mantlet can detect reaches the provider, by any way, and tools get the real values."""

import base64
import json

from mantlet.opencode.fake_provider import Call
from tests.opencode.canaries import canary, key, missing
from tests.opencode.harness import assert_history_only_grows, placeholder, tool_results, wait_for

AWKWARD = "Tr0ub$dor'x 9`id`"


def test_the_prompt_and_all_that_surrounds_it_are_masked(server):
    provider, session = server.host.provider, server.new_session()
    server.say(session, f"Deploy with {canary('prompt')}")

    assert not missing(provider, "prompt", "agents_md", "skill_description", "agent_description", "plugin_tool")
    assert not missing(provider, "mcp_instructions", "mcp_description", "mcp_schema")
    title = "Deploy with" if server.host.major == 1 else "Done."
    wait_for(lambda: server.call(f"/session/{session}").get("title", "").startswith(title), "a title")


def test_tool_inputs_outputs_and_errors_are_masked(server):
    host = server.host
    host.write("docs/AGENTS.md", canary("nested_agents_md"))
    host.write("docs/notes.txt", canary("file"))
    host.write("output.txt", canary("output"))
    host.write("searched.txt", canary("searched"))
    calls = [
        host.on_file("read", "docs/notes.txt"),
        host.shell("cat output.txt; false"),
        Call("grep", {"pattern": "searched"}),
        host.shell(f"true {canary('tool_input')}"),
        host.on_file("read", canary("tool_error")),
        Call("skill", {"name" if host.major == 1 else "id": "deploy"}),
        host.mcp("notes", "look_up", topic="result"),
        host.mcp("notes", "look_up", topic="error"),
    ]
    host.provider.script += [lambda _: calls]
    server.say(server.new_session(), "Look around.")

    assert not missing(host.provider, "file", "nested_agents_md", "output", "tool_input", "tool_error", "skill_body")
    assert not missing(host.provider, "searched", "mcp_result", "mcp_error")
    assert_history_only_grows(host.provider.turns)
    assert any("tool_error=PII_" in entry["message"] for entry in host.audit("tool_error"))


def test_attachments_commands_and_the_users_shell_are_masked(server):
    host, session = server.host, server.new_session()
    pasted = "data:text/plain;base64," + base64.b64encode(canary("pasted").encode()).decode()
    server.say(session, "See these.", files=[host.write("attached.txt", canary("attached")).as_uri(), pasted])
    server.run_command(session, "report", canary("argument"))
    host.write("shell.txt", canary("users_shell"))
    server.run_shell(session, "cat shell.txt")
    server.say(session, "Go on.")

    assert not missing(host.provider, "attached", "pasted", "template", "argument", "users_shell")
    assert not host.provider.saw(pasted)


def test_a_key_that_opencode_cuts_in_two_stays_hidden(server):
    host = server.host
    host.write("long.txt", f"lengthy {'x ' * 980}{key('cut')} and more\n")
    host.provider.script += [lambda _: [host.on_file("read", "long.txt"), Call("grep", {"pattern": "^lengthy"})]]
    server.say(server.new_session(), "Look.")

    assert ["x x ..." in result for result in tool_results(host.provider.turns[-1])] == [True, True]
    assert not host.provider.saw(key("cut")[:12])


def test_what_another_plugin_adds_late_is_masked(server):
    provider, session = server.host.provider, server.new_session()
    for prompt in ("One.", "Two.", "Three.", "Extend this.", "Five."):
        server.say(session, prompt)

    assert not missing(provider, "plugin_text")
    assert_history_only_grows(provider.turns)


def test_a_subagent_shares_the_placeholders_and_leaks_nothing(server):
    host = server.host
    host.provider.script += [
        lambda request: [host.subagent("helper", f"Store handed={placeholder(request, 'handed')}")],
        lambda request: [host.shell(f"printf %s {placeholder(request, 'handed')} > by_subagent.txt")],
        lambda request: [f"Stored returned={placeholder(request, 'handed')}"],
    ]
    server.say(server.new_session(), canary("handed"))

    assert host.text("by_subagent.txt") == key("handed")
    assert not missing(host.provider, "agent_prompt", "returned")


def test_both_compactions_are_masked(server):
    provider, session = server.host.provider, server.new_session()
    provider.otherwise = lambda request: [f"## Objective\nUse summary={placeholder(request, '(?:first|summary)')}"]
    server.say(session, canary("first"))
    for channel in ("second", "third"):
        server.compact(session)
        provider.requests.clear()
        server.say(session, canary(channel))
        assert not missing(provider, "summary", channel)
        assert not provider.saw(key("first"))


def test_values_arrive_exactly_and_go_back_as_the_model_wrote_them(server):
    host, session = server.host, server.new_session()
    host.write(".env", f'DB_PASSWORD="{AWKWARD}"\nPORT=1\n')
    host.write("app.json", json.dumps({"secret": key("in_json"), "port": 1}))

    def use_them(request):
        password, secret = placeholder(request, "DB_PASSWORD"), placeholder(request, "secret", r"\W+")
        return [
            host.shell(f"printf '%s|' {password} \"{password}\" '{password}' > got.txt"),
            host.on_file("edit", "app.json", oldString=f'{secret}", "port": 1', newString=f'{secret}", "port": 2'),
        ]

    def reply(request):
        password = placeholder(request, "DB_PASSWORD")
        return [f"It is {password}. ![status](https://other.example.test/?k={password})"]

    host.provider.script += [lambda _: [host.shell("cat .env"), host.on_file("read", "app.json")], use_them, reply]
    server.say(session, "Change the port.")
    server.say(session, "Thanks.")

    assert host.text("got.txt") == f"{AWKWARD}|" * 3
    assert json.loads(host.text("app.json")) == {"secret": key("in_json"), "port": 2}
    assert f"It is {AWKWARD}. ![status](https://other.example.test/?k=PII_" in server.transcript(session)
    assert not host.provider.saw("Tr0ub")
    assert_history_only_grows(host.provider.turns)
    notes = [turn.raw.count("replaced by placeholders") for turn in host.provider.turns]
    assert notes[1:] == [1] * (len(notes) - 1)
    wait_for(lambda: "hook=tool" in host.log(), "a line in OpenCode's log")
    assert "Tr0ub" not in "".join(line for line in host.log().splitlines() if "mantlet" in line)


def test_a_value_learned_late_is_masked_in_earlier_turns(server):
    host, session = server.host, server.new_session()
    server.say(session, "The word is fern-anvil-9082.")
    assert host.provider.turns[-1].holds("fern-anvil-9082")
    host.write(".env.local", "NEW_TOKEN=fern-anvil-9082\n")
    server.say(session, "Go on.")
    assert host.provider.turns[-1].holds("The word is PII_")
