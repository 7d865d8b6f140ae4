"""Which shell a command is written for. On Windows the shell tool runs PowerShell or cmd, and no flag says so."""

import re
from typing import Literal

Dialect = Literal["bash", "powershell", "cmd"]

_HINT = re.compile(
    r"[\\%]|[a-zA-Z]-[A-Z][a-z]|\$(?:[eE][nN][vV]:|\w+ +=)|\]::| /[A-Za-z?]{1,2}(?![^ :])|(?i:\b(?:i[ew][xr]|irm|icm|rd|del|erase|ri|gci|saps|sc|reg)\b|\b(?:get|set|new|add|remove|invoke|start|stop|clear|disable|enable|format|out|export|import|restart|copy|move|register|unregister)-[a-z])|`|\A\s*[&.(@\[]"
)
_PIECE = re.compile(
    r"""(?s)<<-?[ \t]*+['"\\]?(\w+)['"]?.*?(?:\n\s*\1(?!\w)|\Z)|'[^']*+'|"(?:[^"\\]++|\\"(?=[^"]*+")|\\.?)*+"|(?<!\S)#[^\n]*+"""
)
_START = r"(?:\A|[\n;|&({=])[ \t]*+"
_VERBS = (
    "add|backup|block|clear|compare|compress|connect|convert|convertfrom|convertto|copy|disable|disconnect|dismount"
    "|enable|enter|expand|export|find|foreach|format|get|grant|import|initialize|install|invoke|join|measure|mount|move"
    "|new|optimize|out|pop|publish|push|read|receive|register|remove|rename|repair|reset|resize|resolve|restart|restore"
    "|resume|revoke|save|select|send|set|show|sort|split|start|stop|suspend|tee|test|unblock|uninstall|unregister"
    "|update|wait|where|write"
)
_POWERSHELL = re.compile(
    rf"{_START}(?i:{_VERBS})-[A-Z][A-Za-z]++(?![\w.=-])|(?i:\$env:\w)|\[[\w.]++\]::|{_START}\$\w++ +="
)


def dialect_of(command: str) -> Dialect:
    return "powershell" if _HINT.search(command) and _POWERSHELL.search(_PIECE.sub("''", command)) else "bash"
