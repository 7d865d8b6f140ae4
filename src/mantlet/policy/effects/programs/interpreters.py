"""Shells and interpreters: where each takes its code from."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import NOTHING, Data, as_data, join, merge, sources_of
from mantlet.policy.effects.model import Script
from mantlet.policy.effects.options import Options
from mantlet.policy.effects.programs.call import Call, Handler, by_name
from mantlet.policy.effects.programs.editing import edit_in_place
from mantlet.policy.effects.programs.spelling import canonical_name
from mantlet.policy.effects.programs.unknown import reach_named_hosts, run_unknown
lazy from mantlet.policy import windows

SHELLS = "sh bash zsh dash ksh ash mksh fish csh tcsh rbash yash posh"


class Interpreter(NamedTuple):
    language: str
    inline: str
    """The options that hold code."""
    valued: str = ""

    def __call__(self, call: Call) -> Data:
        args = call.args
        if self.language == "perl":  # `-i.bak` and `-MPOSIX` carry a value that is no run of options.
            args = [found[0] if (found := re.match(r"-[a-df-hj-z0-9]*?[iMmIFx]", word)) else word for word in args]
        options = Options(args, f"{self.inline} {self.valued}", in_front=True, last="-c -m")
        operands = options.operands
        if self.language == "python" and (module := options.value("-m")):
            script = paths.absolute(module.replace(".", "/") + ".py", call.scope.cwd)
            if script in call.walker.files or paths.is_file(script):
                return run_script(call, script, self.language, operands)
            return call.run([module, *operands])
        if code := options.values(self.inline):
            return self._run_inline(call, options, join(code, "\n"))
        if call.program in ("deno", "bun", "tsx") and operands[:1] in (["run"], ["eval"], ["watch"]):
            rest = Options(operands[1:], self.valued, in_front=True).operands
            if operands[0] == "eval":
                return self._run_inline(call, options, join(rest))
            operands = rest
        for path in options.values("--env-file"):
            call.walker.env_files.append(call.walker.locate(path, call.scope))
        if script := options.value("-f") or next(iter(operands), ""):
            if self.language == "node" and paths.is_file(paths.absolute(f"{script}.js", call.scope.cwd)):
                script = f"{script}.js"
            return run_script(call, script, self.language, operands[1:])
        return run_script(call, "-", self.language, ()) if call.stdin != NOTHING else call.output()

    def _run_inline(self, call: Call, options: Options, code: str) -> Data:
        given = merge((sources_of(*options.operands), call.variables()))
        stdin = call.stdin
        if self.language in ("perl", "ruby") and options.has("-n -p -i"):
            if options.has("-i"):
                edit_in_place(call, options.operands, code)
            else:
                stdin = call.read_all(options.operands)
        modules = "".join(f"\nuse {word[2:]};" for word in call.args if word.startswith(("-M", "-r")) and word[2:])
        scope = call.inner()
        scope.arrays["@"] = options.operands
        text = as_data(join([code, modules], ""))
        return call.walker.execute(text, scope, call.program, self.language, stdin, given=given)


def _shell(call: Call) -> Data:
    args = [word if word[:1] != "+" else "-" + word[1:] for word in call.args]
    options = Options(args, "-o -O --rcfile --init-file", in_front=True)
    operands = options.operands
    if options.has("-n --version --help") and not options.has("-c"):
        return call.output()
    if options.has("-c --command") and operands:
        scope = call.inner()
        scope.variables.update(scope.prefix)
        lenient = "xargs" not in scope.wrappers and "parallel" not in scope.wrappers
        scope.arrays["@"] = operands[2:]
        if operands[1:]:
            scope.variables["0"] = operands[1]
        return call.walker.execute(as_data(operands[0]), scope, call.program, stdin=call.stdin, lenient=lenient)
    if operands and not options.has("-s"):
        return run_script(call, operands[0], "shell", operands[1:])
    return run_script(call, "-", "shell", operands) if call.stdin != NOTHING else call.output()


def run_file(call: Call, word: str) -> Data:
    """A file that is run by its own name."""
    return run_script(call, word, "", call.args)


def run_script(call: Call, word: str, language: str, args: Sequence[str], *, sourced: bool = False) -> Data:
    """Code from a file or standard input. A file that this call did not write is the project's own, and passes."""
    walker = call.walker
    scope = call.scope if sourced else call.inner()
    given = merge((sources_of(*args), call.variables()))
    path, stdin = "", call.stdin
    if word in ("-", "/dev/stdin", "/dev/fd/0"):
        code, stdin = stdin, NOTHING
    elif language and "://" in word:
        code = walker.fetch(word, scope, call.program)
    elif (path := walker.locate(word, scope)) in walker.files:
        code = walker.files[path]
    else:
        walker.flow(walker.unpacked_into(path), "code", call.program, call.program)
        walker.effects.scripts.append(Script(language, path, None, merge((given, stdin.sources))))
        if not sourced:
            reach_named_hosts(call, stdin.sources)
        return call.output(merge((stdin.sources, sources_of(*args))))
    if args or not sourced:
        scope.arrays["@"] = list(args)
    scope.variables.update(scope.prefix)
    language = language or language_of(path, code.text or "")
    lenient = sourced or language != "shell" or bool(path)
    return walker.execute(code, scope, call.program, language, stdin, given=given, path=path, lenient=lenient)


def language_of(path: str, text: str) -> str:
    """By the `#!` line, then by the file's ending."""
    if text.startswith("#!"):
        for word in text[2:200].partition("\n")[0].split():
            if isinstance(found := HANDLERS.get(canonical_name(word.rpartition("/")[2])), Interpreter):
                return found.language
        return "shell"
    return _ENDINGS.get(path.rpartition(".")[2], "shell")


def _compile_and_run(call: Call) -> Data:
    """`go run main.go`, `java Main.java` and `java -jar app.jar`."""
    args = call.args[call.args[:1] in (["run"], ["-jar"]) :]
    if args and args[0].endswith((f".{call.program}", ".jar")):
        return run_script(call, args[0], "other", args[1:])
    return run_unknown(call)


def _windows_shell(call: Call) -> Data:
    return windows.start(call.walker, call.program, call.args, call.scope, call.stdin)


_ENDINGS = {
    **dict.fromkeys(("js", "mjs", "cjs", "ts", "mts"), "node"),
    "py": "python",
    "pl": "perl",
    "rb": "ruby",
    "php": "php",
    "ps1": "powershell",
    "bat": "cmd",
    "cmd": "cmd",
}
NODE = Interpreter("node", "-e --eval -p --print", "-r --require --import --loader --env-file --input-type -C")
HANDLERS: dict[str, Handler] = by_name(
    {
        SHELLS: _shell,
        "python python3 pypy py ipython pythonw": Interpreter("python", "-c", "-m -W -X"),
        "node nodejs deno tsx ts-node zx": NODE,
        "perl": Interpreter("perl", "-e -E"),
        "ruby jruby": Interpreter("ruby", "-e", "-r -I -C"),
        "php": Interpreter("php", "-r", "-d -c -f -S -t"),
        "lua luajit rscript julia osascript tclsh expect groovy": Interpreter("other", "-e -c", "-l"),
        "go java": _compile_and_run,
        "powershell powershell_ise pwsh cmd wsl": _windows_shell,
    }
)
