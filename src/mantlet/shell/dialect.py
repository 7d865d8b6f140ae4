"""Which shell a command is written for. On Windows the shell tool runs PowerShell or cmd, and no flag says so."""

import re
from typing import Literal

Dialect = Literal["bash", "powershell", "cmd"]

# Every sign in `windows_signs` holds one of these, and few bash commands do.
_HINT = re.compile(
    r"[\\%`^]|-[A-Z][a-z]|\$[\w:]++ *[=.+]|\$(?i:env:|profile|null)|\]::|/(?<= /)[A-Za-z?]{1,3}(?![^ :])|\A\s*[&.(@[]|> ?(?i:nul\b)"
    r"|(?:\A|[|;&(\n])\s*(?i:[a-z]{3,10}-[a-z]|(?:i[ew][xr]|irm|rd|del|erase|ri|gci|gc|saps|if (?:not )?exist|foreach)\b)"
)


def dialect_of(command: str) -> Dialect:
    if not _HINT.search(command):
        return "bash"
    from mantlet.shell.windows_signs import dialect_by_signs

    return dialect_by_signs(command)
