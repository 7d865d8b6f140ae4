"""A cmdlet's arguments by parameter, however they were abbreviated or ordered."""

import re
from typing import TYPE_CHECKING

from mantlet.policy.windows import values
from mantlet.policy.windows.files import Files
from mantlet.policy.windows.values import Value

if TYPE_CHECKING:
    from mantlet.policy.windows.powershell import Interpreter

Argument = str | Value
"""A parameter's name, with a colon if its value is attached, or a value."""

_SWITCHES = """recurse force whatif confirm verbose debug append raw passthru wait nonewline noclobber nonewwindow file
    directory hidden usebasicparsing usedefaultcredentials skipcertificatecheck asplaintext asjob asbytestream
    container asynchronous simplematch casesensitive quiet list allmatches notmatch update"""
_COMMON = "erroraction warningaction errorvariable outvariable encoding credential include exclude filter"
_SYNONYMS = {
    "literalpath": "path", "lp": "path", "pspath": "path", "filepath": "path", "wi": "whatif", "ea": "erroraction",
    "args": "argumentlist", "url": "uri", "rf": "recurse", "fr": "recurse", "destinationpath": "destination",
    "class": "name", "classname": "name",
}  # fmt: skip


def parameter_name(word: str) -> str:
    found = re.fullmatch(r"[-–—―]([A-Za-z]\w*:?)", word)
    return "-" + found[1].lower() if found else ""


class Cmdlet(Files):
    def __init__(
        self, shell: Interpreter, name: str, arguments: list[Argument], piped: Value | None, parameters: str
    ) -> None:
        """`parameters` lists those that take a value: the positional ones in order, then `|` and the others."""
        super().__init__(shell.walker, shell.scope, name)
        self.shell: Interpreter = shell
        self.piped: Value = piped or []
        self.bound: dict[str, Value] = {}
        positional, _, others = parameters.partition("|")
        self._valued = f"{positional} {others}".split()
        unnamed = self._bind_named(arguments)
        free = [each for each in positional.split() if each not in self.bound]
        free = free or ["rest"]
        for index, value in enumerate(unnamed):
            self.bound.setdefault(free[min(index, len(free) - 1)], []).extend(value)

    def _bind_named(self, arguments: list[Argument]) -> list[Value]:
        unnamed, waiting = [], ""
        for argument in arguments:
            if isinstance(argument, str):
                name = self._full_name(argument[1:].rstrip(":"))
                self.bound[name] = ["true"]
                is_switch = name in _SWITCHES.split() and name not in self._valued
                waiting = "" if is_switch and not argument.endswith(":") else name
            elif waiting:
                self.bound[waiting], waiting = list(argument), ""
            else:
                unnamed.append(argument)
        return unnamed

    def _full_name(self, typed: str) -> str:
        known = [*self._valued, *_SWITCHES.split(), *_COMMON.split(), *_SYNONYMS]
        name = typed if typed in known else next((name for name in known if name.startswith(typed)), typed)
        return _SYNONYMS.get(name, name)

    def has(self, switch: str) -> bool:
        return self.bound.get(switch, []) not in ([], ["false"], ["0"])

    def value(self, name: str) -> Value:
        return self.bound.get(name, [])

    def text(self, name: str) -> str:
        return values.text(self.value(name))

    def input(self, name: str) -> Value:
        """A parameter that the pipeline can stand in for."""
        return self.bound.get(name, self.piped)

    def paths(self) -> list[str]:
        return values.words(self.input("path"))
