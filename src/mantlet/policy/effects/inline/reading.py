"""Records what a piece of code runs, deletes, reads, writes and contacts.

Code is not followed statement by statement: whatever it reads may reach wherever it writes or sends.
"""

import re
from typing import TYPE_CHECKING

from mantlet.policy.effects.data import (
    UNKNOWN,
    Data,
    Sources,
    Traced,
    as_data,
    disguise,
    is_known,
    merge,
    piece,
    sources_of,
)
from mantlet.policy.effects.hosts import hosts_of_url, is_loopback, is_url
from mantlet.policy.effects.inline import vocabulary
from mantlet.policy.effects.inline.code import LITERAL, Code, split
from mantlet.policy.effects.model import Contact, Script, Source
from mantlet.policy.effects.paths import is_env_file
from mantlet.policy.effects.scope import Scope

if TYPE_CHECKING:
    from mantlet.policy.effects.walker import Walker

CALL_STEPS = 20
_PATH_METHOD = (
    r"(\bPath\([^()\n]{1,200}\)|\([^()\n]{0,80}\(\)[^()\n]{0,200}\)|(?<![\w.])\w+)"
    r"(?:\.expanduser\(\))?\.(read_text|read_bytes|write_text|write_bytes|unlink)\("
)
_NETWORK_PROGRAM = r"(?:curl|wget|nc|ssh|scp)\b"
_WRITING_MODE = r"[wax][bt+]{0,2}|r\+b?|>>?(?::.*)?"


def walk_code(walker: Walker, script: Script, scope: Scope, program: str) -> Data:
    """Returns what the code prints."""
    return _Reading(walker, script, scope, program).walk()


class _Reading:
    def __init__(self, walker: Walker, script: Script, scope: Scope, program: str) -> None:
        self._walker = walker
        self._scope = scope
        self._program = program
        self._language = script.language
        self._words = vocabulary.VOCABULARIES.get(script.language, vocabulary.OTHER)
        self._code = Code(script.code or "", script.language, scope.arrays.get("@", ()))
        self._text = script.code or ""
        self._held = script.given
        """All that the code has been given or has read so far."""
        self._written: list[tuple[str, bool]] = []
        self._signs = " ".join([re.sub(LITERAL, self._short_string, self._code.bare), *self._code.interpolated])
        """The code with its short strings, such as the names of modules, in angle brackets."""

    def _short_string(self, literal: re.Match[str]) -> str:
        text = self._code.strings[int(literal[1])]
        return "<http>" if text.startswith("http") and "://" in text and self._language == "php" else _sign(text)

    def walk(self) -> Data:
        self._read_variables()
        self._use_files()
        self._run_commands()
        arrived = self._use_network()
        self._evaluate(arrived)
        held = self._held
        if held and re.search(vocabulary.DISGUISES, re.sub(vocabulary.HARMLESS_SLICE, "", self._signs)):
            takes_values = re.search(vocabulary.TAKES_VALUES, self._signs)
            held = disguise(tuple(each for each in held if takes_values or each.kind != "environment"), self._program)
        for path, replaces in self._written:
            self._walker.write(path, self._scope, self._program, Data(None, (*held, *arrived)), replaces)
        return Data(None, (Source("output", self._program), *(held if self._may_print() else ()), *arrived))

    def _may_print(self) -> bool:
        """Code that edits a file often prints fixed text alone."""
        is_plain = self._language == "python" and self._written and not self._code.interpolated
        return not is_plain or re.search(vocabulary.PRINTS_IN_PYTHON, self._signs) is not None

    def _calls(self, names: str) -> list[tuple[str, list[str]]]:
        calls = []
        for call in self._code.calls(names):
            self._walker.spend(CALL_STEPS)
            calls.append(call)
        return calls

    def _hold(self, sources: Sources) -> None:
        self._held = merge((self._held, sources))

    def _read_variables(self) -> None:
        code, walker = self._code, self._walker
        if "dotenv" in self._text:
            walker.env_files.append(walker.locate(".env", self._scope))
        if "env" not in self._text.lower() and "_SERVER" not in self._text and "expandvars" not in self._text:
            return
        inside_strings = [
            re.sub("[\"']", "", text) for text in (*code.interpolated, *code.strings) if "env" in text.lower()
        ]
        names = set(re.findall(self._words.variables, code.bare))
        names |= {name for text in inside_strings for name in re.findall(self._words.variables, text) if name}
        for name in names:
            walker.spend(1 + len(self._held) // 8)
            literal = code.literals(name)
            if literal or (name and name.upper() == name):
                self._hold(walker.variable(literal[0].strip("${}") if literal else name, self._scope))
            else:
                self._hold(walker.whole_environment())
        if re.search(r"\bdotenv_values(?:\(\)| as )", code.bare):
            self._hold(walker.read(".env", self._scope, self._program).sources)

    def _path(self, expression: str) -> str:
        """Nothing if the path is wholly out of sight, as that of a temporary folder is."""
        path = self._code.value(expression)
        return "" if path.startswith(UNKNOWN) or is_url(path) or "\n" in path else path

    def _use_files(self) -> None:
        code, walker = self._code, self._walker
        for name, arguments in self._calls(self._words.deletes):
            recursive = bool(
                re.search(r"tree|rm_r|rimraf|_dir|_entry|emptyDir|removeSync|recursive", name + arguments[-1])
            )
            if path := self._path(arguments[0]):
                walker.delete(path, self._scope, self._program, recursive)
        for name, arguments in self._calls(self._words.opens):
            self._open(name, arguments)
        for name, arguments in self._calls(self._words.writes):
            if path := self._path(arguments[0]):
                self._written.append((path, "append" not in name))
        for found in re.finditer(_PATH_METHOD, code.bare) if "Path" in code.bare else ():
            walker.spend(CALL_STEPS)
            if not (path := self._path(found[1][1:-1] if found[1][0] == "(" else found[1])):
                continue
            if found[2] == "unlink":
                walker.delete(path, self._scope, self._program)
            elif found[2].startswith("write"):
                self._written.append((path, True))
            else:
                self._hold(walker.read(path, self._scope, self._program).sources)

    def _open(self, name: str, arguments: list[str]) -> None:
        modes = [text for argument in arguments[1:] for text in self._code.literals(argument)]
        mode = next((text for text in modes if re.fullmatch(_WRITING_MODE, text)), "")
        path = self._path(arguments[-1] if self._language == "perl" and name == "open" else arguments[0])
        if path.startswith(">"):
            mode = ">>" if path.startswith(">>") else ">"
        path = piece(path, path.lstrip("<> "))
        if path and mode:
            self._written.append((path, mode[0] == "w" or mode == ">"))
        elif not mode:
            for each in [path] if path else filter(is_env_file, self._code.strings):
                self._hold(self._walker.read(each, self._scope, self._program, recursive="tree" in name).sources)
        if ("copy" in name or name == "cpSync") and arguments[1:] and (target := self._path(arguments[1])):
            self._written.append((target, True))

    def _run_commands(self) -> None:
        code = self._code
        commands = [[line] for line in code.commands]
        for name, arguments in self._calls(self._words.runs):
            is_ambiguous = self._language in ("python", "node") and name in ("run", "call", "exec", "spawn")
            if not is_ambiguous or re.search("subprocess|child_process|Bun", self._signs):
                commands.append(self._command_words(name, arguments))
        for words in commands:
            if not words or words[0].startswith(UNKNOWN):
                if any(re.match(_NETWORK_PROGRAM, text) for text in code.strings):
                    self._walker.flow(self._held, "network", "", self._program, "code")
                continue
            scope = self._scope.child(self._program)
            scope.carried = Data(None, self._held)
            if len(words) == 1:
                output = self._walker.execute(as_data(words[0]), scope, self._program)
            else:
                handed = [word if is_known(word) else Traced(word, self._held, known=False) for word in words]
                output = self._walker.run(handed, scope)
            self._hold(tuple(source for source in output.sources if source.kind != "output"))

    def _command_words(self, name: str, arguments: list[str]) -> list[str]:
        """A whole command line, or a program and its words."""
        code = self._code
        words: list[str] = []
        for index, argument in enumerate(arguments):
            argument = code.assigned(argument) or argument.removesuffix(".split()")
            if argument.startswith("["):
                words += [code.value(item) for item in split(argument[1:], ",") if item]
            elif index == 0 or re.fullmatch(LITERAL, argument):
                words.append(code.value(argument))
        if name.lower().endswith("popen") and words[1:] in (["r"], ["w"]):
            return words[:1]
        return words[1:] if name.startswith("os.exec") and name != "os.execute" else words

    def _use_network(self) -> Sources:
        """Returns what arrives."""
        code = self._code
        addresses = []
        if re.search(self._words.network, self._signs):
            for _, arguments in self._calls(self._words.requests):
                first = arguments[0]
                addresses.append(code.value(split(first[1:], ",")[0] if first.startswith("(") else first))
            addresses = [
                text for text in addresses if text.startswith(UNKNOWN) or re.match(r"[^/]*[.:]|localhost", text)
            ]
            if not addresses or any(text.startswith(UNKNOWN) for text in addresses):
                addresses = [*addresses, *filter(is_url, code.strings)] or [UNKNOWN]
        if self._held:  # A library's client uses the network too, once it is pointed at a host.
            settings = re.finditer(f"(?:{vocabulary.SETS_ADDRESS}){LITERAL}", code.bare, re.IGNORECASE)
            addresses += [text for found in settings if _is_remote(text := code.strings[int(found[1])])]
            addresses += [text for text in code.strings if text[:4] == "http" and sources_of(text) and _is_remote(text)]
        arrived: list[Source] = []
        for address in dict.fromkeys(addresses):
            self._walker.spend(CALL_STEPS)
            for host in hosts_of_url(address):
                self._walker.effects.contacts.append(
                    Contact(host, self._program, str(address), True, self._scope.place)
                )
                self._walker.flow(self._held, "network", host, self._program, "code")
                arrived.append(Source("download" if is_url(address) or not host else "socket", str(address), host))
        return tuple(arrived)

    def _evaluate(self, arrived: Sources) -> None:
        """Text that is run as code: a literal is judged in turn, and anything else by where it may come from."""
        calls = self._calls(f"{self._words.evaluates}|system|execSync|popen")
        for _, arguments in calls:
            if not arguments[0] or not self._code.value(arguments[0]).startswith(UNKNOWN):
                continue
            sources = (*arrived, *(source for source in self._held if source.kind in ("download", "decoded")))
            if not sources and re.search(vocabulary.DECODES, self._signs):
                sources = (Source("decoded", self._program),)
            self._walker.flow(sources, "code", self._program, self._program)
        for _, arguments in self._calls(self._words.evaluates) if calls else ():
            if is_known(text := self._code.value(arguments[0])):
                self._walker.execute(as_data(text), self._scope, self._program, self._language)


def _sign(text: str) -> str:
    return f"<{text}>" if len(text) <= 20 and re.fullmatch(r"[\w:./-]*", text) else "<…>"


def _is_remote(text: str) -> bool:
    is_address = is_url(text) or re.fullmatch(r"(?:[\w-]+\.){2,}\w+(?::\d+)?", text[:300])
    return bool(is_address) and any(host and not is_loopback(host) for host in hosts_of_url(text))
