import base64
import re
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mantlet import Guard, MantletError, limits
from mantlet.samples import expand
from tests.made_up import EMAIL, GITHUB_TOKEN, OPENAI_KEY, PASSWORD

PEM = expand("-----BEGIN PRIVATE KEY-----\n<%b64:64%>\n<%b64:64%>\n<%b64:24%>\n-----END PRIVATE KEY-----")
SENSITIVE = [GITHUB_TOKEN, OPENAI_KEY, PASSWORD, EMAIL, PEM, PEM.replace("\n", "\r\n")]
CONTEXT = [
    *("password=", 'api_key: "', "Bearer ", "postgres://app:", "@db.internal/app", "--token ", "k9Tq2vLm8xZz"),
    *("\r\n", "\n", " ", '"', "'", "\\", "\ud800", "\udfff", "\x1b[31m", "\x00", "😀", "é", "PII_", "_", "<PII "),
    *("PII_EMAIL_0123456789", '[[PII type="EMAIL" id="7"]]', base64.b64encode(f"a:{PASSWORD}".encode()).decode()),
]
texts = st.lists(st.sampled_from(SENSITIVE + CONTEXT) | st.text(max_size=8), max_size=12).map("".join)
sharing_a_guard = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)


@pytest.fixture(params=[None, {}, {"open": "[[", "close": "]]"}], ids=["plain", "xml", "brackets"])
def any_format(request, project):
    with Guard(project, {"redactValues": [PASSWORD], "tagFormat": request.param}) as guard:
        yield guard.session("s")


@sharing_a_guard
@given(text=texts)
def test_restoring_undoes_masking_and_masking_twice_changes_nothing(any_format, text):
    masked = any_format.mask(text)
    assert PASSWORD not in masked
    assert any_format.restore(masked) == text
    assert any_format.mask(masked) == masked


@sharing_a_guard
@given(text=texts, cuts=st.lists(st.integers(0, 600), max_size=30))
def test_chunking_changes_nothing(any_format, text, cuts):
    masked = any_format.mask(text)
    stream = any_format.reply_stream()
    offsets = [0, *sorted(cuts), len(masked) + 600]
    chunks = [stream.feed(masked[start:end]) for start, end in pairwise(offsets)]
    assert "".join(chunks) + stream.finish() == any_format.restore_reply(masked)


def test_placeholders_are_the_same_in_a_project_and_restore_in_no_other(project, tmp_path):
    with Guard(project) as guard:
        masked = guard.session("one").mask(GITHUB_TOKEN)
    assert re.fullmatch("PII_GITHUB_TOKEN_[a-z0-9]{10}", masked)
    with Guard(project) as guard:
        assert guard.session("two").restore(masked) == GITHUB_TOKEN
        assert guard.session("two").mask(GITHUB_TOKEN) == masked
    with Guard(tmp_path) as other:
        assert other.session("one").mask(GITHUB_TOKEN) != masked
        assert other.session("one").restore(masked) == masked


def test_a_strong_value_is_masked_wherever_it_turns_up_later(guard, session):
    epoch = guard.refresh()
    assert session.mask("k9Tq2vLm8xZz") == "k9Tq2vLm8xZz"
    session.mask("log in with DB_PASSWORD=k9Tq2vLm8xZz")
    assert guard.refresh() != epoch
    assert "k9Tq2vLm8xZz" not in session.mask("then try k9Tq2vLm8xZz again")


def test_a_value_with_its_own_pattern_does_not_outdate_history(guard, session):
    epoch = guard.refresh()
    session.mask(f"{GITHUB_TOKEN} {EMAIL}")
    assert guard.refresh() == epoch


def test_a_weak_value_is_masked_only_in_its_context(session):
    assert session.mask("POSTGRES_PASSWORD=postgres").startswith("POSTGRES_PASSWORD=PII_")
    assert session.mask("docker run postgres") == "docker run postgres"


def test_detect_remembers_nothing(guard, session):
    text = "DB_PASSWORD=k9Tq2vLm8xZz"
    assert [text[span.start : span.end] for span in guard.detect(text)] == ["k9Tq2vLm8xZz"]
    assert session.mask("k9Tq2vLm8xZz") == "k9Tq2vLm8xZz"
    assert session.stats() == {}


def test_a_scope_restores_only_what_it_masked(guard):
    masked = guard.session("s", scope="one").mask(GITHUB_TOKEN)
    assert guard.session("s", scope="two").restore(masked) == masked
    assert guard.session("other", scope="one").restore(masked) == GITHUB_TOKEN


@pytest.mark.parametrize(
    "damage",
    [
        lambda tag: tag.replace("<", "&lt;").replace(">", "&gt;"),
        lambda tag: tag.replace('"', "&quot;"),
        lambda tag: tag.replace('"', "'"),
        lambda tag: tag.replace('"', '\\"'),
        lambda tag: tag.replace("=", " = ").replace("/>", " />"),
        lambda tag: re.sub(r'(type="\w+") (id="\w+")', r"\2 \1", tag),
    ],
)
def test_tags_survive_what_models_do_to_them(project, damage):
    with Guard(project, {"tagFormat": {}}) as guard:
        session = guard.session("s")
        tag = session.mask(EMAIL)
        assert tag.startswith('<PII type="EMAIL" id="')
        assert session.restore(f"to {damage(tag)}.") == f"to {EMAIL}."


def test_text_past_the_limit_is_refused(guard, session):
    text = "a" * (limits.TEXT_CHARS + 1)
    for work in (session.mask, guard.detect, guard.inspect):
        with pytest.raises(MantletError, match="limit"):
            work(text)
