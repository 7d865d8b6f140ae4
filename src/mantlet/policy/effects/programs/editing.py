"""sed, awk and editors: they change text, and some of their commands run a shell."""

import re
from collections.abc import Sequence
from itertools import pairwise

from mantlet.policy.effects.data import NOTHING, Data, Sources, disguise, join, merge, piece, sources_of
from mantlet.policy.effects.model import Script, Source, Step
from mantlet.policy.effects.options import Options
from mantlet.policy.effects.patches import apply_patch
from mantlet.policy.effects.programs.call import Call, Handler, by_name
from mantlet.policy.effects.programs.filters import filtered, picked
from mantlet.policy.effects.sed import commands_of

_SOUGHT = r"(?:\A|(?<=[;\n]))[ \d,]*+s([/|#])(?:\\.|(?!\1).)*+\1"
_PRINTS_LINES = re.compile(r"(?:\d+(?:,[\d$]+)?[pdq];? ?)+")
_OUTSIDE_SECRETS = r"[^=]*=.*|.*[A-Z]{2}_[A-Z]{2}.*|\^?(?:export|#.*|\\[rnst]|\[\[:space:\]\]|[\s\"'*+^$\[\]\\])*"
_AWK_CHANGES = r"""\b(?:substr|split|g?sub|gensub|toupper|tolower)\b|%[.\d]*[cx]|%\.\d|FS *= *(?:""|"\w")"""
_STRING = r'"((?:\\.|[^"\\])*+)"'


def edit_in_place(call: Call, files: Sequence[str], script: str, step: Step | None = None) -> None:
    # What a substitution looks for leaves the file.
    arriving = sources_of(piece(script, re.sub(_SOUGHT, "", script))) if sources_of(script) else ()
    for word in files:
        sources = arriving
        if step:
            sources += (Source("file", call.walker.locate(word, call.scope), steps=(step,)),)
        call.write(word, Data(None, sources), replaces=False)


def _sed(call: Call) -> Data:
    if 2 <= len(call.args) <= 3 and call.args[0] == "-n" and _PRINTS_LINES.fullmatch(call.args[1]):
        return picked(call.read_all(call.args[2:]))  # How agents page through a file.
    # On macOS, `-i` takes an empty word for no backup.
    words = (word for before, word in pairwise(["", *call.args]) if word or not re.fullmatch("-[En]?i", before))
    args = ["-i" if word[:2] == "-i" else word for word in words]
    options = Options(args, "-e -f -l --expression --file")
    scripts, files = options.values("-e --expression"), options.operands
    if not scripts and not options.has("-f --file"):
        scripts, files = files[:1], files[1:]
    script = join(scripts, "\n")
    in_place = options.has("-i --in-place")
    data = NOTHING if in_place else call.read_all(files)
    if not in_place and _PRINTS_LINES.fullmatch(script):
        return picked(data)
    flags = "E" * options.has("-E -r --regexp-extended") + "n" * options.has("-n --quiet --silent")
    suspect, inserted = _follow_sed(call, script, data)
    is_by_line = bool(scripts) and not options.has("-z --null-data")
    step = Step("sed", "sed", (flags, script if is_by_line else "l"), suspect or not scripts)
    if in_place:
        edit_in_place(call, files, script, step if suspect else None)
        for word in files if inserted else ():
            call.write(word, Data(None, inserted), replaces=False)
        return NOTHING
    printed = filtered(data, step)
    added = merge((inserted, sources_of(script)))
    return Data(None, merge((printed.sources, added))) if added else printed


def _follow_sed(call: Call, script: str, data: Data) -> tuple[bool, Sources]:
    """Whether the script may change a secret, and the files whose text it puts in."""
    suspect, inserted = False, NOTHING.sources
    for count, command in enumerate(commands_of(script)):
        letter, text = command.letter, command.text
        if letter == "s":
            is_outside = re.fullmatch(_OUTSIDE_SECRETS, command.pattern[:200])
            suspect |= not is_outside or re.search(r"\\[UL2-9]", text) is not None
        suspect |= letter in "yl"
        if "e" in command.flags or (letter == "e" and text[:1] == " "):
            call.shell(piece(script, text))
        elif letter in "wW" and text[:1] == " ":
            call.write(text.strip(), Data(None, disguise(data.sources, "sed") if suspect else data.sources))
        elif letter in "rR" and text[:1] == " ":
            inserted = merge((inserted, call.read(text.strip()).sources))
        call.walker.spend(count % 16 == 0)
    return suspect, inserted


def _awk(call: Call) -> Data:
    options = Options(call.args, "-F -v -f -i", in_front=True)
    operands = options.operands
    code, files = ("", operands) if options.has("-f") or not operands else (operands[0], operands[1:])
    files = [word for word in files if "=" not in word]
    if "inplace" in options.values("-i"):
        edit_in_place(call, files, join([code, *options.values("-v")]))
        return NOTHING
    separator = options.value("-F")
    suspect = (separator is not None and (separator.isalnum() or separator in "_-")) or bool(
        re.search(_AWK_CHANGES, code)
    )
    words = (" " if separator is None else separator, "?" if options.has("-v -f") else code)
    data = filtered(call.read_all(files), Step("awk", "awk", words, suspect))
    given = sources_of(code, *options.values("-v"))
    for found in re.finditer(r'ENVIRON(?:\["(\w+)"\])?', code):
        given += call.walker.variable(found[1], call.scope) if found[1] else call.walker.whole_environment()
    if given:
        data = Data(None, merge((data.sources, disguise(given, "awk") if suspect else given)))
    if '"' in code:
        _awk_reaches_out(call, code, data)
    return data


def _awk_reaches_out(call: Call, code: str, data: Data) -> None:
    call.walker.effects.scripts.append(Script("awk", "", code))
    scope = call.inner()
    scope.carried = data
    for found in re.finditer(
        rf"(\bsystem *\( *|(?<!\|)\| *|>>? *|getline[ \w]{{0,40}}< *)?{_STRING}( *\| *getline| *[$\w])?", code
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
    for word in files if commands or call.stdin != NOTHING else ():  # Without either, a person would have to type.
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
