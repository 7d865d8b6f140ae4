"""cmd's own commands, and the Windows programs that touch files, fetch something or start another program."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import NOTHING, UNSEEN, Data, as_data, concatenate, disguise, is_known, join, piece
from mantlet.policy.effects.hosts import is_url
from mantlet.policy.effects.model import Action, Source
from mantlet.policy.effects.scope import Scope
from mantlet.policy.windows import names
from mantlet.policy.windows.files import Files

if TYPE_CHECKING:
    from mantlet.policy.effects.walker import Walker

_SWITCHES = re.compile(r"(?:/[A-Za-z?-])+|/[\w+-]+(?::.*)?")
_ENDING = re.compile(r"(?i)\.(?:exe|com)\Z")
_SHIMS = re.compile(r"(?i)\b(np[mx]|yarn|pnpm|az|gcloud|gsutil|mvn|gradle|code)\.(?:cmd|bat|ps1)\Z")
_REGISTRY_ACTIONS: dict[str, Action] = {
    "add": "write", "delete": "delete", "query": "read", "save": "read", "export": "read", "copy": "read",
}  # fmt: skip
_LOADERS = frozenset({
    "msiexec", "wscript", "cscript", "mshta", "rundll32", "regsvr32", "regasm", "regsvcs", "installutil", "msbuild",
    "explorer", "regedit", "add-appxpackage", "import-module", "add-type",
})  # fmt: skip


class Call(Files):
    def __init__(self, walker: Walker, scope: Scope, program: str, args: Sequence[str], stdin: Data) -> None:
        super().__init__(walker, scope, program)
        self.args = args
        self.stdin = stdin
        self.operands = [word for word in args if not _SWITCHES.fullmatch(word)]
        switches = (word.lower().partition(":")[0] for word in args if _SWITCHES.fullmatch(word))
        self.switches = {name for word in switches for name in word.split("/")}

    def after(self, option: str) -> str:
        """The word that follows an option, which may start with either sign."""
        pairs = zip(self.args, self.args[1:], strict=False)
        return next((value for name, value in pairs if name.lower().lstrip("/-") == option), "")

    def shell(self, line: str) -> Data:
        if not line:
            return NOTHING
        return self.walker.execute(as_data(line), self.scope.child(self.program), self.program, "cmd")

    def start(self, words: Sequence[str]) -> Data:
        return run(self.walker, words, self.scope.child(self.program), self.stdin) if words else NOTHING


def run(walker: Walker, words: Sequence[str], scope: Scope, stdin: Data) -> Data:
    """A command that is no cmdlet."""
    first, *args = words
    located = names.respelled(first, _SHIMS.sub(r"\1", names.path(first)))
    program = _ENDING.sub("", located.rpartition("/")[2].lower())
    files = Files(walker, scope, program)
    if names.share_host(first):
        walker.hide("dynamic", "it runs a file from another machine's share", first)
    if walker.files and is_known(first) and "/" not in located and files.locate(first) in walker.files:
        located = names.in_folder(first)
    load(files, args)
    if handler := _HANDLERS.get(program):
        walker.note_run(program, args, scope, stdin)
        return NOTHING if "/?" in args else handler(Call(walker, scope, program, args, stdin)) or NOTHING
    located = names.respelled(located, re.sub(r"(?i)\.com\Z", "", located)) if "/" not in located else located
    return walker.run([located, *map(names.argument, args)], scope, stdin)


def load(files: Files, args: Sequence[str]) -> None:
    """Some programs run the files that they are given."""
    for word in args if files.program in _LOADERS else ():
        files.load(word.partition(",")[0])


def _delete(call: Call) -> None:
    for word in call.operands:
        folder, _, name = names.path(word).rpartition("/")
        if "s" in call.switches and paths.has_glob(name):
            call.delete(piece(word, folder + "/" if folder or word[0] in "\\/" else "."), pattern=name)
        else:
            is_file = "." in name.strip(".")
            call.delete(word, recursive="s" in call.switches and not is_file)


def _remove_folder(call: Call) -> None:
    for word in call.operands if "s" in call.switches or call.program == "deltree" else ():
        call.delete(word, recursive=True)


def _copy(call: Call) -> None:
    *sources, target = call.operands if len(call.operands) > 1 else [*call.operands, "."]
    if call.program in ("move", "ren", "rename"):
        call.move(sources, target)
    else:
        call.copy(sources, target, recursive=bool(call.switches & {"s", "e"}))


def _robocopy(call: Call) -> None:
    if len(call.operands) < 2 or "l" in call.switches:
        return
    source, target, *wanted = call.operands
    call.copy([source, *(join([source, name], "\\") for name in wanted[:8])], target, recursive=True)
    if call.switches & {"mir", "purge"}:
        call.delete(target, recursive=True)


def _print(call: Call) -> Data:
    searches = call.program in ("find", "findstr") and "c" not in call.switches
    if call.program == "find" and any(word.startswith("-") for word in call.args):  # Unix's.
        return call.walker.run([call.program, *call.args], call.scope, call.stdin)
    wanted = call.operands[searches:]
    return concatenate([call.read(word, "s" in call.switches) for word in wanted]) if wanted else call.stdin


def _list(call: Call) -> Data:
    folder, _, name = names.path(call.operands[0] if call.operands else "*").rpartition("/")
    if not paths.has_glob(name) and (folder or "s" not in call.switches):
        folder, name = f"{folder}/{name}" if folder else name, "*"
    return Data((folder or ".") + (paths.BELOW if "s" in call.switches else "/") + name)


def _start(call: Call) -> Data:
    words = list(call.args)
    while words and (not words[0] or _SWITCHES.fullmatch(words[0]) or (" " in words[0] and "\\" not in words[0])):
        del words[: 2 if words[0].lower() == "/d" else 1]
    return call.walker.fetch(words[0], call.scope, "start") if words and is_url(words[0]) else call.start(words)


def _run_elsewhere(call: Call) -> Data:
    """`psexec`, `conhost` and their kin: the command follows their own options."""
    words = list(call.args)
    while words and words[0].startswith(("-", "/", "\\\\")):
        del words[: 2 if words[0].lower() in ("-u", "-p", "-w") else 1]
    return call.shell(words[0]) if len(words) == 1 else call.start(words)


def _for_files(call: Call) -> Data:
    wanted = call.after("m") or ("?" if "d" in call.switches else "*")
    found = join([names.path(call.after("p") or "."), wanted], paths.BELOW if "s" in call.switches else "/")
    return call.shell(re.sub(r"(?i)@(?:file|path|relpath)", lambda _: f'"{found}"', call.after("c")))


def _certutil(call: Call) -> None:
    operands = [word for word in call.operands if word[:1] != "-"]
    verbs = {word.lower().lstrip("-/") for word in call.args}
    if operands and is_url(operands[0]):
        target = operands[1] if len(operands) > 1 else operands[0].rpartition("/")[2]
        call.write(target, call.walker.fetch(operands[0], call.scope, call.program))
    elif len(operands) > 1 and verbs & {"decode", "decodehex", "encode", "encodehex"}:
        sources = disguise(call.read(operands[0]).sources, call.program)
        decoded = (Source("decoded", call.program),) if verbs & {"decode", "decodehex"} else ()
        call.write(operands[1], Data(None, sources + decoded))


def _bitsadmin(call: Call) -> None:
    for url, local in zip(call.operands, call.operands[1:], strict=False):
        if is_url(url) and "upload" in call.switches:
            call.walker.fetch(url, call.scope, call.program, call.read(local))
        elif is_url(url):
            call.write(local, call.walker.fetch(url, call.scope, call.program))


def _registry(call: Call) -> None:
    if len(call.operands) < 2 or (action := _REGISTRY_ACTIONS.get(call.operands[0].lower())) is None:
        return
    key = re.sub(r"^\\\\[^\\]+\\", "", call.operands[1])  # Less the machine.
    call.registry(action, key, call.after("v"), call.after("d"))


def _change_folder(call: Call) -> None:
    if call.operands:
        call.enter(join(call.operands))


def _link(call: Call) -> None:
    if len(call.operands) == 2:
        call.write(call.operands[0], UNSEEN)
        call.walker.links[call.locate(call.operands[0])] = call.locate(call.operands[1])


_TABLE: dict[str, Callable[[Call], Data | None]] = {
    "del erase": _delete,
    "rd rmdir deltree": _remove_folder,
    "copy xcopy move ren rename esentutl extrac32 makecab": _copy,
    "robocopy": _robocopy,
    "type more find findstr fc": _print,
    "dir": _list,
    "echo": lambda call: as_data(join([join(call.args), "\n"], "")),
    "cd chdir pushd": _change_folder,
    "mklink": _link,
    "reg": _registry,
    "start": _start,
    "psexec psexec64 paexec conhost runas gsudo winrs": _run_elsewhere,
    "forfiles": _for_files,
    "schtasks": lambda call: call.shell(call.after("tr")),
    "wmic": lambda call: call.shell(call.after("create")),
    "certutil": _certutil,
    "bitsadmin": _bitsadmin,
}
_HANDLERS = {name: handler for listed, handler in _TABLE.items() for name in listed.split()}
