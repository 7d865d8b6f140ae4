import gzip
import http.client
import json
import socket
import threading
import time
import zlib
from compression import zstd

import pytest

from mantlet.server import gateway
from mantlet.wire.request import RequestMasker
from tests.server.running import PATIENCE, Answer, in_thread, streamed
from tests.wire.providers import CHAT, EMAIL, MESSAGES, RESPONSES, TOKEN, Call, frames

STREAM = CHAT.request("go") | {"stream": True}


def chunk(text):
    return frames([{"choices": [{"delta": {"content": text}}]}], named=False)


def test_headers_query_and_errors_pass_unchanged(mantlet, provider):
    error = b'{"type": "error",  "error": {"message": "PII_EMAIL_abcdefghij: overloaded"}}'
    provider.script = lambda _: Answer(error, 529, [("Retry-After", "7"), ("Set-Cookie", "a=1"), ("Set-Cookie", "b=2")])
    headers = {"X-Api-Key": TOKEN, "Anthropic-Beta": "a,b", "X-Novel": "1", "User-Agent": "mine"}
    for _ in range(2):
        with mantlet.open("/v1/messages?beta=true&x=%2F", MESSAGES.request("hi"), headers) as response:
            assert (response.status, response.read(), response.headers["Retry-After"]) == (529, error, "7")
            assert response.headers.get_all("Set-Cookie") == ["a=1", "b=2"]
    request = provider.received[1]
    assert request.path == "/v1/messages?beta=true&x=%2F"
    assert {name: request.headers[name] for name in headers} == headers
    assert "Cookie" not in request.headers


@pytest.mark.parametrize(("base", "path"), [("/v1", "/v1/responses"), ("/v1/", "/responses"), ("", "/v1/responses")])
def test_the_upstream_may_be_given_with_or_without_v1(guard, provider, base, path):
    with in_thread(guard, provider.url + base) as mantlet:
        assert mantlet.ask(path, RESPONSES.request("hi"))[0] == 200
    assert provider.received[0].path == "/v1/responses"


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "/v1/embeddings", {"input": TOKEN}, 404),
        ("POST", "/v1/messages/batches", {"requests": [TOKEN]}, 404),
        ("POST", "/v1/models", {"input": TOKEN}, 404),
        ("PUT", "/v1/messages", MESSAGES.request(TOKEN), 404),
        ("GET", "/v1/models/../files", None, 404),
        ("POST", "/v1/chat/completions", {"prompt": TOKEN}, 400),
        ("POST", "/v1/messages", TOKEN.encode(), 400),
        ("HEAD", "/api/hello", None, 200),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_cannot_be_masked_is_not_forwarded(mantlet, provider, method, path, body, status):
    assert mantlet.ask(path, body, method=method)[0] == status
    assert not provider.received


def test_websockets_are_turned_down_and_models_are_listed(mantlet, provider):
    assert mantlet.ask("/v1/responses", headers={"Upgrade": "websocket", "Connection": "Upgrade"})[0] == 426
    provider.script = lambda _: Answer(b'{"data": []}')
    assert mantlet.ask("/v1/models", TOKEN.encode(), method="GET") == (200, {"data": []})
    assert [request.raw for request in provider.received] == [b""]


@pytest.mark.parametrize(
    ("name", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress), ("zstd", zstd.compress)]
)
def test_compressed_bodies_are_masked_and_restored(mantlet, provider, name, pack):
    def script(request):
        reply = json.dumps(CHAT.whole(request.placeholder("EMAIL"))).encode()
        return Answer(pack(reply), headers=[("Content-Type", "application/json"), ("Content-Encoding", name)])

    provider.script = script
    body = json.dumps(CHAT.request(EMAIL)).encode()
    assert CHAT.read_whole(mantlet.ask(CHAT.path, pack(body), {"Content-Encoding": name})[1])[0] == EMAIL
    assert mantlet.ask(CHAT.path, body, {"Content-Encoding": name})[0] == 400
    [request] = provider.received
    assert "Content-Encoding" not in request.headers
    assert not provider.saw(EMAIL)


def test_a_redirect_reaches_no_client(mantlet, provider):
    provider.script = lambda _: Answer(b"moved", 307, [("Location", f"{provider.url}/elsewhere")])
    with mantlet.open(CHAT.path, CHAT.request(TOKEN)) as response:
        assert (response.status, response.headers["Location"], len(provider.received)) == (502, None, 1)


def test_an_upstream_that_is_down_is_named(mantlet, provider):
    provider.shutdown()
    provider.server_close()
    status, error = mantlet.ask(CHAT.path, CHAT.request("hi"))
    assert (status, "127.0.0.1" in error["error"]["message"]) == (502, True)


def test_callers_are_told_apart_by_their_credential(mantlet, provider):
    def reply_to(text, headers):
        return CHAT.read_whole(mantlet.ask(CHAT.path, CHAT.request(text), headers)[1])[0]

    provider.script = lambda _: [provider.received[0].placeholder("GITHUB")]
    assert reply_to(TOKEN, {"Authorization": "Bearer one"}) == reply_to("again", {"X-Api-Key": "one"}) == TOKEN
    placeholder = provider.received[0].placeholder("GITHUB")
    assert reply_to(placeholder, {"Authorization": "Bearer two"}) == reply_to(placeholder, {}) == placeholder


def test_text_flows_before_the_reply_ends_and_leaving_cancels_it(mantlet, provider):
    def endless():
        while True:
            yield chunk("more ")
            time.sleep(0.01)

    provider.script = lambda _: streamed(endless())
    with mantlet.open(CHAT.path, STREAM) as response:
        assert b"more" in response.readline()
    assert provider.hung_up_on.wait(PATIENCE)


def test_leaving_cancels_a_request_that_has_no_answer_yet(guard):
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        in_thread(guard, f"http://127.0.0.1:{silent.getsockname()[1]}") as mantlet,
    ):
        _, _, address, token = mantlet.url.split("/")
        client = http.client.HTTPConnection(address)
        client.request("POST", f"/{token}{CHAT.path}", json.dumps(STREAM))
        silent.settimeout(PATIENCE)
        with silent.accept()[0] as connection:
            connection.settimeout(PATIENCE)
            client.close()
            while connection.recv(65536):
                pass


def test_a_slow_client_holds_the_provider_back(mantlet, provider):
    sent = []

    def flood():
        for count in range(4000):
            sent.append(count)
            yield chunk("x" * 50_000)

    provider.script = lambda _: streamed(flood())
    with mantlet.open(CHAT.path, STREAM):
        before = -1
        while len(sent) != before:
            before = len(sent)
            time.sleep(0.3)
        assert len(sent) < 1000


def test_a_large_request_does_not_stall_others(mantlet, monkeypatch):
    started, release, mask = threading.Event(), threading.Event(), RequestMasker.mask

    def slow_when_large(self, layout, data, *rest):
        if len(data) > 2_000_000:
            started.set()
            release.wait(PATIENCE)
        return mask(self, layout, data, *rest)

    monkeypatch.setattr(RequestMasker, "mask", slow_when_large)
    large = threading.Thread(target=mantlet.ask, args=(CHAT.path, CHAT.request("word " * 500_000)))
    large.start()
    assert started.wait(PATIENCE)
    assert "Done" in mantlet.ask(CHAT.path, STREAM)[1]
    assert large.is_alive()
    release.set()
    large.join()


def test_a_stream_that_breaks_off_does_not_look_complete(mantlet, provider):
    provider.script = lambda _: streamed([chunk("half"), None])
    with pytest.raises(http.client.IncompleteRead):
        mantlet.ask(CHAT.path, STREAM)


def test_a_stream_that_cannot_be_judged_ends_in_an_error(mantlet, provider):
    provider.script = lambda _: streamed([frames([{"choices": [{"delta": {"tool_calls": ["odd"]}}]}], named=False)])
    assert "cannot be judged" in mantlet.ask(CHAT.path, STREAM)[1]


def test_a_long_call_keeps_the_connection_alive(mantlet, provider, monkeypatch):
    monkeypatch.setattr(gateway, "_SILENCE_SECONDS", 0)
    events, heard = RESPONSES.stream(Call("bash", {"command": "ls -l"})).split(b"\n\n"), threading.Event()

    def slowly():
        for event in events[:-1]:
            yield event + b"\n\n"
            heard.wait(0.2)

    provider.script = lambda _: streamed(slowly())
    with mantlet.open(RESPONSES.path, RESPONSES.request("go") | {"stream": True}) as response:
        assert any(line.startswith(b":") for line in response)
        heard.set()
