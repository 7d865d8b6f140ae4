"""The ways into PowerShell and cmd: a whole command, or the words of `powershell`, `cmd` and `wsl`."""

import binascii
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mantlet.policy.effects.data import NOTHING, Data, as_data, is_known, join, piece, sources_of
from mantlet.policy.effects.options import Options
from mantlet.policy.effects.scope import Scope
from mantlet.policy.windows import cmd, names, powershell, programs
from mantlet.shell import ShellSyntaxError, parse
from mantlet.shell.tree import Script

if TYPE_CHECKING:
    from mantlet.policy.effects.walker import Walker

# In the order in which PowerShell tries them, since any beginning of a name will do.
_OPTIONS = (
    "command", "encodedcommand", "file", "executionpolicy", "windowstyle", "workingdirectory", "version",
    "inputformat", "outputformat", "configurationname", "psconsolefile", "settingsfile", "encodedarguments",
)  # fmt: skip
_SHORT = {"ec": "encodedcommand", "ep": "executionpolicy", "wd": "workingdirectory", "cwa": "command"}
_SHORT |= {"commandwithargs": "command", "if": "inputformat", "of": "outputformat", "s": ""}


def walk(walker: Walker, language: str, code: str, scope: Scope, stdin: Data) -> Data:
    if sources_of(code):
        scope.carried = Data(None, sources_of(code))
    if language == "cmd":
        return cmd.walk(walker, code, scope, stdin)
    return powershell.Interpreter(walker, scope).script(code, stdin)


def walk_guessed(walker: Walker, dialect: str, command: str, scope: Scope) -> Data:
    """A command that only looks like Windows may still be run by bash, so it is judged both ways."""
    output = walker.execute(Data(command), scope.child(), dialect, dialect)
    hidden, accesses = walker.effects.hidden, walker.effects.accesses
    known, touched = len(hidden), len(accesses)
    walker.show(walker.walk(_lines_that_bash_runs(command), scope))
    # Bash knows none of PowerShell's variables.
    accesses[touched:] = [each for each in accesses[touched:] if each.known]
    # To bash, every PowerShell expression is a command whose name is out of sight.
    hidden[known:] = [
        each for each in hidden[known:] if each.kind != "unparsed" and not re.match(r"\$\w", each.subject)
    ]
    return output


def _lines_that_bash_runs(command: str) -> Script:
    """Bash runs the lines before the one that it cannot read."""
    try:
        return parse(command)
    except ShellSyntaxError as error:
        before = command[: error.offset].rpartition("\n")[0]
    try:
        return parse(before)
    except ShellSyntaxError:
        return []


def start(walker: Walker, program: str, args: Sequence[str], scope: Scope, stdin: Data) -> Data:
    scope = scope.child(program)
    if program == "cmd":
        return _start_cmd(walker, args, scope, stdin)
    if program == "wsl":
        return _start_wsl(walker, args, scope, stdin)
    return _start_powershell(walker, program, args, scope, stdin)


def _start_cmd(walker: Walker, args: Sequence[str], scope: Scope, stdin: Data) -> Data:
    for index, word in enumerate(args):
        # Git Bash needs the slash doubled.
        if option := re.match(r"(?i)(?:/[a-z](?::\w+)?)*?//?[ckr]", word):
            words = [each for each in (piece(word, word[option.end() :]), *args[index + 1 :]) if each]
            line = words[0] if len(words) == 1 else names.command_line(words)
            return walker.execute(as_data(line), scope, "cmd", "cmd", stdin) if words else NOTHING
    return walker.execute(stdin, scope, "cmd", "cmd") if stdin != NOTHING else NOTHING


def _start_wsl(walker: Walker, args: Sequence[str], scope: Scope, stdin: Data) -> Data:
    options = Options(args, "-d --distribution -u --user --cd --shell-type", in_front=True)
    manages = [name for name, _ in options.given if name not in ("-d", "-u", "-e") and name[:2] != "--"]
    if manages or options.has("--unregister --install --export --import --terminate --set-default --set-version"):
        return NOTHING
    words = options.operands[1:] if options.operands[:1] == ["~"] else options.operands
    if len(words) == 1:
        return walker.execute(as_data(words[0]), scope, "wsl", stdin=stdin)
    return walker.run(words, scope, stdin)


def _start_powershell(walker: Walker, program: str, args: Sequence[str], scope: Scope, stdin: Data) -> Data:
    rest, mode = list(args), ""
    while rest and not mode and (option := re.fullmatch(r"(?:--?|[/–—―])([A-Za-z]+)", rest[0])):
        walker.spend(1 + len(rest) // 64)
        typed = option[1].lower()
        name = _SHORT.get(typed, next((name for name in _OPTIONS if name.startswith(typed)), ""))
        mode = name if name in ("command", "encodedcommand", "file") else ""
        if name in ("encodedcommand", "windowstyle", "version"):
            walker.note_run("powershell", (f"-{name}", *rest[1:2]), scope)
        del rest[: 2 if name and not mode else 1]
    if not rest or rest[0] == "-":
        return walker.execute(stdin, scope, program, "powershell") if stdin != NOTHING else NOTHING
    if mode == "file" or (not mode and rest[0].lower().endswith(".ps1")):
        return programs.run(walker, [names.in_folder(rest[0]), *rest[1:]], scope, stdin)
    code = _decoded(rest[0]) if mode == "encodedcommand" else as_data(join(rest))
    return walker.execute(code, scope, program, "powershell", stdin)


def _decoded(word: str) -> Data:
    try:
        text = binascii.a2b_base64(word + "==").decode("utf-16-le", "ignore") if is_known(word) else None
    except ValueError:
        text = None
    return Data(text, sources_of(word))
