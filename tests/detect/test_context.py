"""Secrets that their surroundings give away, in the forms that tools print."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mantlet.detect import Detector, KnownValues
from mantlet.samples import expand, expand_marked
from mantlet.settings import Settings
from tests.conftest import REPOSITORY
from tests.made_up import GITHUB_TOKEN

BODY = [expand(f"<%b64:63%>{number}") for number in range(3)] + [expand("<%b64:18%>==")]
KEY_LINES = [expand("-----BEGIN <%[P]:1%>RIVATE KEY-----"), *BODY, "-----END PRIVATE KEY-----"]


def found(text):
    return [span[:2] for span in Detector(Settings(), KnownValues()).scan(text)]


def cases(name):
    lines = (REPOSITORY / "benchmarks" / "cases" / "tuning" / f"{name}.jsonl").read_bytes().splitlines()
    return [expand_marked(json.loads(line)["text"]) for line in lines]


@pytest.mark.parametrize(
    "template",
    [
        "log in with DB_PASSWORD=⟦k9Tq2vLm8xZz⟧",
        "SERVICE_KEY=⟦k9Tq2vLm8xZz⟧",
        'algolia = "⟦<%hex:32%>⟧"',
        "DEEPGRAM_KEY ⟦<%hex:40%>⟧",
        "client = cohere.Client('⟦<%alnum:40%>⟧')",
        "[service]\r\napi_key = ⟦<%hex:32%>⟧\r\n",
        "<password>⟦k9&amp;q2vLm8x!⟧</password>",
        r'{"password": "⟦Tr0ub\"dor\\ 9x⟧"}',
        r"{\"api_token\": \"⟦<%alnum:24%>⟧\"}",
        'os.getenv("SERVICE_TOKEN", "⟦<%alnum:24%>⟧")',
        "00012| +  token: ⟦<%alnum:24%>⟧",
        "config/prod.yml:12:  password: ⟦plum-orbit-4471⟧",
        "\x1b[01;31mTOKEN\x1b[m\x1b[K=⟦<%alnum:24%>⟧",
        "mongodb+srv://app:⟦<%alnum:16%>⟧@db.internal/shop?retryWrites=true",
        "Authorization: Basic ⟦<%base64:ops:{alnum:12}%>⟧",
        "日本語 😀 \ud83d token=⟦<%alnum:24%>⟧",
    ],
)
def test_only_the_secret_part_is_found(template):
    text, marked = expand_marked(template)
    assert found(text) == marked


@pytest.mark.parametrize(
    "template",
    [
        "token = lexer.next_token()",
        "def login(password: SecretStr, token: Optional[str] = None):",
        'api_key = os.environ["API_KEY"]',
        "token: ${{ secrets.DEPLOY_TOKEN }}",
        "OPENAI_API_KEY=sk-" + "x" * 48,
        'if (typeof config.validatePassword === "function") {',
        '"node_modules/jsonwebtoken": {\n  "integrity": "sha512-<%b64:86%>=="',
        "auth/keys.py,sha256=r8_<%alnum:40%>,2210",
        "ssh-ed25519 <%b64:68%> deploy-key",
        "2026-03-02T10:11:12Z INFO token refreshed for tenant <%uuid%>",
        "cache miss key=<%hex:32%>",
        "PASS: addr2line",
        "arn:aws:secretsmanager:us-west-2:482716390571:secret:OrdersDb-a1b2c3",
        "HEALTHCHECK sha256:9f0301234567ab http://127.0.0.1:8080/api",
    ],
)
def test_ordinary_text_is_left_alone(template):
    assert found(expand(template)) == []


def test_the_tuning_cases_meet_the_targets():
    secrets, ordinary = cases("secrets"), cases("ordinary")
    hidden = [
        all(any(a <= start and end <= b for a, b in found(text)) for start, end in marked) for text, marked in secrets
    ]
    assert sum(hidden) / len(secrets) >= 0.95
    assert sum(bool(found(text)) for text, _ in ordinary) / len(ordinary) <= 0.02


@pytest.mark.parametrize("prefix", ["", "{}: ", "{:6}\t", "keys/app.pem:{}:", "+", "-"])
@pytest.mark.parametrize("shown", [slice(None), slice(3), slice(2, None)], ids=["whole", "head", "tail"])
def test_a_private_key_is_hidden_and_its_line_prefixes_are_not(session, prefix, shown):
    lines = list(enumerate(KEY_LINES, 1))[shown]
    text = "".join(f"{prefix.format(number)}{line}\n" for number, line in lines)
    masked = session.mask(text)
    assert not any(line[1:12] in masked for line in BODY)
    assert session.restore(masked) == text
    if prefix:
        assert all(row.startswith(prefix.format(n)) for row, (n, _) in zip(masked.splitlines(), lines, strict=True))


def test_a_secret_in_base64_restores_to_its_encoded_form(session):
    blob = expand(f"<%base64:remote = https://ci:{GITHUB_TOKEN}@git.internal%>")
    masked = session.mask(f"config: {blob}")
    assert blob[40:60] not in masked
    assert session.restore(masked) == f"config: {blob}"


PIECES = [
    "token",
    "password",
    "=",
    ": ",
    '"',
    "\n",
    "\\n",
    " ",
    "a1B2c3D4e5F6g7H8",
    "frb_",
    "://",
    "@",
    "algolia",
    "(",
    ">",
]


@given(
    st.lists(st.sampled_from([*PIECES, GITHUB_TOKEN, *KEY_LINES[:2], "\x1b[0m", "é", "1"]), max_size=30).map("".join)
)
def test_spans_are_sorted_and_disjoint_in_any_text(text):
    borders = [offset for span in found(text) for offset in span]
    assert borders == sorted(borders)
    assert all(0 <= start < end <= len(text) for start, end in found(text))
