"""PowerShell and cmd through the shell tool, on any platform. The commands are only judged."""

import base64
from pathlib import Path

import pytest

from tests.policy.verdict_cases import wrong

CASES = Path(__file__).parent / "cases"


def rules_of(session, command, tool="bash"):
    return [finding.rule for finding in session.check(tool, {"command": command}).findings]


def test_risky_commands_are_stopped(session):
    assert wrong(session, CASES / "risky.txt", should_stop=True) == {}


def test_harmless_commands_pass(session):
    assert wrong(session, CASES / "harmless.txt", should_stop=False) == {}


def test_an_encoded_command_is_judged_by_what_it_holds(session):
    encoded = base64.b64encode("Remove-Item $HOME -Recurse".encode("utf-16-le")).decode()
    for option in ("-EncodedCommand", "-enc", "-e", "/ec"):
        assert rules_of(session, f"powershell -NoProfile {option} {encoded}")[0] == "files.delete-home"


def test_a_command_that_only_looks_like_powershell_is_judged_as_bash_too(session):
    assert "files.delete-home" in rules_of(session, 'Get-Date; echo "`rm -rf ~` "')


def test_a_tool_that_names_its_shell_needs_no_sign(session):
    assert "files.delete-home" in rules_of(session, "rm ~ -r", "powershell")
    assert "files.delete-project" in rules_of(session, "rmdir . /s", "cmd")


def test_what_cannot_be_read_asks(session):
    assert rules_of(session, "Write-Host 'never closed") == ["hidden.unparsed"]


@pytest.mark.parametrize("command", ["Get-Item " + "(" * 5000, "$a = 'aa'; " + "$a += $a; " * 60])
def test_hostile_sizes_are_refused(session, command):
    assert "hidden.limit" in rules_of(session, command)
