"""Which of a program's words, and whether its input, are written in a language of their own."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from mantlet.policy.effects.options import Options
from mantlet.policy.restoring import bash, code, data, files, patches, sed, windows
from mantlet.policy.restoring.holes import Holes, Reader, has_holes
from mantlet.shell.dialect import dialect_of

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "ash", "mksh"})
_WRAPPERS = frozenset({
    "sudo", "doas", "env", "command", "builtin", "exec", "time", "timeout", "nohup", "nice", "ionice", "setsid",
    "xargs", "find", "busybox", "sshpass", "docker", "podman", "nerdctl", "docker-compose", "kubectl", "oc", "lxc",
    "chroot", "unshare", "nsenter", "uv", "poetry", "pipenv", "conda", "npx", "pnpm", "yarn", "bundle", "dotenv", "op",
    "doppler", "direnv", "mise", "gosu", "wsl", "vagrant", "gcloud", "stdbuf",
})  # fmt: skip
_SSH_VALUED = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"
_INLINE = {
    "python": ("python", "-c"), "pypy": ("python", "-c"), "py": ("python", "-c"),
    "node": ("javascript", "-p?e|-p|--eval|--print"), "bun": ("javascript", "-e|-p|--eval|--print"),
    "deno": ("javascript", "eval"), "tsx": ("javascript", "-e|--eval"), "ts-node": ("javascript", "-e|-p"),
    "mongosh": ("javascript", "--eval"), "mongo": ("javascript", "--eval"),
    "ruby": ("ruby", "-[a-z]*e"), "rails": ("ruby", "runner"), "perl": ("perl", "-[a-z0-9]*[eE]"), "php": ("php", "-r"),
    "lua": ("lua", "-e"), "psql": ("sql", "-[A-Za-z]*c|--command"), "duckdb": ("sql", "-c|-s"),
    "sqlcmd": ("sql", "-[Qq]"), "mysql": ("mysql", "-[A-Za-z]*e|--execute"), "mariadb": ("mysql", "-e|--execute"),
    "clickhouse-client": ("mysql", "-q|--query"),
}  # fmt: skip
"""The language of each interpreter, and the word that its code follows."""
_COMMAND_OPTION = frozenset({"su", "runuser", "script", "flock", "sg", "nix-shell"})
_JOINERS = {"eval": "", "watch": "-n --interval", "ssh": _SSH_VALUED, "autossh": f"-M {_SSH_VALUED}"}
"""Programs that join their operands into a shell command, and their options that take a value."""
_OTHERS = frozenset({
    "cat", "tee", "trap", "sed", "gsed", "awk", "gawk", "jq", "yq", "sqlite", "curl", "wget", "apply_patch", "patch",
    "git", "powershell", "pwsh", "cmd",
})  # fmt: skip
_KNOWN = SHELLS | _COMMAND_OPTION | _OTHERS | {*_INLINE, *_JOINERS}


class Use(NamedTuple):
    stdin: Reader = data.escape
    code: Sequence[int] = ()
    """The words that a shell reads as a command."""


def escape_command(command: str, holes: Holes, dialect: str = "bash") -> None:
    if has_holes(command):
        dialect = dialect_of(command) if dialect == "bash" else dialect
        {"bash": bash.escape, "powershell": windows.escape_powershell, "cmd": windows.escape_cmd}[dialect](
            command, holes
        )


def escape_shell(command: str, holes: Holes) -> None:
    if has_holes(command):
        bash.escape(command, holes)


def escape_arguments(words: list[str], holes: Holes, output: Reader = data.escape) -> Use:
    """`output` takes what the program prints."""
    start = 0
    if words and _name(words[0]) in _WRAPPERS:
        # An image may be named like a program, as in `docker run python python -c ...`.
        known = [at for at, word in enumerate(words) if _name(word) in _KNOWN and words[at - 1] not in ("-u", "--user")]
        start = next((at for at in known if at + 1 not in known or _name(words[at]) in _JOINERS), 0)
    call = _Call(words, start, holes)
    use = call.read(output) if words else Use()
    for index, word in enumerate(words):
        if index not in call.taken:
            data.escape(word, holes)
    return use


def _name(word: str) -> str:
    return re.split(r"[/\\]", word)[-1].lower().removesuffix(".exe").rstrip("0123456789.")


class _Call:
    def __init__(self, words: list[str], start: int, holes: Holes) -> None:
        self._words = words
        self._start = start
        self._holes = holes
        self.taken: set[int] = set()

    def _give(self, indexes: Sequence[int], reader: Reader) -> Sequence[int]:
        """These words, joined by blanks, are one text for the reader."""
        self.taken.update(indexes)
        if has_holes(text := " ".join(self._words[index] for index in indexes)):
            reader(text, self._holes)
        return indexes

    def _values(self, option: str, reader: Reader) -> list[int]:
        """Hand over the value of each option that matches."""
        found: list[int] = []
        for index in range(self._start + 1, len(self._words)):
            name, equals, value = self._words[index].partition("=")
            if re.fullmatch(option, self._words[index - 1]) and index - 1 > self._start:
                found += self._give([index], reader)
            elif equals and name.startswith("--") and re.fullmatch(option, name):
                found += self._give([index], lambda _, holes, value=value: reader(value, holes))  # type: ignore[misc]
        return found

    def _operands(self, valued: str = "", start: int | None = None) -> range:
        """The words from the first operand on."""
        args = self._words[(self._start if start is None else start) + 1 :]
        return range(len(self._words) - len(Options(args, valued, in_front=True).operands), len(self._words))

    def read(self, output: Reader) -> Use:
        program, args = _name(self._words[self._start]), self._words[self._start + 1 :]
        if program in SHELLS:
            operands = self._operands("-o -O --rcfile")
            if any(re.fullmatch(r"-[a-z]*c[a-z]*", word) for word in self._words[self._start : operands.start]):
                return self._nested(operands[:1], output)
            return Use(escape_shell if not operands or "-s" in args else data.escape)
        if program in _JOINERS:
            operands = self._operands(_JOINERS[program])
            if program.endswith("ssh") and operands:
                operands = self._operands(_SSH_VALUED, operands[0])
            return self._nested(operands, output) if operands else Use(escape_shell)
        if program in _COMMAND_OPTION or program in ("vagrant", "gcloud"):
            found = self._values("-[a-z]*c|--command|--run", escape_shell)
            return Use(data.escape if found else escape_shell, found)
        if program in _INLINE:
            language, option = _INLINE[program]
            has_script = (
                language not in ("sql", "mysql") and [word for word in args if word[:1] != "-"] and "-" not in args
            )
            inline = self._values(option, self._perl if language == "perl" else code.reader(language))
            return Use(data.escape if inline or has_script else code.reader(language))
        return self._read_other(program, args, output)

    def _last_file(self) -> str:
        return "" if has_holes(self._words[-1]) else self._words[-1]

    def _perl(self, text: str, holes: Holes) -> None:
        code.escape("perl", sed.escape_in_perl(text, holes, self._last_file()), holes)

    def _nested(self, indexes: range, output: Reader) -> Use:
        """A command for another shell, whose input is that of its first program."""
        first = re.split(r"[|;&]", " ".join(self._words[index] for index in indexes))[-1]
        command, _, target = first.partition(">")
        if name := target.strip("> '\""):
            output = partial(files.escape, name)
        words = command.split()[:20]
        stdin = escape_arguments(words, self._holes, output).stdin if not has_holes(command) else data.escape
        return Use(stdin, self._give(indexes, escape_shell))

    def _read_other(self, program: str, args: list[str], output: Reader) -> Use:
        everything = range(self._start + 1, len(self._words))
        match program:
            case "cat":
                return Use(output)
            case "tee" if operands := self._operands():
                return Use(partial(files.escape, self._words[operands[0]]))
            case "trap":
                return Use(code=self._give(self._operands()[:1], escape_shell))
            case "sed" | "gsed":
                extended = any(re.match(r"-[a-z]*[Er]|--regexp-e", word) for word in args)
                reader = partial(sed.escape, extended=extended, path=self._last_file())
                if not self._values("-[A-Za-z]*e|--expression", reader):
                    self._give([index for index in self._operands() if self._words[index]][:1], reader)
            case "awk" | "gawk":
                self._values("-v", _with_backslashes)
                self._give(self._operands("-v -F -f")[:1], code.reader("awk"))
            case "jq" | "yq":
                for index in everything:
                    if '"' in self._words[index]:
                        self._give([index], data.escape_json)
            case "sqlite":
                self._give(self._operands()[1:], code.reader("sql"))
                return Use(code.reader("sql"))
            case "curl" | "wget":
                self._values("-[a-zA-Z]*d|--data|--data-raw|--post-data", data.escape_form)
                self._values("-[a-zA-Z]*H|--header", _one_line)
            case "apply_patch" | "patch" | "git" if program != "git" or "apply" in args:
                self._give(everything if program == "apply_patch" else (), patches.escape)
                return Use(patches.escape)
            case "powershell" | "pwsh" | "cmd":
                reader_ = windows.escape_cmd if program == "cmd" else windows.escape_powershell
                after = [index for index in everything if re.fullmatch(r"(?i)[-/]+(c|k|co\w*)", self._words[index])]
                code_words = range(after[0] + 1, everything.stop) if after else everything[-1:]
                is_file = any(re.fullmatch(r"(?i)-f(ile)?|.*\.ps1", word) for word in args) and not after
                return Use(reader_, self._give(() if is_file else code_words, reader_))
        return Use(files.escape_yaml if _name(self._words[0]) in ("kubectl", "oc") and "-f" in args else data.escape)


def _with_backslashes(text: str, holes: Holes) -> None:
    for hole in holes.within(text):
        hole.escape("\\")
        hole.text = hole.text.replace("\n", "\\n")


def _one_line(text: str, holes: Holes) -> None:
    for hole in holes.within(text):
        if "\n" in hole.text or "\r" in hole.text:
            raise hole.refusal("into a header", "Send it in the body, or encode it first.")
