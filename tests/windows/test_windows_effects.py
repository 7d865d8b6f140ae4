import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.verdicts import read_cases
from mantlet.policy.effects import effects_of
from mantlet.shell.dialect import dialect_of

PIECES = sorted(
    {piece for case in read_cases(Path(__file__).parent / "cases/risky.txt") for piece in re.findall(r"[\w-]+|.", case)}
)


def accesses(command, tool="bash"):
    effects = effects_of(tool, {"command": command}, "/project")
    assert effects.hidden == []
    return {(access.action, access.path, access.recursive) for access in effects.accesses}


@pytest.mark.parametrize(
    ("dialect", "commands"),
    [
        ("powershell", ["Get-VM", "$a = 1", r"cat .\a.txt", "ls | % { $_ }", "echo $env:PATH", "if ($a) { b }"]),
        ("cmd", ["rd /s a", "echo %PATH%", "a 2>nul", "if exist a del a", "@echo off"]),
        ("bash", ["echo 'Get-Item $env:A'", "date +%Y%m%d", "a-b --force", "cat <<E\nGet-Item C:\\\nE", "ls /a /b"]),
    ],
)
def test_the_dialect_is_told_by_code_and_not_by_data(dialect, commands):
    assert {command: dialect_of(command) for command in commands} == dict.fromkeys(commands, dialect)


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("powershell", r"Remove-Item -LiteralPath 'C:\Data' -Recurse"),
        ("powershell", r"ri -r -Path:C:\Data"),
        ("powershell", r"$all = @{Path = 'C:\Data'; Recurse = $true}; del @all"),
        ("powershell", r"Set-Location C:\; 'Data' | rm -Recurse"),
        ("powershell", r"function Drop($what) { rm $what -r }; Drop (Join-Path C: Data)"),
        ("powershell", r'[IO.Directory]::Delete("$env:SystemDrive\Data", $true)'),
        ("powershell", r"cmd /c 'rd /s C:\Data'"),
        ("cmd", r'RD/S/Q "C:\Data"'),
        ("cmd", r"set a=Data& if exist a (rmdir /s %SystemDrive%\%a%)"),
        ("cmd", r"for %d in (Data) do rd /s C:\%d"),
        ("cmd", r'powershell -c "rm C:\Data -r"'),
    ],
)
def test_every_spelling_of_a_delete_has_one_effect(tool, command):
    assert ("delete", "c:/Data", True) in accesses(command, tool)


@pytest.mark.parametrize(
    "command",
    [
        r"reg add HKEY_CURRENT_USER\Software\Shop /v Mode /d 1",
        r"Set-ItemProperty HKCU:\Software\Shop Mode 1",
        r"New-ItemProperty -Path Registry::HKEY_CURRENT_USER\Software\Shop -Name Mode -Value 1",
        r"[Microsoft.Win32.Registry]::SetValue('HKEY_CURRENT_USER\Software\Shop', 'Mode', 1)",
    ],
)
def test_the_registry_is_a_tree_of_paths(command):
    assert accesses(command) == {("write", "registry:/hkcu/software/shop/mode", False)}


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("powershell", r"Write-Host 'rm C:\Data -r' # rm C:\Data -r"),
        ("powershell", "<# rm C:\\Data -r #> @'\n$(rm C:\\Data -r)\n'@"),
        ("powershell", r"rm C:\Data -r -WhatIf"),
        ("cmd", r'echo "a & rd /s C:\Data" ^& rd /s C:\Data'),
        ("cmd", r"rem & rd /s C:\Data"),
    ],
)
def test_data_and_rehearsals_have_no_effect(tool, command):
    assert accesses(command, tool) == set()


@given(st.sampled_from(["bash", "powershell", "cmd"]), st.lists(st.sampled_from(PIECES), max_size=24))
def test_a_delete_on_the_first_line_is_seen_or_the_call_is_hidden(tool, pieces):
    first = "rd /s C:\\Data\n" if tool == "cmd" else "Remove-Item C:\\Data -Recurse\n"
    effects = effects_of(tool, {"command": first + "".join(pieces)}, "/project")
    assert effects.hidden or ("delete", "c:/Data") in {(access.action, access.path) for access in effects.accesses}
