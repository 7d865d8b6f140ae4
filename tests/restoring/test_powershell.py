"""Values in PowerShell and cmd commands."""

import os
import shutil
import subprocess
from contextlib import suppress

import pytest

from mantlet.errors import RestoreError
from tests.restoring.conftest import restored, values

CONTEXTS = [
    "Show @@",
    "Show '@@'",
    'Show "@@"',
    "Show -Text @@",
    "$v = '@@'; Show $v",
    '$env:V = "@@"; Show $env:V',
    "Show (@{ k = '@@' }).k",
    "Show \"$(Write-Output '@@')\"",
    "Show @'\n@@\n'@",
    'Show @"\n@@\n"@',
    "Invoke-Expression \"Show '@@'\"",
    'Show (\'{"k": "@@"}\' | ConvertFrom-Json).k',
]
TYPOGRAPHIC = ["q’z", "q“z”", "007", "1kb", "0x10", "1e3", "–q"]


def in_shell(shell, template, value):
    return restored(shell, {"command": template}, value)["command"]


def test_any_value_arrives_in_real_powershell(tmp_path):
    if not shutil.which("pwsh"):
        pytest.skip("needs pwsh")
    cases = []
    for template in CONTEXTS:
        for value in values(30, template) + TYPOGRAPHIC:
            with suppress(RestoreError):
                cases.append((value, in_shell("pwsh", template, value)))
    assert len(cases) > len(CONTEXTS) * 45
    (tmp_path / "commands").write_bytes("\0".join(command for _, command in cases).encode())
    script = """
        function Show($Text) { [Console]::Write([string]$Text) }
        foreach ($each in [IO.File]::ReadAllText("commands").Split([char]0)) {
            try { Invoke-Expression $each } catch { Show failed }
            Show ([char]0)
        }
    """
    offline = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", "LANG": "C.UTF-8"}
    done = subprocess.run(
        ["pwsh", "-NoProfile", "-Command", script],
        cwd=tmp_path,
        env=os.environ | offline,
        capture_output=True,
        check=True,
    )
    printed = done.stdout.decode().split("\0")[:-1]
    assert [(*case, text) for case, text in zip(cases, printed, strict=True) if text != case[0]] == []


@pytest.mark.parametrize(
    ("tool", "template", "expected"),
    [
        ("pwsh", "tool @@", "tool 'q$z''7 &'"),
        ("pwsh", "tool '@@'", "tool 'q$z''7 &'"),
        ("pwsh", 'tool "@@"', 'tool "q`$z\'7 &"'),
        ("bash", '$env:KEY = "@@"', '$env:KEY = "q`$z\'7 &"'),
        ("bash", "pwsh -Command 'tool \"@@\"'", "pwsh -Command 'tool \"q`$z'\\''7 &\"'"),
        ("cmd", "tool @@", 'tool "q$z\'7 &"'),
        ("cmd", "set KEY=@@", "set KEY=q$z'7 ^&"),
    ],
)
def test_quoting(tool, template, expected):
    assert in_shell(tool, template, "q$z'7 &") == expected


@pytest.mark.parametrize("value", ['q"z', "%q%", "q\nz"])
def test_cmd_refuses_what_it_cannot_quote(value):
    with pytest.raises(RestoreError, match="Use PowerShell"):
        in_shell("cmd", "tool @@", value)
