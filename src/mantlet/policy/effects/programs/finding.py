"""Programs that find files, and those that run a command for each one."""

import re
import shlex
from collections.abc import Sequence

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import (
    NOTHING,
    UNSEEN,
    Data,
    as_word,
    concatenate,
    is_known,
    join,
    piece,
    sources_of,
    traced,
)
from mantlet.policy.effects.model import Source
from mantlet.policy.effects.options import Options, names
from mantlet.policy.effects.programs.call import Call, Handler, by_name

MOST_ITEMS = 64
_BY_NAME = "-name -iname -path -ipath -wholename"
_NARROWING = (
    "-regex -iregex -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -size -empty -user -perm -links -xtype"
)
_SKIPS = (["-prune", "-o"], ["-prune", "-or"])
_FOUND = (Source("output", "find"),)


def _find(call: Call) -> Data:
    args = [word for word in call.args if word not in ("-H", "-L", "-P", "-E", "-x")]
    first_test = next((index for index, word in enumerate(args) if word[:1] in "-(!"), len(args))
    roots = args[:first_test] or ["."]
    tests, commands = _split_actions(args[first_test:])
    patterns = _patterns(tests)
    found = [
        join([root.rstrip("/") if is_known(root) else root, pattern], paths.BELOW)
        for root in roots
        for pattern in patterns
    ]
    for root in roots:
        call.walker.touch("list", root, call.scope, call.program, recursive=True)
    if "-delete" in tests:
        for word in found:
            call.delete(word, recursive=True)
    if commands:
        return concatenate([_for_each(call, command, "{}", found) for command in commands])
    return Data(join(found, "\n"), _FOUND)


def _split_actions(words: list[str]) -> tuple[list[str], list[list[str]]]:
    tests: list[str] = []
    commands: list[list[str]] = []
    current = tests
    for word in words:
        if current is tests and word in ("-exec", "-execdir", "-ok", "-okdir"):
            commands.append(current := [])
        elif current is not tests and word in (";", "+"):
            current = tests
        else:
            current.append(word)
    return tests, commands


def _patterns(tests: list[str]) -> list[str]:
    """The names that are picked: `*` for all, and `?` for some that no name describes."""
    padded = ["", *tests, "", ""]
    patterns = [
        padded[index + 1].rstrip("/*").rpartition("/")[2] if "/" in padded[index + 1] else padded[index + 1]
        for index, word in enumerate(padded)
        if word in names(_BY_NAME)
        and padded[index - 1] not in ("!", "-not")
        and padded[index + 2 : index + 4] not in _SKIPS
    ]
    return patterns[:MOST_ITEMS] or ["?" if names(_NARROWING).intersection(tests) else "*"]


def _fd(call: Call) -> Data:
    args = list(call.args)
    split = next((index for index, word in enumerate(args) if word in ("-x", "-X", "--exec", "--exec-batch")), None)
    options = Options(args[:split], "-e --extension -t --type -E --exclude -d --max-depth")
    pattern, *roots = options.operands or ["."]
    ending = options.value("-e --extension")
    name = f"*.{ending}" if ending else "*" if pattern in (".", "") else pattern.strip("^$").replace("\\", "")
    found = [root.rstrip("/") + paths.BELOW + name for root in roots or ["."]]
    if split is None:
        return Data("\n".join(found), _FOUND)
    return _for_each(call, args[split + 1 :], "{}", found)


def _xargs(call: Call) -> Data:
    valued = "-I -J -n -P -L -d -s -E -a --max-args --max-procs --delimiter --arg-file --max-lines"
    options = Options(call.args, valued, in_front=True)
    mark = options.value("-I -J --replace") or ("{}" if options.has("-i --replace") else "")
    items = call.read(options.value("-a --arg-file") or "-")
    return _for_each(call, options.operands or ["echo"], mark, _items(items, whole_lines=bool(mark)))


def _parallel(call: Call) -> Data:
    args = list(call.args)
    split = args.index(":::") if ":::" in args else len(args)
    options = Options(
        args[:split], "-j --jobs -n -N -I -S -a --colsep --timeout --delay --joblog --halt", in_front=True
    )
    items = [word for word in args[split:] if word != ":::"] or _items(call.stdin, whole_lines=True)
    line = join(options.operands)
    mark = options.value("-I") or "{}"
    items = [_quoted(item) if line and line != mark else item for item in _few(items)]
    lines = [_filled(line, mark, item) if mark in line else join([line, item]) for item in items]
    return concatenate([call.shell(each) for each in lines])


def _quoted(item: str) -> str:
    return traced(shlex.quote(item), sources_of(item)) if is_known(item) and " " in item else item


def _items(data: Data, *, whole_lines: bool) -> list[str]:
    text = as_word(UNSEEN if data == NOTHING else data)
    return [piece(text, item) for item in re.split(r"[\n\0]+" if whole_lines else r"[\s\0]+", text) if item]


def _few(items: list[str]) -> list[str]:
    return items if len(items) <= MOST_ITEMS else [as_word(Data(None, sources_of(*items)))]


def _for_each(call: Call, command: Sequence[str], mark: str, items: list[str]) -> Data:
    """Run a command with each item in place of `mark`, or with all of them at its end."""
    if not mark or not any(mark in word for word in command):
        return call.walker.run([*command, *items], call.inner(), NOTHING)
    commands = ([_filled(word, mark, item) for word in command] for item in _few(items))
    return concatenate([call.walker.run(words, call.inner(), NOTHING) for words in commands])


def _filled(word: str, mark: str, item: str) -> str:
    if mark not in word:
        return word
    return traced(word.replace(mark, item), sources_of(word, item), is_known(word) and is_known(item))


HANDLERS: dict[str, Handler] = by_name({"find": _find, "fd fdfind": _fd, "xargs": _xargs, "parallel": _parallel})
