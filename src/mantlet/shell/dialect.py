"""Which shell a command is written for. On Windows the shell tool runs PowerShell or cmd, and no flag says so."""

import re
from typing import Literal

lazy from mantlet.shell.windows_signs import dialect_by_signs

Dialect = Literal["bash", "powershell", "cmd"]

WINDOWS_PROGRAMS = (
    "attrib bitsadmin certutil conhost cscript esentutl extrac32 findstr forfiles icacls mklink mshta msiexec paexec "
    "psexec psexec64 reg regsvr32 robocopy runas rundll32 schtasks takeown winrs wmic wscript xcopy"
)
"""Programs of Windows alone that touch files, fetch something or start another program."""

# Every sign in `windows_signs` holds one of these, and few bash commands do.
_FIRST_WORDS = frozenset(
    f"{WINDOWS_PROGRAMS} iex iwr irm icm rd del erase deltree ri gci gc saps foreach powershell pwsh".split()
)
_WORD_AFTER_OPERATOR = re.compile(r"[\n;|&(][ \t]*+(\w++)")
_HINT = re.compile(
    r"[\\%`^]|-[A-Z](?:[a-z]|(?<=[a-z]-.))|\]::|/(?<= /)[A-Za-z?]{1,3}(?![^ :])|> ?(?i:nul\b)|[)?] ?\{"
    r"|-(?<!--)(?i:item|content|childitem|expression|webrequest|restmethod|object|process|recurse|force)\b"
    r"|\$(?:[\w:]++ *[=.+]|(?i:env:|profile|null|true|false|lastexit)|PS)| (?i:exist) |\.(?:exe|bat)\b"
)
_FIRST_WORD = re.compile(r"\s*+(\w*+)")


def dialect_of(command: str) -> Dialect:
    first = _FIRST_WORD.match(command)
    leading = [first[1] if first else "", *_WORD_AFTER_OPERATOR.findall(command)]
    if leading[0] and _FIRST_WORDS.isdisjoint(map(str.lower, leading)) and not _HINT.search(command):
        return "bash"
    return dialect_by_signs(command)
