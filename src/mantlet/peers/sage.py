"""Reads Sage's exceptions file. A deny needs one match in the call; an allow must account for all of it."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from mantlet.errors import SettingsError
from mantlet.findings import Finding
from mantlet.peers.node import Node
from mantlet.policy.effects.model import Contact, Run
from mantlet.policy.effects.shapes import NEW_TEXT, shape_of
from mantlet.policy.imported import Call, Imported
from mantlet.policy.places import within
from mantlet.user_regex import UserRegex

_COMPOUND = r"[;&|<>`\n]|\$\("
_PREFIXES = ("sudo", "env")
_DEFAULT_PORTS = {"http": "80", "https": "443"}


class _Coverage(NamedTuple):
    matches: list[bool]
    """For each thing in the call that this kind of exception compares."""
    whole: bool
    """Whether the call consists of those things alone."""


_Compare = Callable[[Call], _Coverage]


class _Exception(NamedTuple):
    name: str
    reason: str
    compare: _Compare

    def judge(self, call: Call) -> Iterator[Finding]:
        if any(self.compare(call).matches):
            yield Finding(self.name, self.reason, "deny")

    def excuse(self, call: Call) -> str:
        matches, whole = self.compare(call)
        return self.name if whole and matches and all(matches) else ""


def read_exceptions(config: Path, path: Path) -> Imported:
    """A broken entry leaves the others in force."""
    try:
        if config.exists():
            path = Path(Node.read(config).at("exceptions").at("path").get(str(path))).expanduser()
        if not path.exists():
            return Imported(watched=(path,))
        nodes = Node.read(path).at("rules").each()
    except SettingsError as error:
        return Imported(watched=(path,), errors=(str(error),))
    imported = Imported(sources=(str(path),), watched=(path,))
    for number, node in enumerate(nodes, 1):
        try:
            imported = imported.joined(_translated(node, number))
        except SettingsError as error:
            imported = imported.joined(Imported(errors=(str(error),)))
    return imported


def _translated(node: Node, number: int) -> Imported:
    allows = node.at("decision").choice(("allow", "deny")) == "allow"
    kind, pattern = node.at("match").choice((*_COMPARISONS, "plugin")), node.at("pattern")
    if kind == "plugin":
        return Imported(plugins=((pattern.text(), "allow" if allows else "deny"),))
    reason = node.at("reason").get("") or f'A Sage exception denies the {kind} "{pattern.text()}".'
    exception = _Exception(f"sage.{node.at('id').value or number}", reason, _COMPARISONS[kind](pattern))
    return Imported(excuses=(exception.excuse,)) if allows else Imported(judges=(exception.judge,), rule_count=1)


def _executable(pattern: Node) -> _Compare:
    program, *leading = pattern.text().split()
    program = program.rpartition("/")[2].lower()

    def begins(run: Run) -> bool:
        spellings = (run.args, run.options + run.args)
        return run.program == program and any(list(words[: len(leading)]) == leading for words in spellings)

    def compare(call: Call) -> _Coverage:
        runs = [run for run in call.effects.runs if run.program not in _PREFIXES or run.program == program]
        # What a wrapper runs is the wrapper's doing, so an exception for `npx` covers it.
        matches = [begins(run) or (program in run.wrappers and begins(runs[0])) for run in runs]
        return _Coverage(matches, not re.search(_COMPOUND, _subject(call)))

    return compare


def _domain(pattern: Node) -> _Compare:
    domain, _, port = pattern.text().lower().removeprefix("*.").partition(":")

    def is_there(contact: Contact) -> bool:
        scheme, _, rest = contact.url.lower().partition("://")
        given = re.match(r"[^/?#]*:(\d+)(?:[/?#]|$)", rest)
        at_port = port in ("", given[1] if given else _DEFAULT_PORTS.get(scheme))
        return at_port and f".{contact.host}".endswith(f".{domain}")

    return lambda call: _Coverage([*map(is_there, call.effects.contacts)], call.effects.kind == "webfetch")


def _path(pattern: Node) -> _Compare:
    text = pattern.text().replace("\\", "/")
    glob = (Path.home().as_posix() + text[1:] if within(text, "~") else text).rstrip("/")
    source = re.escape(glob).replace(r"\*\*/", "(?:.*/)?").replace(r"\*\*", ".*").replace(r"\*", "[^/]*")
    start = "^" if glob.startswith("/") else "(?:^|/)"
    regex = UserRegex(start + source + ("$" if "*" in glob else "(?:/|$)"), where=pattern.document.name)

    def compare(call: Call) -> _Coverage:
        paths = [path for access in call.effects.accesses for path in (access.path, access.named)]
        return _Coverage([*map(regex.matches, paths)], not call.effects.runs)

    return compare


def _regex(pattern: Node) -> _Compare:
    regex = pattern.regex()

    def compare(call: Call) -> _Coverage:
        values = [_subject(call), *(contact.url for contact in call.effects.contacts if "://" in contact.url)]
        values += [text for key in NEW_TEXT if isinstance(text := call.args.get(key), str)]
        return _Coverage([regex.matches(value) for value in values if value], whole=True)

    return compare


def _subject(call: Call) -> str:
    key = shape_of(call.tool).key(call.args)
    return str(call.args[key]) if key else ""


_COMPARISONS = {"executable": _executable, "domain": _domain, "path": _path, "regex": _regex}
