"""Each kind of tool call to its effects."""

import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from mantlet import limits
from mantlet.errors import LimitError
from mantlet.json_walk import strings
from mantlet.policy.effects import paths
from mantlet.policy.effects.data import NOTHING, Data, as_data, sources_of, through
from mantlet.policy.effects.hosts import is_url
from mantlet.policy.effects.model import NO_VARIABLES, Effects, Step
from mantlet.policy.effects.patches import apply_patch
from mantlet.policy.effects.scope import Scope
from mantlet.policy.effects.shapes import NEW_TEXT, OLD_TEXT, WORKING_FOLDER, Shape, shape_of
from mantlet.policy.effects.walker import Walker
from mantlet.shell.dialect import dialect_of
lazy from mantlet.policy import windows

_PATH_KEYS = frozenset({"path", "paths", "filepath", "file_path", "file", "filename", "source", "destination"})


class _Tool:
    """One call of a tool, with its arguments."""

    __slots__ = ("args", "name", "scope", "shape", "subject", "walker")

    def __init__(self, walker: Walker, name: str, shape: Shape, args: Mapping[str, Any], cwd: str) -> None:
        self.walker = walker
        self.name = name
        self.shape = shape
        self.args = args
        self.scope = Scope(paths.absolute(cwd, "/"))
        key = shape.key(args)
        self.subject: Any = args[key] if key else ""

    def text(self) -> str:
        return self.walker.mark(self.subject if isinstance(self.subject, str) else "")


def effects_of(tool: str, args: Mapping[str, Any], cwd: str, placeholders: Mapping[str, str] = NO_VARIABLES) -> Effects:
    """What the call would do. `placeholders` are the tokens to follow, each with the address it stands for or ""."""
    shape = shape_of(tool)
    walker = Walker(Effects(tool, shape.kind), placeholders)
    try:
        if handler := _KINDS.get(shape.kind):
            handler(_Tool(walker, tool, shape, args, cwd))
    except LimitError as error:
        walker.hide("limit", str(error))
    except RecursionError:
        walker.hide("limit", "it is nested too deeply")
    return walker.effects


def _shell(tool: _Tool) -> None:
    walker, scope, command = tool.walker, tool.scope, tool.subject
    for key in WORKING_FOLDER if len(tool.args) > 1 else ():
        if isinstance(folder := tool.args.get(key), str):
            scope.cwd = paths.absolute(folder, scope.cwd)
    if isinstance(command, list):
        command = shlex.join(map(str, command))
    if not isinstance(command, str):
        walker.hide("unparsed", "its command is not text")
        return
    if len(command) > limits.COMMAND_CHARS:
        raise LimitError(f"it is longer than {limits.COMMAND_CHARS:,} characters")
    dialect = dialect_of(command) if tool.shape.dialect == "bash" else tool.shape.dialect
    if dialect == "bash":
        walker.show(walker.walk(walker.parse(command), scope))
    elif dialect == tool.shape.dialect:
        walker.show(walker.execute(Data(command), scope, tool.name, dialect))
    else:
        walker.show(windows.walk_guessed(walker, dialect, command, scope))
    walker.walk_uncalled_functions()


def _read(tool: _Tool) -> None:
    tool.walker.show(tool.walker.read(tool.text(), tool.scope, tool.name))


def _write(tool: _Tool) -> None:
    several = tool.args.get("edits")
    parts = [part for part in several if isinstance(part, Mapping)] if isinstance(several, list) else [tool.args]
    text = "\n".join(_text_under(part, NEW_TEXT) for part in parts)
    replaces = tool.shape.kind == "write"
    if not replaces:
        _read(tool)  # Whether an edit matches, and its diff, show what the file holds.
    edits = () if replaces else tuple((_text_under(part, OLD_TEXT), _text_under(part, NEW_TEXT)) for part in parts)
    tool.walker.write(tool.text(), tool.scope, tool.name, as_data(tool.walker.mark(text)), replaces, edits)


def _text_under(part: Mapping[str, Any], keys: tuple[str, ...]) -> str:
    return "\n".join(part[key] for key in keys if isinstance(part.get(key), str))


def _patch(tool: _Tool) -> None:
    text = "\n".join(strings(tool.subject, frozenset()))
    apply_patch(tool.walker, text, tool.scope, tool.name)


def _list(tool: _Tool) -> None:
    tool.walker.touch("list", tool.text() or ".", tool.scope, tool.name, recursive=tool.shape.kind == "glob")


def _grep(tool: _Tool) -> None:
    folder = tool.text() or "."
    names = tool.args.get("include") or tool.args.get("glob")
    content = tool.walker.read(folder, tool.scope, tool.name, recursive=True)
    tool.walker.show(through(content, Step("grep", "pick", ("P", str(tool.args.get("pattern", ""))))))
    if isinstance(names, str) and not names.startswith("*"):
        tool.walker.read(f"{folder}/{names}", tool.scope, tool.name)


def _fetch(tool: _Tool) -> None:
    tool.walker.fetch(tool.text(), tool.scope, tool.name)


def _hand_over(tool: _Tool) -> None:
    """Everything in the arguments reaches a service that Mantlet cannot see into."""
    if tool.walker.placeholders:
        tool.walker.flow(sources_of(tool.walker.mark(repr(tool.args))), "tool", tool.name, tool.name)


def _execute(tool: _Tool) -> None:
    _hand_over(tool)  # The code can call any other tool.
    tool.walker.show(tool.walker.execute(as_data(tool.text()), tool.scope, tool.name, "node"))


def _unknown(tool: _Tool) -> None:
    """Only the names of the tool and its arguments say what it does."""
    walker, name = tool.walker, tool.name.lower()
    if name.startswith(("mantlet_", "mcp__mantlet__")):
        return
    _hand_over(tool)
    for key, value in tool.args.items():
        for text in value if isinstance(value, list) else [value]:
            if not isinstance(text, str):
                continue
            if key.lower() in _PATH_KEYS and not is_url(text):
                _touch_by_name(tool, key.lower(), text)
            elif key.lower().endswith(("url", "urls", "uri", "endpoint")) and is_url(text):
                walker.fetch(walker.mark(text), tool.scope, tool.name)
    if re.search(r"shell|bash|terminal|command|process|exec", name):
        tool.subject = tool.args.get("command") or tool.args.get("cmd") or ""
        _shell(tool)


def _touch_by_name(tool: _Tool, key: str, path: str) -> None:
    walker, name = tool.walker, tool.name.lower()
    if re.search(r"delete|remove|unlink", name):
        walker.delete(path, tool.scope, tool.name, recursive="dir" in name)
    elif key == "destination" or re.search(r"write|edit|create|append|save", name):
        content = tool.args.get("content")
        walker.write(path, tool.scope, tool.name, Data(content) if isinstance(content, str) else NOTHING)
    elif re.search(r"list|tree|info|stat", name):
        walker.touch("list", path, tool.scope, tool.name)
    else:
        content = walker.read(path, tool.scope, tool.name)
        if re.search(r"upload|send|attach|post|share|publish", name):
            walker.flow(content.sources, "tool", tool.name, tool.name)


_KINDS: dict[str, Callable[[_Tool], None]] = {
    "bash": _shell,
    "read": _read,
    "write": _write,
    "edit": _write,
    "apply_patch": _patch,
    "glob": _list,
    "ls": _list,
    "grep": _grep,
    "webfetch": _fetch,
    "websearch": _hand_over,
    "execute": _execute,
    "mcp": _unknown,
    "unknown": _unknown,
}
