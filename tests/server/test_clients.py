"""The official SDKs and real OpenCode, through the gateway."""

import json

import anthropic
import openai
import pytest

from mantlet.opencode.fake_provider import FakeProvider
from tests.opencode.harness import Host, assert_history_only_grows, placeholder
from tests.server.running import Answer, as_command
from tests.wire.providers import EMAIL, TOKEN, Call

PROMPT = f"Tell {EMAIL} that the key is {TOKEN}"
WRITTEN = {"file_path": "key.txt", "content": TOKEN}


@pytest.fixture(autouse=True)
def script(provider):
    def script(request):
        write = Call("Write", WRITTEN | {"content": request.placeholder("GITHUB")})
        return [f"Telling {request.placeholder('EMAIL')}.", Call("Bash", {"command": "mantlet-doctor-canary"}), write]

    provider.script = script
    yield
    assert not provider.saw(TOKEN)
    assert not provider.saw(EMAIL)


def assert_restored(text, calls):
    assert text.startswith(f"Telling {EMAIL}.")
    assert "Mantlet refused" in text
    assert calls == [WRITTEN]


@pytest.mark.parametrize("streams", [False, True])
def test_anthropic(mantlet, provider, streams):
    client = anthropic.Anthropic(base_url=mantlet.url, api_key="made-up", max_retries=0)
    request = {"model": "m", "max_tokens": 99, "messages": [{"role": "user", "content": PROMPT}]}
    if streams:
        with client.messages.stream(**request) as stream:
            reply = stream.get_final_message()
    else:
        reply = client.messages.create(**request)
    *texts, call = reply.content
    assert_restored("".join(block.text for block in texts), [call.input])

    result = {"type": "tool_result", "tool_use_id": call.id, "content": f"wrote {TOKEN}"}
    history = [
        *request["messages"],
        {"role": "assistant", "content": reply.content},
        {"role": "user", "content": [result]},
    ]
    provider.script = lambda _: Answer(b'{"input_tokens": 7}')
    assert client.beta.messages.count_tokens(model="m", messages=history).input_tokens == 7
    assert provider.received[1].body["messages"][0] == provider.received[0].body["messages"][0]


@pytest.mark.parametrize("streams", [False, True])
def test_openai_chat(mantlet, streams):
    chat = openai.OpenAI(base_url=f"{mantlet.url}/v1", api_key="made-up", max_retries=0).chat.completions
    messages = [{"role": "user", "content": PROMPT}]
    if streams:
        with chat.stream(model="m", messages=messages) as stream:
            reply = stream.get_final_completion().choices[0].message
    else:
        reply = chat.create(model="m", messages=messages).choices[0].message
    assert_restored(reply.content, [json.loads(call.function.arguments) for call in reply.tool_calls])
    result = {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": f"wrote {TOKEN}"}
    chat.create(model="m", messages=[*messages, reply, result])


@pytest.mark.parametrize("streams", [False, True])
def test_openai_responses(mantlet, provider, streams):
    responses = openai.OpenAI(base_url=f"{mantlet.url}/v1", api_key="made-up", max_retries=0).responses
    if streams:
        with responses.stream(model="m", input=PROMPT) as stream:
            deltas = "".join(event.delta for event in stream if event.type == "response.output_text.delta")
            reply = stream.get_final_response()
        assert deltas == reply.output_text
    else:
        reply = responses.create(model="m", input=PROMPT)
    assert_restored(reply.output_text, [json.loads(reply.output[-1].arguments)])
    provider.script = lambda _: Answer(b'{"input_tokens": 7, "output": []}')
    assert responses.input_tokens.count(model="m", input=reply.output).input_tokens == 7
    responses.compact(model="m", input=reply.output, instructions=PROMPT)


def test_the_sdks_show_why_a_request_was_refused(mantlet):
    with pytest.raises(openai.BadRequestError, match="cannot be masked"):
        openai.OpenAI(base_url=f"{mantlet.url}/v1", api_key="k").chat.completions.create(model="m", messages=[TOKEN])
    with pytest.raises(anthropic.AuthenticationError, match="mantlet serve"):
        anthropic.Anthropic(base_url=f"{mantlet.url}x", api_key="k").messages.create(
            model="m", max_tokens=1, messages=[]
        )


@pytest.mark.parametrize("major", [1, 2])
def test_opencode_without_the_plugin(major, tmp_path):
    with FakeProvider() as provider:
        host = Host(major, tmp_path, provider)
        host.write("notes.txt", f"KEY={TOKEN}\n")
        config = provider.opencode_config
        options = config["provider"]["fake"]["options"]
        provider.script += [
            lambda _: [host.shell("cat notes.txt")],
            lambda request: [host.shell(f"printf %s {placeholder(request, 'KEY')} > copy.txt")],
            lambda request: [f"Sent to {placeholder(request, 'owner')}.", host.shell("mantlet-doctor-canary")],
        ]
        with as_command("--upstream", options["baseURL"], cwd=host.project, env=host.env) as mantlet:
            options["baseURL"] = f"{mantlet.url}/v1"
            host.configure(**config)
            result = host.run(f"owner={EMAIL}")
    assert host.text("copy.txt") == TOKEN
    assert f"Sent to {EMAIL}." in result.stdout
    assert "Mantlet refused this call" in result.stdout
    assert not provider.saw(TOKEN)
    assert not provider.saw(EMAIL)
    assert_history_only_grows([request for request in provider.requests if request.is_turn])
