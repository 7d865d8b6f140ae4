"""What well-known cmdlets read, write, delete, contact and run."""

import re
from collections.abc import Callable

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import NOTHING, UNSEEN, Data, concatenate, disguise, join
from mantlet.policy.effects.hosts import is_url
from mantlet.policy.effects.model import Action
from mantlet.policy.windows import dotnet, names, programs, values
from mantlet.policy.windows.binding import Cmdlet
from mantlet.policy.windows.values import Value
from mantlet.shell.powershell_tree import Block

Handler = Callable[[Cmdlet], Value | None]


def run_other(cmdlet: Cmdlet) -> Value:
    """What it gives may hold whatever it was handed."""
    handed = values.sources(cmdlet.piped, *cmdlet.bound.values())
    for host in values.words(cmdlet.value("computername") + cmdlet.value("serverinstance") + cmdlet.value("server")):
        if host != ".":
            cmdlet.walker.contact(host.partition("\\")[0], cmdlet.scope, cmdlet.program, credentials=handed)
    return values.unknown(handed)


def _describe(cmdlet: Cmdlet) -> Value:
    """Processes, services and WMI objects stand for their names, which rules then see in the pipeline."""
    return (
        [join([cmdlet.text("name"), cmdlet.text("query")]).strip()]
        if cmdlet.bound.keys() & {"name", "query"}
        else ["*"]
    )


def _children(cmdlet: Cmdlet) -> Value:
    found: Value = []
    wanted = values.words(cmdlet.value("include") + cmdlet.value("filter"))
    for word in cmdlet.paths() or ["."]:
        if word[:4].lower() == "env:" or names.is_registry(word):
            content = cmdlet.read(word)
            found += [word] if names.is_registry(word) else values.from_stream(content)
            continue
        folder, _, last = names.path(word).rpartition("/")
        if not paths.has_glob(last):
            folder, last = names.path(word).rstrip("/"), "?" if cmdlet.has("exclude") else "*"
        elif not folder and word[0] not in "/\\":
            folder = "."
        between = paths.BELOW if cmdlet.has("recurse") else "/"
        found += [names.respelled(word, folder + between + pattern) for pattern in wanted or [last]]
    return found


def _where(cmdlet: Cmdlet) -> Value:
    """Of everything in a folder, only some is left."""
    for block in cmdlet.value("filterscript"):
        if isinstance(block, Block):
            cmdlet.shell.for_each("_", values.unknown(), block)
    return [
        names.respelled(item, item[:-1] + "?") if isinstance(item, str) and item.endswith("/*") else item
        for item in cmdlet.piped
    ]


def _remove(cmdlet: Cmdlet) -> None:
    wanted = values.words(cmdlet.value("include") + cmdlet.value("filter"))
    for word in cmdlet.paths():
        for pattern in wanted or [""]:
            target = names.respelled(word, word.removesuffix("*") or ".") if pattern else word
            cmdlet.delete(target, cmdlet.has("recurse"), pattern)


def _read(cmdlet: Cmdlet) -> Value:
    return values.from_stream(concatenate([cmdlet.read(word) for word in cmdlet.paths()] or [UNSEEN]))


def _search(cmdlet: Cmdlet) -> Value:
    is_listing = any(isinstance(item, str) and paths.has_glob(item) and "/" in item for item in cmdlet.piped)
    return _read(cmdlet) if cmdlet.has("path") or is_listing else values.unknown(values.sources(cmdlet.piped))


def _item(cmdlet: Cmdlet) -> Value:
    return _read(cmdlet) if cmdlet.text("path")[:4].lower() == "env:" else cmdlet.input("path")


def _write(cmdlet: Cmdlet) -> Value:
    adds = cmdlet.program == "add-content" or cmdlet.has("append")
    content = cmdlet.bound.get("value", cmdlet.value("inputobject") or cmdlet.piped)
    for word in values.words(cmdlet.value("path")):
        cmdlet.write(word, values.as_stream(content), replaces=not adds)
    return content if cmdlet.program == "tee-object" else []


def _clear(cmdlet: Cmdlet) -> None:
    for word in cmdlet.paths():
        cmdlet.write(word, NOTHING)


def _create(cmdlet: Cmdlet) -> Value:
    path = join([word for word in (cmdlet.text("path"), cmdlet.text("name")) if word], "\\")
    if path[:4].lower() == "env:":
        names.set_variable(path[4:].lstrip("\\"), cmdlet.text("value"), cmdlet.scope)
    elif names.is_registry(path):
        cmdlet.registry("write", path, content=cmdlet.text("value"))
    elif not cmdlet.text("itemtype").lower().startswith("d") and not cmdlet.text("type").lower().startswith("d"):
        cmdlet.write(path, values.as_stream(cmdlet.input("value") or values.unknown()), cmdlet.has("force"))
    return [path]


def _property(action: Action) -> Handler:
    def change(cmdlet: Cmdlet) -> Value:
        for word in cmdlet.paths():
            if names.is_registry(word):
                cmdlet.registry(action, word, cmdlet.text("name"), cmdlet.text("value"))
        return values.unknown()

    return change


def _copy(cmdlet: Cmdlet) -> None:
    whole = cmdlet.has("recurse") or cmdlet.program == "compress-archive"
    cmdlet.copy(cmdlet.paths(), cmdlet.text("destination") or ".", whole)


def _unpack(cmdlet: Cmdlet) -> None:
    folder = cmdlet.locate(cmdlet.text("destination") or ".")
    cmdlet.walker.unpacked[folder] = values.sources(_read(cmdlet))


def _compile(cmdlet: Cmdlet) -> None:
    fetched = [source for source in values.sources(*cmdlet.bound.values()) if source.kind in ("download", "decoded")]
    cmdlet.walker.flow(tuple(fetched), "code", cmdlet.program, cmdlet.program)


def _request(cmdlet: Cmdlet) -> Value:
    files = [cmdlet.read(word) for word in values.words(cmdlet.value("infile"))]
    for form in cmdlet.value("form"):
        fields = [word for value in form.values() for word in values.words(value)] if isinstance(form, dict) else []
        files += [cmdlet.read(word) for word in fields if re.search(r"[\\/]|^\.", word)]
    sent = cmdlet.value("body") + cmdlet.value("form") + cmdlet.piped
    body = concatenate([*files, values.as_stream(sent)])
    logins = values.words(cmdlet.value("headers") + cmdlet.value("token") + cmdlet.value("credential"))
    url = cmdlet.text("uri")
    if cmdlet.text("method").lower() == "delete":
        cmdlet.walker.note_run("curl", ("-X", "DELETE", url), cmdlet.scope)
    answer = cmdlet.walker.fetch(url, cmdlet.scope, cmdlet.program, body, logins)
    proxies = values.words(cmdlet.value("proxy"))
    cmdlet.walker.send_by_proxy(proxies, values.sources([url, *logins], sent), cmdlet.program)
    if cmdlet.has("outfile"):
        cmdlet.write(cmdlet.text("outfile"), answer)
    return values.from_stream(answer)


def _transfer(cmdlet: Cmdlet) -> None:
    source, target = cmdlet.text("source"), cmdlet.text("destination")
    if is_url(target):
        cmdlet.walker.fetch(target, cmdlet.scope, cmdlet.program, cmdlet.read(source))
    elif is_url(source):
        cmdlet.write(target or source.rpartition("/")[2], cmdlet.walker.fetch(source, cmdlet.scope, cmdlet.program))


def _mail(cmdlet: Cmdlet) -> None:
    files = [cmdlet.read(word) for word in values.words(cmdlet.input("attachments"))]
    body = concatenate([*files, values.as_stream(cmdlet.value("body") + cmdlet.value("subject"))])
    cmdlet.walker.contact(cmdlet.text("smtpserver"), cmdlet.scope, cmdlet.program, body)


def _look_up(cmdlet: Cmdlet) -> None:
    cmdlet.walker.contact(values.text(cmdlet.input("name")), cmdlet.scope, cmdlet.program)


def _start(cmdlet: Cmdlet) -> Value:
    program = values.text(cmdlet.input("path"))
    if is_url(program):
        cmdlet.walker.fetch(program, cmdlet.scope, cmdlet.program)
    elif arguments := cmdlet.text("argumentlist"):
        line = join([names.command_line([program]), arguments])
        cmdlet.walker.execute(values.as_stream([line]), cmdlet.scope.child(cmdlet.program), cmdlet.program, "cmd")
    elif program:
        programs.run(cmdlet.walker, [program], cmdlet.scope.child(cmdlet.program), NOTHING)
    return values.unknown()


def _invoke(cmdlet: Cmdlet) -> Value:
    shell, outer = cmdlet.shell, cmdlet.scope
    if cmdlet.has("computername") or cmdlet.has("session"):
        run_other(cmdlet)
        shell.scope = outer.elsewhere(cmdlet.program, "remote", "~")
    blocks = [item for item in cmdlet.value("scriptblock") if isinstance(item, Block)]
    output = [item for block in blocks for item in shell.call(block, cmdlet.value("argumentlist"))]
    shell.scope = outer
    return output


def _for_each(cmdlet: Cmdlet) -> Value:
    output: Value = []
    for item in (item for name in ("begin", "process", "parallel", "end") for item in cmdlet.value(name)):
        output += cmdlet.shell.for_each("_", cmdlet.piped, item) if isinstance(item, Block) else cmdlet.piped
    return output


def _set_alias(cmdlet: Cmdlet) -> None:
    cmdlet.shell.aliases[cmdlet.text("name").lower()] = cmdlet.text("value")


def _set_variable(cmdlet: Cmdlet) -> None:
    cmdlet.shell.variables[cmdlet.text("name").lower()] = cmdlet.input("value")


def _show(cmdlet: Cmdlet) -> None:
    cmdlet.walker.show(values.as_stream(cmdlet.input("object")))


def _encode(cmdlet: Cmdlet) -> Value:
    content = _read(cmdlet) if cmdlet.has("path") else cmdlet.piped
    return values.from_stream(Data(None, disguise(values.sources(content), cmdlet.program)))


_WEB = "uri | outfile method body headers infile form token proxy contenttype useragent timeoutsec"
_TABLE: dict[str, tuple[str, Handler]] = {
    "remove-item clear-item": ("path", _remove),
    "get-childitem": ("path filter | depth attributes", _children),
    "get-content import-csv import-clixml": ("path | totalcount tail delimiter", _read),
    "select-string": ("pattern path | context", _search),
    "format-hex": ("path", _encode),
    "get-item resolve-path convert-path": ("path", _item),
    "set-content add-content out-file tee-object export-csv export-clixml": ("path value | inputobject width", _write),
    "clear-content": ("path", _clear),
    "new-item set-item": ("path value | name itemtype type target", _create),
    "set-itemproperty new-itemproperty": ("path name value | propertytype type", _property("write")),
    "remove-itemproperty clear-itemproperty": ("path name", _property("delete")),
    "get-itemproperty get-itempropertyvalue": ("path name", _property("read")),
    "move-item rename-item": (
        "path destination | newname",
        lambda cmdlet: cmdlet.move(cmdlet.paths(), cmdlet.text("destination") or "."),
    ),
    "copy-item compress-archive": ("path destination | compressionlevel", _copy),
    "expand-archive": ("path destination", _unpack),
    "add-type": ("typedefinition", _compile),
    "invoke-webrequest invoke-restmethod": (_WEB, _request),
    "start-bitstransfer": ("source destination | transfertype", _transfer),
    "send-mailmessage": ("to subject body smtpserver | from attachments", _mail),
    "resolve-dnsname test-connection test-netconnection": ("name | computername port type count", _look_up),
    "start-process invoke-item": ("path argumentlist | verb windowstyle workingdirectory", _start),
    "invoke-command start-job start-threadjob measure-command": ("scriptblock | computername session", _invoke),
    "invoke-expression": ("command", lambda cmdlet: cmdlet.shell.run_value(cmdlet.input("command"), cmdlet.program)),
    "foreach-object": ("process | begin end parallel", _for_each),
    "where-object": ("filterscript", _where),
    "select-object sort-object out-string get-unique": ("property", lambda cmdlet: cmdlet.piped),
    "write-output": ("inputobject", lambda cmdlet: cmdlet.input("inputobject")),
    "write-host out-host": ("object | foregroundcolor", _show),
    "out-null": ("", lambda _: None),
    "set-location push-location": ("path", lambda cmdlet: cmdlet.enter(cmdlet.text("path") or "~")),
    "get-location": ("", lambda cmdlet: [cmdlet.scope.cwd]),
    "join-path": (
        "path childpath",
        lambda cmdlet: [values.text(cmdlet.input("path") + cmdlet.value("childpath"), "\\")],
    ),
    "new-temporaryfile": ("", lambda _: [names.FOLDERS["temp"] + "\\new.tmp"]),
    "get-command get-alias": ("name", lambda cmdlet: cmdlet.value("name")),
    "get-process get-service get-wmiobject get-ciminstance": ("name | query", _describe),
    "set-alias": ("name value", _set_alias),
    "set-variable": ("name value", _set_variable),
    "new-object": (
        "typename argumentlist | comobject property",
        lambda cmdlet: dotnet.construct(cmdlet, cmdlet.text("typename"), values.words(cmdlet.value("argumentlist"))),
    ),
}
HANDLERS = {name: entry for listed, entry in _TABLE.items() for name in listed.split()}
