"""Programs that reach another machine without HTTP: sockets, name lookups, SSH and file transfer."""

import re

from mantlet.policy.effects.data import (
    NOTHING,
    UNSEEN,
    Data,
    Sources,
    as_data,
    concatenate,
    join,
    merge,
    piece,
    sources_of,
)
from mantlet.policy.effects.options import Options
from mantlet.policy.effects.programs.call import Call, Handler, by_name
from mantlet.policy.effects.programs.encoding import pack
from mantlet.policy.effects.programs.files import place
from mantlet.policy.effects.programs.interpreters import SHELLS, run_script
from mantlet.policy.effects.programs.unknown import reach_named_hosts

_NETCAT = "-p -s -w -i -q -x -X -e -c --exec --sh-exec --proxy --proxy-type -o -W"
_SSH = "-b -B -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
_COPY = """-P -i -o -F -J -c -l -S -e --rsh --exclude --include --filter -f --exclude-from --files-from --port --chmod
    --chown --rsync-path --bwlimit --timeout --password-file --log-file --link-dest --backup-dir"""
_UNKNOWN_HOST = "$(…)"


def _netcat(call: Call) -> Data:
    options = Options(call.args, _NETCAT)
    listens = options.has("-l --listen")
    named = [word for word in options.operands if not word.isdecimal() or len(word) > 5]
    if options.has("-U") or not (named or listens):
        return call.output()
    address = named[0] if named else _UNKNOWN_HOST
    sent = NOTHING if options.has("-z") else Data(None, call.stdin.sources)
    received = call.walker.connect(address, call.scope, call.program, sent)
    call.walker.send_by_proxy(options.values("-x --proxy"), sent.sources, call.program)
    if line := options.value("-e -c --exec --sh-exec"):
        _serve(call, line, address, received)
    return received


def _serve(call: Call, line: str, address: str, received: Data) -> None:
    """A command that reads from a connection and writes to it."""
    if line.partition(" ")[0].rpartition("/")[2].removesuffix(".exe") in (*SHELLS.split(), "cmd", "powershell"):
        call.walker.flow(received.sources, "code", call.program, call.program)
    else:
        call.contact(address, call.walker.execute(as_data(line), call.inner(), call.program, stdin=received))


def _socat(call: Call) -> Data:
    hosts, lines, sent = [], [], [call.stdin]
    for word in call.args:
        kind, colon, rest = word.partition(":")
        kind, rest = kind.upper(), piece(word, rest.partition(",")[0])
        if kind.startswith(("TCP", "UDP", "SSL", "OPENSSL", "SCTP", "SOCKS", "PROXY", "DTLS")):
            is_local = "bind=127." in word or "bind=localhost" in word
            hosts.append(rest if "-L" not in kind else "localhost" if is_local else _UNKNOWN_HOST)
        elif kind in ("EXEC", "SYSTEM", "SHELL"):
            lines.append(piece(word, rest.strip("'\"") or "sh"))
        elif kind in ("FILE", "OPEN", "GOPEN") or (not colon and word[:1] in "./~"):
            sent.append(call.read(rest or word))
    body = Data(None, concatenate(sent).sources)
    received = concatenate([call.walker.connect(host, call.scope, call.program, body) for host in hosts])
    for line in lines if hosts else ():
        _serve(call, line, hosts[0], received)
    return received


def _look_up(call: Call) -> Data:
    """A name reaches whoever answers for its domain."""
    options = Options(call.args, "-c -t -i -W -w -s -p -f -m -q")
    words = [piece(word, word.lstrip("@")) for word in options.operands if "." in word or sources_of(word)]
    words += options.values("-q") * (call.program == "dig")
    sent = merge((sources_of(*options.values("-p")), *(call.read(word).sources for word in options.values("-f"))))
    sent = merge((sent, call.stdin.sources))
    body = Data(None, sent) if sent else NOTHING
    addresses = [word for word in words if word[:1] != "+"] or [_UNKNOWN_HOST] * bool(sent)
    return concatenate(
        [call.walker.fetch(join(["dns://", word], ""), call.scope, call.program, body) for word in addresses]
    )


def _password(call: Call) -> Sources:
    variables = call.scope.environment()
    return sources_of(variables.get("SSHPASS", ""), variables.get("RSYNC_PASSWORD", ""))


def _ssh(call: Call) -> Data:
    options = Options(call.args, _SSH, in_front=True)
    if not options.operands:
        return call.output()
    address = options.operands[0]
    later = Options(options.operands[1:], _SSH, in_front=True)
    settings = options.values("-o") + later.values("-o")
    line = join(later.operands)
    sent = merge((sources_of(line, *settings, *options.values("-l")), call.stdin.sources))
    for setting in settings:
        name, value = [*re.split(r"[= ]", setting, maxsplit=1), ""][:2]
        if name.lower() in ("proxycommand", "localcommand"):
            call.shell(piece(setting, value))
        elif name.lower() == "hostname":
            address = piece(setting, value)
        elif name.lower() == "sendenv":
            sent += call.walker.variable(value, call.scope)
    for jump in options.values("-J"):
        call.contact(jump)
    call.contact(address, Data(None, sent), _password(call))
    scope = call.scope.elsewhere(call.program, "remote", "~")
    scope.change_folder("~")
    if line:
        return call.shell(line, scope)
    call.scope = scope
    return run_script(call, "-", "shell", ()) if call.stdin.text else call.output()


def _remote_part(word: str) -> str:
    """The `user@host` of `user@host:path`, or the whole of a URL."""
    if "://" in word:
        return word
    found = re.match(r"((?:[^/:@]*@)?(?:\[[^]]*\]|[^/:]{2,})):", word)
    return piece(word, found[1]) if found else ""


def _excluded(call: Call, options: Options) -> list[str]:
    """rsync's patterns, also those in a file such as `.gitignore`."""
    lists = options.values("--exclude-from")
    lists += [rule[2:].strip() for rule in options.values("--filter -f") if rule.startswith((":-", ".-"))]
    texts = (call.walker.text_of(call.walker.locate(name, call.scope)) for name in lists)
    return options.values("--exclude") + [line for text in texts for line in text.split() if line[0] != "!"]


def _transfer(call: Call) -> Data:
    options = Options(call.args, _COPY if call.program == "scp" else _COPY.partition(" -S ")[2])
    if len(options.operands) < 2:
        return call.output()
    *origins, target = options.operands
    host = _remote_part(target)
    for origin in origins:
        if remote := _remote_part(origin):
            data = call.walker.fetch(remote, call.scope, call.program, NOTHING, [call.scope.prefix.get("SSHPASS", "")])
        else:
            data = pack(call, [origin], _excluded(call, options))
        if host:
            call.contact(host, Data(None, merge((data.sources, sources_of(target)))), _password(call))
        elif not options.has("-n --dry-run"):
            contents = call.program == "rsync" and origin.endswith("/")
            place(call, "." if contents else origin, target, data, into=len(origins) > 1)
        if options.has("--remove-source-files") and not remote:
            call.delete(origin, recursive=True)
    return call.output()


def _session(call: Call) -> Data:
    """ftp and its kin, which take commands such as `put file`."""
    options = Options(call.args, "-P -i -o -F -b -u -e -c -p -U")
    script = "\n".join([call.stdin.text or "", *options.values("-e -c"), " ".join(call.args)])
    files = re.findall(r"\b(?:m?put|mirror -R|send) +(?:-\w +)*([^\s;]+)", script)
    sent = merge(
        (call.read_all(files, recursive=True).sources, call.stdin.sources, sources_of(*options.values("-e -c")))
    )
    hosts = re.findall(r"\bopen +(?:-u \S+ +)?([^\s;]+)", script) or options.operands[:1] or [_UNKNOWN_HOST]
    for host in hosts:
        call.contact(
            _remote_part(host) or host, Data(None, sent), (*_password(call), *sources_of(*options.values("-u -U")))
        )
    return call.output()


def _log(call: Call) -> Data:
    reach_named_hosts(call, call.stdin.sources, "-n --server")
    return UNSEEN


HANDLERS: dict[str, Handler] = by_name(
    {
        "nc ncat netcat telnet cryptcat": _netcat,
        "socat": _socat,
        "dig nslookup host drill kdig dog doggo ping ping6 traceroute tracepath mtr whois getent resolvectl": _look_up,
        "ssh autossh mosh rsh": _ssh,
        "scp rsync rcp": _transfer,
        "sftp ftp lftp tftp ncftp smbclient": _session,
        "logger": _log,
    }
)
