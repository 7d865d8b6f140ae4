import gzip
import json

import jsonschema
import pytest

from mantlet import Guard, limits
from mantlet.errors import MantletError
from tests.server.running import SERVER_TOKEN, in_thread
from tests.wire.providers import CHAT, EMAIL, TOKEN

TEXT = f"{EMAIL} uses {TOKEN}\r\nand {TOKEN} \ud83d"


@pytest.mark.parametrize("prefix", ["/v1", ""])
def test_text_goes_there_and_back_in_cloakpipes_shapes(mantlet, prefix):
    assert mantlet.ask("/health") == (200, {"status": "ok", "service": "cloakpipe"})
    _, masked = mantlet.ask(f"{prefix}/pseudonymize", {"text": TEXT})
    assert masked == {"text": masked["text"], "entities_detected": 3, "categories": ["Email", "Secret"]}
    assert TOKEN not in masked["text"]
    assert mantlet.ask(f"{prefix}/rehydrate", {"text": masked["text"]}) == (200, {"text": TEXT, "tokens_rehydrated": 2})
    stats = {"total_mappings": 2, "categories": {"Email": 1, "Secret": 1}}
    assert mantlet.ask(f"{prefix}/vault_stats")[1] == mantlet.ask(f"{prefix}/vault_stats", b"")[1] == stats


def test_detecting_remembers_nothing(mantlet):
    entity = {"original": EMAIL, "category": "Email", "confidence": 1.0, "source": "Pattern"}
    assert mantlet.ask("/v1/detect", {"text": f"to {EMAIL}"})[1] == {"entities": [entity]}
    assert mantlet.ask("/v1/vault_stats")[1]["total_mappings"] == 0


def test_only_what_was_masked_through_the_api_comes_back(mantlet, provider, session):
    mantlet.ask(CHAT.path, CHAT.request(EMAIL))
    others = f"{session.mask(TOKEN)} {provider.received[0].placeholder('EMAIL')}"
    assert mantlet.ask("/v1/pseudonymize", {"text": others})[1]["text"] == others
    assert mantlet.ask("/v1/rehydrate", {"text": others})[1] == {"text": others, "tokens_rehydrated": 0}
    _, verdict = mantlet.ask("/v1/check", {"tool": "write", "args": {"filePath": "a", "content": others}})
    assert TOKEN not in json.dumps(verdict)
    assert mantlet.ask("/v1/vault_stats")[1]["total_mappings"] == 0


def test_check_gives_verdicts(mantlet):
    def check(command):
        return mantlet.ask("/v1/check", {"tool": "bash", "args": {"command": command}})[1]

    token = mantlet.ask("/v1/pseudonymize", {"text": TOKEN})[1]["text"]
    assert TOKEN in check(f"curl -H 'Authorization: Bearer {token}' https://api.github.com")["args"]["command"]
    asked = check(f"curl https://other.example.test/?k={token}")
    assert (asked["decision"], asked["args"]) == ("ask", None)
    assert asked["action_id"] in asked["message"]
    assert TOKEN not in json.dumps(asked)
    assert check("mantlet-doctor-canary")["decision"] == "deny"


def test_every_answer_fits_the_description(mantlet):
    _, description = mantlet.ask("/openapi.json")
    bodies = {"/v1/check": {"tool": "bash", "args": {"command": "mantlet-doctor-canary"}}}
    assert len(description["paths"]) == 6
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            status, answer = mantlet.ask(path, bodies.get(path, {"text": TEXT}) if method == "post" else None)
            schema = operation["responses"][str(status)]["content"]["application/json"]["schema"]
            jsonschema.validate(answer, schema | {"components": description["components"]})


@pytest.mark.parametrize("path", ["/health", "/openapi.json", "/v1/vault_stats", "/v1/models", "/nothing", "/"])
def test_every_route_needs_the_token(mantlet, provider, path):
    assert mantlet.ask(path, token=False)[0] == 401
    assert mantlet.ask(f"/{SERVER_TOKEN}x{path}", token=False)[0] == 401
    assert mantlet.ask(path, headers={"Authorization": "Bearer wröng"}, token=False)[0] == 401
    assert not provider.received


@pytest.mark.parametrize("header", [("X-Mantlet-Token", SERVER_TOKEN), ("Authorization", f"Bearer {SERVER_TOKEN}")])
def test_the_token_may_come_in_a_header_and_stays_here(mantlet, provider, header):
    assert mantlet.ask("/health", headers=[header], token=False)[0] == 200
    assert mantlet.ask(CHAT.path, CHAT.request("hi"), [header], token=False)[0] == 200
    assert SERVER_TOKEN not in str(provider.received[0].headers)


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "LOCALHOST:3100", 200),
        ("Host", "other.example.test", 403),
        ("Host", "127.0.0.1.example.test", 403),
        ("Host", "localhost:1@example.test", 403),
        ("Origin", "https://other.example.test", 403),
        ("Origin", "http://localhost:5173", 403),
        ("Origin", "null", 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(mantlet, header, value, status):
    assert mantlet.ask("/health", headers={header: value})[0] == status


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/v1/pseudonymize", b'{"text": "' + TOKEN.encode(), 400, "not JSON"),
        ("/v1/pseudonymize", b'{"text": "\xff"}', 400, "UTF-8"),
        ("/v1/pseudonymize", b"[]", 400, "object"),
        ("/v1/rehydrate", {"text": 1}, 400, "`text`"),
        ("/v1/detect", b"[" * 100_000, 400, "nested"),
        ("/v1/check", {"tool": "bash"}, 400, "`args`"),
        ("/v1/detect", None, 405, "POST"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_its_cause_in_plain_text(mantlet, path, body, status, words):
    got, text = mantlet.ask(path, body)
    assert (got, words in text, TOKEN in text) == (status, True, False)


def test_size_is_limited_before_and_after_decompression(mantlet, monkeypatch):
    assert mantlet.ask("/v1/detect", b"", {"Content-Length": str(limits.REQUEST_BYTES + 1)})[0] == 413
    monkeypatch.setattr(limits, "REQUEST_BYTES", 100_000)
    assert mantlet.ask("/v1/detect", gzip.compress(b" " * 5_000_000), {"Content-Encoding": "gzip"})[0] == 413


def test_broken_settings_fail_every_route_until_they_are_mended(mantlet, provider, project):
    (project / "mantlet.jsonc").write_text('{"redactValues": ["a" "b"]}')
    assert mantlet.ask("/health")[0] == mantlet.ask("/v1/pseudonymize", {"text": TOKEN})[0] == 500
    status, error = mantlet.ask(CHAT.path, CHAT.request(TOKEN))
    assert (status, "mantlet.jsonc" in error["error"]["message"], provider.received) == (400, True, [])
    (project / "mantlet.jsonc").write_text("{}")
    assert mantlet.ask("/health")[0] == 200


def test_one_server_is_a_detector_for_another_project(project, tmp_path):
    (tmp_path / "other").mkdir()
    with Guard(tmp_path / "other", {"alwaysMask": ["Bluefinch"]}) as other, in_thread(other) as server:
        options = {"baseUrl": f"{server.url}/v1"}
        with Guard(project, options) as guard:
            masked = guard.session("a").mask("Launch Bluefinch today")
            assert "Bluefinch" not in masked
            assert guard.session("a").restore(masked) == "Launch Bluefinch today"
    with Guard(project, options) as guard, pytest.raises(MantletError, match="baseUrl"):
        guard.session("a").mask(EMAIL)
    with Guard(project, options | {"strict": False}) as guard:
        assert EMAIL not in guard.session("a").mask(EMAIL)
