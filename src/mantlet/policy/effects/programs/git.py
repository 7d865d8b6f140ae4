"""git: the hosts that it reaches, what it takes into the repository, and the commands in its settings."""

import re
from pathlib import Path

from mantlet.files import project_root
from mantlet.policy.effects.data import NOTHING, Data, Sources, as_data, is_known, join, merge, piece, sources_of
from mantlet.policy.effects.model import Contact, Selection, Staging
from mantlet.policy.effects.options import Options
from mantlet.policy.effects.patches import apply_patch
from mantlet.policy.effects.programs.call import Call, Handler
from mantlet.policy.effects.recorder import PROCESS_STEPS
from mantlet.policy.effects.scope import Scope

_RUNS = r"(?i)core\.(?:pager|editor|sshcommand|fsmonitor|askpass)|sequence\.editor|diff\.external|.*\.(?:cmd|textconv)"
_COMMAND_VARIABLES = ("GIT_SSH_COMMAND", "GIT_EXTERNAL_DIFF", "GIT_PAGER", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR")
_MESSAGE = "-m --message -F --file --author --trailer -C -c --date"
_TRANSFER = "-b --branch --depth -o --origin --push-option -c --config --filter --reference -j --repo --upload-pack"


def _git(call: Call) -> Data:
    if not call.args:
        return call.output()
    if call.options:
        options = Options(call.options, "-C -c --git-dir --work-tree")
        call.scope = call.scope.child()
        for folder in options.values("-C"):
            call.scope.change_folder(folder)
        for setting in options.values("-c"):
            name, _, value = setting.partition("=")
            _apply_setting(call, name, piece(setting, value))
    for name, line in call.scope.environment().items():
        if name in _COMMAND_VARIABLES and is_known(line):
            call.shell(line, Scope(call.scope.cwd, call.scope.place, (*call.scope.wrappers, "git")))
    handler = _SUBCOMMANDS.get(call.args[0])
    return handler(call) if handler else call.output()


def _apply_setting(call: Call, name: str, value: str) -> None:
    if name.lower() == f"alias.{call.args[0]}".lower():
        line = piece(value, value[1:]) if value.startswith("!") else join(["git", value])
        call.shell(join([line, *call.args[1:]]))
    elif re.fullmatch(_RUNS, name[:200]) and call.args[0] != "config":
        call.shell(value)
    elif name.lower() in ("user.name", "user.email"):
        call.walker.flow(sources_of(value), "repository", call.scope.cwd, "git", "body")
    elif name.lower().endswith(".proxy"):
        call.scope.prefix = {**call.scope.prefix, "all_proxy": value}
    elif name.lower().endswith("insteadof"):
        _reach(call, piece(join([*call.options, *call.args]), name[4:].rpartition(".")[0]), NOTHING)
    elif name.lower().endswith(".extraheader") and "://" in name:
        call.contact(name[5:].rpartition(".")[0], NOTHING, sources_of(value))
    elif name.lower().endswith((".url", ".pushurl")):
        _reach(call, value, NOTHING)


def _is_address(word: str) -> bool:
    return not word.startswith("file:") and ("://" in word or bool(re.match(r"[^/:]*[@.][^/:]*:", word)))


def _logins(call: Call) -> Sources:
    variables = [value for name, value in call.scope.prefix.items() if name.startswith(("GIT", "GH_", "GL_"))]
    return sources_of(*call.options, *variables, *Options(call.args, "-c --config").values("-c --config"))


def _reach(call: Call, address: str, body: Data) -> None:
    if "://" not in address and is_known(address):
        address = piece(address, "ssh://" + address.replace(":", "/", 1))
    call.contact(address, body, _logins(call))


def _transfer(call: Call) -> Data:
    options = Options(call.args[1:], _TRANSFER)
    remote, *rest = [*options.values("--repo"), *options.operands] or [""]
    sent = sources_of(*rest, *options.values("-b --branch -o --push-option"))
    body = Data(None, sent) if sent or call.args[0] == "push" else NOTHING
    if _is_address(remote) or not is_known(remote) or sources_of(remote):
        _reach(call, remote, body)
        if call.args[0] == "clone":
            folder = rest[0] if rest else remote.rstrip("/").rpartition("/")[2].removesuffix(".git")
            call.walker.folders.add(call.walker.locate(folder or ".", call.scope))
    elif sent or _logins(call):  # Only then is it worth a process to learn where the remote is.
        remotes = call.walker.remotes(call.scope.cwd)
        for address in remotes.get(remote or "origin", ["$(…)"] if sent else []):
            if _is_address(address) or sent:
                _reach(call, re.sub(r"(?<=://)[^/]*@", "", address), body)
    return call.output()


def _remote(call: Call) -> Data:
    """A new remote is a destination, since every later push takes what its address holds there."""
    if call.args[1:2] in (["add"], ["set-url"]):
        for word in filter(_is_address, call.args[2:]):
            _reach(call, word, Data(None) if call.args[0] == "remote" else NOTHING)
    elif "foreach" in call.args:
        return call.shell(join(Options(call.args[call.args.index("foreach") + 1 :], in_front=True).operands))
    return call.output()


def _config(call: Call) -> Data:
    operands = [word for word in Options(call.args[1:], "-f --file").operands if word != "set"]
    if operands[1:]:
        contacts = call.walker.effects.contacts
        before = len(contacts)
        _apply_setting(call, operands[0], operands[1])
        contacts[before:] = [Contact(*contact[:3], sends=True) for contact in contacts[before:]]
    return call.output()


def _add(call: Call) -> Data:
    options = Options(call.args[1:], "--chmod")
    if not options.has("-n --dry-run"):
        everything = [":/"] if options.has("-A --all -u --update") else []
        files: Selection = (
            "all" if options.has("-f --force --add") else "tracked" if options.has("-u --update") else "unignored"
        )
        _stage(call, Staging(call.scope.cwd, files, tuple(options.operands or everything)))
    return NOTHING


def _commit(call: Call) -> Data:
    options = Options(call.args[1:], _MESSAGE)
    authors = [value for name, value in call.scope.environment().items() if name.startswith(("GIT_AUTH", "GIT_COMM"))]
    message = merge(
        (sources_of(*call.args, *authors), *(call.read(word).sources for word in options.values("-F --file")))
    )
    call.walker.flow(message, "repository", call.scope.cwd, "git", "body")
    if call.args[0] == "commit" and not options.has("--dry-run"):
        updated = [":/"] if options.has("-a --all") else options.operands
        _stage(call, Staging(call.scope.cwd, "tracked", tuple(updated)))
        _stage(call, Staging(call.scope.cwd, "staged", (":/",)))
    return call.output()


def _stage(call: Call, staging: Staging) -> None:
    """Stagings of one kind are joined, since each takes a process to look into."""
    if call.scope.place != "local" or not staging.pathspecs:
        return
    stagings = call.walker.effects.stagings
    for index, earlier in enumerate(stagings):
        if earlier[:2] == staging[:2]:
            call.walker.spend(len(earlier.pathspecs) // 8)
            stagings[index] = earlier._replace(pathspecs=tuple(dict.fromkeys(earlier.pathspecs + staging.pathspecs)))
            return
    call.walker.spend(PROCESS_STEPS // 2)
    stagings.append(staging)


def _apply(call: Call) -> Data:
    options = Options(call.args[1:], "-p --directory")
    text = call.read_all(options.operands).text
    if text and not options.has("--check --stat"):
        apply_patch(call.walker, text, call.scope, "git")
    return call.output()


def _top_level(call: Call) -> Data:
    if "--show-toplevel" not in call.args or "$" in call.scope.cwd or call.scope.place != "local":
        return call.output()
    return as_data(project_root(Path(call.scope.cwd)).as_posix())


def _run_each(call: Call) -> Data:
    """`rebase --exec` and `bisect run`."""
    for line in Options(call.args[1:], "-x --exec").values("-x --exec"):
        call.shell(line)
    return call.run(call.args[2:]) if call.args[1:2] == ["run"] else call.output()


def _diff(call: Call) -> Data:
    if "--no-index" not in call.args:
        return call.output()
    return Data(None, call.read_all(Options(call.args[1:]).operands, recursive=True).sources)


_SUBCOMMANDS: dict[str, Handler] = {
    **dict.fromkeys(("push", "pull", "fetch", "clone", "ls-remote"), _transfer),
    **dict.fromkeys(("remote", "submodule"), _remote),
    **dict.fromkeys(("commit", "tag", "notes", "merge", "stash", "branch", "checkout", "switch"), _commit),
    **dict.fromkeys(("add", "stage", "update-index"), _add),
    **dict.fromkeys(("rebase", "bisect"), _run_each),
    "config": _config,
    "apply": _apply,
    "rev-parse": _top_level,
    "diff": _diff,
}
HANDLERS: dict[str, Handler] = {"git": _git}
