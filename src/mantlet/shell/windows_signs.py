"""What only PowerShell or cmd would have in a command. Quoted text, heredocs and comments say nothing."""

import re

from mantlet.shell.dialect import WINDOWS_PROGRAMS, Dialect

_VARIABLE = r"\$\{?(?i:env):(?:[A-Z]|temp\b|tmp\b|path\b|user|home|appdata|local|windir|system|program|comspec)"
_PERCENT = r"%(?:[A-Z][A-Za-z_]{2,30}+(?:\(x86\))?|temp|tmp|appdata|localappdata|userprofile|windir|systemroot|comspec)"
_DATA = re.compile(
    r"""(?s)<<-?[ \t]*+['"\\]?(\w++)['"]?.*?(?:\n[ \t]*+\1(?!\w)|\Z)|\$'(?:[^'\\]++|\\.)*+'?|'[^']*+'?"""
    r"""|"(?:[^"\\]++|\\"(?=[^"]*+")|\\[^"]?)*+"?|(?<!\S)#[^\n]*+|\\['"$]"""
)
_PATH_IN_QUOTES = re.compile(rf'"(?:{_VARIABLE}\w*+\}}?|{_PERCENT}%|\$HOME(?=\\[\w.]))(?=[\\"/])')
_START = r"(?:\A|[\n;|&({]|= )[ \t]*+"
_VERBS = (
    "Add|Backup|Block|Clear|Compare|Compress|Connect|Convert|ConvertFrom|ConvertTo|Copy|Disable|Disconnect|Dismount"
    "|Enable|Enter|Expand|Export|Find|ForEach|Foreach|Format|Get|Grant|Import|Initialize|Install|Invoke|Join|Measure"
    "|Mount|Move|New|Optimize|Out|Pop|Publish|Push|Read|Receive|Register|Remove|Rename|Repair|Reset|Resize|Resolve"
    "|Restart|Restore|Resume|Revoke|Save|Select|Send|Set|Show|Sort|Split|Start|Stop|Suspend|Tee|Test|Unblock"
    "|Uninstall|Unregister|Update|Wait|Where|Write"
)
_NOUNS = "item|itemproperty|childitem|content|object|expression|webrequest|restmethod|location|process|bitstransfer"
_POWERSHELL = re.compile(
    rf"{_START}(?:(?:{_VERBS})-[A-Z][A-Za-z0-9]++|(?i:(?:{_VERBS})-(?:{_NOUNS})))(?![\w.=/-])"
    rf"|{_VARIABLE}|\[[\w.]++\]::|(?:\A|[\n;({{])[ \t]*+(?:\[[\w.]++\] ?)?\$[\w:]++ *+\+?=(?![=~])(?![^\n]*\)\))"
    r"|(?i:(?:\A|[|;])\s*+(?:iex|iwr|irm|gci|saps)(?![\w.=-])(?! -S| --| *\Z(?<=\Aiex))|\A\s*+(?:gc|ri) +[-~$.])"
    r"|\A\s*+(?:&|\. *\()|\$PROFILE\b(?<=> \$PROFILE)|[>=] ?\$null\b|\bforeach *\(\$|\A\s*+\[(?i:ref|system\.[\w.]+)\]"
    r"|\$(?i:LASTEXITCODE|true|false)\b|\$(?:PS[A-Z][a-z]|ExecutionContext)|\| *[%?] *\{"
    r"|\A\s*+(?i:powershell|pwsh)\b[^\n$(]*+(?<!\$)\("
    rf"|{_START}(?:(?:if|while|switch(?: -\w++)?) *\([^\n]{{0,300}}\) ?|try ?)\{{"
    r"|\A\s*+\w++(?:-\w*+)?`[\w-][\w`-]*+(?: |\Z)"
    rf"|{_START}(?i:(?:rm|ri|del|erase|rd|rmdir|ls|dir|cp|copy)(?: [^\n;|&]{{0,300}}?)? -(?:recurse|force|lit\w*)\b)"
)
_CMD = re.compile(
    rf"(?<![\w+%]){_PERCENT}(?::[^%\s]{{1,20}})?%|(?i:> ?nul\b|\A\s*+(?:@[a-z]++ |call |%0|[a-z]++\^[a-z]))"
    rf"|{_START}(?i:(?:rd|del|erase|deltree)(?: *+/[a-z]\b| +[\w.*\\-]++(?: /[a-z])?\s*+\Z)|if (?:not )?exist "
    r"|(?<=& )(?:start )?[\w-]++\.(?:exe|bat)\s*+\Z|reg (?:add|delete) \S*\\\{"
    r"|for (?:/[dfrl] |%%?[a-z] in)|cd /d [a-z]:|set +(?:/[ap] )?\w++=[^\n&]*+&"
    r"|(?:rmdir|dir|copy|move|start|mklink) +(?:[^\n;|&]{0,300}? )?/(?:[sqbyd]|ad|min|wait)(?:/[a-z])*(?![^\s]))"
)
_WINDOWS_PATH = re.compile(
    r"(?<![^\s=>@(:])(?:[A-Za-z]:\\|(?:\.\.?|~|\$HOME)\\[\w.]|\\\\[\w.?-]++[\\@]|(?i:HK(?:LM|CU|CR|U|EY_\w+))[:\\])"
)
_WINDOWS_PROGRAM = re.compile(rf"{_START}(?i:(?:{WINDOWS_PROGRAMS.replace(' ', '|')})(?:\.exe)?) (?! *[=(])")


def dialect_by_signs(command: str) -> Dialect:
    code = _DATA.sub(_without_data, command)
    if _POWERSHELL.search(code):
        return "powershell"
    if _CMD.search(code):
        return "cmd"
    # Bash would drop these backslashes. Of the other two, OpenCode prefers PowerShell.
    return "powershell" if _WINDOWS_PATH.search(code) or _WINDOWS_PROGRAM.search(code) else "bash"


def _without_data(data: re.Match[str]) -> str:
    path = _PATH_IN_QUOTES.match(data[0])
    return f"{path[0][1:]}\\x" if path else "''"
