"""No call raises, and one that is too large to follow is stopped with the reason."""

import random

import pytest

from mantlet import Guard, limits
from mantlet.json_walk import map_strings
from mantlet.policy.effects.programs import HANDLERS
from tests.effects.calls import random_call


def test_random_calls_get_a_verdict(project):
    (project / ".env").write_text("API_TOKEN=plum-orbit-4471\n")
    rng = random.Random(9)
    with Guard(project, {"redactValues": ["Tr0ub$dor'x 9"]}) as guard:
        session = guard.session("test")
        placeholder = session.mask("Tr0ub$dor'x 9")
        for _ in range(500):
            tool, args = random_call(rng)
            verdict = session.check(tool, map_strings(args, lambda text: text.replace("@@", placeholder)), dry_run=True)
            assert "mantlet.error" not in [finding.rule for finding in verdict.findings], args
            assert "Tr0ub" not in verdict.message, args


@pytest.mark.parametrize(
    "command",
    [
        pytest.param("a" * (limits.COMMAND_CHARS + 1), id="size"),
        pytest.param("a $(" * 1000 + ")" * 1000, id="substitutions"),
        pytest.param("eval " * 1000 + "a", id="parsing again"),
        pytest.param("sudo " * 1000 + "a", id="wrappers"),
        pytest.param("v=ab; " + "v=$v$v; " * 100, id="a variable that doubles"),
        pytest.param("echo " + "{a,b}" * 100, id="braces"),
        pytest.param("for v in a b c d; do " * 20 + "a" + "; done" * 20, id="loops"),
        pytest.param("f0() { a; }; " + "".join(f"f{n + 1}() {{ f{n}; f{n}; }}; " for n in range(25)), id="functions"),
    ],
)
def test_past_a_limit_the_call_is_held(session, command):
    verdict = session.check("bash", {"command": command})
    assert (verdict.decision, verdict.findings[0].rule) == ("ask", "hidden.limit")
    assert verdict.action_id


def test_a_large_heredoc_is_within_the_limits(session):
    command = "cat > data.txt <<'EOF'\n" + "a line of text, (with $signs)\n" * 30_000 + "EOF"
    assert session.check("bash", {"command": command}).decision == "allow"


def test_a_fault_refuses_the_call_without_quoting_it(session, monkeypatch):
    def broken(call):
        raise ValueError(call.args)

    monkeypatch.setitem(HANDLERS, "cat", broken)
    verdict = session.check("bash", {"command": "cat hush"})
    assert verdict.decision == "deny"
    assert "ValueError" in verdict.message
    assert "hush" not in verdict.message
