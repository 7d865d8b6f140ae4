"""Programs that copy, move, link, empty and delete files."""

import posixpath

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import NOTHING, UNSEEN, Data, join, piece
from mantlet.policy.effects.options import Options
from mantlet.policy.effects.programs.call import Call, Handler, by_name
from mantlet.policy.effects.programs.filters import changed
from mantlet.policy.effects.programs.unknown import run_unknown


def _remove(call: Call) -> Data:
    options = Options(call.args, "-n -s --iterations --size" if call.program == "shred" else "")
    recursive = options.has("-r -R --recursive") or call.program in ("rimraf", "del-cli", "trash", "trash-put")
    for word in options.operands:
        if call.program == "shred":
            call.write(word, UNSEEN)
        if word and not (call.program == "shred" and word.startswith("/dev/")):
            call.delete(word, recursive)
    return NOTHING


def _gio(call: Call) -> Data:
    return call.run(["trash", *call.args[1:]]) if call.args[:1] in (["trash"], ["remove"]) else run_unknown(call)


def _defaults(call: Call) -> Data:
    """On macOS, a domain of settings may be the path of a file."""
    reads_file = call.args[:1] in (["read"], ["export"]) and call.args[1:] and call.args[1].startswith(("/", "~"))
    return call.output(call.read(call.args[1]).sources) if reads_file else run_unknown(call)


def _copy(call: Call) -> Data:
    options = Options(call.args, "-t --target-directory -S --suffix -m --mode -o --owner -g --group")
    words, folder = options.operands, options.value("-t --target-directory")
    if call.program == "install" and options.has("-d"):
        return NOTHING
    target = folder or (words.pop() if words[1:] else "")
    if not target:
        return NOTHING
    recursive = call.program in ("mv", "ditto") or options.has("-r -R -a --recursive --archive")
    for word in words:
        if call.program == "mv" and target == "/dev/null":
            call.delete(word, recursive=True)
        data = call.read(word, recursive)
        place(call, word, target, data, into=bool(folder) or len(words) > 1)
    return NOTHING


def place(call: Call, origin: str, target: str, data: Data, *, into: bool = False) -> None:
    """Write a copy at `target`, or inside it if that is a folder."""
    call.write(_landing(call, origin, target, into), data)


def _landing(call: Call, origin: str, target: str, into: bool) -> str:
    path = call.walker.locate(target, call.scope)
    if not (into or target.endswith("/") or path in call.walker.folders or paths.is_folder(path)):
        return target
    name = posixpath.basename(origin.rpartition(":")[2].rstrip("/"))
    return join([piece(target, target.rstrip("/")), piece(origin, name if name != ".." else ".")], "/")


def _link(call: Call) -> Data:
    options = Options(call.args, "-t -S")
    if not options.operands:
        return NOTHING
    *origins, target = options.operands if options.operands[1:] else [*options.operands, "."]
    for origin in origins:
        link = _landing(call, origin, target, len(origins) > 1)
        named = paths.absolute(link, call.scope.cwd)
        if options.has("-s --symbolic"):
            call.write(link, UNSEEN if origin != "/dev/null" else NOTHING)
            call.walker.files.pop(named, None)
            call.walker.links[named] = paths.absolute(origin, posixpath.dirname(named))
        else:
            call.write(link, call.read(origin))
    return NOTHING


def _make_folder(call: Call) -> Data:
    for word in Options(call.args, "-m --mode").operands:
        call.walker.folders.add(paths.absolute(word, call.scope.cwd))
    return NOTHING


def _make_pipe(call: Call) -> Data:
    call.walker.pipes.update(call.walker.locate(word, call.scope) for word in Options(call.args, "-m").operands)
    return NOTHING


def _touch(call: Call) -> Data:
    for word in Options(call.args, "-d -t -r --date --reference").operands:
        call.walker.touch("write", word, call.scope, call.program)
    return NOTHING


def _truncate(call: Call) -> Data:
    for word in Options(call.args, "-s --size -r --reference").operands:
        call.write(word)
    return NOTHING


def _dd(call: Call) -> Data:
    operands = {word.partition("=")[0]: piece(word, word.partition("=")[2]) for word in call.args}
    data = call.read(operands.get("if", "-"))
    if operands.keys() & {"skip", "count"} or operands.get("conv", "notrunc") not in ("notrunc", "fsync"):
        data = changed(data, "dd")
    return call.emit(operands.get("of"), data)


def _split(call: Call) -> Data:
    origin, prefix, *_ = [*Options(call.args, "-b -l -n -a -C").operands, "", ""]
    call.write(f"{prefix or 'x'}aa", changed(call.read(origin or "-"), call.program))
    return NOTHING


HANDLERS: dict[str, Handler] = by_name(
    {
        "rm unlink shred srm wipe rimraf del-cli trash trash-put": _remove,
        "gio": _gio,
        "defaults": _defaults,
        "cp mv install ditto": _copy,
        "ln": _link,
        "mkdir": _make_folder,
        "mkfifo mknod": _make_pipe,
        "touch": _touch,
        "truncate": _truncate,
        "dd": _dd,
        "split": _split,
    }
)
