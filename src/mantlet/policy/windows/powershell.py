"""Walks a PowerShell syntax tree. Every branch is taken, and every script block is taken to run."""

from typing import TYPE_CHECKING

from mantlet.policy.effects.data import NOTHING, UNKNOWN, UNSEEN, Data, Traced, is_known
from mantlet.policy.effects.model import Source
from mantlet.policy.effects.scope import Scope
from mantlet.policy.windows import cmdlets, dotnet, names, values
from mantlet.policy.windows.files import Files
from mantlet.policy.windows.values import Value
from mantlet.shell import ShellSyntaxError
from mantlet.shell import powershell_tree as tree
from mantlet.shell.powershell import parse
from mantlet.shell.powershell_tree import Node

if TYPE_CHECKING:
    from mantlet.policy.effects.walker import Walker

MOST_ROUNDS = 256

_AUTOMATIC = {
    "home": "~", "true": "true", "false": "false", "psscriptroot": ".", "shellid": "Microsoft.PowerShell",
    "profile": "~\\Documents\\PowerShell\\Microsoft.PowerShell_profile.ps1",
    "pshome": "C:\\Windows\\System32\\WindowsPowerShell\\v1.0",
}  # fmt: skip


class Interpreter:
    def __init__(self, walker: Walker, scope: Scope) -> None:
        self.walker = walker
        self.scope = scope
        self.variables: dict[str, Value] = {"null": []}
        self.aliases: dict[str, str] = {}
        self.functions: dict[str, tree.Function] = {}
        self.spells_in_code = False
        """Whether text has been made from characters' numbers or positions, or from pieces of a word."""
        self._unrun: dict[int, tree.Block] = {}
        self._running: set[int] = set()

    def script(self, code: str, stdin: Data = NOTHING) -> Data:
        self.variables["input"] = values.from_stream(stdin)
        output = self.run_text(code)
        while self._unrun:
            self.variables["_"] = values.unknown()
            self.call(self._unrun.popitem()[1])
        return values.as_stream(output)

    def run_text(self, code: str) -> Value:
        self.walker.spend(1 + len(code) // 64)
        try:
            return self._all(parse(str(code)))
        except ShellSyntaxError as error:
            self.walker.hide("unparsed", f"it cannot be read as PowerShell ({error})", code)
            return values.unknown()

    def run_value(self, code: Value, program: str) -> Value:
        """Text becomes code, as with `Invoke-Expression`."""
        stream = values.as_stream(code)
        if self.spells_in_code:
            self.walker.hide("dynamic", "the code that it runs is put together in disguise", program)
        if stream.text is not None and is_known(stream.text) and not stream.sources:
            return self.run_text(stream.text)
        output = self.walker.execute(stream, self.scope, program, "powershell", lenient=True)
        self.walker.flow(
            tuple(each for each in stream.sources if each.kind in ("download", "socket")), "code", program, program
        )
        return values.from_stream(output)

    def call(self, block: tree.Block, args: Value | None = None, parameters: list[Node] | None = None) -> Value:
        self._unrun.pop(id(block), None)
        if id(block) in self._running:
            return values.unknown()
        self._running.add(id(block))
        first = block.body[0] if block.body else None
        declared = parameters or (first.parameters if isinstance(first, tree.Function) and not first.name else [])
        given = [item for item in args or () if not (isinstance(item, str) and item.startswith("-"))]
        self.variables["args"] = given
        self._all(declared)
        for name, item in zip((name for node in declared for name in _variables_in(node)), given, strict=False):
            self.variables[name] = [item]
        output = self._all(block.body)
        self._running.remove(id(block))
        return output

    def leave_unrun(self, block: tree.Block) -> None:
        """To a program that is no cmdlet, braces are only text."""
        self._unrun.pop(id(block), None)

    def for_each(self, name: str, items: Value, body: Node) -> Value:
        output: Value = []
        rounds = items if len(items) <= MOST_ROUNDS else values.unknown(values.sources(items))
        for item in rounds or values.unknown():
            self.variables[name] = [item]
            output += self.call(body) if isinstance(body, tree.Block) else self.value(body)
        return output

    def _all(self, body: list[Node]) -> Value:
        output = [item for node in body for item in self.value(node)]
        values.check_size(0, len(output))
        return output

    def value(self, node: Node, piped: Value | None = None) -> Value:
        self.walker.spend(1)
        match node:
            case tree.Text():
                return [self.walker.mark(node.text)]
            case tree.Variable():
                return self._variable(node.name)
            case tree.Joined():
                whole = values.text([values.text(self.value(part)) for part in node.parts], "")
                self.walker.spend(len(whole) // 256)
                return [whole]
            case tree.Group():
                return self._all(node.body)
            case tree.Block():
                self._unrun[id(node)] = node
                return [node]
            case tree.Table():
                return [{values.text(self.value(key)).lower(): self.value(value) for key, value in node.entries}]
            case tree.TypeName():
                return [f"[{dotnet.type_name(node.name)}]"]
            case tree.Member():
                return dotnet.member(self, node)
            case tree.Operation():
                return self._operation(node)
            case tree.Unary():
                return self._unary(node)
            case tree.Command():
                return cmdlets.run(self, node, piped)
            case tree.Redirected():
                return self._redirected(node, piped)
            case tree.Pipeline():
                for element in node.elements:
                    piped = self.value(element, piped)
                return piped or []
            case tree.Assignment():
                self._assign(node)
            case tree.Loop():
                return self.for_each(node.variable.lower(), self.value(node.values), node.body)
            case tree.Function() if node.name:
                self.functions[node.name.lower().rpartition(":")[2]] = node
                self._unrun[id(node.body)] = node.body
            case tree.Function():
                self._all([each for each in node.parameters if not set(_variables_in(each)) & set(self.variables)])
        return []

    def _variable(self, name: str) -> Value:
        drive, _, key = name.rpartition(":")
        if drive.lower() == "env":
            return [names.variable(key, self.scope)]
        key = "_" if key.lower() == "psitem" else key.lower()
        if key in self.variables:
            return self.variables[key]
        if key == "pwd":
            return [self.scope.cwd]
        return [_AUTOMATIC.get(key) or Traced(f"${name}", (Source("variable", name),), known=False)]

    def _operation(self, node: tree.Operation) -> Value:
        result = self.value(node.first)
        for operator, operand in node.rest:
            self.walker.spend(len(result) // 64)
            right = self.value(operand)
            self.spells_in_code |= _spells_in_code(node.first, result, operator, operand, right)
            result = values.operate(result, operator, right)
            self.walker.spend(len(result[0]) // 1024 if result else 0)
        return result

    def _unary(self, node: tree.Unary) -> Value:
        operand = self.value(node.operand)
        if isinstance(node.operator, tree.TypeName):
            self.spells_in_code |= node.operator.name.lower().startswith("char")
            return values.cast(dotnet.type_name(node.operator.name), operand)
        if node.operator == "-join":
            return [values.text(operand, "")]
        if node.operator == "-" and values.number(values.text(operand)) is not None:
            return ["-" + values.text(operand)]
        return operand if node.operator == "," else values.unknown(values.sources(operand))

    def _redirected(self, node: tree.Redirected, piped: Value | None) -> Value:
        files, target = Files(self.walker, self.scope, "powershell"), values.text(self.value(node.target))
        if node.operator == "<":
            return self.value(node.node, values.from_stream(files.read(target)))
        output = self.value(node.node, piped)
        is_output = node.operator[0] in ">1*"
        files.write(target, values.as_stream(output) if is_output else UNSEEN, not node.operator.endswith(">>"))
        return [] if is_output else output

    def _assign(self, node: tree.Assignment) -> None:
        value, target = self.value(node.value), node.target
        if isinstance(target, tree.Member):
            dotnet.set_property(self, target, value)
        elif isinstance(target, tree.Operation) and target.rest[0][0] == "[":
            self.add_sources(target.first, value)
        for name in _variables_in(target):
            if node.operator != "=":
                value = values.operate(self._variable(name), node.operator[:-1], value)
            if name.startswith("env:"):
                names.set_variable(name[4:], values.text(value), self.scope)
                self.walker.note_run("set", (values.text([name[4:].upper(), *value[:1]], "="),), self.scope)
            elif name != "null":
                self.variables[name.rpartition(":")[2]] = value

    def add_sources(self, node: Node, value: Value) -> None:
        """The object in a variable has taken in a value."""
        while isinstance(node, tree.Member):
            node = node.target
        if isinstance(node, tree.Variable) and (added := values.sources(value)):
            held = self._variable(node.name)
            self.variables[node.name.lower()] = values.unknown(values.sources(held, [Traced(UNKNOWN, added)]))


def _spells_in_code(first: Node, left: Value, operator: str, operand: Node, right: Value) -> bool:
    if operator == "+":
        return isinstance(first, tree.Text) and isinstance(operand, tree.Text) and first.text[-1:].isalpha()
    if operator == "[" and len(left) == 1 and isinstance(left[0], str) and is_known(left[0]):
        return values.words(right) not in (["0"], ["-1"])
    return operator == "-bxor"


def _variables_in(node: Node) -> list[str]:
    """The variables that the left side of an assignment, or a parameter's declaration, names."""
    match node:
        case tree.Variable():
            return [node.name.lower()]
        case tree.Unary():
            return _variables_in(node.operand)
        case tree.Assignment():
            return _variables_in(node.target)
        case tree.Pipeline():
            return _variables_in(node.elements[0])
        case tree.Operation() if node.rest[0][0] == ",":
            return [name for each in (node.first, *(item for _, item in node.rest)) for name in _variables_in(each)]
    return []
