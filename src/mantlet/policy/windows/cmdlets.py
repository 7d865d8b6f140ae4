"""Finds what a PowerShell command names: a function, an alias, a cmdlet or a program."""

import re
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from mantlet.policy.effects.data import NOTHING, is_known
from mantlet.policy.windows import names, programs, values
from mantlet.policy.windows.binding import Argument, Cmdlet, parameter_name
from mantlet.policy.windows.cmdlet_effects import HANDLERS, run_other
from mantlet.policy.windows.values import Value
from mantlet.shell import powershell_tree as tree

if TYPE_CHECKING:
    from mantlet.policy.windows.powershell import Interpreter

_ALIASED = {
    "remove-item": "ri rm del erase rd rmdir", "get-childitem": "gci ls dir", "get-content": "gc cat type",
    "copy-item": "cpi cp copy", "move-item": "mi mv move", "rename-item": "rni ren", "new-item": "ni", "get-item": "gi",
    "set-item": "si", "add-content": "ac", "clear-content": "clc", "invoke-item": "ii", "select-string": "sls",
    "set-location": "cd chdir sl", "push-location": "pushd", "get-location": "pwd gl", "resolve-path": "rvpa",
    "invoke-expression": "iex", "invoke-webrequest": "iwr", "invoke-restmethod": "irm", "invoke-command": "icm",
    "start-process": "saps start", "stop-process": "spps kill", "get-process": "gps ps", "start-job": "sajb",
    "stop-service": "spsv", "get-service": "gsv", "write-output": "echo write", "tee-object": "tee",
    "foreach-object": "% foreach", "where-object": "? where", "select-object": "select", "sort-object": "sort",
    "set-itemproperty": "sp", "get-itemproperty": "gp", "remove-itemproperty": "rp", "set-alias": "sal nal new-alias",
    "set-variable": "sv set nv new-variable", "get-command": "gcm", "get-alias": "gal", "import-module": "ipmo",
    "get-wmiobject": "gwmi", "remove-wmiobject": "rwmi", "invoke-wmimethod": "iwmi", "set-wmiinstance": "swmi",
    "get-ciminstance": "gcim", "remove-ciminstance": "rcim", "invoke-cimmethod": "icim", "get-clipboard": "gcb",
}  # fmt: skip
_ALIASES = {alias: name for name, listed in _ALIASED.items() for alias in listed.split()}
_MOST_PIPED = 32
_WEB_PARAMETER = re.compile(r"-(?:uri|outf|useb|method|body|headers|infile)")
_CMD_SWITCH = re.compile(r"(?:/[A-Za-z])+|(?i:/min|/wait|/ad)")


def run(shell: Interpreter, command: tree.Command, piped: Value | None) -> Value:
    if not command.words:
        return []
    first, *nodes = command.words
    if piped:
        shell.variables["input"] = piped
    target = shell.value(first)
    arguments = [argument for node in nodes for argument in _arguments(shell, node)]
    flat: Value = [item for argument in arguments for item in ([argument] if isinstance(argument, str) else argument)]
    if not target:
        return []
    if isinstance(target[0], tree.Block):
        return shell.call(target[0], flat)
    word = values.text(target[:1])
    if _is_disguised(shell, first):
        shell.walker.hide("dynamic", "the name of the command is put together in disguise", word)
    name = _resolved(shell, word, flat)
    if function := shell.functions.get(name):
        return shell.call(function.body, flat, function.parameters)
    if not _is_cmdlet(name, word):
        return _run_program(shell, shell.aliases.get(word.lower(), word), nodes, arguments, piped)
    parameters, handler = HANDLERS.get(name, ("", run_other))
    cmdlet = Cmdlet(shell, name, [part for each in arguments for part in _detached(each)], piped, parameters)
    if cmdlet.has("whatif"):
        return []
    words = [each.rstrip(":") if parameter_name(each) else each for each in values.words(flat) if each != "-whatif:"]
    if name not in HANDLERS:  # In `Get-Service spooler | Stop-Service`, the pipeline names the operand.
        words += filter(is_known, values.words((piped or [])[:_MOST_PIPED]))
    shell.walker.note_run(name, words, shell.scope, values.as_stream(piped or []))
    programs.load(cmdlet, words)
    return handler(cmdlet) or []


def _is_disguised(shell: Interpreter, node: tree.Node) -> bool:
    """As ``i`ex`` and `& ('i' + 'ex')` are."""
    if isinstance(node, tree.Text):
        return not node.quote and node.end - node.start > len(node.text) and " " not in node.text
    while isinstance(node, tree.Group | tree.Pipeline) and len(node[0]) == 1:
        node = node[0][0]
    if not isinstance(node, tree.Operation):
        return False
    return shell.spells_in_code or (isinstance(node.first, tree.Text) and not re.search(r"[\\/]", node.first.text))


def _detached(argument: Argument) -> list[Argument]:
    """`-Path:notes.txt` is a parameter and its value."""
    word = "" if isinstance(argument, str) or not argument else values.text(argument[:1])
    name, colon, value = word.partition(":")
    if not value or not parameter_name(name):
        return [argument]
    return [parameter_name(name + colon), [names.respelled(word, value), *argument[1:]]]


def _arguments(shell: Interpreter, node: tree.Node) -> list[Argument]:
    if isinstance(node, tree.Text) and not node.quote and (name := parameter_name(node.text)):
        return [name]
    value = shell.value(node)
    if isinstance(node, tree.Variable) and node.splatted and value and isinstance(value[0], dict):
        return [each for key, item in value[0].items() for each in (f"-{key}:", item)]
    return [value]


def _resolved(shell: Interpreter, word: str, arguments: Value) -> str:
    name = word.lower()
    name = shell.aliases.get(name, name).lower()
    if re.fullmatch(r"[\w.]+\\\w+-\w+", name):  # With its module in front.
        name = name.partition("\\")[2]
    if "*" in name or "?" in name[1:]:  # From `Get-Command i*x`.
        known = (each for each in ("iex", *HANDLERS, *_ALIASES) if name.count("*") < 6 and fnmatchcase(each, name))
        name = next(known, name)
    given = values.words(arguments)
    if name in ("curl", "wget") and (any(map(_WEB_PARAMETER.match, given)) or len(given) == 1):
        return "invoke-webrequest"
    if name == "sc" and given and re.search(r"^-|[\\.]", given[0]) and not names.share_host(given[0] + "\\"):
        return "set-content"
    return name if any(map(_CMD_SWITCH.fullmatch, given)) else _ALIASES.get(name, name)


def _is_cmdlet(name: str, word: str) -> bool:
    """Programs such as `docker-compose` have a dash too, but no capital after it."""
    is_spelled_so = re.fullmatch(r"[A-Za-z]+-[A-Z]\w*", word) is not None
    has_verb = re.fullmatch(r"(?:get|set|new|add|remove|invoke|stop|clear|disable|enable|export)-\w+", name) is not None
    return is_known(word) and (name in HANDLERS or name in _ALIASED or is_spelled_so or has_verb)


def _run_program(
    shell: Interpreter, program: str, nodes: list[tree.Node], arguments: list[Argument], piped: Value | None
) -> Value:
    words = [program]
    is_powershell = re.search(r"(?i)(?:powershell|pwsh)(?:\.exe)?\Z", program)
    for node, argument in zip(
        nodes if len(nodes) == len(arguments) else [None] * len(arguments), arguments, strict=True
    ):
        if isinstance(argument, str):
            words.append(node.text if isinstance(node, tree.Text) else argument)
        elif isinstance(node, tree.Block):
            shell.leave_unrun(node)
            words.append(node.source if is_powershell else values.text(argument))
        elif isinstance(node, tree.Operation) and node.rest[0][0] == ",":
            words.append(values.text(argument, ","))
        else:
            words += values.words(argument)
    stdin = values.as_stream(piped) if piped else NOTHING
    return values.from_stream(programs.run(shell.walker, words, shell.scope, stdin))
