import json
import time

import pytest

from mantlet import Guard
from tests.made_up import GITHUB_TOKEN, OPENAI_KEY
from tests.running import at_terminal, mantlet

RISKY = {"command": "git push --force origin main"}


def send(placeholder, host, path="/"):
    return {"command": f'curl -H "Authorization: Bearer {placeholder}" https://{host}{path}'}


def test_an_approval_at_a_terminal_lets_the_retry_pass_once(session):
    held = session.check("bash", RISKY)
    assert held.decision == "ask"
    assert f"mantlet approve {held.action_id}" in held.message
    status, shown = at_terminal("approve", held.action_id, typed="y\n")
    assert status == 0
    assert RISKY["command"] in shown
    assert held.findings[0].reason in shown

    assert session.check("bash", {"command": "git push --force origin other"}).decision == "ask"
    assert session.check("bash", RISKY, dry_run=True).decision == "ask"
    assert session.check("bash", RISKY | {"description": "Push again"}).decision == "allow"
    assert session.check("bash", RISKY).decision == "ask"


def test_only_a_yes_at_a_terminal_approves(session):
    held = session.check("bash", RISKY)
    assert mantlet("approve", held.action_id, stdin=b"y\n").returncode == 2
    assert at_terminal("approve", held.action_id, typed="\n")[0] == 1
    assert at_terminal("approve", "nothing", typed="y\n")[0] == 2
    assert session.check("bash", RISKY).decision == "ask"


def test_an_approval_expires(guard, session, monkeypatch):
    guard.approvals.grant(session.check("bash", RISKY).action_id, by="dialog")
    later = time.time() + guard.settings.approval_minutes * 60 + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert session.check("bash", RISKY).decision == "ask"


def test_an_approval_stays_in_its_project_and_folder(guard, session, project, tmp_path):
    guard.approvals.grant(session.check("bash", RISKY).action_id, by="dialog")
    assert session.check("bash", RISKY, cwd=str(project / "sub")).decision == "ask"
    with Guard(tmp_path) as other:
        assert other.session("test").check("bash", RISKY, cwd=str(project)).decision == "ask"


def test_always_binds_one_secret_to_one_host_until_revoked(guard, session):
    token, other_key = session.mask(GITHUB_TOKEN), session.mask(OPENAI_KEY)
    guard.approvals.grant(session.check("bash", send(token, "git.corp.test")).action_id, by="dialog", always=True)
    assert session.check("bash", send(token, "git.corp.test")).decision == "allow"
    assert session.check("bash", send(token, "git.corp.test", "/issues")).decision == "allow"
    assert session.check("bash", send(token, "other.example.test")).decision == "ask"
    assert session.check("bash", send(other_key, "git.corp.test")).decision == "ask"

    (saved,) = json.loads(mantlet("approvals", "--json").stdout)["saved"]
    assert saved["host"] == "git.corp.test"
    assert mantlet("approvals", "revoke", saved["id"]).returncode == 0
    assert session.check("bash", send(token, "git.corp.test")).decision == "ask"


def test_always_for_a_rule_covers_that_call_alone(guard, session):
    guard.approvals.grant(session.check("bash", RISKY).action_id, by="dialog", always=True)
    assert [session.check("bash", RISKY).decision for _ in range(3)] == ["allow"] * 3
    assert session.check("bash", {"command": "git push --force origin other"}).decision == "ask"


@pytest.mark.parametrize("name", ["GITHUB_TOKEN", "CORP_PAT"])
def test_bindings_in_the_settings(project, name):
    (project / ".env").write_text(f"CORP_PAT={GITHUB_TOKEN}\n")
    with Guard(project, {"bindings": {name: ["git.corp.test"]}}) as guard:
        session = guard.session("s")
        assert session.check("bash", send(session.mask(GITHUB_TOKEN), "git.corp.test")).decision == "allow"


def test_a_denied_call_cannot_be_approved(session):
    assert session.check("bash", {"command": "rm -rf ~"}).action_id == ""
