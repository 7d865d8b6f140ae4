"""Follows a call from program to program, and into the code that programs run."""

import re
from collections.abc import Mapping, Sequence

from mantlet import limits
from mantlet.errors import LimitError
from mantlet.policy.effects import paths
from mantlet.policy.effects.bash import walk_script
from mantlet.policy.effects.data import (
    NOTHING,
    UNKNOWN,
    UNSEEN,
    Data,
    Sources,
    as_word,
    is_known,
    merge,
    sources_of,
)
from mantlet.policy.effects.model import NO_VARIABLES, Effects, Run, Script
from mantlet.policy.effects.parameters import lookup
from mantlet.policy.effects.programs import HANDLERS, Call, canonical_name, run_file, run_unknown, split_global_options
from mantlet.policy.effects.recorder import CHARACTERS_PER_STEP, Recorder
from mantlet.policy.effects.scope import Scope
from mantlet.shell import ShellSyntaxError, parse, tree
lazy from mantlet.policy import windows
lazy from mantlet.policy.effects.inline import walk_code

_FOREIGN = ("download", "socket", "decoded")


class Walker(Recorder):
    def __init__(self, effects: Effects, placeholders: Mapping[str, str] = NO_VARIABLES) -> None:
        super().__init__(effects, placeholders)
        self.aliases: dict[str, str] = {}
        self.forks = 0
        """How many pipelines and background jobs enclose the command that is being walked."""
        self._functions: dict[str, tree.Script] = {}
        self._uncalled: dict[str, Scope] = {}
        self._calling: dict[str, int] = {}
        self._depth = 0

    def walk(self, script: tree.Script, scope: Scope, stdin: Data = NOTHING) -> Data:
        self._descend()
        output = walk_script(self, script, scope, stdin)
        self._depth -= 1
        return output

    def value_of(self, name: str, scope: Scope) -> str:
        values = lookup(name, scope)
        return self.inherited(name) if values is None else next(iter(values), "")

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > limits.SHELL_NESTING:
            raise LimitError(f"its commands are nested more than {limits.SHELL_NESTING} deep")

    def run(self, words: Sequence[str], scope: Scope, stdin: Data = NOTHING) -> Data:
        """One command. Returns what it prints."""
        if not words:
            return NOTHING
        first = words[0]
        if first in self._functions:
            return self._call(first, list(words[1:]), scope, stdin)
        if first in self.aliases:
            self._functions[first] = self.parse(self.aliases.pop(first) + ' "$@"')
            return self.run(words, scope, stdin)
        if first == "…":
            return scope.carried
        if type(first) is not str and not is_known(first) and "$" in first.rpartition("/")[2]:
            return self._run_unseen(words, scope, stdin)
        self._descend()
        program = first if type(first) is str and first in HANDLERS else self._identify(first, scope)
        options, args = split_global_options(program, words[1:])
        call = Call(self, program, list(args), options, scope, stdin)
        self.note_run(program, args, scope, stdin, options)
        handler = HANDLERS.get(program) or HANDLERS.get(canonical_name(program))
        if "/" in first and (not handler or (self.files and self.locate(first, scope) in self.files)):
            output = run_file(call, first)
        else:
            output = (handler or run_unknown)(call)
        scope.last = words[-1]
        self._depth -= 1
        return output

    def note_run(
        self, program: str, args: Sequence[str], scope: Scope, stdin: Data = NOTHING, options: Sequence[str] = ()
    ) -> None:
        text = stdin.text or None
        run = Run(program, tuple(args), scope.cwd, scope.place, tuple(options), text, scope.wrappers, scope.prefix)
        self.effects.runs.append(run)
        if self.placeholders:
            given = merge((sources_of(*args, *options, *scope.prefix.values()), stdin.sources))
            self.flow(given, "program", program, program)

    def _identify(self, word: str, scope: Scope) -> str:
        """The program behind a path, a glob or a link that the call made."""
        if foreign := tuple(source for source in sources_of(word) if source.kind in _FOREIGN and is_known(word)):
            self.flow(foreign, "code", "sh", "sh")
        if "/" in word and paths.has_glob(word):
            found = paths.matches(paths.absolute(word, scope.cwd))
            if len(found) != 1 and re.match(r"(/usr)?/[s?*]?[b?*]", word):
                self.hide("dynamic", "a pattern stands for the name of its program", word)
            word = next(iter(found), word)
        elif "/" in word and (self.links or self.files):
            word = self._original(self.locate(word, scope)) or word
        return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")

    def _original(self, path: str) -> str:
        """The system program that a file is a link to, or a copy of."""
        copied = self.files.get(path, NOTHING).sources
        names = (path, *(source.name for source in copied if source.kind == "file"))
        return next((name for name in names if re.match(r"(/usr)?/s?bin/", name)), "")

    def _run_unseen(self, words: Sequence[str], scope: Scope, stdin: Data) -> Data:
        """A command whose name is not spelled out."""
        first, rest = words[0], words[1:]
        folder, _, name = first.rpartition("/")
        if variable := re.fullmatch(r"\$\{?(\w+)\}?", first):
            # `$PYTHON` is taken for python. `$SUDO` may be empty, or a wrapper.
            guess = re.sub(r"_(bin|exe|cmd|path|executable)$", "", variable[1].lower())
            if rest and rest[0] in HANDLERS and guess not in HANDLERS:
                return self.run(rest, scope, stdin)
            return self.run([guess, *rest], scope, stdin)
        if (folder and not re.match(r"(/usr)?/s?bin", folder)) or re.match(r"[\w.-]{3}", name):
            return self.run([name.partition("$")[0].rstrip("-_.") or "script", *rest], scope, stdin)
        self._run_out_of_sight(Data(None, sources_of(first)), "sh", set(), " ".join(words))
        return UNSEEN

    def define(self, name: str, body: tree.Script, scope: Scope) -> None:
        if name in self._uncalled:
            self._call(name, [as_word(UNSEEN)], scope.child(), NOTHING)
        self._functions[name] = body
        self._uncalled[name] = scope

    def _call(self, name: str, args: list[str], scope: Scope, stdin: Data) -> Data:
        self._uncalled.pop(name, None)
        if name in self._calling:
            if self.forks > self._calling[name]:
                self.hide("dynamic", f"the function {name} starts copies of itself without end", name)
            body = self._functions.pop(name)  # The name may also be a program, as in `command rm` inside `rm()`.
            output = self.run([name, *args], scope, stdin)
            self._functions[name] = body
            return output
        outer = scope.arrays.get("@", [])
        scope.arrays["@"] = args
        scope.variables.update(scope.prefix)
        self._calling[name] = self.forks
        output = self.walk(self._functions[name], scope, stdin)
        del self._calling[name]
        scope.arrays["@"] = outer
        return output

    def walk_uncalled_functions(self) -> None:
        """A trap, a sourced file or a later command of the same shell can still call them."""
        while self._uncalled:
            name, scope = self._uncalled.popitem()
            scope = scope.child()
            scope.arrays.pop("@", None)
            self.show(self.walk(self._functions[name], scope))

    def execute(
        self,
        code: Data,
        scope: Scope,
        program: str,
        language: str = "shell",
        stdin: Data = NOTHING,
        *,
        given: Sources = (),
        path: str = "",
        lenient: bool = False,
    ) -> Data:
        """Data runs as code. `lenient` lets a tool's own output pass, as in `eval "$(tool init)"`."""
        text = code.text
        if text is None or text.strip() == UNKNOWN or (not is_known(text) and re.fullmatch(r"\s*\$\w+\s*", text)):
            if path and not path.startswith("/dev/"):  # A script that was only copied or edited is the project's own.
                self.flow(code.sources, "code", program, program)
                self.effects.scripts.append(Script(language, path, None, given))
            else:
                files = (source.name for source in code.sources if source.kind == "file")
                self.effects.scripts += [Script(language, name, None, given) for name in files]
                self._run_out_of_sight(code, program, {"file", "output", "variable"} if lenient else {"file"}, program)
            return UNSEEN
        if code.sources and is_known(text):
            self.flow(tuple(source for source in code.sources if source.kind in _FOREIGN), "code", program, program)
        self.spend(len(text) // CHARACTERS_PER_STEP)
        if language == "shell":
            return self._execute_shell(text, code.sources, scope, stdin)
        if language in ("powershell", "cmd"):
            self._descend()
            output: Data = windows.walk(self, language, text, scope, stdin)
            self._depth -= 1
            return output
        script = Script(language, path, text, merge((given, code.sources, stdin.sources)))
        self.effects.scripts.append(script)
        self._descend()
        output = walk_code(self, script, scope, program)
        self._depth -= 1
        return output

    def _execute_shell(self, text: str, sources: Sources, scope: Scope, stdin: Data) -> Data:
        outer = scope.carried
        if sources:
            scope.carried = Data(None, sources)
        output = self.walk(self.parse(text), scope, stdin)
        scope.carried = outer
        return output

    def parse(self, text: str) -> tree.Script:
        try:
            return parse(str(text))
        except ShellSyntaxError as error:
            self.hide("unparsed", f"it cannot be read as a shell command ({error})", text)
            return []

    def _run_out_of_sight(self, code: Data, program: str, everyday: set[str], subject: str) -> None:
        """Code that the call does not spell out. It passes only if it comes unchanged from an `everyday` source."""
        self.flow(code.sources, "code", program, program)
        kinds = {source.kind for source in code.sources if source.kind != "setting"}
        if kinds.intersection(_FOREIGN):
            return  # Rules judge these by where they come from.
        for source in code.sources:
            if source.kind == "file":  # It may be a named pipe, which a socket feeds later in the same line.
                self.readers[source.name] = lambda data: self._feed(data, program)
        is_plain = not any(source.disguised_by or any(s.suspect for s in source.steps) for source in code.sources)
        if not (is_plain and kinds and kinds <= everyday and kinds != {"variable"}):
            self.hide("dynamic", "the command that it runs is built out of sight", subject)

    def _feed(self, data: Data, program: str) -> None:
        self.flow(tuple(source for source in data.sources if source.kind == "socket"), "code", program, program)
