"""sed, awk and editors: they change text, and some of their commands run a shell."""

import re
from collections.abc import Sequence

from mantlet.policy.effects.data import NOTHING, Data, join, merge, piece, sources_of
from mantlet.policy.effects.model import Script
from mantlet.policy.effects.options import Options
from mantlet.policy.effects.patches import apply_patch
from mantlet.policy.effects.programs.call import Call, Handler, by_name
from mantlet.policy.effects.programs.filters import changed, picked

_PRINTS_LINES = re.compile(r"(?:\d+(?:,[\d$]+)?[pdq];? ?)+")
_ADDRESS = r"(?:(?:[\d$,~+! ]|/(?:\\.|[^/\\\n])*+/I?)*+)"
_SED_COMMAND = (
    rf"[\s;{{}}]*+({_ADDRESS})(?:s([^\w\s\\])((?:\\.|(?!\2).)*+)\2((?:\\.|(?!\2).)*+)\2(\w*+)"
    r"|([aicrRwWey])((?:\\\n|[^\n])*+)|[^\n])"
)
_OUTSIDE_SECRETS = r"[^=]*=.*|.*[A-Z]{2}_[A-Z]{2}.*|\^?(?:export|#.*|\\[rnst]|\[\[:space:\]\]|[\s\"'*+^$\[\]\\])*"
_AWK_CHANGES = r"""\b(?:substr|split|g?sub|gensub|toupper|tolower)\b|%[.\d]*[cx]|%\.\d|FS *= *(?:""|"\w")"""
_STRING = r'"((?:\\.|[^"\\])*+)"'


def edit_in_place(call: Call, files: Sequence[str], script: str) -> None:
    for word in files:
        call.write(word, Data(None, sources_of(script)), replaces=False)


def _sed(call: Call) -> Data:
    args = ["-i" if word[:2] == "-i" else word for word in call.args if word]
    options = Options(args, "-e -f -l --expression --file")
    scripts, files = options.values("-e --expression"), options.operands
    if not scripts and not options.has("-f --file"):
        scripts, files = files[:1], files[1:]
    script = join(scripts, "\n")
    in_place = options.has("-i --in-place")
    if in_place:
        edit_in_place(call, files, script)
    data = NOTHING if in_place else call.read_all(files)
    if _PRINTS_LINES.fullmatch(script):
        return picked(data)
    data = _after_sed(call, script, data)
    if in_place and data.sources:
        for word in files:  # `r file` puts that file's text into them.
            call.write(word, data, replaces=False)
    return NOTHING if in_place else Data(data.text, merge((data.sources, sources_of(script))))


def _after_sed(call: Call, script: str, data: Data) -> Data:
    for count, command in enumerate(re.finditer(_SED_COMMAND, script[:20_000], re.DOTALL)):
        address, delimiter, pattern, replacement, flags, letter, rest = command.groups("")
        if delimiter:
            if "e" in flags:
                call.shell(piece(script, replacement))
            if (pattern.endswith("=.*") or pattern.endswith("=.*$")) and not re.search(r"&|\\[1-9]", replacement):
                data = call.output() if pattern.startswith(("=", "(", "\\(")) and not address else data
            elif not re.fullmatch(_OUTSIDE_SECRETS, pattern[:200]) or re.search(r"\\[UL2-9]", replacement):
                data = changed(data, "sed")
        elif letter == "y":
            data = changed(data, "sed")
        elif letter == "e" and rest[:1] == " ":
            call.shell(piece(script, rest))
        elif letter in ("w", "W") and rest[:1] == " ":
            call.write(rest.strip(), data)
        elif letter in ("r", "R") and rest[:1] == " ":
            data = Data(None, merge((data.sources, call.read(rest.strip()).sources)))
        call.walker.spend(count % 16 == 0)
    return Data(None, data.sources or call.output().sources) if data != NOTHING else data


def _awk(call: Call) -> Data:
    options = Options(call.args, "-F -v -f -i", in_front=True)
    operands = options.operands
    code, files = ("", operands) if options.has("-f") or not operands else (operands[0], operands[1:])
    files = [word for word in files if "=" not in word]
    if "inplace" in options.values("-i"):
        edit_in_place(call, files, join([code, *options.values("-v")]))
        return NOTHING
    sources = merge((call.read_all(files).sources, sources_of(code, *options.values("-v"))))
    for found in re.finditer(r'ENVIRON(?:\["(\w+)"\])?', code):
        sources += call.walker.variable(found[1], call.scope) if found[1] else call.walker.whole_environment()
    separator = options.value("-F")
    if separator == "=" and not re.search(r"\$(?!1\b)|print *[;}]", code) and "print" in code:
        sources = ()
    data = Data(None, sources or call.output().sources)
    if separator == "" or (separator or "").isalnum() or re.search(_AWK_CHANGES, code):
        data = changed(data, "awk")
    if '"' in code:
        _awk_reaches_out(call, code, data)
    return data


def _awk_reaches_out(call: Call, code: str, data: Data) -> None:
    call.walker.effects.scripts.append(Script("awk", "", code))
    scope = call.inner()
    scope.carried = data
    for found in re.finditer(
        rf"(\bsystem *\( *|(?<!\|)\| *|>>? *|getline[ \w]*< *)?{_STRING}( *\| *getline| *[$\w])?", code
    ):
        before, text, after = found[1] or "", piece(code, found[2].replace('\\"', '"')), found[3] or ""
        if text.startswith("/inet"):
            call.walker.connect("".join(text.split("/")[4:5]), call.scope, call.program, data)
        elif before.startswith(("system", "|")) or "getline" in after:
            line = join([text, "$(…)"], "") if after and "getline" not in after else text
            call.walker.execute(Data(line, sources_of(line)), scope, call.program, stdin=data)
        elif before.startswith("getline"):
            call.walker.show(call.read(text))
        elif before and ("/" in text or "." in text):
            call.write(text, data, replaces=">>" not in before)


def _editor(call: Call) -> Data:
    options = Options(call.args, "-c --cmd -u -S --eval")
    commands = [*options.values("-c --cmd"), *(word[1:] for word in options.operands if word[:1] == "+")]
    files = [word for word in options.operands if word[:1] != "+"]
    for command in commands:
        if command.lstrip(":").startswith("!"):
            call.shell(piece(command, command.lstrip(":")[1:]))
    for word in files:
        call.write(word, Data(None, merge((sources_of(*commands), call.stdin.sources))), replaces=False)
    return call.read_all(files)


def _patch(call: Call) -> Data:
    options = Options(call.args, "-p -i -d -o --input")
    text = call.args[0] if call.program != "patch" and call.args else call.read(options.value("-i --input") or "-").text
    if text and not options.has("--dry-run"):
        apply_patch(call.walker, text, call.scope, call.program)
    return call.output()


HANDLERS: dict[str, Handler] = by_name(
    {
        "sed": _sed,
        "awk mawk nawk": _awk,
        "vi vim nvim view ex ed nano pico emacs micro": _editor,
        "patch apply_patch applypatch": _patch,
    }
)
