"""The bodies of private keys. Headers, line numbers, quotes and diff signs stay outside the spans."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from mantlet.detect import shapes
from mantlet.detect.lazy import LazyPattern
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

KIND = Kind("PRIVATE_KEY", "private-key", "PRIVATE_KEY")

_LONGEST_BLOCK = 64 * 1024
_FULL_LINE = 32
_LINES_BEFORE_BODY = 8

_LINE = LazyPattern(r"(?:[^\r\n\\&]|\\+[^\\nr]|&(?!#(?:10|13|xA|xD);))+|\\+[nr]|&#\w+;")
_RUN = LazyPattern(r"(?:[A-Za-z0-9+/]|\\/|\\u002[bB])+(?:=|\\u003[dD]){0,2}")
_AFTER_BODY = LazyPattern(r"""[\s"'`,;+\\).|]*(?:</?\w+ ?/?>|\(line truncated.*)?""")
_PREAMBLE = LazyPattern(
    r"(?:Proc-Type|DEK-Info|Version|Comment|Charset):|\A[^A-Za-z]*\Z|[-:]\d+[-:]\s*\Z|Line \d+: *\Z"
)
_LINE_BREAK = LazyPattern(r"\r?\n|(?:\\r)?\\n")

Run = tuple[int, int]


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    before = text[max(0, end - 48) : end]
    if not before.endswith("----"):
        # PuTTY's line count, or the first characters of a body whose header is not shown.
        runs = _forwards(text, end + 1 if "Lines: " in before[-9:] else _run_start(text, end), signed=False)
    elif before.rfind("END ") > before.rfind("BEGIN "):
        runs = _backwards(text, end - len(before) + len(before[: before.rfind("END ")].rstrip("- ")))
    else:
        runs = _forwards(text, end + text.startswith("-", end), signed="+-----BEGIN" in before)
    return _spans(text, runs)


def _run_start(text: str, end: int) -> int:
    return max(run.start() for run in _RUN.finditer(text, max(0, end - 40), end))


def _forwards(text: str, start: int, signed: bool) -> list[Run]:
    footer = text.find("----", start, start + _LONGEST_BLOCK)
    lines = _lines(text, start, footer if footer >= 0 else start + _LONGEST_BLOCK)
    runs: list[Run] = []
    skipped = 0
    for line in lines:
        if found := _full_runs(text, line, signed):
            runs += found
            skipped = 0
        elif runs and (last := _last_run(text, line, signed)) and _is_tail(text, last, line, footer):
            runs.append(last)
        elif skipped < (2 if runs else _LINES_BEFORE_BODY) and _PREAMBLE.search(text[line[0] : line[1]]):
            skipped += 1
        else:
            break
    return runs


def _backwards(text: str, footer: int) -> list[Run]:
    """For a block whose header is not shown."""
    earliest = max(0, footer - _LONGEST_BLOCK)
    header = text.rfind("----", earliest, footer)
    signed = text[footer - 1 : footer] == "+"
    runs: list[Run] = []
    for count, line in enumerate(reversed(list(_lines(text, max(earliest, header), footer)))):
        if found := _full_runs(text, line, signed):
            runs += reversed(found)
        elif count < 3 and not runs and line[1] < footer and (last := _last_run(text, line, signed)):
            runs.append(last)
        elif count and not _PREAMBLE.search(text[line[0] : line[1]]):
            break
    is_key = any(end - start >= _FULL_LINE or text[end - 1] == "=" for start, end in runs)
    return runs[::-1] if is_key else []


def _lines(text: str, start: int, end: int) -> Iterable[Run]:
    """Lines end at real line breaks and at escaped ones."""
    pieces = _LINE.finditer(text, start, end)
    return (piece.span() for piece in pieces if piece[0].lstrip("\\") not in ("n", "r") and piece[0][:2] != "&#")


def _full_runs(text: str, line: Run, signed: bool) -> list[Run]:
    """Usually one. A key that was flattened onto one line has many, and then its short last one too."""
    runs = [_unsigned(text, run.span(), signed) for run in _RUN.finditer(text, *line)]
    full = [run for run in runs if run[1] - run[0] >= _FULL_LINE and _is_encoded(text[run[0] : run[1]])]
    if full and runs[-1][0] == full[-1][1] + 1 and text[full[-1][1]] == " " and runs[-1][1] >= line[1] - 1:
        full.append(runs[-1])
    return full


def _is_encoded(run: str) -> bool:
    return "AAAA" in run or (shapes.looks_random(run) and "xxxxxx" not in run.lower())


def _last_run(text: str, line: Run, signed: bool) -> Run | None:
    runs = [run.span() for run in _RUN.finditer(text, *line) if run[0] != "+"]
    if runs and _AFTER_BODY.fullmatch(text, runs[-1][1], line[1]):
        return _unsigned(text, runs[-1], signed)
    return None


def _is_tail(text: str, run: Run, line: Run, footer: int) -> bool:
    """Whether a short run is the end of the body, and not the footer's prefix or the text after a cut."""
    value = text[run[0] : run[1]]
    if value.endswith("=") or shapes.looks_random(value):
        return True
    is_near_footer = 0 < footer - line[1] < 200 and len(_LINE_BREAK.findall(text, line[1], footer)) <= 3
    return is_near_footer and len(value) % 4 == 0 and not value.isdigit()


def _unsigned(text: str, run: Run, signed: bool) -> Run:
    """In a diff, the `+` at the start of a line is a sign and not base64."""
    start, end = run
    is_sign = signed and text[start] == "+" and (start == 0 or text[start - 1] in "\n " or text[start - 2] == "\\")
    return (start + 1, end) if is_sign else run


def _spans(text: str, runs: list[Run]) -> Iterator[Span]:
    """One span for a body whose lines have no prefix, and otherwise one for each line."""
    if runs and all(_LINE_BREAK.fullmatch(text, first[1], second[0]) for first, second in pairwise(runs)):
        runs = [(runs[0][0], runs[-1][1])]
    for start, end in runs:
        yield Span(start, end, KIND, "everywhere" if end - start >= 16 else "here", shapes.unescape(text[start:end]))
