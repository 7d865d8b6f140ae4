"""Programs that print what they read. What matters is whether masking would still recognise a secret in it."""

import re
from functools import lru_cache
from typing import NamedTuple

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import (
    NOTHING,
    Data,
    as_word,
    disguise,
    is_known,
    join,
    merge,
    piece,
    sources_of,
    through,
)
from mantlet.policy.effects.model import Source, Step
from mantlet.policy.effects.options import Options, names
from mantlet.policy.effects.programs.call import Call, Handler, by_name

LONGER_THAN_A_LINE = 120
"""Cutting text at this length is done to keep output short, and leaves nearly every secret whole."""
_SHOWS_LITTLE = 4
_SEPARATORS = r"(?:\\[nrt0\\]|\[:(?:space|blank|cntrl):\]|[\s\"',;=`])*"


class Filter(NamedTuple):
    valued: str = ""
    output: str = ""
    """The options that name a file to write to."""
    disguises: bool = False
    keeps_lines: bool = False

    def __call__(self, call: Call) -> Data:
        options = Options(call.args, f"{self.valued} {self.output}" if self.output else self.valued)
        data = call.read_all(options.operands)
        if self.disguises:
            data = changed(data, call.program)
        return call.emit(
            options.value(self.output), picked(data if self.keeps_lines else Data(data.text, data.sources))
        )


def picked(data: Data) -> Data:
    """Some of the lines. A list of files that `find` printed stays such a list."""
    if data.text and paths.BELOW in data.text:
        return Data(piece(data.text, re.sub(r"(?m)/\*\*/\*$", "/**/?", data.text)), data.sources)
    return data if data.text is None or data.text.count("\n") <= 1 else Data(None, data.sources or _TEXT)


def filtered(data: Data, step: Step) -> Data:
    return through(data, step) if data.sources else Data(None, _TEXT)


def changed(data: Data, program: str) -> Data:
    return Data(None, disguise(data.sources, program))


def _cat(call: Call) -> Data:
    options = Options(call.args)
    data = call.read_all(options.operands)
    return Data(*data[:2]) if options.given else data


def _tee(call: Call) -> Data:
    options = Options(call.args)
    for word in options.operands:
        call.write(word, call.stdin, replaces=not options.has("-a --append"))
    return call.stdin


def _head_or_tail(call: Call) -> Data:
    options = Options(call.args, "-n -c --lines --bytes -s --pid")
    data = call.read_all(options.operands)
    count = options.value("-c --bytes")
    return picked(data) if count is None else _cut_at(data, count, call.program)


def _cut_at(data: Data, count: str, program: str) -> Data:
    length = int(count[:9]) if count.isdecimal() else 0
    if 0 < length <= _SHOWS_LITTLE and program != "tail":
        return Data(None, _TEXT)
    return picked(data) if length >= LONGER_THAN_A_LINE or count[-1:] in "kKM" else changed(data, program)


def _cut(call: Call) -> Data:
    options = Options(call.args, "-d -f -c -b --delimiter --fields --characters --bytes --output-delimiter")
    data = call.read_all(options.operands)
    columns = options.value("-c -b --characters --bytes")
    delimiter = "" if columns else options.value("-d --delimiter") or "\t"
    if options.has("--complement --output-delimiter -z"):
        return changed(data, "cut")
    if columns and (kept := re.fullmatch(r"1?-(\d{1,9})", columns)) and int(kept[1]) >= LONGER_THAN_A_LINE:
        return picked(data)
    return filtered(data, cut_step(delimiter, columns or options.value("-f --fields") or ""))


def cut_step(delimiter: str, listed: str) -> Step:
    return Step("cut", "cut", (delimiter, listed), suspect=not delimiter.strip("_-") or delimiter.isalnum())


def _translate(call: Call) -> Data:
    options = Options(call.args)
    if re.fullmatch(_SEPARATORS, "".join(options.operands[:1])[:100]) and not options.has("-c -C"):
        if paths.BELOW in (call.stdin.text or ""):
            return call.stdin
        if options.has("-d") and options.operands and re.fullmatch(r"(?:\\r|[\"' ])+", options.operands[0]):
            return filtered(call.stdin, Step("tr", "without", (options.operands[0],)))
        return Data(None, call.stdin.sources or _TEXT)
    data = changed(call.stdin, "tr")
    return Data(None, (*data.sources, Source("decoded", "tr"))) if _is_literal(call.stdin) else data


def _reverse(call: Call) -> Data:
    data = call.read_all(Options(call.args).operands)
    if _is_literal(data):
        return Data("\n".join(line[::-1] for line in as_word(data).split("\n")), (Source("decoded", "rev"),))
    return changed(data, "rev")


def _is_literal(data: Data) -> bool:
    return bool(data.text) and is_known(data.text or "") and not data.sources


def _grep(call: Call) -> Data:
    is_grep = "grep" in call.program and call.program != "ripgrep"
    options = Options(call.args, _GREP_OPTIONS if is_grep else _RIPGREP_OPTIONS)
    files = options.operands
    patterns = options.values("-e --regexp")
    if not patterns and not options.has("-f --file --files"):
        patterns, files = files[:1], files[1:]
    recursive = options.has("-r -R --recursive") if is_grep else bool(files) or call.stdin == NOTHING
    if recursive and not files:
        files = ["."]
    if options.has("-l -L -c -q --files --files-with-matches --files-without-match --count --quiet"):
        call.read_all(files, recursive)
        found = [f"{word}{paths.BELOW}?" if recursive else word for word in files]
        return Data(join(found, "\n"), _TEXT) if options.has("-l --files") and found else call.output()
    data = call.read_all(files, recursive)
    if not data.sources or paths.BELOW in (data.text or ""):
        return picked(data)
    if recursive and any(name[:2] == "*." and "env" not in name for name in options.values("--include -g --glob")):
        return Data(None, _TEXT)
    flags, widens, prefix = _grep_style(call.program, tuple(dict(options.given)), recursive or len(files) > 1)
    text = data.text and picked(data).text
    if patterns and not widens:
        data = through(data, Step(call.program, "pick", (flags, *patterns)))
    if "o" in flags or "r" in flags:
        keeps_rest = re.search(r"(?:=|\w{3}).*(?:[.\]][*+]|\\S\+)$", "|".join(patterns)[:200])
        words = ("P", ".") if "r" in flags else (flags, *patterns)
        return through(data, Step(f"{call.program} -o", "extract", words, not keeps_rest))
    if prefix and data.lined:
        data = through(data, Step(call.program, "within", (prefix + "\0", "\0")))
    return data if text is None else Data(text, data.sources)


@lru_cache(maxsize=256)
def _grep_style(program: str, given: tuple[str, ...], names_files: bool) -> tuple[str, bool, str]:
    """Its options as letters, whether it prints lines that do not match, and what it puts before each line."""
    flags = _GREP_DIALECTS.get(program, "P") + "".join(_GREP_FLAGS.get(name, "") for name in given)
    if program not in _GREP_DIALECTS and ("-r" in given or "--replace" in given):
        flags += "r"
    widens = any(name[1:].isdigit() or name in names(_GREP_WIDENS) for name in given)
    return flags, widens, "file:" * (names_files and "h" not in flags) + "1:" * ("n" in flags)


def _query(call: Call) -> Data:
    """jq and yq."""
    words = [word for word in call.args if word not in ("eval", "e")]
    handed: list[str] = []
    loaded = NOTHING
    for option in ("--arg", "--argjson", "--rawfile", "--slurpfile"):
        while option in words[:-2] and len(handed) < 100:
            start = words.index(option)
            handed.append(value := words[start + 2])
            if option.endswith("file"):
                loaded = Data(None, merge((loaded.sources, call.read(value).sources)))
            del words[start : start + 3]
    options = Options(words, "--indent -f --from-file -o -p")
    program, *files = options.operands or ["."]
    data = NOTHING if options.has("-n --null-input") else call.read_all(files)
    sources = merge((data.sources, loaded.sources, sources_of(program, *handed)))
    for found in re.finditer(r"(?<![.\w])(?:\$ENV|env|strenv)\b(?:[.(](\w+))?", program):
        sources += call.walker.variable(found[1], call.scope) if found[1] else call.walker.whole_environment()
    if re.search(r"explode|@base32|ascii_(?:up|down)case|split\(\"\"\)|\[\d*:-?\d*\]|gsub|@base64(?!d)", program):
        sources = disguise(sources, call.program)
    if call.program == "yq" and options.has("-i --inplace"):
        for word in files:
            call.write(word, Data(None, sources_of(program, *handed)), replaces=False)
        return NOTHING
    return Data(None, sources or _TEXT)


def _substitute_variables(call: Call) -> Data:
    template = call.stdin.text or "".join(
        call.walker.text_of(source.name) for source in call.stdin.sources if source.kind == "file"
    )
    used = [call.walker.variable(name, call.scope) for name in set(re.findall(r"\$\{?(\w+)", template))]
    return Data(None, merge((call.stdin.sources, *used)))


def _summarise(call: Call) -> Data:
    """A count or a digest gives nothing away."""
    call.read_all(Options(call.args, "-a --algorithm").operands)
    return call.output()


def _compare(call: Call) -> Data:
    options = Options(call.args, "-U -C -x --exclude -I --label -W")
    data = call.read_all(options.operands, recursive=options.has("-r --recursive"))
    return call.output() if options.has("-q --brief -s") else Data(None, data.sources)


_TEXT = (Source("output", "text"),)
_GREP_OPTIONS = """-e -f -m -A -B -C -d -D --regexp --file --max-count --after-context --before-context --context
    --include --exclude --exclude-dir"""
_GREP_DIALECTS = {"grep": "", "zgrep": "", "egrep": "E", "fgrep": "F"}
_GREP_FLAGS = {f"-{letter}": letter for letter in "EFPivwxonh"} | {
    "--extended-regexp": "E", "--fixed-strings": "F", "--perl-regexp": "P", "--ignore-case": "i", "-S": "i",
    "--smart-case": "i", "--invert-match": "v", "--only-matching": "o", "--line-number": "n", "--no-filename": "h",
}  # fmt: skip
_GREP_WIDENS = "-A -B -C -z -f -U --after-context --before-context --context --null-data --file --passthru --multiline"
_RIPGREP_OPTIONS = f"""{_GREP_OPTIONS} -g --glob --iglob -t --type -T --type-not -r --replace -j -M -E --max-depth
    --max-columns --color --sort --ignore -G --pre"""

HANDLERS: dict[str, Handler] = by_name(
    {
        "cat": _cat,
        "tee sponge": _tee,
        "head tail": _head_or_tail,
        "cut": _cut,
        "tr": _translate,
        "rev": _reverse,
        "grep egrep fgrep zgrep rg ripgrep ag ack": _grep,
        "jq yq gojq jaq": _query,
        "envsubst": _substitute_variables,
        "wc md5sum md5 sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum cksum sum cmp": _summarise,
        "diff sdiff diff3 colordiff comm": _compare,
        "sort shuf": Filter("-k -t -S -T", "-o --output", keeps_lines=True),
        "less more most tac": Filter(keeps_lines=True),
        "nl": Filter("-b -v -w -s -n -i"),
        "bat batcat uniq strings column paste join expand unexpand pv pr look lolcat": Filter(
            "--language --line-range"
        ),
        "fold fmt od hexdump hd figlet banner colrm rot13 caesar morse": Filter(
            "-w -t -A -N -j -n -s -e", disguises=True
        ),
        "iconv recode qrencode": Filter("-f -t", "-o --output", disguises=True),
    }
)
