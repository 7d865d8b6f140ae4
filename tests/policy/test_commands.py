"""`mantlet check` and `mantlet rules`."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from mantlet.cli.main import main
from mantlet.samples import expand

RULE_LIST = Path(__file__).parents[2] / "docs/rule-list.md"


@pytest.fixture
def mantlet(project):
    return lambda *words, **more: CliRunner().invoke(main, words, catch_exceptions=False, **more)


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["git status"], 0),
        (["rm -rf ~"], 1),
        (["git push --force"], 3),
        (["git", "push", "-f"], 3),
        (["df", "-h"], 0),
        (["rm -rf ~", "--json"], 1),
        (["--tool", "read", "--args", '{"filePath": "~/.ssh/id_rsa"}'], 1),
        (["--tool", "read", "--args", "[1"], 2),
        (["--tool", "read", "--args", "[1]"], 2),
        (["--jsno", "ls"], 2),
        ([], 2),
    ],
)
def test_the_exit_status_is_the_verdict(mantlet, words, status):
    result = mantlet("check", *words)
    assert result.exit_code == status
    assert "Usage" not in result.stdout


def test_check_shows_effects_rules_and_the_safer_way(mantlet):
    shown = mantlet("check", "-", input="rm -rf build && git push -f").stdout
    for part in ("ask\n", "delete ", "/build and all below it", "git.force-push", "Safer: Push to a new branch"):
        assert part in shown


def test_check_prints_no_secret_and_no_control_character(mantlet):
    token = expand("ghp_<%alnum:36%>")
    command = f"git push -f https://x:{token}@example.com/a.git '\x1b[2J'"
    text, as_json = mantlet("check", command).stdout, mantlet("check", "--json", command).stdout
    assert token not in text + as_json
    assert "\x1b" not in text
    assert "git.force-push" in [finding["rule"] for finding in json.loads(as_json)["findings"]]


def test_check_fails_on_a_broken_policy(mantlet, project):
    (project / "mantlet.jsonc").write_text('{"rules": [{"id": "a"}]}')
    result = mantlet("check", "ls")
    assert (result.exit_code, '"reason"' in result.stderr) == (2, True)


def test_rules_are_listed_and_shown(mantlet):
    listed = json.loads(mantlet("rules", "--json").stdout)
    assert {rule["kind"] for rule in listed} == {"policy", "detection", "injection"}
    assert "git push --force" in mantlet("rules", "show", "git.force-push").stdout
    assert 'Did you mean "git.force-push"?' in mantlet("rules", "show", "git.forcepush").stderr


def test_users_examples_are_run(mantlet, project):
    rule = {"id": "team.ship", "reason": "No.", "run": "ship now", "stops": ["ship now", "ship later"]}
    (project / "mantlet.jsonc").write_text(json.dumps({"rules": [rule]}))
    result = mantlet("rules", "test", "team", "--kind", "policy", "--json")
    assert (result.exit_code, json.loads(result.stdout)["failures"]) == (1, ["team.ship must stop 'ship later'."])
    assert mantlet("rules", "test", "git", "github").exit_code == 0


def test_the_rule_list_is_current(mantlet):
    current = mantlet("rules", "list", "--markdown").stdout == RULE_LIST.read_text("utf-8")
    assert current, "Run: mantlet rules list --markdown > docs/rule-list.md"
