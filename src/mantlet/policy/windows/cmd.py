"""Walks cmd's command lines: variables, `if`, `for`, pipes and redirections."""

import re
from typing import TYPE_CHECKING

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import NOTHING, UNSEEN, Data, as_data, as_word, concatenate, join, piece
from mantlet.policy.effects.scope import Scope
from mantlet.policy.windows import names, programs
from mantlet.policy.windows.files import Files
from mantlet.shell import cmd as syntax

if TYPE_CHECKING:
    from mantlet.policy.effects.walker import Walker

_VARIABLE = re.compile(
    r"(?P<sign>[%!])(?P<name>[A-Za-z_][\w()]{0,60}+)(?::(?P<change>[^%!]{1,60}+))?(?P=sign)"
    r"|%~dp0|%%?(?:~[fdpnx]{0,5})?(?P<letter>[A-Za-z])"
)
_DISGUISE = re.compile(r"\w\^\w|:~-?\d|\A(?:[%!]\w++[%!]){2,}+\Z|\A%0\Z")
_COMPARISONS = ("==", "equ", "neq", "lss", "leq", "gtr", "geq")


def walk(walker: Walker, code: str, scope: Scope, stdin: Data) -> Data:
    outputs, piped = [], stdin
    for command in syntax.parse(str(code)):
        walker.spend(1 + len(command.words) // 8)
        files = Files(walker, scope, syntax.unquote(command.words[0]).lower() if command.words else "cmd")
        targets = [(operator, _expand(walker, target, scope)) for operator, target in command.redirects]
        for operator, target in targets:
            piped = files.read(target) if operator.endswith("<") else piped
        output = _command(walker, command.words, scope, piped)
        for operator, target in targets:
            if operator.endswith(">"):
                is_output = operator[0] != "2"
                files.write(target, output if is_output else UNSEEN, replaces=not operator.endswith(">>"))
                output = NOTHING if is_output else output
        piped = output if command.piped else stdin
        outputs.append(NOTHING if command.piped else output)
    return concatenate(outputs)


def _command(walker: Walker, words: list[str], scope: Scope, stdin: Data) -> Data:
    while words:
        walker.spend(1 + len(words) // 64)
        first = syntax.unquote(words[0]).lstrip("@,;").lower()
        if first in ("else", "call", "do", ""):
            words = words[1:]
        elif first == "if":
            words = _after_condition(words[1:])
        elif first == "for":
            return _loop(walker, words, scope, stdin)
        else:
            break
    if not words:
        return NOTHING
    expanded = [_expand(walker, word, scope) for word in words]
    if first == "set":
        name, equals, value = (line := join([word for word in expanded[1:] if word[:1] != "/"])).partition("=")
        if not equals:
            return Files(walker, scope, "set").read("env:")
        names.set_variable(name, piece(line, value), scope)
        walker.note_run("set", (line,), scope)
        return NOTHING
    if _DISGUISE.search(words[0]):
        walker.hide("dynamic", "the name of the command is put together in disguise", words[0])
    if "%" in words[0] or "!" in words[0]:
        if '"' not in words[0] and " " in expanded[0] and not re.match(r"[A-Za-z]:\\|~", expanded[0]):
            line = join([expanded[0], names.command_line(expanded[1:])])
            return walker.execute(as_data(line), scope, "cmd", "cmd", stdin)
    # `rd/s/q` needs no blanks.
    elif glued := re.fullmatch(r"@?([A-Za-z]+)((?:/[A-Za-z])+)", expanded[0]):
        expanded[:1] = glued.groups()
    return programs.run(walker, [names.respelled(expanded[0], expanded[0].lstrip("@,;")), *expanded[1:]], scope, stdin)


def _after_condition(words: list[str]) -> list[str]:
    start = next((index for index, word in enumerate(words) if word.lower() not in ("/i", "not")), 0)
    if len(words) < start + 2:
        return []
    if words[start].lower() in ("exist", "defined", "errorlevel", "cmdextversion"):
        return words[start + 2 :]
    return words[start + (3 if words[start + 1].lower() in _COMPARISONS else 1) :]


def _loop(walker: Walker, words: list[str], scope: Scope, stdin: Data) -> Data:
    lower = [word.lower() for word in words]
    if "in" not in lower[:-1]:
        return NOTHING
    at = lower.index("in")
    members = words[at + 1][1:].removesuffix(")").strip()
    if members[:1] in ("'", "`"):
        line = re.sub(r"\^(.)", r"\1", members[1:-1])
        values = [as_word(walker.execute(Data(line), scope.child(), "cmd", "cmd"))]
    else:
        values = [_expand(walker, word, scope) for word in re.findall(rf"{syntax.QUOTED}|[^\s,;]+", members)]
    if "/r" in lower[:at]:
        folder = next((word for word in words[1 : at - 1] if word[0] != "/"), ".")
        values = [join([_expand(walker, folder, scope), paths.BELOW, value], "") for value in values]
    outputs = []
    for value in values:
        scope.variables["%" + words[at - 1][-1]] = value
        body = Data(" ".join(words[at + 2 :]))
        outputs.append(walker.execute(body, scope, "cmd", "cmd", stdin))
    return concatenate(outputs)


def _expand(walker: Walker, word: str, scope: Scope) -> str:
    word = syntax.unquote(word)
    pieces, position = [], 0
    for found in _VARIABLE.finditer(word):
        if found["name"]:
            value = _changed(names.variable(found["name"], scope), found["change"])
        else:
            value = scope.variables.get("%" + found["letter"], found[0]) if found["letter"] else ".\\"
        walker.spend(len(value) // 256)
        pieces += [word[position : found.start()], value]
        position = found.end()
    return walker.mark(join([*pieces, word[position:]], ""))


def _changed(value: str, change: str | None) -> str:
    """`%name:~start,length%` and `%name:old=new%`."""
    if not change or value[:1] == "$":
        return value
    if cut := re.fullmatch(r"~ *(-?\d+)(?:, *(-?\d+))?", change):
        return names.respelled(value, value[int(cut[1]) :][: int(cut[2]) if cut[2] else None])
    old, _, new = change.partition("=")
    return names.respelled(value, value.replace(old, new) if old else value)
