""".NET and COM from PowerShell. A method is known by its name, since the type of an object is rarely spelled out.

Rules see a call as a run of `type::method` or `.method`, and a new object as a run of `type::new`.
"""

import binascii
import re
from typing import TYPE_CHECKING

from mantlet.policy.effects.data import (
    NOTHING,
    UNKNOWN,
    Data,
    Traced,
    as_data,
    disguise,
    is_known,
    join,
    merge,
    sources_of,
)
from mantlet.policy.effects.hosts import is_url
from mantlet.policy.effects.model import Source
from mantlet.policy.windows import names, values
from mantlet.policy.windows.files import Files
from mantlet.policy.windows.values import Value
from mantlet.shell import powershell_tree as tree

if TYPE_CHECKING:
    from mantlet.policy.windows.powershell import Interpreter

_SAME_THING = frozenset({
    "fullname", "path", "pspath", "source", "name", "definition", "value", "tostring", "trim", "trimend", "trimstart",
    "tolower", "toupper", "currentuserallhosts", "currentusercurrenthost", "allusersallhosts", "alluserscurrenthost",
    "getfullpath", "tochararray",
})  # fmt: skip
_SPECIAL_FOLDERS = {
    "userprofile": "~", "desktop": "~\\Desktop", "mydocuments": "~\\Documents", "windows": "C:\\Windows",
    "applicationdata": names.FOLDERS["appdata"], "localapplicationdata": names.FOLDERS["localappdata"],
    "startup": names.FOLDERS["appdata"] + "\\Microsoft\\Windows\\Start Menu\\Programs\\Startup",
}  # fmt: skip
_HISTORY = names.FOLDERS["appdata"] + "\\Microsoft\\Windows\\PowerShell\\PSReadLine\\ConsoleHost_history.txt"
_FETCHES = re.compile(r"download(?:string|data|file)\w*|openread\w*|get(?:string|bytearray|stream|)async|navigate2?")
_UPLOADS = re.compile(r"upload(?:string|data|values|file)\w*|(?:post|put)async")


def type_name(name: str) -> str:
    return name.lower().replace(" ", "").removeprefix("system.")


def construct(files: Files, name: str, args: list[str]) -> Value:
    name = type_name(name)
    files.walker.note_run(f"{name}::new", args, files.scope)
    if name.endswith(("tcpclient", "udpclient")) and args:
        return values.from_stream(files.walker.connect(args[0], files.scope, f"{name}::new"))
    if name.endswith("tcplistener"):
        return values.unknown((Source("socket"),))
    if name.endswith(("streamreader", "filestream")) and args and is_known(args[0]):
        return values.from_stream(files.read(args[0]))
    if name in ("string", "uri", "io.fileinfo", "io.directoryinfo"):
        return [join(args, "")]
    return values.unknown(sources_of(*args))


def set_property(shell: Interpreter, target: tree.Member, value: Value) -> None:
    name = values.text(shell.value(target.name)).lower()
    shell.value(target.target)
    shell.walker.note_run(f".{name}=", values.words(value), shell.scope)
    shell.add_sources(target.target, value)


def member(shell: Interpreter, node: tree.Member) -> Value:
    name = values.text(shell.value(node.name)).lower()
    if name == "invoke" and isinstance(node.target, tree.Member) and node.target.args is None:
        return member(shell, node.target._replace(args=node.args))
    target = shell.value(node.target)
    given = [shell.value(argument) for argument in node.args or ()]
    if target and isinstance(target[0], dict) and node.args is None:
        return target[0].get(name, [])
    if target and isinstance(target[0], tree.Block) and name.startswith("invoke"):
        return shell.call(target[0], [item for value in given for item in value])
    if name in _SAME_THING:
        return given[0] if name == "getfullpath" and given else target
    if node.args is None:
        return [_HISTORY] if name == "historysavepath" else values.unknown(values.sources(target))
    owner = values.text(target)
    args = [values.text(value) for value in given]
    is_static = owner.startswith("[") and owner.endswith("]")
    call = f"{owner[1:-1]}::{name}" if is_static else f".{name}"
    files = Files(shell.walker, shell.scope, call)
    if name == "new" and is_static:
        return construct(files, owner[1:-1], args)
    if not is_known(name):
        shell.walker.hide("dynamic", "the method that it calls is named out of sight", name)
    shell.walker.note_run(call, args, shell.scope, NOTHING if is_static or owner == UNKNOWN else as_data(owner))
    if call.endswith("scriptblock::create") or name in ("invokescript", "newscriptblock", "addscript"):
        shell.run_value(given[0] if given else [], call)
        return [tree.Block([], "")]
    if name in ("read", "receive") and node.args:
        shell.add_sources(node.args[0], target)
    if name in ("foreach", "where") and given and given[0] and isinstance(given[0][0], tree.Block):
        return shell.for_each("_", target, given[0][0])
    if name in ("replace", "split") or call == "string::format":
        return values.operate([*args[:1]], "-f", [*args[1:]]) if is_static else values.operate(target, name, [*args])
    if call in ("string::join", "string::concat", "io.path::combine"):
        separator = args[0] if name == "join" and args else "\\" * (name == "combine")
        return [values.text([item for value in given[name == "join" :] for item in value], separator)]
    first, second, *_ = [*args, "", ""]
    result = (
        _on_text(name, first, second, files)
        or _on_files(call, owner, args, files)
        or _on_network(name, owner, args, files)
    )
    if result is not None:
        if name in ("open", "load", "navigate", "connect"):  # The object keeps the answer.
            shell.add_sources(node.target, values.from_stream(result))
        return values.from_stream(result)
    if name in ("add", "append", "write", "setrequestheader"):
        shell.add_sources(node.target, [*args])
    return values.unknown(values.sources(target, *given))


def _on_text(name: str, first: str, second: str, files: Files) -> Data | None:
    match name:
        case "frombase64string":
            return Data(_from_base64(first), merge((sources_of(first), (Source("decoded", "FromBase64String"),))))
        case "tobase64string" | "tohexstring":
            return Data(None, disguise(sources_of(first), name))
        case "getstring" | "getbytes" | "escapedatastring":
            return as_data(first) if first != UNKNOWN else Data(None, sources_of(first))
        case "getenvironmentvariable" | "getenvironmentvariables":
            return files.read("env:" + first * (name[-1] != "s"))
        case "getfolderpath" if first.lower() in _SPECIAL_FOLDERS:
            return Data(_SPECIAL_FOLDERS[first.lower()])
        case "gettemppath" | "gettempfilename":
            return Data(names.FOLDERS["temp"] + "\\" + "new.tmp" * (name == "gettempfilename"))
        case "load" if files.program.endswith(("assembly::load", "appdomain::load")):
            files.walker.flow(sources_of(first), "code", files.program, files.program)
        case "run" | "exec" | "shellexecute" | "start" if first and is_known(first) and not is_url(first):
            line = join([first, second]) if name in ("start", "shellexecute") else first
            return files.walker.execute(as_data(line), files.scope.child(), files.program, "cmd")
        case "regwrite" | "setvalue" if names.is_registry(first):
            files.registry("write", first, second if name == "setvalue" else "")
    return None


def _from_base64(word: str) -> str | None:
    try:
        data = binascii.a2b_base64(word) if is_known(word) else b""
        return data.decode("utf-16-le" if b"\0" in data else "utf-8") or None
    except ValueError:
        return None


def _on_files(call: str, owner: str, args: list[str], files: Files) -> Data | None:
    kind, _, name = call.rpartition("::")
    first, second, *_ = [*args, "", ""]
    if call == ".delete" and re.search(r"[\\/~]", owner):
        files.delete(owner, recursive=first == "true")
    elif call in (".deletefolder", ".deletefile") or (
        name.startswith("delete") and re.search(r"io\.|^file$|^directory$", kind)
    ):
        files.delete(first, recursive=second == "true" or call.endswith(("deletedirectory", "deletefolder")))
    elif call in (".createshortcut", ".savetofile"):
        files.write(first, Data(None, sources_of(owner)))
    elif not kind.endswith("file"):
        return None
    elif name.startswith(("read", "open")):
        return files.read(first)
    elif name.startswith(("write", "append")):
        files.write(first, values.as_stream([second]), replaces=name.startswith("write"))
    elif name in ("copy", "move", "createfromdirectory"):
        files.copy([first], second, recursive=name != "copy")
    return Data(None)


def _on_network(name: str, owner: str, args: list[str], files: Files) -> Data | None:
    walker, scope, program = files.walker, files.scope, files.program
    url = next((word for word in args[:2] if is_url(word)), "")
    logins = [Traced(UNKNOWN, tuple(each for each in sources_of(owner) if each.kind == "placeholder"))]
    if args and (_FETCHES.fullmatch(name) or (url and name in ("open", "create", "createhttp", "load"))):
        answer = walker.fetch(url or args[0], scope, program, credentials=logins)
        if name.startswith("downloadfile") and len(args) > 1:
            files.write(args[1], answer)
        return answer
    if len(args) > 1 and _UPLOADS.fullmatch(name):
        body = files.read(args[-1]) if "file" in name else values.as_stream([args[-1]])
        return walker.fetch(args[0], scope, program, body, logins)
    if name == "connect" and args:
        return walker.connect(args[0], scope, program)
    if name in ("gethostaddresses", "gethostentry") and args:
        walker.contact(args[0], scope, program)
    for source in sources_of(owner) if name in ("write", "writeline", "send") else ():
        if source.kind in ("socket", "download"):
            walker.flow(
                tuple(each for each in sources_of(*args) if each != source), "network", source.host, program, "body"
            )
    return None
