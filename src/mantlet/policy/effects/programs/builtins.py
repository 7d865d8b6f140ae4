"""The shell's own commands, and the small programs whose output is worked out to follow a path or a command."""

import posixpath
import re

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import (
    NOTHING,
    UNSEEN,
    Data,
    as_data,
    as_word,
    is_known,
    join,
    piece,
    sources_of,
    through,
)
from mantlet.policy.effects.model import Source
from mantlet.policy.effects.options import Options
from mantlet.policy.effects.programs.call import Call, Handler, by_name
from mantlet.policy.effects.programs.filters import changed, cut_step
from mantlet.policy.effects.programs.interpreters import run_script


def _change_folder(call: Call) -> Data:
    operands = Options(call.args).operands
    if call.program == "popd" or operands[:1] == ["-"]:
        operands = [call.walker.value_of("OLDPWD", call.scope)]
    call.walker.show_in_error(join(operands))
    call.scope.change_folder(operands[0] if operands else "~")
    return NOTHING


def _declare(call: Call) -> Data:
    options = Options(call.args)
    if not options.operands:
        return environment(call)
    if options.has("-p"):
        return as_data(join([call.walker.value_of(name, call.scope) for name in options.operands]))
    for word in options.operands:
        name, equals, value = word.partition("=")
        if equals:
            is_reference = options.has("-n") and call.program != "export"
            value = call.walker.value_of(value, call.scope) if is_reference else piece(word, value)
            earlier = [call.walker.value_of(name[:-1], call.scope)] if name.endswith("+") else []
            call.scope.variables[name.rstrip("+")] = join([*earlier, value], "")
        elif not is_known(word):  # `export $(cat .env | xargs)`
            call.walker.env_files += [source.name for source in sources_of(word) if source.kind == "file"]
        if call.program == "export" or options.has("-x"):
            call.scope.export(name)
    return NOTHING


def environment(call: Call) -> Data:
    """A dump of every variable, those that the call has set or loaded included."""
    own = sources_of(*call.scope.variables.values(), *call.scope.prefix.values())
    return Data(None, (*call.walker.whole_environment(), *own), lined=not own)


def _printenv(call: Call) -> Data:
    wanted = Options(call.args).operands
    if not wanted:
        return environment(call)
    return as_data(
        join([call.scope.prefix.get(name) or call.walker.value_of(name, call.scope) for name in wanted], "\n")
    )


def _set(call: Call) -> Data:
    if not call.args:
        return environment(call)
    if call.args[0] == "--" or call.args[0][:1] not in "-+":
        call.scope.arrays["@"] = list(call.args[call.args[0] == "--" :])
    return NOTHING


def _shift(call: Call) -> Data:
    if "@" in call.scope.arrays:
        call.scope.arrays["@"] = call.scope.arrays["@"][1:]
    return NOTHING


def _unset(call: Call) -> Data:
    call.scope.variables.update(dict.fromkeys(Options(call.args).operands, ""))
    return NOTHING


def _read(call: Call) -> Data:
    options = Options(call.args, "-p -d -n -N -t -u -a -i" if call.program == "read" else "-d -n -s -u")
    line = as_word(call.stdin if call.stdin != NOTHING else UNSEEN)
    if call.program != "read" or options.has("-a"):
        name = options.value("-a") or next(iter(options.operands), "MAPFILE")
        call.scope.arrays[name] = [piece(line, text) for text in line.splitlines()]
        return NOTHING
    names = options.operands or ["REPLY"]
    separator = call.scope.prefix.get("IFS", "")[:1]
    fields = line.partition("\n")[0].split(separator or None, len(names) - 1)
    for index, name in enumerate(names):
        if options.has("-n -N") and sources_of(line):
            value = as_word(changed(call.stdin, "read"))
        elif is_known(line) or len(names) == 1:
            value = piece(line, "".join(fields[index : index + 1]))
        elif separator:
            value = as_word(through(call.stdin, cut_step(separator, f"{index + 1}" + "-" * (index + 1 == len(names)))))
        else:
            value = line
        call.scope.variables[name] = value
    return NOTHING


def _eval(call: Call) -> Data:
    return call.walker.execute(as_data(join(call.args)), call.scope, "eval", stdin=call.stdin, lenient=True)


def _source(call: Call) -> Data:
    if not call.args:
        return NOTHING
    if not call.args[0].startswith("/dev/"):
        call.walker.env_files.append(call.walker.locate(call.args[0], call.scope))
    return run_script(call, call.args[0], "shell", call.args[1:], sourced=True)


def _alias(call: Call) -> Data:
    for word in call.args:
        name, equals, text = word.partition("=")
        if equals:
            call.shell(piece(word, text))  # A later command of the same shell may use it.
            call.walker.aliases[name] = text
    return NOTHING


def _trap(call: Call) -> Data:
    operands = Options(call.args).operands
    return call.shell(operands[0]) if operands[1:] and operands[0] != "-" else NOTHING


def _print_folder(call: Call) -> Data:
    return as_data(call.walker.value_of("PWD", call.scope))


def _path_part(call: Call) -> Data:
    operands = Options(call.args).operands
    if not operands or not is_known(operands[0]):
        return call.output(sources_of(*operands))
    path = operands[0]
    if call.program == "dirname":
        text = posixpath.dirname(path.rstrip("/")) or ("/" if path[:1] == "/" else ".")
    elif call.program == "basename":
        text = posixpath.basename(path.rstrip("/")).removesuffix("".join(operands[1:2]))
    else:
        text = call.walker.locate(path, call.scope)
    return as_data(piece(path, text))


def _make_temporary(call: Call) -> Data:
    return Data(f"/tmp/tmp.{len(call.walker.effects.runs):04}")


def _which(call: Call) -> Data:
    operands = Options(call.args).operands
    return Data(f"/usr/bin/{operands[0]}") if operands and re.fullmatch(r"[\w.+-]+", operands[0]) else call.output()


def _list_names(call: Call) -> Data:
    """What `ls` prints stands for each name below its folder."""
    operands = Options(call.args, "-I --ignore -w -L -P").operands or ["."]
    accesses = [call.walker.touch("list", word, call.scope, call.program)[0] for word in operands]
    if len(operands) > 1 or not is_known(operands[0]):
        return call.output()
    name = operands[0] if paths.has_glob(operands[0]) else f"{accesses[0].named}{paths.BELOW}*"
    return Data(name, (Source("output", call.program),))


def _silent(call: Call) -> Data:
    return NOTHING


def _about_machine(call: Call) -> Data:
    return call.output(sources_of(*call.args))


def _processes(call: Call) -> Data:
    shows_variables = any(re.fullmatch(r"[auxw]*e[auxw]*|-[a-z]*E[a-z]*", word) for word in call.args)
    return call.output(environment(call).sources if shows_variables else ())


HANDLERS: dict[str, Handler] = by_name(
    {
        "cd pushd popd chdir": _change_folder,
        "export declare typeset local readonly": _declare,
        "printenv": _printenv,
        "set": _set,
        "shift": _shift,
        "unset": _unset,
        "read mapfile readarray": _read,
        "eval": _eval,
        "source .": _source,
        "alias": _alias,
        "trap": _trap,
        "pwd": _print_folder,
        "dirname basename realpath readlink": _path_part,
        "mktemp": _make_temporary,
        "which": _which,
        "ps": _processes,
        "ls tree exa eza": _list_names,
        ": true false test [ exit return break continue wait sleep shopt umask ulimit hash let getopts": _silent,
        "chmod chown chgrp chattr setfacl kill pkill killall disown clear sync unalias": _silent,
        # They take the names of private files without showing what those hold.
        """stat file du df type whereis lsattr getfacl namei lsof date whoami id uname hostname nproc pgrep man help
        ssh-add ssh-keygen keychain mantlet""": _about_machine,
    }
)
