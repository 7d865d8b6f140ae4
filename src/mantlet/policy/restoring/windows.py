"""Values in PowerShell and cmd commands."""

import re
from collections.abc import Iterator

from mantlet.policy.restoring import data, programs
from mantlet.policy.restoring.holes import Hole, Holes, has_holes
from mantlet.shell import ShellSyntaxError, cmd, powershell
from mantlet.shell import powershell_tree as tree
from mantlet.shell.powershell_words import DOUBLE, SINGLE

_BARE = re.compile(r"(?![-+.\d])[\w+:./=-][\w@+:./=-]*|[1-9]\d{0,8}|\d++(?![xXbBeE.]|[A-Za-z]{1,3}\Z)[A-Za-z_][\w-]*")
_IN_QUOTES = "Put the placeholder between single quotes, as an argument of its own."


def escape_powershell(source: str, holes: Holes) -> None:
    try:
        script = powershell.parse(source)
    except ShellSyntaxError as error:
        holes.require_plain(source, "into a command that cannot be parsed", str(error))
        return
    nodes = list(_nodes(script))
    read: set[Hole] = set()
    for node in nodes:
        if isinstance(node, tree.Command | tree.Joined | tree.Text):
            _escape_contents(node, holes, read)
    arguments = {id(word) for node in nodes if isinstance(node, tree.Command) for word in node.words[1:]}
    unplaced = set(holes.within(source))
    for node in nodes:
        for hole, start, end in holes.find(source, node.start, node.end) if isinstance(node, tree.Text) else ():
            if isinstance(node, tree.Text) and (node.quote or id(node) in arguments or start > node.start):
                _quote(hole, node, start, end, source)
                unplaced.discard(hole)
        if isinstance(node, tree.Joined):
            _check_subexpressions(node, holes)
        if isinstance(node, tree.Variable):
            for hole in holes.within(node.name):
                raise hole.refusal("into the name of a variable", _IN_QUOTES)
    for hole in unplaced:
        if not hole.is_plain:
            raise hole.refusal("at this place", _IN_QUOTES)


def _check_subexpressions(string: tree.Joined, holes: Holes) -> None:
    """PowerShell finds the end of a `$(...)` in a string by counting brackets, whatever quotes stand around them."""
    parts = [part for part in string.parts if not isinstance(part, tree.Text)]
    for text in (node.text for node in _nodes(parts) if isinstance(node, tree.Text)):
        for hole in holes.within(text):
            if re.search(f"[(){DOUBLE}]", hole.text):
                raise hole.refusal("into `$(...)` inside a string", "Put it into a variable first.")


def _nodes(node: object) -> Iterator[tree.Node]:
    """Every node, each before its children."""
    if isinstance(node, tree.Node):
        yield node
    if isinstance(node, list | tuple):
        for child in node:
            yield from _nodes(child)


def _text(node: tree.Node) -> str:
    if isinstance(node, tree.Joined):
        return "".join(map(_text, node.parts))
    return node.text if isinstance(node, tree.Text) else "0"


def _escape_contents(node: tree.Command | tree.Joined | tree.Text, holes: Holes, read: set[Hole]) -> None:
    words = [_text(word) for word in node.words] if isinstance(node, tree.Command) else [_text(node)]
    found = holes.within(" ".join(words))
    if not found or found[0] in read:
        return
    read.update(found)
    if not isinstance(node, tree.Command):
        data.escape(words[0], holes)
    elif words[0].lower() in ("iex", "invoke-expression"):
        escape_powershell(words[-1], holes)
    else:
        programs.escape_arguments(words, holes)


def _quote(hole: Hole, node: tree.Text, start: int, end: int, source: str) -> None:
    if source[start - 1 : start] == "`" and node.quote in ("", '"', '@"'):
        raise hole.refusal("after a backtick", _IN_QUOTES)
    if node.quote == "@'":
        if re.search(rf"(?:\A|[\r\n])[{SINGLE}](?:@|\Z)|\r\Z", hole.text):
            raise hole.refusal("into this here-string", _IN_QUOTES)
    elif node.quote == "'":
        hole.text = _doubled(hole.text)
    elif node.quote:
        hole.escape("`$" + DOUBLE, "`")
        hole.text = hole.text.replace("\r", "`r").replace("\n", "`n")
    elif not _BARE.fullmatch(hole.text):
        # A quote at the start of a word ends the word too.
        if start == node.start and end < node.end:
            raise hole.refusal("at the start of an unquoted word", _IN_QUOTES)
        if start == node.start or not hole.is_plain:
            hole.text = f"'{_doubled(hole.text)}'"


def _doubled(text: str) -> str:
    return re.sub(f"[{SINGLE}]", r"\g<0>\g<0>", text)


def escape_cmd(source: str, holes: Holes) -> None:
    """cmd has no way to quote `%`, `"` or a line break that every program reads alike."""
    for command in cmd.parse(source):
        words = [*command.words, *(target for _, target in command.redirects)]
        if not any(map(has_holes, words)):
            continue
        programs.escape_arguments([cmd.unquote(word) for word in command.words], holes)
        takes_line = bool(command.words) and command.words[0].lstrip("@").lower() in ("echo", "set")
        for word in words:
            for hole, start, end in holes.find(word):
                is_quoted = word.count('"', 0, start) % 2 == 1
                ends_quote = (
                    hole.text.endswith("\\") and not takes_line and (word[end : end + 1] == '"' or not is_quoted)
                )
                if re.search(r'["\r\n]|%.*%|!.*!', hole.text) or ends_quote or ("%" in hole.text and "%" in source):
                    raise hole.refusal(
                        "into a cmd command", "Use PowerShell, or put it into a file with the write tool."
                    )
                if not is_quoted and takes_line and not command.piped:
                    hole.escape("^&|<>()", "^")
                elif not is_quoted and re.search(r"[\s^&|<>(),;]", hole.text):
                    if takes_line:
                        raise hole.refusal("into a pipe of cmd", "Use PowerShell.")
                    hole.text = f'"{hole.text}"'
