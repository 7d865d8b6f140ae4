"""What the simple uses of grep, sed, cut, awk, tr and `${name#pattern}` make of a line.

`grep KEY .env | cut -d= -f2` takes one secret and leaves the rest, and only the file's lines can tell which. So the
walk notes each filter as a step, and the steps are replayed here once a secret is at stake.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

lazy import regex

from mantlet.policy.effects.model import Step
from mantlet.policy.effects.parameters import modify_literal
from mantlet.policy.effects.sed import Command, commands_of

_SECONDS = 0.05
_MOST_CHARACTERS = 20_000
_MOST_OUTCOMES = 32
_BRACKETS = r"\[\^?\]?(?:\[:\w+:\]|[^]])*+\]"
_AWK_ITEM = r'\$(\d\d?|NF)|"([^"\\]*)"|(,)|length\(\$\d\d?\)|\s+'
_AWK = (
    r'\s*(?:(?:\$(?P<field>\d) *(?:== *"(?P<equal>[^"\\]*)"|~ *))?(?:/(?P<pattern>(?:\\.|[^/\\])++)/)?)\s*'
    rf"(?:\{{\s*print(?P<items>(?:{_AWK_ITEM})*+)(?:;\s*exit)?[;\s]*\}}\s*)?"
)

Filter = Callable[[str], list[str]]


class UnreplayableError(Exception):
    """The step does more than is known here."""


def replay(lines: Sequence[str], step: Step, twins: Sequence[str] = ()) -> tuple[list[str], list[str]]:
    """What is left of the lines, and of their twins, which are picked whenever the lines are."""
    if sum(map(len, lines)) > _MOST_CHARACTERS:
        raise UnreplayableError
    try:
        apply = _filter(step)
        results = [apply(line) for line in lines]
        if step.kind == "pick" and len(twins) == len(lines):
            twins_left = [twin for twin, kept in zip(twins, results, strict=True) if kept]
        else:
            twins_left = [result for twin in twins for result in apply(twin)]
    except TimeoutError, IndexError:
        raise UnreplayableError from None
    return [line for result in results for line in result], twins_left


@lru_cache(maxsize=64)
def _filter(step: Step) -> Filter:
    return _FILTERS[step.kind](*step.words)


def _compile(pattern: str, flags: str) -> regex.Pattern[str]:
    """`flags` are grep's letters."""
    if "F" in flags:
        pattern = re.escape(pattern)
    elif "P" not in flags:
        pattern = re.sub(rf"{_BRACKETS}|\\.|[(){{}}|+?]", partial(_from_posix, basic="E" not in flags), pattern)
    pattern = f"^(?:{pattern})$" if "x" in flags else rf"(?<!\w)(?:{pattern})(?!\w)" if "w" in flags else pattern
    if len(pattern) > 1000 or re.search(r"\d{4},?\}", pattern) or pattern.count("{") > 3:
        raise UnreplayableError  # Counted repeats are unrolled when they are compiled.
    try:
        return regex.compile(pattern, regex.IGNORECASE if "i" in flags else 0)
    except regex.error, RecursionError:
        raise UnreplayableError from None


def _from_posix(found: re.Match[str], basic: bool) -> str:
    text = found[0]
    if text[0] == "[":
        return re.sub(r"\\(?![nrt])", r"\\\\", text)
    if text in ("\\<", "\\>"):
        return r"\b"
    if basic and text[-1] in "(){}|+?":
        return text[1:] or "\\" + text
    return text


def _pick(flags: str, *patterns: str) -> Filter:
    compiled = [_compile(line, flags) for pattern in patterns for line in pattern.split("\n")]
    return lambda line: [line] * (any(each.search(line, timeout=_SECONDS) for each in compiled) != ("v" in flags))


def _extract(flags: str, *patterns: str) -> Filter:
    compiled = [_compile(pattern, flags) for pattern in patterns]
    return lambda line: [found[0] for each in compiled for found in each.finditer(line, timeout=_SECONDS) if found[0]]


def _within(text: str, mark: str) -> Filter:
    return lambda line: text.replace(mark, line).splitlines()


def _assigned(name: str) -> Filter:
    assignment = re.compile(rf"""\s*(?:export\s+)?{re.escape(name)}\s*=\s*["']?(.*?)["']?\s*""")
    return lambda line: [found[1]] if (found := assignment.fullmatch(line)) else []


def _without(characters: str) -> Filter:
    table = str.maketrans("", "", characters.replace("\\r", "\r"))
    return lambda line: [line.translate(table)]


def _trim(operator: str, pattern: str) -> Filter:
    def apply(line: str) -> list[str]:
        result = modify_literal(line, operator, pattern)
        if result is None:
            raise UnreplayableError
        return [result]

    return apply


def _cut(delimiter: str, listed: str) -> Filter:
    """Without a delimiter, the list counts characters."""
    if not re.fullmatch(r"(?:\d{0,6}-?\d{0,6}(?:,|\Z)){1,20}", listed):
        raise UnreplayableError
    ranges = [(part.partition("-")[0], part.rpartition("-")[2]) for part in listed.split(",")]
    bounds = [(int(first or 1), int(last or _MOST_CHARACTERS)) for first, last in ranges]

    def apply(line: str) -> list[str]:
        if delimiter not in line:
            return [line]
        parts = enumerate(line.split(delimiter) if delimiter else line, 1)
        return [delimiter.join(part for at, part in parts if any(first <= at <= last for first, last in bounds))]

    return apply


def _awk(separator: str, code: str) -> Filter:
    program = re.fullmatch(_AWK, code[:1000])
    if not program or len(separator) != 1:
        raise UnreplayableError
    pattern = _compile(program["pattern"] or "", "E")

    def apply(line: str) -> list[str]:
        fields = [line, *line.split(separator.strip() or None)]

        def field(number: str) -> str:
            return fields[-1] if number == "NF" else "".join(fields[int(number) :][:1])

        subject = field(program["field"] or "0")
        if program["equal"] not in (None, subject) or not pattern.search(subject, timeout=_SECONDS):
            return []
        items = re.findall(_AWK_ITEM, (program["items"] or "").strip() or "$0")
        return ["".join(field(number) if number else text + " " * len(comma) for number, text, comma in items)]

    return apply


def _sed(flags: str, script: str) -> Filter:
    """Where line numbers or blocks decide whether a command applies, the line comes out both ways."""
    commands = []
    in_block = False
    for command in commands_of(script):
        if command.letter not in "spdaicq={" or command.flags.strip("gpI"):
            raise UnreplayableError
        in_block |= "{" in command.opening + command.letter
        address = None if in_block else re.fullmatch(r" *(?:/((?:\\.|[^/])*+)/)? *(!?) *", command.address)
        commands.append(_SedCommand(command, flags, address))

    def apply(line: str) -> list[str]:
        printed: list[str] = []
        lines = [line]
        for command in commands:
            lines = [result for each in lines for result in command.apply(each, printed)]
            if len(lines) > _MOST_OUTCOMES or sum(map(len, lines)) > _MOST_CHARACTERS:
                raise UnreplayableError
        return [piece for each in (printed if "n" in flags else printed + lines) for piece in each.split("\n")]

    return apply


class _SedCommand:
    def __init__(self, command: Command, flags: str, address: re.Match[str] | None) -> None:
        """Without an `address`, it may or may not apply."""
        self._command = command
        self._address = address and _compile(address[1] or "", flags)
        self._negated = bool(address and address[2])
        self._pattern = _compile(command.pattern, flags + "i" * ("I" in command.flags))

    def apply(self, line: str, printed: list[str]) -> list[str]:
        letter, flags = self._command.letter, self._command.flags
        if self._address and bool(self._address.search(line, timeout=_SECONDS)) == self._negated:
            return [line]
        changed, count = line, 1
        if letter == "s":
            template = re.sub(r"(?s)&|\\(.)", partial(_in_template, groups=self._pattern.groups), self._command.text)
            changed, count = self._pattern.subn(template, line, int("g" not in flags), timeout=_SECONDS)
        if count and "p" in letter + flags:
            printed.append(changed)
        outcomes = [] if letter in "dc" else [changed]
        return outcomes if self._address or line in outcomes else [*outcomes, line]


def _in_template(found: re.Match[str], groups: int) -> str:
    escaped = found[1] or "0"
    if (escaped.isalpha() and escaped not in "nt") or (escaped in "123456789" and int(escaped) > groups):
        raise UnreplayableError
    return rf"\g<{escaped}>" if escaped in "0123456789" else found[0] if escaped in "nt\\" else escaped


_FILTERS: dict[str, Callable[..., Filter]] = {
    "pick": _pick,
    "extract": _extract,
    "within": _within,
    "assigned": _assigned,
    "without": _without,
    "trim": _trim,
    "cut": _cut,
    "awk": _awk,
    "sed": _sed,
}
