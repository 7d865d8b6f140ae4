"""Walks a bash syntax tree: lists, pipes, compound commands, assignments and redirections."""

from typing import TYPE_CHECKING

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import (
    NOTHING,
    UNSEEN,
    Data,
    Traced,
    as_data,
    as_word,
    concatenate,
    join,
    piece,
    sources_of,
)
from mantlet.policy.effects.model import Source
from mantlet.policy.effects.scope import Scope
from mantlet.policy.effects.words import Expander
from mantlet.shell.tree import Array, Assignment, Command, Compound, Pipeline, Redirect, Script, Simple, Text, Word

if TYPE_CHECKING:
    from mantlet.policy.effects.walker import Walker

DECLARERS = frozenset({"export", "local", "declare", "typeset", "readonly"})
MOST_ROUNDS = 64
_GROUPS = 10

_Snapshot = tuple[str, dict[str, str]]


def walk_script(walker: Walker, script: Script, scope: Scope, stdin: Data) -> Data:
    if len(script) == 1:
        return _pipeline(walker, script[0], scope, stdin)
    outputs = []
    certain: _Snapshot | None = None
    for pipeline in script:
        before = scope.cwd
        outputs.append(_pipeline(walker, pipeline, scope, stdin))
        if pipeline.then in ("&&", "||"):
            certain = certain or _snapshot(scope)
        elif certain:
            _keep_rivals(walker, certain, scope)
            certain = None
        elif scope.cwd != before and pipeline is not script[-1] and _cannot_enter(walker, scope):
            scope.add_rival("PWD", before)
    return concatenate(outputs)


def _snapshot(scope: Scope) -> _Snapshot:
    return scope.cwd, scope.variables.copy()


def _keep_rivals(walker: Walker, before: _Snapshot, scope: Scope) -> None:
    """After commands that may not have run, the earlier values may still hold."""
    cwd, variables = before
    walker.spend(len(variables) // 8)
    if cwd != scope.cwd and scope.cwd not in walker.folders:
        scope.add_rival("PWD", cwd)
    for name, value in variables.items():
        if value and name != "OLDPWD" and scope.variables.get(name) is not value:
            scope.add_rival(name, value)


def _cannot_enter(walker: Walker, scope: Scope) -> bool:
    """After `cd missing;` the next command runs where the shell was."""
    on_disk = scope.place == "local" and "$" not in scope.cwd
    return on_disk and scope.cwd not in walker.folders and not paths.is_folder(scope.cwd)


def _pipeline(walker: Walker, pipeline: Pipeline, scope: Scope, stdin: Data) -> Data:
    commands = pipeline.commands
    if len(commands) == 1 and pipeline.then != "&":
        return _command(walker, commands[0], scope, stdin)
    walker.forks += 1
    for command in commands:
        if scope.variables:
            walker.spend(len(scope.variables) // 64)
        stdin = _command(walker, command, scope.child(), stdin)
    walker.forks -= 1
    return stdin


def _command(walker: Walker, command: Command, scope: Scope, stdin: Data) -> Data:
    if not isinstance(command, Simple):
        walker.spend(1)
        streams = _Streams(Expander(walker, scope, stdin), command.redirects, command.keyword)
        return streams.deliver(_compound(walker, command, scope, streams.stdin))
    if not scope.rivals:
        return _simple(walker, command, scope, stdin)
    outputs = [_simple(walker, command, rival, stdin) for rival in _rival_scopes(command, scope)]
    output = _simple(walker, command, scope, stdin)
    return Data(output.text, concatenate([output, *outputs]).sources) if outputs else output


def _rival_scopes(command: Simple, scope: Scope) -> list[Scope]:
    scopes = []
    for name, value in scope.rivals:
        rival = scope.child()
        rival.rivals = ()
        if name == "PWD":
            rival.cwd = value
        elif any(word.text is None for word in (*command.words, *(each.target for each in command.redirects))):
            rival.variables[name] = value
        else:
            continue
        scopes.append(rival)
    return scopes


def _simple(walker: Walker, command: Simple, scope: Scope, stdin: Data) -> Data:
    expander = Expander(walker, scope, stdin)
    if command.words and command.words[0].text in DECLARERS:
        words = [text for word in command.words for text in _declared(expander, word)]
    else:
        words = expander.fields(command.words)
        if words and command.words[0].parts and _is_encoded(command.words[0]):
            words[0] = Traced(words[0], (Source("decoded", "$'...'"),))
    if not command.redirects and not command.assignments and not scope.descriptors:
        return walker.run(words, scope, stdin)

    streams = _Streams(expander, command.redirects, words[0].rpartition("/")[2] if words else "sh")
    if not words:
        for assignment in command.assignments:
            _assign(expander, assignment)
        return streams.deliver(streams.stdin if command.redirects else NOTHING)  # `$(< file)` prints the file.
    if words == ["exec"]:
        scope.descriptors += tuple(streams.opened.items())
    outer = scope.prefix
    if command.assignments:
        scope.prefix = {**outer, **{each.name: expander.string(each.value) for each in command.assignments}}
    output = walker.run(words, scope, streams.stdin)
    scope.prefix = outer
    return streams.deliver(output)


def _is_encoded(word: Word) -> bool:
    """A program's name is spelled by number, as in `$'\\x6c\\x73'`."""
    escaped = [part for part in word.parts if type(part) is Text and part.quote == "$'"]
    return word.text is not None and sum(part.end - part.start - len(part.text) for part in escaped) >= 6


def _declared(expander: Expander, word: Word) -> list[str]:
    """After `export`, an assignment is not split into fields."""
    first = word.all_parts()[0]
    name, equals, _ = getattr(first, "text", "").partition("=")
    if not equals:
        return expander.fields([word])
    if isinstance(array := word.all_parts()[-1], Array):
        expander.scope.arrays[name] = expander.fields(array.words)
        return []
    return [expander.string(word)]


def _assign(expander: Expander, assignment: Assignment) -> None:
    scope, name, parts = expander.scope, assignment.name, assignment.value.parts
    if assignment.subscript:
        expander.string(assignment.subscript)
        scope.arrays[name] = [*scope.arrays.get(name, ()), expander.string(assignment.value)]
    elif parts and isinstance(parts[0], Array):
        earlier = scope.arrays.get(name, []) if assignment.append else []
        scope.arrays[name] = earlier + expander.fields(parts[0].words)
        scope.variables.pop(name, None)
    else:
        value = expander.string(assignment.value)
        scope.variables[name] = join([scope.variables.get(name, ""), value], "") if assignment.append else value
        if scope.rivals:
            scope.rivals = tuple(rival for rival in scope.rivals if rival[0] != name)


def _compound(walker: Walker, command: Compound, scope: Scope, stdin: Data) -> Data:
    keyword = command.keyword
    if keyword == "function":
        walker.define(command.name, command.bodies[0], scope)
        return NOTHING
    if keyword in ("(", "coproc", "{"):
        return walker.walk(command.bodies[0], scope if keyword == "{" else scope.child(), stdin)
    expander = Expander(walker, scope, stdin)
    outputs = []
    if keyword in ("for", "select"):
        values = expander.fields(command.words) if command.words else scope.arrays.get("@", [])
        rounds = _rounds(values)
        for value in rounds:
            scope.variables[command.name] = value
            outputs += _round(walker, command, scope, stdin, stands_for_more=len(rounds) == 1)
        return concatenate(outputs)
    operands = [expander.string(word) for word in command.words]
    if keyword == "[[" and "=~" in operands:
        scope.arrays["BASH_REMATCH"] = [as_word(Data(None, sources_of(*operands)))] * _GROUPS
    if keyword in ("if", "case"):
        for body in command.bodies:
            before = _snapshot(scope)
            outputs.append(walker.walk(body, scope, stdin))
            _keep_rivals(walker, before, scope)
    else:
        streams = _lines(stdin) if keyword == "while" else [stdin]
        for stream in streams:
            outputs += _round(walker, command, scope, stream, stands_for_more=len(streams) == 1)
    return concatenate(outputs)


def _round(walker: Walker, loop: Compound, scope: Scope, stdin: Data, *, stands_for_more: bool) -> list[Data]:
    """A round that changes a variable is walked again, since the next one starts from the new value."""
    before = scope.variables.copy()
    walker.spend(len(before) // 8)
    outputs = [walker.walk(body, scope, stdin) for body in loop.bodies]
    changed = (name for name, value in scope.variables.items() if value != before.get(name))
    if stands_for_more and any(name in before or walker.placeholders for name in changed):
        outputs += [walker.walk(body, scope, stdin) for body in loop.bodies]
    return outputs


def _rounds(values: list[str]) -> list[str]:
    """The values that a loop is walked with. One number is as good as another."""
    numbers = [value for value in values if value.isdecimal() and not sources_of(value)]
    distinct = [value for value in values if not value.isdecimal() or sources_of(value)]
    return [*distinct, *numbers[:1]] or [as_word(UNSEEN)]


def _lines(stdin: Data) -> list[Data]:
    """`while read` takes one line a round."""
    lines = (stdin.text or "").splitlines()
    if len(lines) > MOST_ROUNDS:
        return [Data(None, stdin.sources)]
    whole = as_word(stdin)
    return [as_data(piece(whole, line)) for line in lines] if len(lines) > 1 else [stdin]


class _Streams:
    """Where the redirections of one command connect its input and output."""

    __slots__ = ("_expander", "_program", "_replaced", "opened", "stdin")

    def __init__(self, expander: Expander, redirects: list[Redirect], program: str) -> None:
        self._expander = expander
        self._program = program
        self._replaced: dict[str, bool] = {}
        """The files that are opened for writing, and whether that empties them."""
        self.opened = dict(expander.scope.descriptors)
        self.stdin = expander.stdin
        for redirect in redirects:
            self._open(redirect)

    def _open(self, redirect: Redirect) -> None:
        operator, expander = redirect.operator, self._expander
        if redirect.heredoc:
            self.stdin = as_data(expander.string(redirect.heredoc.body))
            return
        if operator == "<<<":
            self.stdin = as_data(join([expander.string(redirect.target), "\n"], ""))
            return
        target = join(expander.fields([redirect.target]))
        descriptor = redirect.descriptor or ("0" if operator[0] == "<" else "1")
        if operator[-1] == "&" and (target.isdecimal() or target == "-"):
            default = "/dev/null" if target == "-" else f"/dev/fd/{target}"
            target = self.opened.get(target, default)
        elif operator not in ("<", "<&"):
            self._replaced[target] = operator in (">", ">|", "&>", ">&")
        self.opened[descriptor] = target
        if descriptor == "0" or operator == "<":
            self.stdin = expander.walker.read(target, expander.scope, self._program)

    def deliver(self, output: Data) -> Data:
        """Write the command's output where it goes. Returns what is left for the pipe."""
        walker, scope = self._expander.walker, self._expander.scope
        target = self.opened.get("1")
        for path, replaces in self._replaced.items():
            if path != target:
                walker.write(path, scope, self._program, UNSEEN, replaces)
        if target is None:
            return output
        walker.write(target, scope, self._program, output, self._replaced.get(target, False))
        if ("1", target) in scope.descriptors and target not in self._replaced:
            return output  # A pipe or a substitution around the command takes the place of what `exec` opened.
        return Data("", output.sources) if target == "/dev/fd/2" else NOTHING  # `2>&1` may lead it back.
